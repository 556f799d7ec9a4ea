/* The report for a terminal. Names come last on a line, so that no width or script of theirs breaks the columns. */
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/summary.h"
#include "utils/cli.h"
#include "utils/papi_mem_report/views.h"

enum { MOST_NODES = 10, MOST_NODES_IN_DETAIL = 3, MOST_PROCESSES = 8, MOST_REGIONS = 12, COMMAND_SHOWN = 72 };

static size_t rows_shown(const struct report *report, size_t count, size_t most)
{
    return report->all || count < most ? count : most;
}

static void tell_of_rest(FILE *stream, int indent, size_t rest, const char *things)
{
    if (rest > 0)
        fprintf(stream, "%*s... and %zu smaller %s; --all shows them\n", indent, "", rest, things);
}

static void end_line(FILE *stream, const char *text)
{
    cli_put_text(stream, text);
    putc('\n', stream);
}

static void *sorted_copy(const void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    void *copy = cli_allocated(calloc(count + 1, size));

    if (count > 0)
        qsort(memcpy(copy, items, count * size), count, size, compare);
    return copy;
}

static int regions_by_peak(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;
    return a->peak != b->peak ? COMPARE(b->peak, a->peak) : COMPARE(a->name->number, b->name->number);
}

static int processes_by_peak(const void *left, const void *right)
{
    const struct process *a = *(const struct process *const *)left;
    const struct process *b = *(const struct process *const *)right;
    return a->peak.value != b->peak.value ? COMPARE(b->peak.value, a->peak.value) : COMPARE(a->pid, b->pid);
}

static int names_by_peak(const void *left, const void *right)
{
    const struct name *a = *(const struct name *const *)left;
    const struct name *b = *(const struct name *const *)right;
    return regions_by_peak(&a->largest->regions[a->region], &b->largest->regions[b->region]);
}

static void print_nodes(FILE *stream, const struct report *report)
{
    const struct run *run = &report->run;
    size_t shown = rows_shown(report, run->node_count, MOST_NODES);

    fprintf(stream, "\n%-20s %11s %11s %11s %9s %14s %10s  %s\n", "Node", "Peak", "At most", "Needed", "At",
            "Least headroom", "Limit", "In region");
    for (const struct node *node = run->nodes; node < run->nodes + shown; node++) {
        bool unlimited = node->limit == RECORD_NONE && node->headroom != RECORD_NONE;

        put_padded(stream, node->host, 20);
        fprintf(stream, " %s %s %s %9s %14s %10s  ", size_column(node->peak.value, is_lower_bound(node)).text,
                size_column(node->peak_at_most, false).text,
                size_column(node->needed, need_is_lower_bound(run, node)).text, time_text(node->peak.time).text,
                cli_size(node->headroom).text, unlimited ? "none" : cli_size(node->limit).text);
        end_line(stream, node->peak.region ? node->peak.region->text : "-");
    }
    tell_of_rest(stream, 0, run->node_count - shown, "nodes");
}

static void print_largest_of_regions(FILE *stream, const struct report *report)
{
    const struct run *run = &report->run;
    struct name **names = sorted_copy(run->names, run->name_count, sizeof(struct name *), names_by_peak);
    size_t shown = rows_shown(report, run->name_count, MOST_REGIONS);

    fprintf(stream, "\n%-20s %11s  %s\n", "Largest process", "Resident", "In region");
    for (size_t i = 0; i < shown; i++) {
        const struct region *region = &names[i]->largest->regions[names[i]->region];

        fprintf(stream, "%-20s %s  ", process_label(names[i]->largest).text,
                size_column(region->peak, !region->exact).text);
        end_line(stream, names[i]->text);
    }
    tell_of_rest(stream, 0, run->name_count - shown, "regions");
    free(names);
}

static void print_regions(FILE *stream, const struct report *report, const struct process *process)
{
    struct region *regions = sorted_copy(process->regions, process->region_count, sizeof *regions, regions_by_peak);
    size_t left_out = 0;

    for (size_t i = 0; i < process->region_count; i++) {
        const struct region *region = &regions[i];

        if (i >= rows_shown(report, process->region_count, MOST_REGIONS) && region->finished) {
            left_out++;
            continue;
        }
        fprintf(stream, "  %-12s %s %12s %9s %9lld  ", "", size_column(region->peak, !region->exact).text, "",
                time_text(region->duration).text, region->calls);
        cli_put_text(stream, region->name->text);
        fputs(region->finished ? "\n" : " (still open)\n", stream);
    }
    tell_of_rest(stream, 15, left_out, "regions");
    free(regions);
}

static void print_process(FILE *stream, const struct process *process)
{
    char command[COMMAND_SHOWN];
    bool whole = pmm_copy_text(command, sizeof command, process->command);

    fprintf(stream, "  %-12s %11s %12s %9s %9s  ", process_label(process).text, cli_size(process->peak.value).text,
            process->share_of_node_peak > 0 ? cli_size(process->share_of_node_peak).text : "-",
            time_text(process->end - process->begin).text, "");
    cli_put_text(stream, command);
    fputs(whole ? "" : "...", stream);
    if (process->signal != RECORD_NONE)
        fprintf(stream, " (killed by signal %lld)", process->signal);
    else if (process->status > 0)
        fprintf(stream, " (exit status %lld)", process->status);
    fputs(process->exited ? "\n" : " (no end recorded)\n", stream);
}

static void print_kinds(FILE *stream, const struct node *node)
{
    static const char *const words[MEMORY_KINDS] = {"anonymous",   "shared memory", "mapped files", "hugetlb",
                                                    "page tables", "swapped",       "kernel"};
    size_t count = 0;

    for (int kind = 0; kind < MEMORY_KINDS; kind++) {
        if (node->peak_by_kind[kind] > 0)
            fprintf(stream, "%s %s %s", count++ ? "," : "  At the peak:", words[kind],
                    cli_size(node->peak_by_kind[kind]).text);
    }
    if (count > 0)
        putc('\n', stream);
}

static void print_processes(FILE *stream, const struct report *report, const struct node *node)
{
    struct process **processes =
        sorted_copy(node->processes, node->process_count, sizeof(struct process *), processes_by_peak);
    size_t shown = rows_shown(report, node->process_count, MOST_PROCESSES);

    putc('\n', stream);
    end_line(stream, node->host);
    print_kinds(stream, node);
    print_holders_table(stream, &node->peak_holders, report->all);
    if (node->peak_holders.count > 1)
        putc('\n', stream);
    fprintf(stream, "  %-12s %11s %12s %9s %9s  %s\n", "Process", "Own peak", "At node peak", "Time", "Calls",
            "Command or region");
    for (size_t i = 0; i < shown; i++) {
        /* A whole list reads best by rank. */
        const struct process *process = shown == node->process_count ? node->processes[i] : processes[i];

        print_process(stream, process);
        print_regions(stream, report, process);
    }
    tell_of_rest(stream, 2, node->process_count - shown, "processes");
    free(processes);
}

void write_tables(FILE *stream, struct report *report)
{
    const struct run *run = &report->run;
    size_t in_detail = rows_shown(report, run->node_count, MOST_NODES_IN_DETAIL);

    print_summary(stream, "", run);
    print_nodes(stream, report);
    if (run->name_count > 0 && run->process_count > MOST_PROCESSES)
        print_largest_of_regions(stream, report);
    for (size_t i = 0; i < in_detail; i++)
        print_processes(stream, report, &run->nodes[i]);
    tell_of_rest(stream, 0, run->node_count - in_detail, "nodes");
}
