/* A process's figures and limit. */
#include "utils/papi_mem_info/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "utils/cli.h"
#include "utils/papi_mem_info/residency.h"

struct row {
    const char *key;
    const char *label;
    long long value;
};

static long shown_pid(const struct process_report *report)
{
    return report->pid ? report->pid : getpid();
}

void require_read(const struct process_report *report, const char *what, int result)
{
    if (result == PAPI_OK)
        return;
    const char *cause = result == PAPI_ESYS ? strerror(errno) : PAPI_strerror(result);
    if (result == PAPI_ESYS && errno == ENOENT)
        cause = "/proc is not mounted, or does not show it";
    cli_die(EXIT_FAILURE, "cannot read the %s of process %ld: %s", what, shown_pid(report), cause);
}

void read_figures(struct process_report *report)
{
    unsigned groups = PAPIMEM_SIZES | PAPIMEM_FAULTS;

    require_read(report, "memory", papimem_get_process(report->pid, groups | PAPIMEM_PSS, &report->figures));
    int result = papimem_get_limit(report->pid, &report->limit);
    require_read(report, "limit", result == PAPI_ENOSUPP ? PAPI_OK : result);
    report->pages = read_process_pages(report);
}

void free_report(struct process_report *report)
{
    for (size_t i = 0; i < report->mapping_count; i++) {
        free((char *)report->mappings[i].name);
        free(report->mapping_pages[i].nodes);
    }
    free(report->mappings);
    free(report->mapping_pages);
    free(report->pages.nodes);
    papimem_free_libraries(&report->libraries);
}

void show_line(const char *label, const char *value)
{
    printf("  %-28s %12s\n", label, value);
}

static void show_sizes(const struct row *rows, size_t count, struct json *json)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        bool unlimited = row->value == PAPIMEM_UNLIMITED;
        if (!json)
            show_line(row->label, unlimited ? "none" : cli_size(row->value).text);
        else if (unlimited)
            pmm_json_string(json, row->key, "unlimited");
        else
            pmm_json_figure(json, row->key, row->value);
    }
}

static void show_count(const char *key, const char *label, long long count, struct json *json)
{
    if (json)
        pmm_json_figure(json, key, count);
    else if (count < 0)
        show_line(label, "unknown");
    else
        printf("  %-28s %12lld\n", label, count);
}

static void show_limit(const papimem_limit_t *limit, struct json *json)
{
    const struct row rows[] = {
        {"limit", "Limit", limit->limit},
        {"usage", "Usage", limit->usage},
        {"headroom", "Headroom", limit->headroom},
        {"node_total", "Node's memory", limit->node_total},
        {"node_available", "  available", limit->node_available},
    };
    const struct row others[] = {
        {"throttle_limit", "Throttled above", limit->throttle_limit},
        {"size_limit", "Address space (ulimit -v)", limit->size_limit},
        {"heap_limit", "Heap and data (ulimit -d)", limit->heap_limit},
    };

    if (json)
        pmm_json_begin_object(json, "limit");
    else
        puts("\nMemory limit");
    show_sizes(rows, sizeof rows / sizeof *rows, json);
    /* These are seldom set, and the table has them only when they may explain the headroom. */
    for (const struct row *row = others; row < others + sizeof others / sizeof *others; row++)
        if (json || (row->value >= 0 && row->value != PAPIMEM_UNLIMITED))
            show_sizes(row, 1, json);
    if (json)
        pmm_json_end_object(json);
}

void show_figures(const struct process_report *report, struct json *json)
{
    const papimem_process_t *figures = &report->figures;
    const struct row rows[] = {
        {"resident", "Resident", figures->resident},
        {"high_water_mark", "  at most so far", figures->high_water_mark},
        {"anonymous", "  anonymous", figures->anonymous},
        {"shared", "  files and shared memory", figures->shared},
        {"pss", "  proportional share (PSS)", figures->pss},
        {"size", "Address space", figures->size},
        {"peak", "  at most so far", figures->peak},
        {"text", "  program text", figures->text},
        {"library", "  library text", figures->library},
        {"heap", "  heap and data", figures->heap},
        {"stack", "  main stack", figures->stack},
        {"locked", "Locked", figures->locked},
        {"pinned", "Pinned", figures->pinned},
        {"swap", "Swapped out", figures->swap},
        {"hugetlb", "Huge pages (hugetlb)", figures->hugetlb},
        {"pte", "Page tables", figures->pte},
        {"page_size", "Page size", figures->page_size},
    };

    if (json) {
        pmm_json_begin_object(json, "process");
        pmm_json_integer(json, "pid", shown_pid(report));
    } else {
        printf("Process %ld\n", shown_pid(report));
    }
    show_sizes(rows, sizeof rows / sizeof *rows, json);
    show_count("minor_faults", "Minor faults", figures->minor_faults, json);
    show_count("major_faults", "Major faults", figures->major_faults, json);
    if (json)
        pmm_json_end_object(json);
    else
        putchar('\n');
    show_process_pages(&report->pages, json);
    show_limit(&report->limit, json);
}
