/* The part of the PAPI 7.2 interface that papimem implements. Names, values and layouts are PAPI's.
 * A call that papimem lacks is not declared. */
#ifndef PAPIMEM_PAPI_H
#define PAPIMEM_PAPI_H

/* PAPI programs count on getting these through papi.h. */
#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <sys/types.h>

#include "papiStdEventDefs.h"

#define PAPI_VERSION_NUMBER(major, minor, revision, increment) \
    (((major) << 24) | ((minor) << 16) | ((revision) << 8) | (increment))
#define PAPI_VERSION_MAJOR(version)     (((version) >> 24) & 0xff)
#define PAPI_VERSION_MINOR(version)     (((version) >> 16) & 0xff)
#define PAPI_VERSION_REVISION(version)  (((version) >> 8) & 0xff)
#define PAPI_VERSION_INCREMENT(version) (0xff & (version))
#define PAPI_VERSION                    PAPI_VERSION_NUMBER(7, 2, 0, 0)
#define PAPI_VER_CURRENT                (PAPI_VERSION & ~0xffff)

/* Results. PAPI_strerror has a sentence for each. */
#define PAPI_OK            0
#define PAPI_EINVAL        (-1)
#define PAPI_ENOMEM        (-2)
#define PAPI_ESYS          (-3)
#define PAPI_ECMP          (-4)
#define PAPI_ECLOST        (-5)
#define PAPI_EBUG          (-6)
#define PAPI_ENOEVNT       (-7)
#define PAPI_ECNFLCT       (-8)
#define PAPI_ENOTRUN       (-9)
#define PAPI_EISRUN        (-10)
#define PAPI_ENOEVST       (-11)
#define PAPI_ENOTPRESET    (-12)
#define PAPI_ENOCNTR       (-13)
#define PAPI_EMISC         (-14)
#define PAPI_EPERM         (-15)
#define PAPI_ENOINIT       (-16)
#define PAPI_ENOCMP        (-17)
#define PAPI_ENOSUPP       (-18)
#define PAPI_ENOIMPL       (-19)
#define PAPI_EBUF          (-20)
#define PAPI_EINVAL_DOM    (-21)
#define PAPI_EATTR         (-22)
#define PAPI_ECOUNT        (-23)
#define PAPI_ECOMBO        (-24)
#define PAPI_ECMP_DISABLED (-25)
#define PAPI_EDELAY_INIT   (-26)
#define PAPI_EMULPASS      (-27)
#define PAPI_PARTIAL       (-28)
#define PAPI_ESBSTR        PAPI_ECMP
#define PAPI_NUM_ERRORS    29

/* Bits of PAPI_is_initialized. */
#define PAPI_NOT_INITED          0
#define PAPI_LOW_LEVEL_INITED    1
#define PAPI_HIGH_LEVEL_INITED   2
#define PAPI_THREAD_LEVEL_INITED 4

#define PAPI_NULL (-1)

/* Sizes of text fields, with the terminator. */
#define PAPI_MIN_STR_LEN  64
#define PAPI_MAX_STR_LEN  128
#define PAPI_2MAX_STR_LEN 256
#define PAPI_HUGE_STR_LEN 1024

/* Questions for PAPI_get_opt and PAPI_get_cmp_opt. */
#define PAPI_DEBUG         2
#define PAPI_DEFDOM        4
#define PAPI_DEFGRN        6
#define PAPI_MAX_MPX_CTRS  11
#define PAPI_CLOCKRATE     14
#define PAPI_MAX_HWCTRS    15
#define PAPI_HWINFO        16
#define PAPI_EXEINFO       17
#define PAPI_MAX_CPUS      18
#define PAPI_SHLIBINFO     20
#define PAPI_LIB_VERSION   21
#define PAPI_COMPONENTINFO 22
/* Options of one event set. PAPI_set_opt changes these, and PAPI_DEBUG, PAPI_DEFDOM and PAPI_DEFGRN. */
#define PAPI_DETACH     1
#define PAPI_DOMAIN     5
#define PAPI_GRANUL     7
#define PAPI_ATTACH     19
#define PAPI_CPU_ATTACH 27
#define PAPI_INHERIT    28
/* Options that programs name, and that get PAPI_EINVAL. */
#define PAPI_MULTIPLEX        3
#define PAPI_DEF_MPX_NS       8
#define PAPI_PROFIL           12
#define PAPI_PRELOAD          13
#define PAPI_DATA_ADDRESS     23
#define PAPI_INSTR_ADDRESS    24
#define PAPI_DEF_ITIMER       25
#define PAPI_DEF_ITIMER_NS    26
#define PAPI_USER_EVENTS_FILE 29

#define PAPI_INHERIT_NONE 0
#define PAPI_INHERIT_ALL  1

/* Flags of features that papimem lacks. Programs keep them in tables and defaults, also where they make no such call.
 */
#define PAPI_MULTIPLEX_DEFAULT  0x0
#define PAPI_MULTIPLEX_FORCE_SW 0x1
#define PAPI_OVERFLOW_FORCE_SW  0x40
#define PAPI_OVERFLOW_HARDWARE  0x80
#define PAPI_PROFIL_POSIX       0x0
#define PAPI_PROFIL_RANDOM      0x1
#define PAPI_PROFIL_WEIGHTED    0x2
#define PAPI_PROFIL_COMPRESS    0x4
#define PAPI_PROFIL_BUCKET_16   0x8
#define PAPI_PROFIL_BUCKET_32   0x10
#define PAPI_PROFIL_BUCKET_64   0x20
#define PAPI_PROFIL_FORCE_SW    0x40
#define PAPI_PROFIL_DATA_EAR    0x80
#define PAPI_PROFIL_INST_EAR    0x100
#define PAPI_PROFIL_BUCKETS     (PAPI_PROFIL_BUCKET_16 | PAPI_PROFIL_BUCKET_32 | PAPI_PROFIL_BUCKET_64)
#define PAPI_INIT_SLOTS         64

/* Levels for PAPI_set_debug. */
#define PAPI_QUIET      0
#define PAPI_VERB_ECONT 1 /* print each failure */
#define PAPI_VERB_ESTOP 2 /* print it and exit */

/* Bits of PAPI_state. Those from PAPI_PAUSED to PAPI_MULTIPLEXING never occur. */
#define PAPI_STOPPED      0x01
#define PAPI_RUNNING      0x02
#define PAPI_PAUSED       0x04
#define PAPI_NOT_INIT     0x08
#define PAPI_OVERFLOWING  0x10
#define PAPI_PROFILING    0x20
#define PAPI_MULTIPLEXING 0x40
#define PAPI_ATTACHED     0x80
#define PAPI_CPU_ATTACHED 0x100

/* Domains: the privilege levels at which counters count. */
#define PAPI_DOM_USER       0x1
#define PAPI_DOM_KERNEL     0x2
#define PAPI_DOM_OTHER      0x4
#define PAPI_DOM_SUPERVISOR 0x8
#define PAPI_DOM_ALL        (PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_OTHER | PAPI_DOM_SUPERVISOR)
#define PAPI_DOM_MIN        PAPI_DOM_USER
#define PAPI_DOM_MAX        PAPI_DOM_ALL
#define PAPI_DOM_HWSPEC     0x80000000

/* Granularities: whose events a component counts. */
#define PAPI_GRN_THR     0x1
#define PAPI_GRN_PROC    0x2
#define PAPI_GRN_PROCG   0x4
#define PAPI_GRN_SYS     0x8
#define PAPI_GRN_SYS_CPU 0x10
#define PAPI_GRN_MIN     PAPI_GRN_THR
#define PAPI_GRN_MAX     PAPI_GRN_SYS_CPU

/* Tags of thread-specific pointers. */
#define PAPI_USR1_TLS        0
#define PAPI_USR2_TLS        1
#define PAPI_TLS_HIGH_LEVEL  2
#define PAPI_NUM_TLS         3
#define PAPI_TLS_USR1        PAPI_USR1_TLS
#define PAPI_TLS_USR2        PAPI_USR2_TLS
#define PAPI_TLS_NUM         PAPI_NUM_TLS
#define PAPI_TLS_ALL_THREADS 0x10

#define PAPI_USR1_LOCK 0
#define PAPI_USR2_LOCK 1
#define PAPI_NUM_LOCK  2
#define PAPI_LOCK_USR1 PAPI_USR1_LOCK
#define PAPI_LOCK_USR2 PAPI_USR2_LOCK
#define PAPI_LOCK_NUM  PAPI_NUM_LOCK

/* Steps for PAPI_enum_event. */
#define PAPI_ENUM_EVENTS            0
#define PAPI_ENUM_FIRST             1
#define PAPI_PRESET_ENUM_FIRST_COMP 2
#define PAPI_PRESET_ENUM_AVAIL      3
#define PAPI_PRESET_ENUM_MSC        4
#define PAPI_PRESET_ENUM_INS        5
#define PAPI_PRESET_ENUM_IDL        6
#define PAPI_PRESET_ENUM_BR         7
#define PAPI_PRESET_ENUM_CND        8
#define PAPI_PRESET_ENUM_MEM        9
#define PAPI_PRESET_ENUM_CACH       10
#define PAPI_PRESET_ENUM_L1         11
#define PAPI_PRESET_ENUM_L2         12
#define PAPI_PRESET_ENUM_L3         13
#define PAPI_PRESET_ENUM_TLB        14
#define PAPI_PRESET_ENUM_FP         15
#define PAPI_PRESET_ENUM_CPU        16
#define PAPI_PRESET_ENUM_CPU_AVAIL  17
#define PAPI_NTV_ENUM_UMASKS        18
#define PAPI_NTV_ENUM_UMASK_COMBOS  19
#define PAPI_NTV_ENUM_IARR          20
#define PAPI_NTV_ENUM_DARR          21
#define PAPI_NTV_ENUM_OPCM          22
#define PAPI_NTV_ENUM_IEAR          23
#define PAPI_NTV_ENUM_DEAR          24
#define PAPI_NTV_ENUM_GROUPS        25
#define PAPI_ENUM_ALL               PAPI_ENUM_EVENTS

/* Where the code of a native event of IBM's POWER has its group. No event of ours has one. */
#define PAPI_NTV_GROUP_AND_MASK 0x00FF0000
#define PAPI_NTV_GROUP_SHIFT    16

/* Bits of PAPI_event_info_t.event_type. */
#define PAPI_PRESET_BIT_MSC  (1 << PAPI_PRESET_ENUM_MSC)
#define PAPI_PRESET_BIT_INS  (1 << PAPI_PRESET_ENUM_INS)
#define PAPI_PRESET_BIT_IDL  (1 << PAPI_PRESET_ENUM_IDL)
#define PAPI_PRESET_BIT_BR   (1 << PAPI_PRESET_ENUM_BR)
#define PAPI_PRESET_BIT_CND  (1 << PAPI_PRESET_ENUM_CND)
#define PAPI_PRESET_BIT_MEM  (1 << PAPI_PRESET_ENUM_MEM)
#define PAPI_PRESET_BIT_CACH (1 << PAPI_PRESET_ENUM_CACH)
#define PAPI_PRESET_BIT_L1   (1 << PAPI_PRESET_ENUM_L1)
#define PAPI_PRESET_BIT_L2   (1 << PAPI_PRESET_ENUM_L2)
#define PAPI_PRESET_BIT_L3   (1 << PAPI_PRESET_ENUM_L3)
#define PAPI_PRESET_BIT_TLB  (1 << PAPI_PRESET_ENUM_TLB)
#define PAPI_PRESET_BIT_FP   (1 << PAPI_PRESET_ENUM_FP)

/* Values of its other fields. */
#define PAPI_LOCATION_CORE         0
#define PAPI_LOCATION_CPU          1
#define PAPI_LOCATION_PACKAGE      2
#define PAPI_LOCATION_UNCORE       3
#define PAPI_DATATYPE_INT64        0
#define PAPI_DATATYPE_UINT64       1
#define PAPI_DATATYPE_FP64         2
#define PAPI_DATATYPE_BIT64        3
#define PAPI_VALUETYPE_RUNNING_SUM 0
#define PAPI_VALUETYPE_ABSOLUTE    1
#define PAPI_TIMESCOPE_SINCE_START 0
#define PAPI_TIMESCOPE_SINCE_LAST  1
#define PAPI_TIMESCOPE_UNTIL_NEXT  2
#define PAPI_TIMESCOPE_POINT       3
#define PAPI_UPDATETYPE_ARBITRARY  0
#define PAPI_UPDATETYPE_PUSH       1
#define PAPI_UPDATETYPE_PULL       2
#define PAPI_UPDATETYPE_FIXEDFREQ  3
#define PAPI_DERIVED               0x1
#define PAPI_MAX_INFO_TERMS        12
#define PAPI_MAX_COMP_QUALS        8

#define IS_PRESET(code)       ((PAPI_UE_MASK & (code)) == PAPI_PRESET_MASK)
#define IS_NATIVE(code)       ((PAPI_UE_MASK & (code)) == PAPI_NATIVE_MASK)
#define IS_USER_DEFINED(code) ((PAPI_UE_MASK & (code)) == PAPI_UE_MASK)

/* Where PAPIF_get_dmem_info puts each figure in its array. */
#define PAPIF_DMEM_VMPEAK     1
#define PAPIF_DMEM_VMSIZE     2
#define PAPIF_DMEM_RESIDENT   3
#define PAPIF_DMEM_HIGH_WATER 4
#define PAPIF_DMEM_SHARED     5
#define PAPIF_DMEM_TEXT       6
#define PAPIF_DMEM_LIBRARY    7
#define PAPIF_DMEM_HEAP       8
#define PAPIF_DMEM_LOCKED     9
#define PAPIF_DMEM_STACK      10
#define PAPIF_DMEM_PAGESIZE   11
#define PAPIF_DMEM_PTE        12
#define PAPIF_DMEM_MAXVAL     12

/* PAPI_hw_info_t.vendor. The ARM values are MIDR implementer codes. */
#define PAPI_VENDOR_UNKNOWN       0
#define PAPI_VENDOR_INTEL         1
#define PAPI_VENDOR_AMD           2
#define PAPI_VENDOR_IBM           3
#define PAPI_VENDOR_CRAY          4
#define PAPI_VENDOR_SUN           5
#define PAPI_VENDOR_FREESCALE     6
#define PAPI_VENDOR_ARM           7
#define PAPI_VENDOR_MIPS          8
#define PAPI_VENDOR_ARM_ARM       0x41
#define PAPI_VENDOR_ARM_BROADCOM  0x42
#define PAPI_VENDOR_ARM_CAVIUM    0x43
#define PAPI_VENDOR_ARM_FUJITSU   0x46
#define PAPI_VENDOR_ARM_HISILICON 0x48
#define PAPI_VENDOR_ARM_APM       0x50
#define PAPI_VENDOR_ARM_QUALCOMM  0x51

/* The type word of a cache or TLB packs what it holds and three policies. */
#define PAPI_MH_CACHE_TYPE(type) (0xf & (type))
#define PAPI_MH_TYPE_EMPTY       0x0
#define PAPI_MH_TYPE_INST        0x1
#define PAPI_MH_TYPE_DATA        0x2
#define PAPI_MH_TYPE_UNIFIED     (PAPI_MH_TYPE_INST | PAPI_MH_TYPE_DATA)
#define PAPI_MH_TYPE_VECTOR      0x4
#define PAPI_MH_TYPE_TRACE       0x8

#define PAPI_MH_CACHE_WRITE_POLICY(type) (0xf0 & (type))
#define PAPI_MH_TYPE_WT                  0x00 /* also when unknown; papimem.h tells the two apart */
#define PAPI_MH_TYPE_WB                  0x10

#define PAPI_MH_CACHE_REPLACEMENT_POLICY(type) (0xf00 & (type))
#define PAPI_MH_TYPE_UNKNOWN                   0x000
#define PAPI_MH_TYPE_LRU                       0x100
#define PAPI_MH_TYPE_PSEUDO_LRU                0x200
#define PAPI_MH_TYPE_FIFO                      0x400

#define PAPI_MH_CACHE_ALLOCATION_POLICY(type) (0xf0000 & (type))
#define PAPI_MH_TYPE_RD_ALLOC                 0x10000
#define PAPI_MH_TYPE_WR_ALLOC                 0x20000
#define PAPI_MH_TYPE_RW_ALLOC                 0x40000

#define PAPI_MH_TYPE_TLB  0x1000
#define PAPI_MH_TYPE_PREF 0x2000

#define PAPI_MAX_MEM_HIERARCHY_LEVELS 4 /* levels */
#define PAPI_MH_MAX_LEVELS            6 /* slots in one level, despite the name */

#define PAPI_PMU_MAX 80

#define long_long   long long
#define u_long_long unsigned long long

#ifdef __cplusplus
extern "C" {
#endif

typedef void *vptr_t;

/* KiB, but pagesize in bytes. A figure that the system lacks is PAPI_EINVAL. */
typedef struct _dmem_t {
    long long peak; /* highest size so far */
    long long size; /* address space in use */
    long long resident;
    long long high_water_mark; /* highest resident so far */
    long long shared;          /* resident pages of files and of shared memory */
    long long text;
    long long library;
    long long heap; /* all private writable address space but the main stack */
    long long locked;
    long long stack;
    long long pagesize;
    long long pte; /* page tables */
} PAPI_dmem_info_t;

/* Ranges exclude their end. Both ends of an absent range are NULL. */
typedef struct _papi_address_map {
    char name[PAPI_HUGE_STR_LEN];
    vptr_t text_start;
    vptr_t text_end;
    vptr_t data_start;
    vptr_t data_end;
    vptr_t bss_start;
    vptr_t bss_end;
} PAPI_address_map_t;

typedef struct _papi_program_info {
    char fullname[PAPI_HUGE_STR_LEN];
    PAPI_address_map_t address_info; /* its name is the last part of fullname */
} PAPI_exe_info_t;

typedef struct _papi_shared_lib_info {
    PAPI_address_map_t *map;
    int count;
} PAPI_shlib_info_t;

/* In the next two, unknown geometry is 0 and fully associative is SHRT_MAX. */
typedef struct _papi_mh_tlb_info {
    int type;
    int num_entries;
    int page_size; /* bytes */
    int associativity;
} PAPI_mh_tlb_info_t;

typedef struct _papi_mh_cache_info {
    int type;
    int size; /* bytes in the one instance that the reference CPU reaches */
    int line_size;
    int num_lines;
    int associativity;
} PAPI_mh_cache_info_t;

/* Data or unified comes first; the first PAPI_MH_TYPE_EMPTY slot ends each array. */
typedef struct _papi_mh_level_info {
    PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
    PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

typedef struct _papi_mh_info {
    int levels;
    PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

typedef struct _papi_hw_info {
    int ncpu;    /* CPUs in one NUMA node */
    int threads; /* in one core */
    int cores;   /* in one socket */
    int sockets;
    int nnodes;
    int totalcpus;
    int vendor;
    char vendor_string[PAPI_MAX_STR_LEN];
    int model;
    char model_string[PAPI_MAX_STR_LEN];
    float revision;
    int cpuid_family;
    int cpuid_model;
    int cpuid_stepping;
    int cpu_max_mhz;
    int cpu_min_mhz;
    PAPI_mh_info_t mem_hierarchy;
    int virtualized;
    char virtual_vendor_string[PAPI_MAX_STR_LEN];
    char virtual_vendor_version[PAPI_MAX_STR_LEN];
    float mhz; /* this and clock_mhz repeat cpu_max_mhz */
    int clock_mhz;
    int reserved[8];
} PAPI_hw_info_t;

typedef struct _papi_component_option {
    char name[PAPI_MAX_STR_LEN];
    char short_name[PAPI_MIN_STR_LEN];
    char description[PAPI_MAX_STR_LEN];
    char version[PAPI_MIN_STR_LEN];
    char support_version[PAPI_MIN_STR_LEN];
    char kernel_version[PAPI_MIN_STR_LEN];
    char disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled; /* 0, or the PAPI_E* code that switched the component off */
    char partially_disabled_reason[PAPI_HUGE_STR_LEN];
    int partially_disabled;
    int initialized;
    int CmpIdx;
    int num_cntrs;
    int num_mpx_cntrs;
    int num_preset_events;
    int num_native_events;
    int default_domain;
    int available_domains;
    int default_granularity;
    int available_granularities;
    int hardware_intr_sig;
    int component_type;
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[8];
    unsigned int hardware_intr : 1;
    unsigned int precise_intr : 1;
    unsigned int posix1b_timers : 1;
    unsigned int kernel_profile : 1;
    unsigned int kernel_multiplex : 1;
    unsigned int fast_counter_read : 1;
    unsigned int fast_real_timer : 1;
    unsigned int fast_virtual_timer : 1;
    unsigned int attach : 1;
    unsigned int attach_must_ptrace : 1;
    unsigned int cntr_umasks : 1;
    unsigned int cpu : 1;
    unsigned int inherit : 1;
    unsigned int reserved_bits : 19;
} PAPI_component_info_t;

typedef struct _papi_preload_option {
    char lib_preload_env[PAPI_MAX_STR_LEN];
    char lib_preload_sep;
    char lib_dir_env[PAPI_MAX_STR_LEN];
    char lib_dir_sep;
} PAPI_preload_info_t;

typedef struct event_info {
    unsigned int event_code;
    char symbol[PAPI_HUGE_STR_LEN];
    char short_descr[PAPI_MIN_STR_LEN];
    char long_descr[PAPI_HUGE_STR_LEN];
    int component_index;
    char units[PAPI_MIN_STR_LEN];
    int location;
    int data_type;
    int value_type; /* PAPI_VALUETYPE_ABSOLUTE for a level, such as a size */
    int timescope;
    int update_type;
    int update_freq;
    unsigned int count; /* 1 for a preset that this machine can count, else 0 */
    unsigned int event_type;
    char derived[PAPI_MIN_STR_LEN];
    char postfix[PAPI_2MAX_STR_LEN];
    unsigned int code[PAPI_MAX_INFO_TERMS];
    char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
    char note[PAPI_HUGE_STR_LEN]; /* why it cannot count a preset */
    int num_quals;
    char quals[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
    char quals_descrs[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
} PAPI_event_info_t;

typedef unsigned long PAPI_thread_id_t;

/* `num` is the room in the two arrays, and then the number of threads in them. */
typedef struct _papi_all_thr_spec {
    int num;
    PAPI_thread_id_t *id;
    void **data;
} PAPI_all_thr_spec_t;

typedef int (*PAPI_debug_handler_t)(int code);

typedef struct _papi_debug_option {
    int level;
    PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct _papi_domain_option {
    int def_cidx; /* the component, for PAPI_DEFDOM */
    int eventset; /* for PAPI_DOMAIN */
    int domain;
} PAPI_domain_option_t;

typedef struct _papi_granularity_option {
    int def_cidx;
    int eventset;
    int granularity;
} PAPI_granularity_option_t;

typedef struct _papi_inherit_option {
    int eventset;
    int inherit;
} PAPI_inherit_option_t;

typedef struct _papi_attach_option {
    int eventset;
    unsigned long tid;
} PAPI_attach_option_t;

typedef struct _papi_cpu_option {
    int eventset;
    unsigned int cpu_num;
} PAPI_cpu_option_t;

/* The types from here to the union belong to features that papimem lacks. */
typedef struct _papi_multiplex_option {
    int eventset;
    int ns;
    int flags;
} PAPI_multiplex_option_t;

typedef struct _papi_mpx_info {
    int timer_sig;
    int timer_num;
    int timer_us;
} PAPI_mpx_info_t;

typedef struct _papi_itimer_option {
    int itimer_num;
    int itimer_sig;
    int ns;
    int flags;
} PAPI_itimer_option_t;

typedef struct _papi_addr_range_option {
    int eventset;
    vptr_t start;
    vptr_t end;
    int start_off;
    int end_off;
} PAPI_addr_range_option_t;

typedef struct _papi_sprofil {
    void *pr_base;
    unsigned pr_size;
    vptr_t pr_off;
    unsigned pr_scale;
} PAPI_sprofil_t;

typedef void (*PAPI_overflow_handler_t)(int set, void *address, long long overflowed, void *context);
typedef char *PAPI_user_defined_events_file_t;

typedef union {
    PAPI_preload_info_t preload;
    PAPI_debug_option_t debug;
    PAPI_inherit_option_t inherit;
    PAPI_granularity_option_t granularity;
    PAPI_granularity_option_t defgranularity;
    PAPI_domain_option_t domain;
    PAPI_domain_option_t defdomain;
    PAPI_attach_option_t attach;
    PAPI_cpu_option_t cpu;
    PAPI_multiplex_option_t multiplex;
    PAPI_itimer_option_t itimer;
    PAPI_hw_info_t *hw_info;
    PAPI_shlib_info_t *shlib_info;
    PAPI_exe_info_t *exe_info;
    PAPI_component_info_t *cmp_info;
    PAPI_addr_range_option_t addr;
    PAPI_user_defined_events_file_t events_file;
} PAPI_option_t;

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Pass PAPI_VER_CURRENT, which is also the result on success. May be repeated. */
int PAPI_library_init(int version);
int PAPI_is_initialized(void);
void PAPI_shutdown(void);

/* NULL for a code that does not exist. Do not write to the text. */
char *PAPI_strerror(int code);
/* Prints the calling thread's last failure on stderr, after `prefix` if there is one. */
void PAPI_perror(const char *prefix);

/* Fresh on every call, safe in a signal handler, and needs no init. */
int PAPI_get_dmem_info(PAPI_dmem_info_t *figures);

/* These three give NULL on failure, which includes a library that is not initialized. */
const PAPI_hw_info_t *PAPI_get_hardware_info(void);
const PAPI_exe_info_t *PAPI_get_executable_info(void);
/* The list stays as it is until this thread asks again, calls PAPI_shutdown or ends. */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);

int PAPI_get_opt(int option, PAPI_option_t *answer);
int PAPI_get_cmp_opt(int option, PAPI_option_t *answer, int component);
int PAPI_set_opt(int option, PAPI_option_t *value);
int PAPI_set_debug(int level);

/* Components. Only a library that is not initialized can disable one. */
int PAPI_num_components(void);
const PAPI_component_info_t *PAPI_get_component_info(int component);
int PAPI_get_component_index(const char *name);
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);
int PAPI_num_hwctrs(void);
int PAPI_num_cmp_hwctrs(int component);
/* For the event sets that are filled afterwards. */
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
/* These succeed only for the granularity that the component has. */
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);

/* Events. A query succeeds if this process can count the event on this machine. */
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);
int PAPI_event_name_to_code(const char *name, int *code);
/* `name` has room for PAPI_MAX_STR_LEN bytes. */
int PAPI_event_code_to_name(int code, char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
int PAPI_get_event_component(int code);
/* Begin with PAPI_ENUM_FIRST and a code of PAPI_PRESET_MASK or PAPI_NATIVE_MASK. PAPI_ENOEVNT is the end. */
int PAPI_enum_event(int *code, int step);
int PAPI_enum_cmp_event(int *code, int step, int component);

/* Event sets. One thread at a time may use a set, and it may mix components. `*set` begins as PAPI_NULL. */
int PAPI_create_eventset(int *set);
int PAPI_cleanup_eventset(int set);
int PAPI_destroy_eventset(int *set);
int PAPI_assign_eventset_component(int set, int component);
int PAPI_get_eventset_component(int set);
int PAPI_add_event(int set, int code);
int PAPI_add_named_event(int set, const char *name);
int PAPI_remove_event(int set, int code);
int PAPI_remove_named_event(int set, const char *name);
/* These two stop at the first failure, and give the number of events before it if there are any. */
int PAPI_add_events(int set, int *codes, int count);
int PAPI_remove_events(int set, int *codes, int count);
int PAPI_num_events(int set);
/* `*count` is the room in `codes`, and then the number listed. With no room, it becomes the number in the set. */
int PAPI_list_events(int set, int *codes, int *count);
int PAPI_state(int set, int *state);
/* Has a stopped set count another thread, by its id in the kernel, or the caller again. */
int PAPI_attach(int set, unsigned long thread);
int PAPI_detach(int set);

/* Counting. Values come in the order of adding. Counts run from start, reset or accum; levels are as they stand. */
int PAPI_start(int set);
int PAPI_read(int set, long long *values);
int PAPI_read_ts(int set, long long *values, long long *real_cycles);
int PAPI_accum(int set, long long *sums);
int PAPI_reset(int set);
/* Counts go on from these values. Those in the places of levels are ignored. */
int PAPI_write(int set, long long *values);
int PAPI_stop(int set, long long *values);

/* Regions, which nest in each thread and need no init. Their figures are written as JSON when the program exits, and
 * papi_mem_run shows them on its timeline. An end names the thread's innermost region, and a read any open one. */
int PAPI_hl_region_begin(const char *name);
int PAPI_hl_read(const char *name);
int PAPI_hl_region_end(const char *name);
/* Gives back the thread's counters until its next region. */
int PAPI_hl_stop(void);

/* Timers. Real time never steps back; virtual time is the calling thread's CPU time. They need no init. */
long long PAPI_get_real_cyc(void);
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_virt_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);

/* Threads. Every call is thread-safe without PAPI_thread_init, which only supplies the ids. */
int PAPI_thread_init(unsigned long (*get_id)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
/* Also destroys the event sets that the thread created. */
int PAPI_unregister_thread(void);
int PAPI_list_threads(PAPI_thread_id_t *ids, int *count);
int PAPI_set_thr_specific(int tag, void *pointer);
/* With PAPI_TLS_ALL_THREADS in the tag, `pointer` is the address of a PAPI_all_thr_spec_t. */
int PAPI_get_thr_specific(int tag, void **pointer);
int PAPI_lock(int index);
int PAPI_unlock(int index);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#define PAPI_descr_error(code)     PAPI_strerror(code)
#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)

#ifdef __cplusplus
}
#endif

#endif
