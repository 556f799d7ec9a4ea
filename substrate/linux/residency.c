/* Where the pages of ranges are. A range is cut into pieces, each within one mapping. A piece is counted page by page,
 * unless it is a whole mapping and the kernel's totals come cheaper. */
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "substrate/linux/keyed.h"
#include "substrate/linux/pagemap.h"
#include "substrate/linux/pieces.h"
#include "substrate/linux/slots.h"
#include "substrate/linux/version.h"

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
    if (!whole || !inquiry->prefer_totals || !pmm_sum_by_totals(inquiry, mapping, &of_piece))
        pmm_sum_by_pages(inquiry, mapping, piece, &of_piece);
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
        if (wants(walk->options, kind))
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
static bool read_rollup(struct inquiry *inquiry, long long *bytes)
{
    struct smaps_totals rollup = {.until = UINT64_MAX};

    pmm_read_totals(inquiry, "smaps_rollup", pmm_parse_smaps_totals, &rollup);
    if (rollup.count == 1)
        memcpy(bytes, rollup.mappings->bytes, sizeof rollup.mappings->bytes);
    free(rollup.mappings);
    return rollup.count == 1;
}

static void look_for_flaw(struct inquiry *inquiry)
{
    long long balancing = 0;

    inquiry->smaps_is_flawed = !pmm_can_scan(inquiry->pages) && kernel_is_at_least("6.1") && !kernel_is_at_least("6.6");
    if (!inquiry->smaps_is_flawed)
        return;
    int result = pmm_read_keyed_file("/proc/sys/kernel", "numa_balancing", 1, &(struct keyed){"", &balancing}, 1);
    succeeds(inquiry, result == PAPI_ESYS && errno == ENOENT ? PAPI_OK : result);
    inquiry->balancing = balancing != 0;
}

/* Decides on prefer_totals. Where the one range is everything, it may answer at once, and is then true. */
static bool try_totals(struct inquiry *inquiry, double asked, bool everything, struct page_sums *sums)
{
    papimem_process_t process = {.shared = PAPIMEM_UNKNOWN};
    long long bytes[PAGE_KINDS];

    /* A scan is quicker than the totals, where it is all that is needed. */
    if (pmm_can_scan(inquiry->pages) && !inquiry->nodes_to_ask && !(inquiry->options & PAPIMEM_WITH_SHARED))
        return false;
    if (!succeeds(inquiry, pmm_linux_process(inquiry->pid, PAPIMEM_SIZES, &process)))
        return false;
    /* To ask for the node of a page takes several times as long as numa_maps needs for it. */
    inquiry->prefer_totals = (inquiry->nodes_to_ask ? 6 : 2) * asked >= (double)process.resident;
    bool nodes_alone = inquiry->nodes_to_ask && !(inquiry->options & KIND_OPTIONS);
    if (!inquiry->prefer_totals || nodes_alone || !(everything || inquiry->smaps_is_flawed) ||
        !read_rollup(inquiry, bytes))
        return false;
    if (inquiry->smaps_is_flawed && process.resident + process.hugetlb - bytes[PAGES_RESIDENT] >= USUAL_HUGE_PAGE / 2)
        inquiry->prefer_totals = false;
    if (!everything || !inquiry->prefer_totals)
        return false;

    if (inquiry->nodes_to_ask && list_mappings(inquiry)) {
        inquiry->options &= ~KIND_OPTIONS;
        sum_range(inquiry, inquiry->span, sums);
    }
    memcpy(sums->bytes, bytes, sizeof bytes);
    sums->mapped = process.size;
    return true;
}

static void answer(struct inquiry *inquiry, struct residency_walk *walk)
{
    struct page_sums sums = {0};
    double asked = 0;

    inquiry->span = (papimem_range_t){UINT64_MAX, 0};
    for (const papimem_range_t *range = walk->ranges; range < walk->ranges + walk->count; range++) {
        inquiry->span.start = range->start < inquiry->span.start ? range->start : inquiry->span.start;
        inquiry->span.end = range->end > inquiry->span.end ? range->end : inquiry->span.end;
        asked += (double)(range->end - range->start);
    }
    inquiry->smaps.until = inquiry->numa_maps.until = inquiry->span.end;

    look_for_flaw(inquiry);
    bool everything = walk->count == 1 && inquiry->span.start == 0 && inquiry->span.end == UINT64_MAX;
    if (try_totals(inquiry, asked, everything, &sums)) {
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
