/* What the node held at a tick, and at its highest since the tick before. */
#include "common/bounds.h"
#include "common/cli/messages.h"
#include "recorder/analysis/replay.h"

void set_tracked(struct tracked *figure, long long value, unsigned long long peak_number)
{
    figure->at_peak = tracked_at_peak(figure, peak_number);
    figure->peak_number = peak_number;
    figure->now = value;
}

long long tracked_at_peak(const struct tracked *figure, unsigned long long peak_number)
{
    return figure->peak_number == peak_number ? figure->at_peak : figure->now;
}

void note_change(struct replay *replay, struct replayed_process *process)
{
    replay->figures_changed = true;
    if (process->changed)
        return;
    process->changed = true;
    process->share_before = process->low_share = process->process->share;
    process->high_share = (struct peak){0};
    APPEND(replay->changed, replay->changed_count, process);
}

static struct weight *weight_of(struct replay *replay, long long region)
{
    while (replay->weight_count <= (size_t)(region + 1))
        APPEND(replay->weights, replay->weight_count, (struct weight){0});
    return &replay->weights[region + 1];
}

static void add_weight(struct replay *replay, long long region, long long bytes)
{
    struct weight *weight = weight_of(replay, region);

    weight->bytes = wrapping_sum(weight->bytes, bytes);
    if (!weight->listed)
        APPEND(replay->weighed, replay->weighed_count, region);
    weight->listed = true;
}

/* Puts the process into the node's sums as it was at some moment. */
static void count(struct replay *replay, struct replayed_process *process, long long share, const struct name *region)
{
    long long number = region ? (long long)region->number : RECORD_NONE;

    if (process->has_say)
        add_weight(replay, process->region.now, -process->share.now);
    process->has_say = process->process->region_count > 0;
    if (process->has_say)
        add_weight(replay, number, share);
    replay->share = wrapping_sum(replay->share, share - process->share.now);
    set_tracked(&process->share, share, replay->peak_number);
    set_tracked(&process->region, number, replay->place_number);
}

static struct name *heaviest_region(struct replay *replay)
{
    long long heaviest = RECORD_NONE;
    size_t kept = 0;

    for (size_t i = 0; i < replay->weighed_count; i++) {
        long long region = replay->weighed[i];
        struct weight *weight = weight_of(replay, region);

        weight->listed = weight->bytes != 0;
        if (weight->listed)
            replay->weighed[kept++] = region;
        if (weight->bytes > weight_of(replay, heaviest)->bytes)
            heaviest = region;
    }
    replay->weighed_count = kept;
    return heaviest == RECORD_NONE ? NULL : replay->run->names[heaviest];
}

/* A moment of the node: the tick itself, or the one at which `riser` was at its highest since the tick before. */
static struct point count_moment(struct replay *replay, const struct replayed_process *riser)
{
    for (size_t i = 0; i < replay->changed_count; i++) {
        struct replayed_process *process = replay->changed[i];

        if (riser && process == riser)
            count(replay, process, process->high_share.value, process->high_share.region);
        else
            count(replay, process, riser ? process->low_share : process->process->share, process->process->innermost);
    }
    return (struct point){replay->time, as_size(replay->share), heaviest_region(replay)};
}

/* A peak that only the cgroup saw came before the processes fell or ended. Returns its region. */
static struct name *count_before_falls(struct replay *replay)
{
    for (size_t i = 0; i < replay->changed_count; i++) {
        struct replayed_process *process = replay->changed[i];

        count(replay, process, greater(process->share_before, process->process->share), process->process->innermost);
    }
    return heaviest_region(replay);
}

void keep_points_near_peak(struct replay *replay)
{
    size_t count = replay->point_count < POINTS_NEAR_PEAK ? replay->point_count : POINTS_NEAR_PEAK;

    replay->near_peak.count = 0;
    for (size_t i = replay->point_count - count; i < replay->point_count; i++)
        APPEND(replay->near_peak.points, replay->near_peak.count, replay->recent[i % POINTS_NEAR_PEAK]);
}

static void plot(struct replay *replay, struct point point, bool between_samples, struct replayed_process *sole_owner)
{
    struct node *node = replay->node;

    /* The line ends where the last process did. */
    if (point.value == 0)
        return;
    add_point(&node->timeline, point, replay->node_point_limit);
    replay->recent[replay->point_count++ % POINTS_NEAR_PEAK] = point;
    if (point.value > node->peak.value) {
        replay->peak_number++;
        replay->sole_owner = sole_owner;
        replay->shares_unknown = false;
    }
    if (raise_peak(&node->peak, point)) {
        node->peak_between_samples = between_samples;
        replay->place_number++;
        replay->point_of_peak = replay->point_count;
    }
    if (replay->point_count == replay->point_of_peak + POINTS_NEAR_PEAK / 2)
        keep_points_near_peak(replay);
}

/* Peaks between two samples may not have been simultaneous, so only the greatest counts, on top of the least that
 * the other processes held at either sample. */
static const struct replayed_process *greatest_riser(const struct replay *replay)
{
    const struct replayed_process *riser = NULL;
    long long greatest = 0;

    for (size_t i = 0; i < replay->changed_count; i++) {
        const struct replayed_process *process = replay->changed[i];

        if (process->high_share.value - process->low_share > greatest) {
            greatest = process->high_share.value - process->low_share;
            riser = process;
        }
    }
    return riser;
}

/* In format 1, shares lag behind new shared pages. The node is then taken to hold at least what one process does. */
static struct replayed_process *raise_to_largest(const struct replay *replay, struct point *point)
{
    struct replayed_process *largest = NULL;

    for (size_t i = 0; i < replay->changed_count && replay->run->format == 1; i++) {
        const struct process *process = replay->changed[i]->process;

        if (process->share > 0 && process->resident > point->value) {
            point->value = process->resident;
            largest = replay->changed[i];
        }
    }
    return largest;
}

/* What came before a sample counts if it was higher, or if it was in another region. */
static bool adds_to(struct point before, struct point sampled)
{
    return before.value > sampled.value || (before.region && before.region != sampled.region);
}

static void raise_figure(long long *figure, long long value)
{
    *figure = as_size(value) > *figure ? as_size(value) : *figure;
}

static void raise_other_figures(struct replay *replay)
{
    struct node *node = replay->node;

    raise_figure(&node->summed_resident, replay->resident);
    if (!replay->has_series)
        return;
    raise_figure(&node->peak_at_most, replay->series[SERIES_AT_MOST].now);
    raise_figure(&node->needed, replay->series[SERIES_NEEDED].now);
}

void finish_tick(struct replay *replay)
{
    const struct replayed_process *riser = greatest_riser(replay);
    struct point sampled = count_moment(replay, NULL);
    struct replayed_process *largest = raise_to_largest(replay, &sampled);
    struct point lone = {replay->time, replay->lone_high.value, replay->lone_high.region};
    struct point between = riser ? count_moment(replay, riser) : sampled;
    struct point brief = {replay->time, as_size(replay->series[SERIES_BRIEF].now), between.region};

    if (adds_to(between, sampled))
        plot(replay, between, true, NULL);
    if (lone.value > between.value && adds_to(lone, sampled))
        plot(replay, lone, true, replay->lone_owner);
    bool has_brief =
        brief.value > between.value && brief.value > sampled.value && brief.value > replay->node->peak.value;
    if (has_brief) {
        brief.region = riser ? brief.region : count_before_falls(replay);
        plot(replay, brief, true, NULL);
        replay->shares_unknown = true;
    }
    if (riser || has_brief)
        count_moment(replay, NULL);
    plot(replay, sampled, false, largest);
    raise_other_figures(replay);

    for (size_t i = 0; i < replay->changed_count; i++)
        replay->changed[i]->changed = false;
    replay->changed_count = 0;
    replay->lone_high = (struct peak){0};
    replay->figures_changed = false;
}
