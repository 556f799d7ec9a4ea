/* Loads a run node by node, and puts it in the order in which people read it. */
#include "recorder/analysis/run.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "recorder/analysis/ranks.h"
#include "recorder/analysis/replay.h"
#include "recorder/analysis/verdict.h"

/* A range within 5% or 4 MiB is told as one figure. */
enum { SLIGHT_DIVISOR = 20, SLIGHT_BYTES = 4 << 20 };

static int by_peak(const void *left, const void *right)
{
    const struct node *a = left;
    const struct node *b = right;
    return a->peak.value != b->peak.value ? COMPARE(b->peak.value, a->peak.value) : strcmp(a->host, b->host);
}

/* Those without a rank come last. */
static int by_rank(const void *left, const void *right)
{
    const struct process *a = *(const struct process *const *)left;
    const struct process *b = *(const struct process *const *)right;
    int order = COMPARE((unsigned long long)a->rank, (unsigned long long)b->rank);

    order = order ? order : COMPARE(a->begin, b->begin);
    return order ? order : COMPARE(a->pid, b->pid);
}

static void absorb(struct region *region, struct region *later)
{
    region->exact = region->exact && later->exact;
    region->finished = region->finished && later->finished;
    region->peak = later->peak > region->peak ? later->peak : region->peak;
    region->gained = later->gained;
    region->calls = (region->calls + later->calls) % RECORD_NUMBER_LIMIT;
    region->duration = (region->duration + later->duration) % RECORD_NUMBER_LIMIT;
    for (size_t i = 0; i < later->spans.count; i++)
        add_span(&region->spans, later->spans.items[i], SIZE_MAX);
    free(later->spans.items);
}

/* A process that execs another instrumented program can use a name again. */
static void settle_regions(struct process *process)
{
    size_t count = 0;

    for (size_t i = 0; i < process->region_count; i++) {
        struct region *region = &process->regions[i];

        if (!region->finished && region->open_since != RECORD_NONE && process->end > region->open_since)
            region->duration += process->end - region->open_since;
        if (region->name->weight) {
            absorb(&process->regions[region->name->weight - 1], region);
        } else {
            process->regions[count] = *region;
            region->name->weight = (long long)++count;
        }
    }
    process->region_count = count;
    for (size_t i = 0; i < count; i++) {
        struct name *name = process->regions[i].name;

        name->weight = 0;
        if (!name->largest || process->regions[i].peak > name->largest->regions[name->region].peak) {
            name->largest = process;
            name->region = i;
        }
    }
}

/* What happened last belongs to a tick that never came. */
static void settle_end(struct node *node)
{
    long long end = 0;

    for (size_t i = 0; i < node->process_count; i++)
        end = node->processes[i]->end > end ? node->processes[i]->end : end;
    if (node->process_count == 0)
        return;
    node->end = end;
    node->peak.time = node->peak.time < end ? node->peak.time : end;
    node->headroom_time = node->headroom_time < end ? node->headroom_time : end;
    end_series_at(&node->timeline, end);
    end_series_at(&node->shortage, end);
}

static void settle_node(struct run *run, struct node *node)
{
    settle_end(node);
    if (node->process_count > 0)
        qsort(node->processes, node->process_count, sizeof(struct process *), by_rank);
    for (size_t i = 0; i < node->process_count; i++) {
        node->processes[i]->node = node;
        settle_regions(node->processes[i]);
        end_series_at(&node->processes[i]->timeline, node->processes[i]->end);
        thin_series(&node->processes[i]->timeline, point_limit(run));
    }
}

/* A copy beside its original would count twice in the node's sum. */
static bool are_readable(const struct header *headers, size_t count)
{
    for (const struct header *file = headers; file < headers + count; file++) {
        const struct header *next = file + 1;

        if (file->fault)
            return cli_complain("%s", file->fault), false;
        if (next < headers + count && file->pid != RECORD_NONE && file->pid == next->pid && file->rank == next->rank &&
            file->monotonic == next->monotonic && strcmp(file->host, next->host) == 0)
            return cli_complain("%s and %s are copies of one recording; keep one", file->path, next->path), false;
    }
    return true;
}

struct run begin_run(const struct header *headers, size_t count)
{
    struct run run = {cli_allocated(strdup(headers->run)), headers->run_began, headers->interval, headers->format,
                      .rank_count = RECORD_NONE};

    for (size_t i = 0; i < count && headers[i].format > 0; i++) {
        run.format = headers[i].format < run.format ? headers[i].format : run.format;
        run.has_rank_files |= headers[i].rank != RECORD_NONE;
        if (i == 0 || strcmp(headers[i].host, headers[i - 1].host) != 0)
            APPEND(run.nodes, run.node_count, (struct node){.host = cli_allocated(strdup(headers[i].host))});
    }
    return run;
}

size_t files_of_node(const struct header *headers, size_t count)
{
    size_t files = 1;

    while (files < count && headers[files].format > 0 && strcmp(headers[files].host, headers->host) == 0)
        files++;
    return files;
}

bool load_part_of_run(const struct header *headers, size_t count, struct run *run)
{
    bool sound = are_readable(headers, count);

    *run = begin_run(headers, count);
    for (size_t i = 0, first = 0; i < run->node_count && sound; i++) {
        size_t files = files_of_node(headers + first, count - first);
        struct replay replay;

        begin_replay(&replay, headers + first, files, run, &run->nodes[i]);
        sound = advance_replay(&replay, false);
        end_replay(&replay);
        first += files;
    }
    if (!sound)
        return false;
    qsort(run->nodes, run->node_count, sizeof *run->nodes, by_peak);
    for (size_t i = 0; i < run->node_count; i++)
        settle_node(run, &run->nodes[i]);
    run->verdict = find_verdict(run);
    return true;
}

bool load_run(const struct header *headers, size_t count, struct run *run)
{
    if (!load_part_of_run(headers, count, run))
        return false;
    find_missing_ranks(run, headers, count);
    run->verdict = find_verdict(run);
    return true;
}

bool is_lower_bound(const struct node *node)
{
    long long slight =
        node->peak.value / SLIGHT_DIVISOR > SLIGHT_BYTES ? node->peak.value / SLIGHT_DIVISOR : SLIGHT_BYTES;

    return node->peak.value != RECORD_NONE &&
           (node->peak_at_most == RECORD_NONE || node->peak_at_most - node->peak.value > slight);
}

static void free_process(struct process *process)
{
    for (size_t i = 0; i < process->region_count; i++)
        free(process->regions[i].spans.items);
    free(process->regions);
    free(process->timeline.points);
    free(process->command);
    free(process);
}

void free_run(struct run *run)
{
    for (size_t i = 0; i < run->node_count; i++) {
        struct node *node = &run->nodes[i];

        for (size_t j = 0; j < node->process_count; j++)
            free_process(node->processes[j]);
        free(node->processes);
        free(node->timeline.points);
        free(node->shortage.points);
        free_peak_holders(&node->peak_holders);
        free(node->host);
    }
    for (size_t i = 0; i < run->name_count; i++) {
        tdelete(run->names[i], &run->names_by_text, compare_names);
        free(run->names[i]->text);
        free(run->names[i]);
    }
    free(run->names);
    free(run->nodes);
    free(run->missing_ranks);
    free(run->command);
    free(run->job_id);
    free(run->job_name);
    free(run->step_id);
    free(run->id);
}
