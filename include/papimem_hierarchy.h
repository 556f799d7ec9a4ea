/* The whole memory hierarchy, of this machine or of a recorded one. papimem.h includes this file.
 *
 * A figure that no source gives is PAPIMEM_UNKNOWN. The library allocates every record; later releases add members
 * in the reserved space of array elements and at the end of papimem_hierarchy_t. */
#ifndef PAPIMEM_HIERARCHY_H
#define PAPIMEM_HIERARCHY_H

#include <limits.h>
#include <stddef.h>

/* With the plugin, the program has stock PAPI's. */
#ifndef PAPI_VERSION
#include "papi.h"
#endif

#define PAPIMEM_FULLY_ASSOCIATIVE SHRT_MAX

#ifdef __cplusplus
extern "C" {
#endif

/* Where a figure came from. */
enum {
    PAPIMEM_FROM_NOWHERE,
    PAPIMEM_FROM_CPUID, /* or CTR_EL0 */
    PAPIMEM_FROM_SYSFS,
    PAPIMEM_FROM_FIRMWARE, /* device tree, PAL, prtconf */
    PAPIMEM_FROM_SYSTEM,   /* the kernel by another way: auxv, /proc/cpuinfo, AIX's system configuration */
    PAPIMEM_FROM_TABLE     /* keyed by CPU model */
};

/* Policies. Each is 0 where it is not known. */
enum { PAPIMEM_WRITE_THROUGH = 1, PAPIMEM_WRITE_BACK };
enum { PAPIMEM_LRU = 1, PAPIMEM_PSEUDO_LRU };
enum { PAPIMEM_READ_ALLOCATE = 1, PAPIMEM_WRITE_ALLOCATE, PAPIMEM_READ_WRITE_ALLOCATE };

/* Some cores have one data TLB for loads and another for stores. */
enum { PAPIMEM_ANY_ACCESS, PAPIMEM_LOADS_ONLY, PAPIMEM_STORES_ONLY };

/* CPU numbers as the system counts them, ascending. Empty where they are not known. */
typedef struct papimem_cpus {
    const int *numbers;
    size_t count;
} papimem_cpus_t;

typedef struct papimem_cache {
    int level;
    int type;       /* PAPI_MH_TYPE_DATA, PAPI_MH_TYPE_INST or PAPI_MH_TYPE_UNIFIED */
    long long size; /* of one instance */
    int line_size;
    int ways;
    int write_policy;
    int replacement;
    int allocation;
    int source; /* the most trusted one that lists this cache */
    int size_source;
    int line_size_source;
    int ways_source;
    int policy_source;
    papimem_cpus_t cpus; /* that share the instance */
    int reserved[4];
} papimem_cache_t;

/* One array of entries. A core may have several with the same level and type. */
typedef struct papimem_tlb {
    int level;
    int type;
    unsigned long long page_sizes; /* the sum of the sizes that it holds, each a power of two; 0 if not known */
    int entries;
    int ways;
    int replacement;
    int accesses;
    int source;
    int entries_source;
    int ways_source;
    int reserved[5];
} papimem_tlb_t;

/* CPUs that see the same geometry. Caches and TLBs are in order of level, with data before instruction. */
typedef struct papimem_core_kind {
    const char *name; /* "Cortex-A76", "efficiency", or "" */
    papimem_cpus_t cpus;
    const papimem_cache_t *caches; /* the instances that one of these CPUs reaches */
    size_t cache_count;
    const papimem_tlb_t *tlbs;
    size_t tlb_count;
    int trace_micro_ops; /* the Pentium 4's trace cache; 0 on other cores */
    int reserved[8];
} papimem_core_kind_t;

/* All instances of one cache in a socket. No single CPU need reach this much. */
typedef struct papimem_cache_total {
    int level;
    int type;
    long long size;
    int instances;
    int reserved[3];
} papimem_cache_total_t;

typedef struct papimem_socket {
    papimem_cpus_t cpus;
    const papimem_cache_total_t *totals;
    size_t total_count;
    int cores;
    int reserved[5];
} papimem_socket_t;

typedef struct papimem_numa_node {
    papimem_cpus_t cpus; /* empty for a node that has only memory */
    long long memory_size;
    long long side_cache_size; /* of a cache in front of this memory */
    int number;
    int reserved[7];
} papimem_numa_node_t;

typedef struct papimem_huge_page {
    long long size;
    long long pool_pages; /* set aside for hugetlbfs */
    long long reserved[2];
} papimem_huge_page_t;

typedef struct papimem_hierarchy {
    const PAPI_hw_info_t *summary; /* what PAPI_get_hardware_info gives on that machine */
    const char *architecture;      /* "x86", "arm", "power", "sparc", "ia64", "s390", "riscv", ... or "" */
    papimem_cpus_t cpus;           /* online */
    int reference_cpu;
    const papimem_core_kind_t *kinds; /* at least one; the first describes the reference CPU */
    size_t kind_count;
    const papimem_cache_t *instances; /* every cache whose CPUs are known, by level, type and first CPU */
    size_t instance_count;
    const papimem_socket_t *sockets;
    size_t socket_count;
    const papimem_numa_node_t *nodes;
    size_t node_count;
    long long memory_size;
    long long page_size;
    long long transparent_huge_page_size;
    const papimem_huge_page_t *huge_pages; /* ascending */
    size_t huge_page_count;
    const papimem_cpus_t *cores; /* the CPUs of each core, socket by socket; none where that is not known */
    size_t core_count;
} papimem_hierarchy_t;

/* One line that names the file inside the capture, if one is to blame, and the cause. */
typedef struct papimem_error {
    char text[512];
} papimem_error_t;

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Reads every online CPU anew. Pass the result to papimem_free_hierarchy. */
int papimem_get_hierarchy(const papimem_hierarchy_t **hierarchy);

/* The same from a capture, reading nothing of this machine. PAPI_EINVAL for a damaged one. `error` may be NULL. */
int papimem_replay_hierarchy(const char *folder, const papimem_hierarchy_t **hierarchy, papimem_error_t *error);

void papimem_free_hierarchy(const papimem_hierarchy_t *hierarchy);

/* Records this machine in a folder that is empty or does not yet exist. `error` may be NULL. */
int papimem_capture_hierarchy(const char *folder, papimem_error_t *error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
