/* Once a node has been replayed: who held what at its peak, and what the exit accounting adds. */
#include <stdlib.h>

#include "common/cli/messages.h"
#include "recorder/analysis/replay.h"

enum { CLOSE_DIVISOR = 20, CLOSE_BYTES = 1 << 20 };

static struct process *give_shares(const struct replay *replay)
{
    struct process *largest = NULL;

    for (const struct input *input = replay->inputs; input < replay->inputs + replay->input_count; input++) {
        for (size_t i = 0; i < input->process_count; i++) {
            const struct replayed_process *replayed = input->processes[i];
            struct process *process = replayed->process;
            long long share = tracked_at_peak(&replayed->share, replay->peak_number);
            long long region = tracked_at_peak(&replayed->region, replay->place_number);

            if (replay->sole_owner)
                share = replayed == replay->sole_owner ? replay->node->peak.value : 0;
            if (share <= 0)
                continue;
            process->share_of_node_peak = share;
            process->region_at_node_peak = region == RECORD_NONE ? NULL : replay->run->names[region];
            largest = !largest || share > largest->share_of_node_peak ? process : largest;
        }
    }
    return largest;
}

static void forget_shares(struct node *node)
{
    for (size_t i = 0; i < node->process_count; i++) {
        node->processes[i]->share_of_node_peak = RECORD_NONE;
        node->processes[i]->region_at_node_peak = NULL;
    }
}

static bool is_close(long long figure, long long peak)
{
    return peak - figure < peak / CLOSE_DIVISOR + CLOSE_BYTES;
}

/* The kernel's counters may show a little more than the samples did. Then the shares grow alike. */
static bool stretch_shares(struct node *node, struct process *largest)
{
    long long sum = 0;

    for (size_t i = 0; i < node->process_count; i++)
        sum = as_size(sum + (node->processes[i]->share_of_node_peak > 0 ? node->processes[i]->share_of_node_peak : 0));
    if (!largest || !is_close(sum, node->peak.value))
        return false;
    long long rest = node->peak.value;
    for (size_t i = 0; i < node->process_count; i++) {
        long long *share = &node->processes[i]->share_of_node_peak;

        if (*share > 0)
            rest -= *share = (long long)((double)*share * (double)node->peak.value / (double)sum);
    }
    largest->share_of_node_peak += rest;
    return true;
}

/* The exit accounting tells neither who nor when. Only if one process was seen that high does the place stand. */
static bool allow_for_missed_peak(const struct replay *replay, struct process *largest)
{
    struct node *node = replay->node;
    long long more = replay->missed.value - node->peak.value;

    if (more <= 0)
        return true;
    node->peak_between_samples = true;
    if (largest && is_close(largest->peak.value, replay->missed.value) &&
        is_close(largest->share_of_node_peak, replay->missed.value)) {
        largest->share_of_node_peak += more;
        node->peak.value += more;
        return true;
    }
    node->peak = replay->missed;
    forget_shares(node);
    return false;
}

/* What a spike added to the last sample is taken to be anonymous. */
static void give_kinds(const struct replay *replay, bool known)
{
    long long *kinds = replay->node->peak_by_kind;
    long long rest = replay->node->peak.value;

    for (int kind = MEMORY_KINDS - 1; kind >= 0; kind--) {
        long long bytes = as_size(tracked_at_peak(&replay->series[kind], replay->peak_number));

        kinds[kind] = !known ? RECORD_NONE : kind == KIND_ANONYMOUS || bytes > rest ? rest : bytes;
        rest -= kinds[kind];
    }
}

static bool has_only_launcher(const struct replay *replay)
{
    const struct node *node = replay->node;
    long long launcher = RECORD_NONE;
    long long other = RECORD_NONE;

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *process = node->processes[i];
        long long *largest = process->is_launcher ? &launcher : &other;

        if (!process->is_launcher && process->rank != RECORD_NONE)
            return false;
        *largest = process->peak.value > *largest ? process->peak.value : *largest;
    }
    /* A script and its tools run beside a launcher, and are about as small. */
    return launcher != RECORD_NONE && other <= 2 * launcher && replay->missed.value <= 2 * launcher + 8 * CLOSE_BYTES;
}

static void restore_points_near_peak(struct replay *replay)
{
    struct series *timeline = &replay->node->timeline;
    struct series whole = {.grain = timeline->grain};
    const struct series *near = &replay->near_peak;
    size_t next = 0;

    if (replay->point_count < replay->point_of_peak + POINTS_NEAR_PEAK / 2)
        keep_points_near_peak(replay);
    if (timeline->grain == 0 || near->count == 0)
        return;
    for (; next < timeline->count && timeline->points[next].time < near->points[0].time; next++)
        APPEND(whole.points, whole.count, timeline->points[next]);
    for (size_t i = 0; i < near->count; i++)
        APPEND(whole.points, whole.count, near->points[i]);
    for (; next < timeline->count; next++) {
        if (timeline->points[next].time > near->points[near->count - 1].time)
            APPEND(whole.points, whole.count, timeline->points[next]);
    }
    free(timeline->points);
    *timeline = whole;
}

void settle_peak(struct replay *replay)
{
    struct node *node = replay->node;
    struct process *largest = give_shares(replay);

    if (replay->shares_unknown && !stretch_shares(node, largest)) {
        forget_shares(node);
        largest = NULL;
    }
    bool has_place = allow_for_missed_peak(replay, largest);
    node->has_only_launcher = has_only_launcher(replay);
    if (node->has_only_launcher) {
        node->peak = (struct peak){RECORD_NONE, RECORD_NONE, NULL, RECORD_NONE};
        node->peak_at_most = node->needed = node->summed_resident = RECORD_NONE;
        forget_shares(node);
    }
    /* What came after a recording broke off has no bound. */
    if (!node->complete)
        node->peak_at_most = RECORD_NONE;
    if (node->peak_at_most != RECORD_NONE && node->peak_at_most < node->peak.value)
        node->peak_at_most = node->peak.value;
    if (node->needed > node->peak.value)
        node->needed = node->peak.value;
    for (size_t i = 0; i < node->process_count && !node->has_only_launcher; i++) {
        if (node->processes[i]->peak.value > node->summed_resident)
            node->summed_resident = node->processes[i]->peak.value;
    }
    if (replay->missed.value > node->summed_resident && !node->has_only_launcher)
        node->summed_resident = replay->missed.value;
    give_kinds(replay, has_place && replay->has_series && node->peak.value != RECORD_NONE);
    give_holders(replay);
    restore_points_near_peak(replay);
}
