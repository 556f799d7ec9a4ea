#include "utils/papi_mem_info/residency.h"

#include <stdlib.h>
#include <string.h>

#include "utils/cli.h"

static const struct pages unknown_pages = {
    PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, NULL};

static int keep_pages(size_t index, const papimem_residency_t *residency, void *context)
{
    struct pages *pages = (struct pages *)context + index;

    *pages = (struct pages){residency->resident,
                            residency->huge,
                            residency->swapped,
                            residency->shared,
                            residency->remote,
                            residency->node_count,
                            NULL};
    if (pages->node_count > 0) {
        size_t size = (size_t)pages->node_count * sizeof *pages->nodes;
        pages->nodes = memcpy(cli_allocated(malloc(size)), residency->nodes, size);
    }
    return 0;
}

struct pages read_process_pages(const struct process_report *report)
{
    struct pages pages = unknown_pages;
    papimem_residency_t residency;
    int result = papimem_get_residency(report->pid, 0, UINT64_MAX, PAPIMEM_WITH_ALL, &residency);

    if (result == PAPI_OK)
        keep_pages(0, &residency, &pages);
    else if (result != PAPI_ENOSUPP && result != PAPI_EPERM)
        require_read(report, "pages", result);
    return pages;
}

struct pages *read_range_pages(const struct process_report *report, const papimem_range_t *ranges, size_t count)
{
    struct pages *pages = cli_allocated(calloc(count + 1, sizeof *pages));

    for (size_t i = 0; i < count; i++)
        pages[i] = unknown_pages;
    int result =
        count ? papimem_walk_residency(report->pid, ranges, count, PAPIMEM_WITH_ALL, keep_pages, pages) : PAPI_OK;
    require_read(report, "pages", result == PAPI_ENOSUPP ? PAPI_OK : result);
    return pages;
}

void write_pages(const struct pages *pages, struct json *json)
{
    pmm_json_figure(json, "resident", pages->resident);
    pmm_json_figure(json, "huge", pages->huge);
    pmm_json_figure(json, "swapped", pages->swapped);
    pmm_json_figure(json, "shared", pages->shared);
    pmm_json_figure(json, "remote", pages->remote);
    if (pages->node_count < 0) {
        pmm_json_null(json, "nodes");
        return;
    }
    pmm_json_begin_array(json, "nodes");
    for (int i = 0; i < pages->node_count; i++) {
        pmm_json_begin_object(json, NULL);
        pmm_json_integer(json, "node", pages->nodes[i].node);
        pmm_json_figure(json, "bytes", pages->nodes[i].bytes);
        if (pages->nodes[i].local < 0)
            pmm_json_null(json, "local");
        else
            pmm_json_boolean(json, "local", pages->nodes[i].local);
        pmm_json_end_object(json);
    }
    pmm_json_end_array(json);
}

void show_process_pages(const struct pages *pages, struct json *json)
{
    char label[40];

    if (json) {
        pmm_json_begin_object(json, "residency");
        write_pages(pages, json);
        pmm_json_end_object(json);
        return;
    }
    puts("Where its pages are");
    show_line("In memory", cli_size(pages->resident).text);
    show_line("  on huge pages", cli_size(pages->huge).text);
    show_line("  also mapped elsewhere", cli_size(pages->shared).text);
    for (int i = 0; i < pages->node_count; i++) {
        snprintf(label, sizeof label, "  on NUMA node %d%s", pages->nodes[i].node,
                 pages->nodes[i].local == 0 ? " (remote)" : "");
        show_line(label, cli_size(pages->nodes[i].bytes).text);
    }
    show_line("In swap", cli_size(pages->swapped).text);
}

void show_page_headings(const struct pages *nodes)
{
    char heading[24];

    printf(" %10s %10s %10s %10s", "Resident", "Huge", "Swapped", "Shared");
    for (int i = 0; nodes->node_count > 1 && i < nodes->node_count; i++) {
        snprintf(heading, sizeof heading, "Node %d", nodes->nodes[i].node);
        printf(" %10s", heading);
    }
}

static long long bytes_on(const struct pages *pages, int node)
{
    for (int i = 0; i < pages->node_count; i++)
        if (pages->nodes[i].node == node)
            return pages->nodes[i].bytes;
    return PAPIMEM_UNKNOWN;
}

/* Most cells are zero, and would hide the rest. */
static void show_cell(long long bytes)
{
    printf(" %10s", bytes ? cli_size(bytes).text : "-");
}

void show_page_columns(const struct pages *pages, const struct pages *nodes)
{
    show_cell(pages->resident);
    show_cell(pages->huge);
    show_cell(pages->swapped);
    show_cell(pages->shared);
    for (int i = 0; nodes->node_count > 1 && i < nodes->node_count; i++)
        show_cell(bytes_on(pages, nodes->nodes[i].node));
}
