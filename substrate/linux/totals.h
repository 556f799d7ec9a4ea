/* The kernel's own totals for each mapping, from smaps and numa_maps. To read one, it walks all that come before. */
#ifndef SUBSTRATE_LINUX_TOTALS_H
#define SUBSTRATE_LINUX_TOTALS_H

#include "common/lines.h"
#include "substrate/linux/pages.h"

struct mapping_totals {
    papimem_range_t range;
    long long bytes[PAGE_KINDS];
    bool hugetlb; /* Linux before 4.4 does not count its pages */
};

struct smaps_totals {
    uint64_t until; /* mappings from here on are not read */
    size_t count;
    struct mapping_totals *mappings; /* by address, from malloc */
};

struct numa_totals {
    uint64_t until;
    const struct node_list *nodes;
    size_t count;
    uint64_t *rows; /* by address, from malloc: a mapping's start, and then its bytes on each of the nodes */
};

/* Parsers for pmm_read_proc. The first also takes smaps_rollup, which is one mapping. */
int pmm_parse_smaps_totals(struct lines *lines, void *smaps_totals);
int pmm_parse_numa_totals(struct lines *lines, void *numa_totals);

/* NULL if the mapping has changed meanwhile. */
const struct mapping_totals *pmm_find_totals(const struct smaps_totals *totals, const papimem_mapping_t *mapping);
const uint64_t *pmm_find_node_totals(const struct numa_totals *totals, const papimem_mapping_t *mapping);

#endif
