#include "recorder/analysis/summary.h"

#include "common/cli/messages.h"
#include "recorder/analysis/advice.h"
#include "recorder/analysis/growth.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/ranks.h"
#include "recorder/analysis/verdict.h"

enum { MOST_ENDINGS = 3 };

struct short_text time_text(long long microseconds)
{
    struct short_text time = {"unknown"};
    long long seconds = microseconds / 1000000;

    if (seconds >= 600)
        snprintf(time.text, sizeof time.text, "%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
    else if (microseconds >= 0)
        snprintf(time.text, sizeof time.text, "%.2f s", (double)microseconds / 1e6);
    return time;
}

struct short_text process_label(const struct process *process)
{
    struct short_text label;
    bool ranked = process->rank != RECORD_NONE;

    snprintf(label.text, sizeof label.text, "%s %lld", ranked ? "rank" : "pid", ranked ? process->rank : process->pid);
    return label;
}

struct short_text size_or_bound(long long bytes, bool is_bound)
{
    struct short_text size;

    snprintf(size.text, sizeof size.text, "%s%s", is_bound && bytes != RECORD_NONE ? "≥ " : "", cli_size(bytes).text);
    return size;
}

static void print_peak(FILE *stream, const struct run *run)
{
    const struct node *node = run->nodes;

    fprintf(stream, "peak %s", size_or_bound(node->peak.value, is_lower_bound(node)).text);
    put_quoted_region(stream, " in ", node->peak.region);
    if (node->peak.time != RECORD_NONE)
        fprintf(stream, " at %s", time_text(node->peak.time).text);
    fputs(" on ", stream);
    cli_put_text(stream, node->host);
    if (run->node_count > 1)
        fprintf(stream, ", the highest of %zu nodes", run->node_count);
    if (node->has_only_launcher)
        fputs(", where only the launcher was seen", stream);
    else if (node->peak.time == RECORD_NONE && node->peak.value != RECORD_NONE)
        fputs(", in a process that ended between samples", stream);
    else if (node->process_count > 1)
        fprintf(stream, " (%zu processes, shared pages counted once)", node->process_count);
    if (is_lower_bound(node) && node->peak_at_most != RECORD_NONE)
        fprintf(stream, "; at most %s", cli_size(node->peak_at_most).text);
    putc('\n', stream);
}

static void print_need(FILE *stream, const char *prefix, const struct run *run)
{
    const struct node *node = neediest_node(run);

    if (node->needed == RECORD_NONE)
        return;
    fprintf(stream, "%sneeded %s; resident sizes summed to %s\n", prefix,
            size_or_bound(node->needed, need_is_lower_bound(run, node)).text,
            size_or_bound(node->summed_resident, is_lower_bound(node)).text);
}

static void print_headroom(FILE *stream, const struct run *run)
{
    const struct node *least = run->nodes;

    for (size_t i = 0; i < run->node_count; i++) {
        if ((unsigned long long)run->nodes[i].headroom < (unsigned long long)least->headroom)
            least = &run->nodes[i];
    }
    fprintf(stream, "least headroom %s", cli_size(least->headroom).text);
    if (least->headroom != RECORD_NONE)
        fprintf(stream, " at %s", time_text(least->headroom_time).text);
    if (run->node_count > 1) {
        fputs(" on ", stream);
        cli_put_text(stream, least->host);
    }
    if (least->limit != RECORD_NONE)
        fprintf(stream, ", under a limit of %s%s", cli_size(least->limit).text,
                least->limit_is_polled ? " that no cgroup enforces" : "");
    else if (least->total != RECORD_NONE)
        fprintf(stream, ", of the node's %s", cli_size(least->total).text);
    putc('\n', stream);
}

/* Those that the verdict does not name, largest first. */
static void print_endings(FILE *stream, const char *prefix, const struct run *run)
{
    const struct process *largest[MOST_ENDINGS + 1];
    size_t count = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        for (size_t i = 0; i < node->process_count; i++) {
            if (!ended_badly(node->processes[i]) || node->processes[i] == run->verdict.process)
                continue;
            size_t place = count < MOST_ENDINGS ? count : MOST_ENDINGS;
            for (; place > 0 && largest[place - 1]->resident < node->processes[i]->resident; place--)
                largest[place] = largest[place - 1];
            largest[place] = node->processes[i];
            count++;
        }
    }
    for (size_t i = 0; i < count && i < MOST_ENDINGS; i++) {
        fputs(prefix, stream);
        put_ending(stream, largest[i]);
        putc('\n', stream);
    }
    if (count > MOST_ENDINGS)
        fprintf(stream, "%s%zu smaller process%s did not finish either\n", prefix, count - MOST_ENDINGS,
                count > MOST_ENDINGS + 1 ? "es" : "");
}

static void print_largest(FILE *stream, const char *prefix, const struct run *run)
{
    const struct process *largest = NULL;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        for (size_t i = 0; i < node->process_count && !node->has_only_launcher; i++) {
            const struct process *process = node->processes[i];

            if (!process->is_launcher && (!largest || process->peak.value > largest->peak.value))
                largest = process;
        }
    }
    if (!largest || run->process_count == 1 || run->nodes->peak.time == RECORD_NONE)
        return;
    fprintf(stream, "%slargest process %s resident", prefix, cli_size(largest->peak.value).text);
    put_quoted_region(stream, " in ", largest->peak.region);
    fputs(": ", stream);
    put_label_and_command(stream, largest);
    putc('\n', stream);
}

static bool lacks_an_end(const struct run *run)
{
    for (size_t i = 0; i < run->node_count; i++) {
        if (!run->nodes[i].ended)
            return true;
    }
    return false;
}

void print_summary(FILE *stream, const char *prefix, const struct run *run)
{
    struct growth growth = most_urgent_growth(run);
    bool was_killed = run->verdict.cause == CAUSE_OUT_OF_MEMORY || run->verdict.cause == CAUSE_SIGNAL;

    fputs(prefix, stream);
    put_verdict(stream, run);
    fprintf(stream, "\n%s", prefix);
    print_peak(stream, run);
    print_holders_summary(stream, prefix, &run->nodes->peak_holders, was_killed);
    print_need(stream, prefix, run);
    print_largest(stream, prefix, run);
    fputs(prefix, stream);
    print_headroom(stream, run);
    print_growth(stream, prefix, run, &growth);
    print_endings(stream, prefix, run);
    print_remote_ranks(stream, prefix, run);
    print_missing_ranks(stream, prefix, run);
    if (lacks_an_end(run))
        fprintf(stream, "%sthe recording has no end: papi_mem_run was killed, ran out of disk, or still runs\n",
                prefix);
    print_advice(stream, prefix, run);
}
