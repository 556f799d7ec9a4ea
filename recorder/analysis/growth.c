#include "recorder/analysis/growth.h"

#include <limits.h>
#include <stdlib.h>

#include "common/cli/messages.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/summary.h"

/* A trend bridges teeth of up to this part of its span. */
enum { EDGE_DIVISOR = 5 };

/* The very first may hold the end of a warm-up. */
static struct span early_part(struct span span)
{
    long long length = (span.end - span.begin) / EDGE_DIVISOR;
    return (struct span){span.begin + length, span.begin + 2 * length};
}

static struct span last_part(struct span span)
{
    return (struct span){span.end - (span.end - span.begin) / EDGE_DIVISOR, span.end};
}

static double rate_between(struct point first, struct point last)
{
    return (double)(last.value - first.value) * 1e6 / (double)(last.time - first.time);
}

/* 0 for a process that was not there throughout. */
static double rate_of(const struct process *process, struct span span)
{
    const struct series *series = &process->timeline;
    struct span first = early_part(span);
    struct span last = last_part(span);

    if (series->count == 0 || series->points->time >= first.end ||
        (process->end != RECORD_NONE && process->end <= last.begin))
        return 0;
    first.begin = series->points->time > first.begin ? series->points->time : first.begin;
    double of_lows = rate_between(lowest_in(series, first), lowest_in(series, last));
    double of_highs = rate_between(highest_in(series, first), highest_in(series, last));
    /* One spike moves the highs, so they count only where the lows stay put. */
    return of_lows > of_highs / 10 || find_trend(series, span).shape != SHAPE_GROWING ? of_lows : of_highs;
}

static void find_fastest_process(struct growth *growth)
{
    const struct node *node = growth->node;
    double *rates = cli_allocated(calloc(node->process_count + 1, sizeof *rates));
    double fastest = 0;
    double sum = 0;
    size_t place = 0;
    size_t count = 0;

    for (size_t i = 0; i < node->process_count; i++) {
        rates[i] = rate_of(node->processes[i], growth->trend.span);
        sum += rates[i];
        if (rates[i] > fastest) {
            fastest = rates[i];
            place = i;
        }
    }
    for (size_t i = 0; i < node->process_count; i++)
        count += rates[i] >= fastest / 2;
    free(rates);
    if (sum < growth->trend.bytes_per_second / 2)
        return;
    growth->process = node->processes[place];
    growth->process_bytes_per_second = fastest;
    growth->process_count = count;
}

/* Where regions change as fast as the points come, a point's region is not the one in which it rose. */
static bool resolves_regions(const struct run *run, const struct series *series, struct span span)
{
    long long step = 1LL << series->grain > run->interval ? 1LL << series->grain : run->interval;
    long long changes = 0;

    for (size_t i = 1; i < series->count; i++) {
        const struct point *point = &series->points[i];
        changes += point->time >= span.begin && point->time < span.end && point->region != point[-1].region;
    }
    return changes == 0 || (span.end - span.begin) / changes >= 2 * step;
}

/* Only what is never given back counts, so a region with a large scratch array is not blamed for another's leak. */
static const struct name *region_by_samples(const struct run *run, const struct series *series, struct span span)
{
    long long *gains = cli_allocated(calloc(run->name_count + 1, sizeof *gains));
    const struct name *leader = NULL;
    struct point kept = {.value = LLONG_MAX};
    bool stays_in_region = true;
    long long sum = 0;

    for (size_t i = series->count; i-- > 1 && series->points[i].time >= early_part(span).begin;) {
        const struct point *point = &series->points[i];

        if (point->time >= span.end)
            continue;
        stays_in_region = point->value <= kept.value || (stays_in_region && point->region == kept.region);
        kept = point->value <= kept.value ? *point : kept;
        long long gain = kept.value - point[-1].value;
        /* What was gained last may yet be given back. */
        if (gain <= 0 || point->time >= last_part(span).begin)
            continue;
        sum += gain;
        /* A gain that shows only once a larger one is freed may have come in any region since. */
        if (!point->region || (!stays_in_region && point->value - kept.value > gain))
            continue;
        gains[point->region->number] += gain;
        if (!leader || gains[point->region->number] > gains[leader->number])
            leader = point->region;
    }
    bool stands_out = leader && gains[leader->number] > sum / 5 * 3;
    free(gains);
    return stands_out && resolves_regions(run, series, span) ? leader : NULL;
}

static bool is_still_called(const struct region *region, struct span span)
{
    return region->spans.count > 0 && region->spans.items[region->spans.count - 1].end >= (span.begin + span.end) / 2;
}

/* The marks tell exactly what a region's calls kept, however short they are. One that kept far more than the process
 * did hands its memory on to be freed elsewhere. Of nested regions that fit, the innermost took the least time. */
static const struct name *find_region(const struct run *run, const struct growth *growth)
{
    const struct process *process = growth->process;
    struct span span = growth->trend.span;
    double rise = growth->process_bytes_per_second * (double)(span.end - span.begin) / 1e6;
    const struct name *sampled = region_by_samples(run, &process->timeline, span);
    const struct region *best = NULL;

    for (size_t i = 0; i < process->region_count; i++) {
        const struct region *region = &process->regions[i];
        double part = (double)region->gained / rise;

        if (region->gained == RECORD_NONE || !is_still_called(region, span))
            continue;
        if (part >= 0.6 && part <= 4 && (!best || region->duration < best->duration))
            best = region;
        if (part < 0.25 && region->name == sampled)
            sampled = NULL;
    }
    return best ? best->name : sampled;
}

/* Holders are known at the peak, and so speak for the growth only if that is where it led. */
static const char *find_holder(const struct node *node, const struct trend *trend)
{
    const struct peak_holders *all = &node->peak_holders;
    const struct holder *leader = NULL;
    double late_rise = trend->bytes_per_second * (double)(trend->span.end - trend->span.begin) / 1e6 / 2;

    if (node->peak.time < last_part(trend->span).begin)
        return NULL;
    for (size_t i = 0; i < all->name_count; i++) {
        const struct holder *holder = &all->by_name[i];

        if (holder->kind != HOLDER_UNEXPLAINED && (!leader || holder->grew_late > leader->grew_late))
            leader = holder;
    }
    return leader && (double)leader->grew_late >= late_rise / 3 ? leader->name : NULL;
}

/* It is the teeth that reach the limit, so this goes on from the least room that was left of late. */
static long long find_limit_time(const struct node *node, const struct trend *trend)
{
    struct span lately = last_part(trend->span);
    struct point tightest;

    if (node->shortage.count > 0 && node->shortage.points->time <= lately.begin) {
        tightest = highest_in(&node->shortage, lately);
    } else if (node->limit != RECORD_NONE) {
        tightest = highest_in(&node->timeline, lately);
        tightest.value -= node->limit;
    } else {
        return RECORD_NONE;
    }
    double wait = tightest.value < 0 ? (double)-tightest.value / trend->bytes_per_second * 1e6 : 0;
    return wait < (double)RECORD_NUMBER_LIMIT ? tightest.time + (long long)wait : RECORD_NONE;
}

struct growth find_growth(const struct run *run, const struct node *node)
{
    struct growth growth = {.node = node, .limit_time = RECORD_NONE};

    if (node->timeline.count > 0 && !node->has_only_launcher)
        growth.trend = find_trend(&node->timeline, (struct span){node->timeline.points->time, node->end});
    if (growth.trend.shape != SHAPE_GROWING)
        return growth;
    find_fastest_process(&growth);
    if (growth.process)
        growth.region = find_region(run, &growth);
    growth.holder = find_holder(node, &growth.trend);
    growth.limit_time = find_limit_time(node, &growth.trend);
    return growth;
}

static bool is_more_urgent(const struct growth *a, const struct growth *b)
{
    if (a->limit_time != b->limit_time)
        return (unsigned long long)a->limit_time < (unsigned long long)b->limit_time;
    return a->trend.bytes_per_second > b->trend.bytes_per_second;
}

struct growth most_urgent_growth(const struct run *run)
{
    struct growth worst = find_growth(run, run->nodes);

    for (size_t i = 1; i < run->node_count; i++) {
        struct growth growth = find_growth(run, &run->nodes[i]);

        if (is_more_urgent(&growth, &worst))
            worst = growth;
    }
    return worst;
}

/* In the shortest unit of time that makes it a MiB or more. */
static void put_rate(FILE *stream, double bytes_per_second)
{
    static const struct {
        const char *name;
        int seconds;
    } units[] = {{"s", 1}, {"min", 60}, {"h", 3600}};
    size_t unit = 0;

    while (unit < 2 && bytes_per_second * units[unit].seconds < 1 << 20)
        unit++;
    fprintf(stream, "%s/%s", cli_size((long long)(bytes_per_second * units[unit].seconds)).text, units[unit].name);
}

static void print_cause(FILE *stream, const struct growth *growth)
{
    if (growth->process_count > 1)
        fprintf(stream, ": %zu processes, led by ", growth->process_count);
    else if (growth->process)
        fputs(": ", stream);
    if (growth->process)
        put_label_and_command(stream, growth->process);
    if (growth->process_count > 1) {
        fputs(" with ", stream);
        put_rate(stream, growth->process_bytes_per_second);
    }
    put_quoted_region(stream, " in ", growth->region);
    if (growth->holder) {
        fputs(", held by ", stream);
        cli_put_text(stream, growth->holder);
    }
}

void print_growth(FILE *stream, const char *prefix, const struct run *run, const struct growth *growth)
{
    const struct node *node = growth->node;

    if (growth->trend.shape != SHAPE_GROWING)
        return;
    fprintf(stream, "%ssteady growth of ", prefix);
    put_rate(stream, growth->trend.bytes_per_second);
    fprintf(stream, " since %s", time_text(growth->trend.span.begin).text);
    if (run->node_count > 1) {
        fputs(" on ", stream);
        cli_put_text(stream, node->host);
    }
    print_cause(stream, growth);
    putc('\n', stream);
    if (growth->limit_time > node->end && node->oom_time == RECORD_NONE)
        fprintf(stream, "%sat that rate it would reach %s at %s, in another %s\n", prefix,
                node->limit == RECORD_NONE ? "the end of the node's memory" : "its limit",
                time_text(growth->limit_time).text, time_text(growth->limit_time - node->end).text);
}
