/* Finding the plateaus of a curve: the longest flat stretch first, then the longest at a clearly different height,
 * and so on. Slopes are not used, since noise and a gradual rise both defeat them. */
#include "components/memory/measure/steps.h"

#include "components/memory/measure/timing.h"

static const double FLAT = 1.25;       /* the most that latency varies on a plateau */
static const double LEAST_SPAN = 1.45; /* of a plateau's sizes */
static const double LINE_RISE = 1.15;

struct plateau {
    size_t first;
    size_t last;
    double latency;
};

/* True latency never falls as the size grows, and noise only adds, so a later, lower timing corrects a point. */
static void lower_envelope(const struct curve *curve, bool second_best, double *latencies)
{
    for (size_t i = curve->count; i-- > 0;) {
        latencies[i] = curve->points[i].latency_ns * (second_best ? 1 + curve->points[i].spread : 1);
        if (i + 1 < curve->count && latencies[i + 1] < latencies[i])
            latencies[i] = latencies[i + 1];
    }
}

/* Two thirds along, on a logarithmic scale: near its start, the level below still serves some of the loads. */
static size_t typical_point(const struct curve *curve, size_t first, size_t last)
{
    double cube =
        (double)curve->points[first].size * (double)curve->points[last].size * (double)curve->points[last].size;

    for (; first < last; first++) {
        double size = (double)curve->points[first + 1].size;
        if (size * size * size > cube)
            break;
    }
    return first;
}

/* Most of its own timings must lie on it, since the envelope makes a flat stretch out of any one lucky timing. */
static bool longest_plateau(const struct curve *curve, const double *latencies, const bool *taken, struct plateau *best)
{
    double longest = 0;

    for (size_t first = 0; first < curve->count; first++) {
        size_t on_it = 0;
        for (size_t last = first; last < curve->count && !taken[last]; last++) {
            double span = (double)curve->points[last].size / (double)curve->points[first].size;
            on_it += curve->points[last].latency_ns <= latencies[first] * FLAT;
            if (latencies[last] > latencies[first] * FLAT || on_it * 2 <= last - first + 1 || span <= longest)
                continue;
            longest = span;
            *best = (struct plateau){first, last, latencies[typical_point(curve, first, last)]};
        }
    }
    return longest >= LEAST_SPAN;
}

/* By ascending latency. */
static size_t find_plateaus(const struct curve *curve, const double *latencies, double least_rise,
                            struct plateau plateaus[MAX_STEPS + 1])
{
    bool taken[MAX_POINTS] = {false};
    struct plateau found = {0};
    size_t count = 0;

    while (count < MAX_STEPS && longest_plateau(curve, latencies, taken, &found)) {
        size_t place = count++;
        for (; place > 0 && plateaus[place - 1].first > found.first; place--)
            plateaus[place] = plateaus[place - 1];
        plateaus[place] = found;
        for (size_t i = 0; i < curve->count; i++)
            taken[i] |= latencies[i] < found.latency * least_rise && latencies[i] * least_rise > found.latency;
    }
    /* A curve may end while it still rises. Its last point alone could be noise, which no later one corrects. */
    if (count > 0 && latencies[curve->count - 2] >= plateaus[count - 1].latency * least_rise)
        plateaus[count++] = (struct plateau){curve->count - 2, curve->count - 1, latencies[curve->count - 2]};
    return count;
}

/* Drops all but the five leading bits: a size is not known any better. */
static long long rounded_down(double size)
{
    long long unit = 1;

    while (size >= 32 * (double)unit)
        unit *= 2;
    return (long long)size / unit * unit;
}

/* The size at which the square of the latency passes `square`. */
static long long crossing(const struct curve *curve, const double *latencies, double square)
{
    size_t above = 1;

    while (above + 1 < curve->count && latencies[above] * latencies[above] <= square)
        above++;

    double low = latencies[above - 1];
    double size = (double)curve->points[above - 1].size;
    double size_step = ((double)curve->points[above].size - size) / 16;
    double latency_step = (latencies[above] - low) / 16;
    for (int part = 1; part < 16 && (low + part * latency_step) * (low + part * latency_step) <= square; part++)
        size += size_step;
    return rounded_down(size);
}

struct steps pmm_find_steps(const struct curve *curve, double least_rise)
{
    double best[MAX_POINTS];
    double second[MAX_POINTS];
    struct plateau plateaus[MAX_STEPS + 1];
    struct steps steps = {0};

    lower_envelope(curve, false, best);
    lower_envelope(curve, true, second);
    for (size_t count = find_plateaus(curve, best, least_rise, plateaus); steps.count + 1 < count; steps.count++) {
        const struct plateau *plateau = &plateaus[steps.count];
        double half_way = plateau[0].latency * plateau[1].latency;
        long long size = crossing(curve, best, half_way);
        steps.steps[steps.count] = (struct step){
            .size = size,
            .flat_size = curve->points[plateau->last].size,
            .latency_ns = plateau[0].latency,
            .next_latency_ns = plateau[1].latency,
            .latency_repeats =
                second[typical_point(curve, plateau->first, plateau->last)] <= plateau->latency * (1 + SETTLED_SPREAD),
            .size_repeats = crossing(curve, second, half_way) >= size - size / 5,
        };
    }
    return steps;
}

long long pmm_find_line_size(const struct curve *curve)
{
    double latencies[MAX_POINTS];

    lower_envelope(curve, false, latencies);
    for (size_t i = 1; i < curve->count; i++)
        if (latencies[i] >= latencies[0] * LINE_RISE)
            return latencies[i] >= latencies[i - 1] * LINE_RISE ? curve->points[i].size : PAPIMEM_UNKNOWN;
    return PAPIMEM_UNKNOWN;
}
