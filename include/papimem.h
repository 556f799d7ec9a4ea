/* What papimem adds to PAPI. No call here needs PAPI_library_init, and all are thread-safe.
 * Results are PAPI_OK or a PAPI_E* code; after PAPI_ESYS and PAPI_EPERM, errno has the cause.
 * Sizes are bytes. A pid of 0 means the caller; a process that is gone gives PAPI_ESYS and ESRCH. */
#ifndef PAPIMEM_H
#define PAPIMEM_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* With the plugin, the program has stock PAPI's. */
#ifndef PAPI_VERSION
#include "papi.h"
#endif
#include "papimem_hierarchy.h"
#include "papimem_measure.h"
#include "papimem_regions.h"

#define PAPIMEM_VERSION "1.1.0"

#define PAPIMEM_UNKNOWN   (-1) /* a figure that the system lacks, or that was not read */
#define PAPIMEM_UNLIMITED LLONG_MAX

#ifdef __cplusplus
extern "C" {
#endif

/* Groups of process figures, cheapest first. Combine them with |. */
#define PAPIMEM_FAULTS   0x1U /* minor_faults, major_faults */
#define PAPIMEM_RESIDENT 0x2U /* size, resident, shared, anonymous, page_size */
#define PAPIMEM_SIZES    0x4U /* every size but pss */
#define PAPIMEM_PSS      0x8U /* pss: the kernel walks the page tables for it */

typedef struct papimem_process {
    long long size;            /* address space in use */
    long long peak;            /* highest size so far */
    long long resident;        /* anonymous + shared */
    long long high_water_mark; /* highest resident so far */
    long long anonymous;       /* resident private pages */
    long long shared;          /* resident pages of files and of shared memory */
    long long text;
    long long library;
    long long heap; /* all private writable address space but the main stack */
    long long stack;
    long long locked;
    long long pinned; /* held in place for a device, as RDMA does */
    long long pte;    /* page tables */
    long long swap;
    long long hugetlb; /* not part of resident */
    long long pss;     /* resident, with each page divided among the processes that map it */
    long long page_size;
    long long minor_faults; /* a count over all threads since the process began */
    long long major_faults;
    long long reserved[5];
} papimem_process_t;

/* Each limit may be PAPIMEM_UNLIMITED. */
typedef struct papimem_limit {
    long long limit;    /* the lowest on the process's cgroup and its ancestors; past it the kernel kills */
    long long usage;    /* of the cgroup with that limit, else the process's own; less what the kernel can reclaim */
    long long headroom; /* what the process can still allocate and touch, under all the limits here */
    long long node_total;
    long long node_available;
    long long throttle_limit; /* the lowest memory.high; past it the kernel slows the process down */
    long long size_limit;     /* ulimit -v, on papimem_process_t's size */
    long long heap_limit;     /* ulimit -d, on its heap */
} papimem_limit_t;

/* Permissions, of a mapping or for a placed block. */
#define PAPIMEM_READ    0x1U
#define PAPIMEM_WRITE   0x2U
#define PAPIMEM_EXECUTE 0x4U
/* Further flags of a mapping. */
#define PAPIMEM_SHARED   0x8U
#define PAPIMEM_NAME_CUT 0x10U
/* An option of the walk. Names are the costly part of a mapping. */
#define PAPIMEM_WITH_NAMES 0x1U

typedef struct papimem_mapping {
    uint64_t start;
    uint64_t end; /* the first address past the mapping */
    uint64_t offset;
    uint64_t inode; /* 0, like the device, where there is no file or the system does not tell */
    uint32_t device_major;
    uint32_t device_minor;
    uint32_t flags;
    const char *name; /* a path, a label such as [heap], or "" */
} papimem_mapping_t;

/* Returns 0 to go on. The mapping and its name last until it returns. */
typedef int (*papimem_visitor_t)(const papimem_mapping_t *mapping, void *context);

typedef struct papimem_range {
    uint64_t start;
    uint64_t end; /* the first address past the range */
} papimem_range_t;

/* What to find out about a range beside `resident`. Each has a cost of its own. Combine them with |. */
#define PAPIMEM_WITH_MAPPED  0x2U
#define PAPIMEM_WITH_HUGE    0x4U
#define PAPIMEM_WITH_SWAPPED 0x8U
#define PAPIMEM_WITH_SHARED  0x10U
#define PAPIMEM_WITH_NODES   0x20U /* remote, node_count and nodes */
#define PAPIMEM_WITH_ALL     0x3eU

#define PAPIMEM_MAX_NODES 256

typedef struct papimem_node_bytes {
    int node;  /* the system's number for it */
    int local; /* 1 if it is the nearest memory of a CPU that the process may run on, 0 if not, or PAPIMEM_UNKNOWN */
    long long bytes;
} papimem_node_bytes_t;

/* Bytes of a range. Of a page that the range cuts, only the part inside it counts. */
typedef struct papimem_residency {
    long long mapped;   /* in some mapping; the rest of the range is holes */
    long long resident; /* in physical memory and in this process's page tables, hugetlb included */
    long long huge;     /* resident on huge pages, transparent or hugetlb */
    long long swapped;
    long long shared; /* resident, and also mapped elsewhere, as by another process */
    long long remote; /* resident on nodes that are not local */
    long long reserved[4];
    int node_count;                                /* or PAPIMEM_UNKNOWN */
    papimem_node_bytes_t nodes[PAPIMEM_MAX_NODES]; /* every NUMA node that has memory, by rising number */
} papimem_residency_t;

/* Returns 0 to go on. `index` is that of the range, and the residency lasts until it returns. */
typedef int (*papimem_residency_visitor_t)(size_t index, const papimem_residency_t *residency, void *context);

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Reads at least the figures in `groups`. Safe in a signal handler.
 * Another user's pss is unknown, or gives PAPI_EPERM if it is all that was asked for. */
int papimem_get_process(pid_t pid, unsigned groups, papimem_process_t *process);

int papimem_get_limit(pid_t pid, papimem_limit_t *limit);

/* The libraries of any process, as a list to pass to papimem_free_libraries. */
int papimem_get_libraries(pid_t pid, PAPI_shlib_info_t *libraries);
void papimem_free_libraries(PAPI_shlib_info_t *libraries);

/* Visits the mappings in address order, until the visitor stops it. Safe in a signal handler. */
int papimem_walk_mappings(pid_t pid, unsigned options, papimem_visitor_t visit, void *context);

/* Finds the mapping that holds `address`, or gives PAPI_ENOEVNT. Its name goes to `name`, which may be NULL.
 * Safe in a signal handler. */
int papimem_find_mapping(pid_t pid, uint64_t address, papimem_mapping_t *mapping, char *name, size_t name_size);

/* Tells where the pages of [start, end) are, without touching them. 0 and UINT64_MAX give the whole process. */
int papimem_get_residency(pid_t pid, uint64_t start, uint64_t end, unsigned options, papimem_residency_t *residency);

/* The same for each of many ranges in turn, at far less than a call each. They may overlap, and be in any order. */
int papimem_walk_residency(pid_t pid, const papimem_range_t *ranges, size_t count, unsigned options,
                           papimem_residency_visitor_t visit, void *context);

/* Maps `size` zeroed bytes, rounded up to pages, wholly inside [low, high). PAPI_ENOMEM if no gap fits. */
int papimem_alloc_within(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block);

/* PAPI_EINVAL for anything but a live block from papimem_alloc_within. */
int papimem_free(void *block);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
