/* Where the pages leave a figure open, the mapping's totals may settle it. */
#include "substrate/linux/pieces.h"

#include <string.h>

#include "substrate/linux/pagemap.h"
#include "substrate/linux/proc.h"

void pmm_read_totals(struct inquiry *inquiry, const char *name, int (*parse)(struct lines *, void *), void *totals)
{
    struct proc_reader reader = {name, parse, totals, LINES_IN(inquiry->buffer)};
    int result = pmm_read_proc(inquiry->pid, &reader);

    inquiry->unconfirmed = true;
    succeeds(inquiry, result == PAPI_ESYS && errno == ENOENT ? PAPI_OK : result);
}

static const struct mapping_totals *totals_of(struct inquiry *inquiry, const papimem_mapping_t *mapping)
{
    if (!inquiry->has_smaps)
        pmm_read_totals(inquiry, "smaps", pmm_parse_smaps_totals, &inquiry->smaps);
    inquiry->has_smaps = true;
    return pmm_find_totals(&inquiry->smaps, mapping);
}

static const uint64_t *node_totals_of(struct inquiry *inquiry, const papimem_mapping_t *mapping)
{
    if (!inquiry->has_numa_maps)
        pmm_read_totals(inquiry, "numa_maps", pmm_parse_numa_totals, &inquiry->numa_maps);
    inquiry->has_numa_maps = true;
    return pmm_find_node_totals(&inquiry->numa_maps, mapping);
}

static bool count_pages(struct inquiry *inquiry, const papimem_mapping_t *mapping, papimem_range_t range,
                        struct page_tally *tally)
{
    inquiry->unconfirmed = true;
    return succeeds(inquiry, pmm_count_pages(inquiry->pages, mapping, range, inquiry->ahead, tally));
}

static const struct page_tally *tally_of_whole(struct inquiry *inquiry, const papimem_mapping_t *mapping)
{
    if (inquiry->counted != mapping)
        count_pages(inquiry, mapping, (papimem_range_t){mapping->start, mapping->end}, &inquiry->whole);
    inquiry->counted = mapping;
    return &inquiry->whole;
}

static bool smaps_may_miss(const struct inquiry *inquiry, const papimem_mapping_t *mapping)
{
    return inquiry->smaps_is_flawed &&
           (inquiry->balancing || !(mapping->flags & (PAPIMEM_READ | PAPIMEM_WRITE | PAPIMEM_EXECUTE)));
}

/* The mapping's total tells how many of its doubtful bytes are of the kind. That settles the piece's if they are all
 * or none, or if the mapping has no others. */
static long long settle_kind(struct inquiry *inquiry, const papimem_mapping_t *mapping, const struct page_tally *piece,
                             int kind)
{
    long long sure = piece->sure[kind];
    long long maybe = piece->maybe[kind];
    const struct mapping_totals *totals = maybe > 0 ? totals_of(inquiry, mapping) : NULL;
    bool flawed = piece->maybe[PAGES_HUGE] > 0 && smaps_may_miss(inquiry, mapping);

    if (maybe == 0 || (totals && totals->bytes[kind] == 0 && !totals->hugetlb && !flawed))
        return sure;
    if (!totals || (flawed && !totals->hugetlb && piece->maybe[PAGES_RESIDENT] > 0))
        return PAPIMEM_UNKNOWN;
    if (totals->hugetlb && kind != PAGES_SHARED)
        return kind == PAGES_SWAPPED ? 0 : sure + maybe;
    if (totals->hugetlb && totals->bytes[PAGES_RESIDENT] == 0)
        return PAPIMEM_UNKNOWN;

    const struct page_tally *whole = tally_of_whole(inquiry, mapping);
    long long found = totals->bytes[kind] - whole->sure[kind];
    /* What smaps has missed is huge. A smaller difference is from the process's growth since. */
    long long missed = whole->sure[PAGES_RESIDENT] - totals->bytes[PAGES_RESIDENT];
    if (flawed && kind == PAGES_HUGE && missed >= USUAL_HUGE_PAGE) {
        if (missed % USUAL_HUGE_PAGE != 0)
            return PAPIMEM_UNKNOWN;
        found += missed;
    }
    if (found == whole->maybe[kind])
        return sure + maybe;
    return found == 0 || (whole->maybe[kind] == maybe && found > 0 && found < maybe) ? sure + found : PAPIMEM_UNKNOWN;
}

/* Likewise, the bytes whose node was not told are settled if the mapping has such on one node only, or no others. */
static bool settle_nodes(struct inquiry *inquiry, const papimem_mapping_t *mapping, long long untold,
                         long long *on_node)
{
    const uint64_t *totals = node_totals_of(inquiry, mapping);
    long long all_untold = 0;
    int nodes_with_some = 0;

    if (!totals)
        return false;
    const struct page_tally *whole = tally_of_whole(inquiry, mapping);
    for (int i = 0; i < inquiry->nodes_to_ask; i++) {
        long long here = (long long)totals[i] - whole->on_node[i];
        if (here < 0)
            return false;
        all_untold += here;
        nodes_with_some += here > 0;
    }
    /* numa_maps leaves out the kernel's own pages, such as the vDSO's. They are then on no node. */
    if (all_untold == 0)
        return true;
    if (nodes_with_some > 1 && all_untold != untold)
        return false;
    for (int i = 0; i < inquiry->nodes_to_ask; i++) {
        long long here = (long long)totals[i] - whole->on_node[i];
        on_node[i] += here < untold ? here : untold;
    }
    return true;
}

void pmm_sum_by_pages(struct inquiry *inquiry, const papimem_mapping_t *mapping, papimem_range_t piece,
                      struct page_sums *sums)
{
    struct page_tally tally;

    if (!count_pages(inquiry, mapping, piece, &tally))
        return;
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        sums->bytes[kind] = wants(inquiry->options, kind) ? settle_kind(inquiry, mapping, &tally, kind) : 0;

    long long untold = sums->bytes[PAGES_RESIDENT];
    if (wants(inquiry->options, PAGES_HUGE) && !pmm_can_scan(inquiry->pages) && mapping->inode && untold != 0) {
        const struct mapping_totals *totals = totals_of(inquiry, mapping);
        if (!totals || totals->hugetlb)
            sums->bytes[PAGES_HUGE] = totals ? untold : PAPIMEM_UNKNOWN;
    }
    for (int i = 0; i < inquiry->nodes_to_ask; i++) {
        sums->on_node[i] = tally.on_node[i];
        untold -= tally.on_node[i];
    }
    if (inquiry->nodes_to_ask && (untold < 0 || (untold > 0 && !settle_nodes(inquiry, mapping, untold, sums->on_node))))
        sums->on_node[0] = PAPIMEM_UNKNOWN;
}

bool pmm_sum_by_totals(struct inquiry *inquiry, const papimem_mapping_t *mapping, struct page_sums *sums)
{
    if (inquiry->nodes_to_ask) {
        /* This may be the vDSO, which numa_maps leaves out. */
        if (!mapping->inode && (mapping->flags & PAPIMEM_EXECUTE))
            return false;
        const uint64_t *on_node = node_totals_of(inquiry, mapping);
        if (!on_node)
            return false;
        for (int i = 0; i < inquiry->nodes_to_ask; i++) {
            sums->on_node[i] = (long long)on_node[i];
            sums->bytes[PAGES_RESIDENT] += sums->on_node[i];
        }
        if (!(inquiry->options & KIND_OPTIONS))
            return true;
    }
    const struct mapping_totals *totals = totals_of(inquiry, mapping);
    if (!totals || (totals->hugetlb && totals->bytes[PAGES_RESIDENT] == 0))
        return false;
    memcpy(sums->bytes, totals->bytes, sizeof sums->bytes);
    return true;
}
