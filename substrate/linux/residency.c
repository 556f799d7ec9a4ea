/* Where the pages of ranges are. A range is cut into pieces, each within one mapping. A piece is counted page by page,
 * unless it is a whole mapping and the kernel's totals come cheaper. The totals also settle what pages leave open. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/error.h"
#include "substrate/linux/proc.h"
#include "substrate/linux/slots.h"
#include "substrate/linux/totals.h"

#define KIND_OPTIONS (PAPIMEM_WITH_HUGE | PAPIMEM_WITH_SWAPPED | PAPIMEM_WITH_SHARED)

static const unsigned option_of[PAGE_KINDS] = {0, PAPIMEM_WITH_HUGE, PAPIMEM_WITH_SWAPPED, PAPIMEM_WITH_SHARED};

/* Any figure may be PAPIMEM_UNKNOWN; for the nodes, the first stands for all. */
struct page_sums {
    long long mapped;
    long long bytes[PAGE_KINDS];
    long long on_node[PAPIMEM_MAX_NODES];
};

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

    bool has_smaps;
    bool has_numa_maps;
    struct smaps_totals smaps;
    struct numa_totals numa_maps;

    const papimem_mapping_t *counted; /* the mapping that `whole` is the tally of */
    struct page_tally whole;
    struct node_list nodes;
    char buffer[4 * PATH_MAX + 8192]; /* a line of numa_maps, with each byte of its path escaped */
};

static bool succeeds(struct inquiry *inquiry, int result)
{
    if (inquiry->result == PAPI_OK) {
        inquiry->result = result;
        inquiry->error = errno;
    }
    return inquiry->result == PAPI_OK;
}

static bool wants(const struct inquiry *inquiry, int kind)
{
    return (inquiry->options & option_of[kind]) == option_of[kind];
}

/* A kernel may lack the file, which then has no totals. */
static void read_totals(struct inquiry *inquiry, const char *name, int (*parse)(struct lines *, void *), void *totals)
{
    struct proc_reader reader = {name, parse, totals, LINES_IN(inquiry->buffer)};
    int result = pmm_read_proc(inquiry->pid, &reader);

    inquiry->unconfirmed = true;
    succeeds(inquiry, result == PAPI_ESYS && errno == ENOENT ? PAPI_OK : result);
}

static const struct mapping_totals *totals_of(struct inquiry *inquiry, const papimem_mapping_t *mapping)
{
    if (!inquiry->has_smaps)
        read_totals(inquiry, "smaps", pmm_parse_smaps_totals, &inquiry->smaps);
    inquiry->has_smaps = true;
    return pmm_find_totals(&inquiry->smaps, mapping);
}

static const uint64_t *node_totals_of(struct inquiry *inquiry, const papimem_mapping_t *mapping)
{
    if (!inquiry->has_numa_maps)
        read_totals(inquiry, "numa_maps", pmm_parse_numa_totals, &inquiry->numa_maps);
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

/* The mapping's total tells how many of its doubtful bytes are of the kind. That settles the piece's if they are all
 * or none, or if the mapping has no others. */
static long long settle_kind(struct inquiry *inquiry, const papimem_mapping_t *mapping, const struct page_tally *piece,
                             int kind)
{
    long long sure = piece->sure[kind];
    long long maybe = piece->maybe[kind];
    const struct mapping_totals *totals = maybe > 0 ? totals_of(inquiry, mapping) : NULL;

    if (maybe == 0 || (totals && totals->bytes[kind] == 0 && !totals->hugetlb))
        return sure;
    if (!totals)
        return PAPIMEM_UNKNOWN;
    if (totals->hugetlb && kind != PAGES_SHARED)
        return kind == PAGES_SWAPPED ? 0 : sure + maybe;
    if (totals->hugetlb && totals->bytes[PAGES_RESIDENT] == 0)
        return PAPIMEM_UNKNOWN;

    const struct page_tally *whole = tally_of_whole(inquiry, mapping);
    long long found = totals->bytes[kind] - whole->sure[kind];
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

static void sum_by_pages(struct inquiry *inquiry, const papimem_mapping_t *mapping, papimem_range_t piece,
                         struct page_sums *sums)
{
    struct page_tally tally;

    if (!count_pages(inquiry, mapping, piece, &tally))
        return;
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        sums->bytes[kind] = wants(inquiry, kind) ? settle_kind(inquiry, mapping, &tally, kind) : 0;

    long long untold = sums->bytes[PAGES_RESIDENT];
    if (wants(inquiry, PAGES_HUGE) && !pmm_can_scan(inquiry->pages) && mapping->inode && untold != 0) {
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

static bool sum_by_totals(struct inquiry *inquiry, const papimem_mapping_t *mapping, struct page_sums *sums)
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

static void clear(const struct inquiry *inquiry, struct page_sums *sums)
{
    memset(sums, 0, offsetof(struct page_sums, on_node) + (size_t)inquiry->nodes_to_ask * sizeof *sums->on_node);
}

static void add(long long *sum, long long bytes)
{
    *sum = *sum < 0 || bytes < 0 ? PAPIMEM_UNKNOWN : *sum + bytes;
}

static void add_piece(struct inquiry *inquiry, const papimem_mapping_t *mapping, papimem_range_t range,
                      struct page_sums *sums)
{
    papimem_range_t piece = {range.start > mapping->start ? range.start : mapping->start,
                             range.end < mapping->end ? range.end : mapping->end};
    bool whole = piece.start == mapping->start && piece.end == mapping->end;
    struct page_sums of_piece;

    clear(inquiry, &of_piece);
    if (!whole || !inquiry->prefer_totals || !sum_by_totals(inquiry, mapping, &of_piece))
        sum_by_pages(inquiry, mapping, piece, &of_piece);
    sums->mapped += (long long)(piece.end - piece.start);
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        add(&sums->bytes[kind], of_piece.bytes[kind]);
    for (int i = 0; i < inquiry->nodes_to_ask; i++)
        add(&sums->on_node[i], of_piece.on_node[i]);
}

static void sum_range(struct inquiry *inquiry, papimem_range_t range, struct page_sums *sums)
{
    size_t next = 0;

    clear(inquiry, sums);
    inquiry->ahead = inquiry->prefer_totals ? 0 : range.end < inquiry->last_end ? range.end : inquiry->last_end;
    for (size_t beyond = inquiry->mapping_count; next < beyond;) {
        size_t middle = next + (beyond - next) / 2;
        if (inquiry->mappings[middle].end <= range.start)
            next = middle + 1;
        else
            beyond = middle;
    }
    for (; next < inquiry->mapping_count && inquiry->result == PAPI_OK; next++) {
        if (range.start == range.end || inquiry->mappings[next].start >= range.end)
            break;
        add_piece(inquiry, &inquiry->mappings[next], range, sums);
    }
}

static bool report(struct inquiry *inquiry, const struct page_sums *sums, struct residency_walk *walk, size_t index)
{
    papimem_residency_t *residency = walk->residency;
    long long *const figures[] = {&residency->resident, &residency->huge, &residency->swapped, &residency->shared};
    const long long *on_node = inquiry->nodes_to_ask ? sums->on_node : &sums->bytes[PAGES_RESIDENT];

    if (inquiry->result != PAPI_OK || (inquiry->unconfirmed && !succeeds(inquiry, pmm_confirm_pages(inquiry->pages))))
        return false;
    inquiry->unconfirmed = false;
    residency->mapped = sums->mapped;
    for (int kind = 0; kind < PAGE_KINDS; kind++) {
        if ((walk->options & option_of[kind]) == option_of[kind])
            *figures[kind] = sums->bytes[kind];
    }
    if (inquiry->nodes.count > 0 && on_node[0] >= 0) {
        residency->node_count = inquiry->nodes.count;
        for (int i = 0; i < inquiry->nodes.count; i++) {
            residency->nodes[i] = inquiry->nodes.nodes[i];
            residency->nodes[i].bytes = on_node[i];
        }
    }
    return walk->report(walk, index);
}

static int keep_mapping(const papimem_mapping_t *mapping, void *context)
{
    struct inquiry *inquiry = context;

    if (mapping->start >= inquiry->span.end)
        return 1;
    papimem_mapping_t *kept = pmm_extend(&inquiry->mappings, inquiry->mapping_count, sizeof *kept);
    if (!kept)
        return !succeeds(inquiry, PAPI_ENOMEM);
    *kept = *mapping;
    inquiry->mapping_count++;
    /* Above is the kernel's [vsyscall]. */
    if (mapping->end <= INT64_MAX)
        inquiry->last_end = mapping->end;
    return 0;
}

static bool list_mappings(struct inquiry *inquiry)
{
    struct map_walk walk = {.from = inquiry->span.start, .visit = keep_mapping, .context = inquiry};

    inquiry->unconfirmed = true;
    return succeeds(inquiry, pmm_linux_mappings(inquiry->pid, &walk));
}

/* smaps_rollup, of Linux 4.14, spares the kernel a page of text for each mapping. */
static bool sum_process(struct inquiry *inquiry, struct page_sums *sums)
{
    struct smaps_totals rollup = {.until = UINT64_MAX};

    read_totals(inquiry, "smaps_rollup", pmm_parse_smaps_totals, &rollup);
    bool found = rollup.count == 1;
    if (found && inquiry->nodes_to_ask && list_mappings(inquiry)) {
        inquiry->options &= ~KIND_OPTIONS;
        sum_range(inquiry, inquiry->span, sums);
    }
    if (found)
        memcpy(sums->bytes, rollup.mappings->bytes, sizeof sums->bytes);
    free(rollup.mappings);
    return found;
}

static void answer(struct inquiry *inquiry, struct residency_walk *walk)
{
    papimem_process_t process = {0};
    struct page_sums sums = {0};
    double asked = 0;

    inquiry->span = (papimem_range_t){UINT64_MAX, 0};
    for (const papimem_range_t *range = walk->ranges; range < walk->ranges + walk->count; range++) {
        inquiry->span.start = range->start < inquiry->span.start ? range->start : inquiry->span.start;
        inquiry->span.end = range->end > inquiry->span.end ? range->end : inquiry->span.end;
        asked += (double)(range->end - range->start);
    }
    inquiry->smaps.until = inquiry->numa_maps.until = inquiry->span.end;

    /* A scan is quicker than the totals, where it is all that is needed. */
    if (!pmm_can_scan(inquiry->pages) || inquiry->nodes_to_ask || (inquiry->options & PAPIMEM_WITH_SHARED)) {
        if (!succeeds(inquiry, pmm_linux_process(inquiry->pid, PAPIMEM_RESIDENT, &process)))
            return;
        inquiry->prefer_totals = 2 * asked >= (double)process.resident;
    }
    bool everything = walk->count == 1 && inquiry->span.start == 0 && inquiry->span.end == UINT64_MAX;
    bool nodes_alone = inquiry->nodes_to_ask && !(inquiry->options & KIND_OPTIONS);
    if (everything && inquiry->prefer_totals && !nodes_alone && sum_process(inquiry, &sums)) {
        sums.mapped = process.size;
        report(inquiry, &sums, walk, 0);
        return;
    }

    bool more = list_mappings(inquiry);
    for (size_t i = 0; more && i < walk->count; i++) {
        sum_range(inquiry, walk->ranges[i], &sums);
        more = report(inquiry, &sums, walk, i);
    }
}

int pmm_linux_residency(pid_t pid, struct residency_walk *walk)
{
    struct inquiry *inquiry = calloc(1, sizeof *inquiry);

    if (!inquiry)
        return PAPI_ENOMEM;
    inquiry->pid = pid;
    inquiry->options = walk->options;
    inquiry->numa_maps.nodes = &inquiry->nodes;
    if (!(walk->options & PAPIMEM_WITH_NODES) || succeeds(inquiry, pmm_list_nodes("", pid, &inquiry->nodes))) {
        inquiry->nodes_to_ask = inquiry->nodes.count > 1 ? inquiry->nodes.count : 0;
        const struct node_list *nodes = inquiry->nodes_to_ask ? &inquiry->nodes : NULL;
        if (succeeds(inquiry, pmm_open_pages(pid, walk->options, nodes, &inquiry->pages)) && walk->count > 0)
            answer(inquiry, walk);
    }

    int result = inquiry->result;
    int error = inquiry->error;
    pmm_close_pages(inquiry->pages);
    free(inquiry->mappings);
    free(inquiry->smaps.mappings);
    free(inquiry->numa_maps.rows);
    free(inquiry);
    errno = error;
    return result;
}
