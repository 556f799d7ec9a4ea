#include "recorder/analysis/summary.h"

#include <signal.h>

#include "common/cli/messages.h"
#include "common/text.h"

enum { MOST_ENDINGS = 3, COMMAND_SHOWN = 48 };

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

static void put_region(FILE *stream, const char *before, const struct name *region)
{
    if (!region)
        return;
    fprintf(stream, "%s\"", before);
    cli_put_text(stream, region->text);
    putc('"', stream);
}

static void put_process(FILE *stream, const struct process *process)
{
    char command[COMMAND_SHOWN];
    bool whole = pmm_copy_text(command, sizeof command, process->command);

    fprintf(stream, "%s (", process_label(process).text);
    cli_put_text(stream, command);
    fputs(whole ? ")" : "...)", stream);
}

static void print_peak(FILE *stream, const struct run *run)
{
    const struct node *node = run->nodes;

    fprintf(stream, "peak %s", cli_size(node->peak.value).text);
    put_region(stream, " in ", node->peak.region);
    if (node->peak.time != RECORD_NONE)
        fprintf(stream, " at %s", time_text(node->peak.time).text);
    fputs(" on ", stream);
    cli_put_text(stream, node->host);
    if (run->node_count > 1)
        fprintf(stream, ", the highest of %zu nodes", run->node_count);
    if (node->peak.time == RECORD_NONE && node->peak.value != RECORD_NONE)
        fputs(", in a process that ended between samples", stream);
    else if (node->process_count > 1)
        fprintf(stream, " (%zu processes, shared pages counted once)", node->process_count);
    putc('\n', stream);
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
        fprintf(stream, ", under a limit of %s", cli_size(least->limit).text);
    else if (least->total != RECORD_NONE)
        fprintf(stream, ", of the node's %s", cli_size(least->total).text);
    putc('\n', stream);
}

static bool has_open_region(const struct process *process)
{
    for (size_t i = 0; i < process->region_count; i++) {
        if (!process->regions[i].finished)
            return true;
    }
    return false;
}

/* Launchers and pipelines kill their own helpers as a matter of course, with SIGPIPE above all. */
static bool ended_badly(const struct process *process)
{
    return has_open_region(process) || (process->signal != RECORD_NONE && process->signal != SIGPIPE) ||
           (!process->exited && !process->node->complete);
}

static void print_ending(FILE *stream, const struct process *process)
{
    put_process(stream, process);
    if (process->signal != RECORD_NONE)
        fprintf(stream, " was killed by signal %lld", process->signal);
    else
        fputs(process->exited ? " ended" : " was last seen", stream);
    put_region(stream, " in ", process->innermost);
    fprintf(stream, " at %s", time_text(process->end).text);
    if (process->resident != RECORD_NONE)
        fprintf(stream, ", holding %s", cli_size(process->resident).text);
    /* A process that grows fast is killed long after its last sample. */
    if (process->resident != RECORD_NONE && process->peak.value > process->resident + process->resident / 16)
        fprintf(stream, " when last sampled; its peak was %s", cli_size(process->peak.value).text);
    putc('\n', stream);
}

/* The largest come first: the kernel kills by size, and the launcher then kills the rest. */
static void print_endings(FILE *stream, const char *prefix, const struct run *run)
{
    const struct process *largest[MOST_ENDINGS + 1];
    size_t count = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        for (size_t i = 0; i < node->process_count; i++) {
            if (!ended_badly(node->processes[i]))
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
        print_ending(stream, largest[i]);
    }
    if (count > MOST_ENDINGS)
        fprintf(stream, "%s%zu smaller processes did not finish either\n", prefix, count - MOST_ENDINGS);
}

void print_summary(FILE *stream, const char *prefix, const struct run *run)
{
    const struct process *largest = NULL;
    bool complete = true;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        complete &= node->complete;
        for (size_t i = 0; i < node->process_count; i++)
            largest = !largest || node->processes[i]->peak.value > largest->peak.value ? node->processes[i] : largest;
    }
    fputs(prefix, stream);
    print_peak(stream, run);
    if (largest && run->process_count > 1) {
        fprintf(stream, "%slargest process %s resident", prefix, cli_size(largest->peak.value).text);
        put_region(stream, " in ", largest->peak.region);
        fputs(": ", stream);
        put_process(stream, largest);
        putc('\n', stream);
    }
    fputs(prefix, stream);
    print_headroom(stream, run);
    print_endings(stream, prefix, run);
    if (!complete)
        fprintf(stream, "%sthe recording has no end: papi_mem_run was killed, ran out of disk, or still runs\n",
                prefix);
}
