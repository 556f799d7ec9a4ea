#include "substrate/linux/totals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/array.h"
#include "common/error.h"
#include "common/scan.h"

enum { KIB = 1024 };

#define KIND(name) (1U << PAGES_##name)

static void add_figure(const char *line, struct mapping_totals *mapping)
{
    static const struct {
        const char *key;
        unsigned kinds;
    } rows[] = {
        {"Rss:", KIND(RESIDENT)},
        {"Shared_Clean:", KIND(SHARED)},
        {"Shared_Dirty:", KIND(SHARED)},
        {"AnonHugePages:", KIND(HUGE)},
        {"ShmemPmdMapped:", KIND(HUGE)},
        {"FilePmdMapped:", KIND(HUGE)},
        {"Shared_Hugetlb:", KIND(RESIDENT) | KIND(HUGE) | KIND(SHARED)},
        {"Private_Hugetlb:", KIND(RESIDENT) | KIND(HUGE)},
        {"Swap:", KIND(SWAPPED)},
    };
    long long bytes;

    if (scan_keyed(line, "KernelPageSize:", KIB, &bytes))
        mapping->hugetlb = bytes > getpagesize();
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        if (!scan_keyed(line, rows[row].key, KIB, &bytes))
            continue;
        for (unsigned kind = 0; kind < PAGE_KINDS; kind++) {
            if ((rows[row].kinds >> kind & 1) && mapping->bytes[kind] <= LLONG_MAX - bytes)
                mapping->bytes[kind] += bytes;
        }
        return;
    }
}

/* The file of an ended thread is blank. */
static int end_of_file(const struct lines *lines)
{
    return lines->error || lines->offset > 0 ? pmm_lines_result(lines) : pmm_system_failure(ESRCH);
}

int pmm_parse_smaps_totals(struct lines *lines, void *smaps_totals)
{
    struct smaps_totals *totals = smaps_totals;
    struct mapping_totals *mapping = NULL;

    totals->count = 0;
    for (const char *line; (line = pmm_next_line(lines));) {
        papimem_range_t range;

        /* Keys begin with a capital, and addresses never do. Most figures are 0. */
        if (*line >= 'A' && *line <= 'Z') {
            if (mapping && (lines->length < 5 || memcmp(line + lines->length - 5, " 0 kB", 5) != 0))
                add_figure(line, mapping);
            continue;
        }
        if (!scan_number(&line, 16, &range.start) || *line++ != '-' || !scan_number(&line, 16, &range.end))
            continue;
        if (range.start >= totals->until)
            break;
        mapping = pmm_extend(&totals->mappings, totals->count, sizeof *mapping);
        if (!mapping)
            return PAPI_ENOMEM;
        mapping->range = range;
        totals->count++;
    }
    return end_of_file(lines);
}

static size_t row_size(const struct numa_totals *totals)
{
    return (1 + (size_t)totals->nodes->count) * sizeof *totals->rows;
}

/* Names have their blanks escaped, so none can pass for a figure. False if the bytes are not to be had. */
static bool scan_nodes(const char *line, const struct node_list *nodes, uint64_t *bytes)
{
    const char *size = strstr(line, " kernelpagesize_kB=");
    long long page = getpagesize();

    /* Linux before 4.0 does not say how large a page of hugetlbfs is. */
    if (size ? !scan_keyed(size, " kernelpagesize_kB=", KIB, &page) || page == 0 : strstr(line, " huge") != NULL)
        return false;
    while ((line = strstr(line, " N"))) {
        uint64_t node;
        long long on_node;

        line += 2;
        if (!scan_number(&line, 10, &node) || node > INT_MAX || !scan_keyed(line, "=", page, &on_node))
            return false;
        int index = pmm_node_index(nodes, (long long)node);
        if (index < 0)
            return false;
        bytes[index] = (uint64_t)on_node;
    }
    return true;
}

int pmm_parse_numa_totals(struct lines *lines, void *numa_totals)
{
    struct numa_totals *totals = numa_totals;
    uint64_t start;

    totals->count = 0;
    for (const char *line; (line = pmm_next_line(lines)) && scan_number(&line, 16, &start) && start < totals->until;) {
        uint64_t *row = pmm_extend(&totals->rows, totals->count, row_size(totals));
        if (!row)
            return PAPI_ENOMEM;
        row[0] = start;
        totals->count += !lines->cut && scan_nodes(line, totals->nodes, row + 1);
    }
    return end_of_file(lines);
}

/* Both kinds of record begin with the start of their mapping. */
static int compare_starts(const void *one, const void *other)
{
    uint64_t first = *(const uint64_t *)one;
    uint64_t second = *(const uint64_t *)other;

    return (first > second) - (first < second);
}

static const void *find(const papimem_mapping_t *mapping, const void *records, size_t count, size_t size)
{
    return count ? bsearch(&mapping->start, records, count, size, compare_starts) : NULL;
}

const struct mapping_totals *pmm_find_totals(const struct smaps_totals *totals, const papimem_mapping_t *mapping)
{
    const struct mapping_totals *found = find(mapping, totals->mappings, totals->count, sizeof *found);

    return found && found->range.end == mapping->end ? found : NULL;
}

const uint64_t *pmm_find_node_totals(const struct numa_totals *totals, const papimem_mapping_t *mapping)
{
    const uint64_t *row = find(mapping, totals->rows, totals->count, row_size(totals));
    uint64_t room = mapping->end - mapping->start;

    for (int i = 1; row && i <= totals->nodes->count; i++) {
        if (row[i] > room)
            return NULL;
        room -= row[i];
    }
    return row ? row + 1 : NULL;
}
