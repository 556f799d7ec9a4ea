/* Merges a node's recordings in order of time, and finds its highest simultaneous sum. */
#include <stdlib.h>

#include "common/cli/messages.h"
#include "recorder/analysis/replay.h"

static long long add_sizes(long long sum, long long size)
{
    return sum + size < RECORD_NUMBER_LIMIT ? sum + size : RECORD_NUMBER_LIMIT;
}

/* A moment of the node: the tick itself, or the one at which `spiker` peaked since the tick before. */
static long long share_at(const struct process *process, const struct process *spiker)
{
    return !spiker ? process->share : process == spiker ? process->high_share.value : process->low_share;
}

static struct name *region_at(const struct process *process, const struct process *spiker)
{
    return spiker && process == spiker ? process->high_share.region : process->innermost;
}

/* The sum, and the region that holds most of it; processes that never mark have no say in that. Shares lag behind new
 * shared pages, but the node never holds less than one of its processes. */
static struct point measure(const struct replay *replay, const struct process *spiker)
{
    struct point point = {.time = replay->time};
    struct name outside = {0};
    struct name *heaviest = &outside;
    long long largest = 0;

    for (size_t i = 0; i < replay->live_count; i++) {
        const struct process *process = replay->live[i];
        struct name *name = region_at(process, spiker) ? region_at(process, spiker) : &outside;

        point.value = add_sizes(point.value, share_at(process, spiker));
        if (!spiker && process->share > 0 && process->resident > largest)
            largest = process->resident;
        if (process->region_count > 0)
            name->weight = add_sizes(name->weight, share_at(process, spiker));
        if (name->weight > heaviest->weight)
            heaviest = name;
    }
    for (size_t i = 0; i < replay->live_count; i++) {
        if (region_at(replay->live[i], spiker))
            region_at(replay->live[i], spiker)->weight = 0;
    }
    point.region = heaviest == &outside ? NULL : heaviest;
    point.value = largest > point.value ? largest : point.value;
    return point;
}

static void plot(const struct replay *replay, struct point point, const struct process *spiker, bool between_samples)
{
    struct node *node = replay->node;

    add_point(&node->timeline, point, point_limit(replay->run));
    if (point.value == 0 || !raise_peak(&node->peak, point))
        return;
    node->peak_between_samples = between_samples;
    for (size_t i = 0; i < replay->live_count; i++) {
        replay->live[i]->share_of_node_peak = share_at(replay->live[i], spiker);
        replay->live[i]->region_at_node_peak = region_at(replay->live[i], spiker);
    }
}

/* Peaks between two samples may not have been simultaneous, so only the greatest counts, on top of the least that
 * the other processes held at either sample. */
static const struct process *greatest_spiker(const struct replay *replay)
{
    const struct process *spiker = NULL;
    long long greatest = 0;

    for (size_t i = 0; i < replay->live_count; i++) {
        const struct process *process = replay->live[i];

        if (process->high_share.value - process->low_share > greatest) {
            greatest = process->high_share.value - process->low_share;
            spiker = process;
        }
    }
    return spiker;
}

/* What came before a sample counts if it was higher, or if it alone can tell the region. */
static bool adds_to(struct point before, struct point sampled)
{
    return before.value > sampled.value || (before.region && !sampled.region);
}

static void finish_tick(struct replay *replay)
{
    const struct process *spiker = greatest_spiker(replay);
    struct point sampled = measure(replay, NULL);
    struct point between = spiker ? measure(replay, spiker) : sampled;
    struct point lone = {replay->time, replay->lone_high.value, replay->lone_high.region};
    size_t still_live = 0;

    if (adds_to(between, sampled))
        plot(replay, between, spiker, true);
    if (lone.value > between.value && adds_to(lone, sampled))
        plot(replay, lone, NULL, true);
    plot(replay, sampled, NULL, false);

    for (size_t i = 0; i < replay->live_count; i++) {
        struct process *process = replay->live[i];

        process->low_share = process->share;
        process->high_share = (struct peak){0};
        if (process->end == RECORD_NONE)
            replay->live[still_live++] = process;
    }
    replay->live_count = still_live;
    replay->lone_high = (struct peak){0};
    replay->figures_changed = false;
}

/* False once the source has nothing more to give. */
static bool read_tick(struct replay *replay, struct source *source)
{
    struct record record;

    if (source->exhausted) {
        for (size_t i = 0; i < source->process_count; i++) {
            if (source->processes[i]->end == RECORD_NONE)
                stop_process(replay, source->processes[i], source->time - source->interval);
        }
        return false;
    }
    replay->node->end = source->time;
    while (next_record(&source->cursor, &record)) {
        if (record.kind == RECORD_TIME) {
            if (source->origin + record.time < source->time)
                return refuse_line(&source->cursor, "time goes backwards");
            source->time = source->origin + record.time;
            return true;
        }
        const char *fault = apply_record(replay, source, &record);
        if (fault)
            return refuse_line(&source->cursor, fault);
    }
    /* What still runs counts at this tick, and is unknown from the next. */
    close_cursor(&source->cursor);
    source->exhausted = true;
    source->time += source->interval;
    return !source->cursor.failed;
}

static void sift_down(struct source **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->time < heap[child]->time;
        if (heap[at]->time <= heap[child]->time)
            return;
        struct source *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

static bool merge(struct replay *replay, struct source **heap, size_t count)
{
    for (size_t i = count; i-- > 0;)
        sift_down(heap, count, i);
    while (count > 0) {
        replay->time = heap[0]->time;
        while (count > 0 && heap[0]->time == replay->time) {
            if (!read_tick(replay, heap[0])) {
                if (heap[0]->cursor.failed)
                    return false;
                heap[0] = heap[--count];
            }
            sift_down(heap, count, 0);
        }
        if (replay->figures_changed)
            finish_tick(replay);
    }
    return true;
}

/* The kernel's exit accounting tells neither who nor when. If the samples came near it, their place stands. */
static void allow_for_missed_peak(struct node *node)
{
    if (node->missed <= node->peak.value)
        return;
    if (node->peak.value < node->missed / 2) {
        node->peak = (struct peak){.time = RECORD_NONE};
        for (size_t i = 0; i < node->process_count; i++) {
            node->processes[i]->share_of_node_peak = RECORD_NONE;
            node->processes[i]->region_at_node_peak = NULL;
        }
    }
    node->peak.value = node->missed;
    node->peak_between_samples = true;
}

bool replay_node(const struct header *headers, size_t count, struct run *run, struct node *node)
{
    struct source *sources = cli_allocated(calloc(count, sizeof *sources));
    struct source **heap = cli_allocated(calloc(count, sizeof(struct source *)));
    struct replay replay = {.run = run, .node = node};
    const struct header *earliest = headers;

    node->peak.time = node->peak.value = node->missed = RECORD_NONE;
    node->headroom = node->headroom_time = node->limit = node->total = RECORD_NONE;
    for (size_t i = 0; i < count; i++)
        earliest = headers[i].monotonic < earliest->monotonic ? &headers[i] : earliest;
    for (size_t i = 0; i < count; i++) {
        /* The wall clock places the node in the run; within it, only the monotonic clock keeps ticks aligned. */
        long long origin = earliest->wall_clock - run->wall_clock + headers[i].monotonic - earliest->monotonic;
        struct record record;

        sources[i] = (struct source){{.path = headers[i].path}, origin, headers[i].interval, .time = origin};
        heap[i] = &sources[i];
        while (next_record(&sources[i].cursor, &record) && record.kind != RECORD_HOST)
            continue;
    }
    bool sound = merge(&replay, heap, count);
    allow_for_missed_peak(node);

    node->complete = true;
    for (size_t i = 0; i < count; i++) {
        node->complete &= sources[i].ended;
        close_cursor(&sources[i].cursor);
        free(sources[i].processes);
    }
    free(replay.live);
    free(heap);
    free(sources);
    return sound;
}
