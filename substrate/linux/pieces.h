/* The residency of one piece: the part of a range that lies within one mapping. */
#ifndef SUBSTRATE_LINUX_PIECES_H
#define SUBSTRATE_LINUX_PIECES_H

#include <errno.h>

#include "substrate/linux/totals.h"

#define KIND_OPTIONS (PAPIMEM_WITH_HUGE | PAPIMEM_WITH_SWAPPED | PAPIMEM_WITH_SHARED)

/* Any figure may be PAPIMEM_UNKNOWN; for the nodes, the first stands for all. */
struct page_sums {
    long long mapped;
    long long bytes[PAGE_KINDS];
    long long on_node[PAPIMEM_MAX_NODES];
};

/* One call, and what it has read so far. */
struct inquiry {
    pid_t pid;
    unsigned options;
    int result;         /* the first failure */
    int error;          /* its errno */
    bool unconfirmed;   /* something was read since the process was last seen alive */
    bool prefer_totals; /* the ranges are much of the process */
    int nodes_to_ask;   /* 0 if there is no choice of node */
    struct page_reader *pages;

    papimem_range_t span; /* of all ranges */
    uint64_t last_end;    /* of the last mapping that can be scanned */
    uint64_t ahead;       /* one scan may go this far, to serve many mappings */
    size_t mapping_count;
    papimem_mapping_t *mappings;

    /* The smaps of Linux 6.1 to 6.5 misses the huge pages that are inaccessible, as NUMA balancing makes them. */
    bool smaps_is_flawed;
    bool balancing;
    bool has_smaps;
    bool has_numa_maps;
    struct smaps_totals smaps;
    struct numa_totals numa_maps;

    const papimem_mapping_t *counted; /* the mapping that `whole` is the tally of */
    struct page_tally whole;
    struct node_list nodes;
    char buffer[4 * PATH_MAX + 8192]; /* a line of numa_maps, with each byte of its path escaped */
};

static inline bool succeeds(struct inquiry *inquiry, int result)
{
    if (inquiry->result == PAPI_OK) {
        inquiry->result = result;
        inquiry->error = errno;
    }
    return inquiry->result == PAPI_OK;
}

static inline bool wants(unsigned options, int kind)
{
    static const unsigned option_of[PAGE_KINDS] = {0, PAPIMEM_WITH_HUGE, PAPIMEM_WITH_SWAPPED, PAPIMEM_WITH_SHARED};

    return (options & option_of[kind]) == option_of[kind];
}

/* Runs a parser of totals.h. A kernel may lack the file, which then has no totals. */
void pmm_read_totals(struct inquiry *inquiry, const char *name, int (*parse)(struct lines *, void *), void *totals);

/* Both set all but `mapped` in zeroed sums. The second is for a whole mapping, and false if it has no totals. */
void pmm_sum_by_pages(struct inquiry *inquiry, const papimem_mapping_t *mapping, papimem_range_t piece,
                      struct page_sums *sums);
bool pmm_sum_by_totals(struct inquiry *inquiry, const papimem_mapping_t *mapping, struct page_sums *sums);

#endif
