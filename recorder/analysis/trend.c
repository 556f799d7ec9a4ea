/* Teeth and spikes hide a trend in the points themselves, so it is sought in the lows and in the highs of equal
 * windows: growth is where either lie on a rising line that neither bends over nor has stopped. */
#include "recorder/analysis/trend.h"

#define SECOND 1000000LL

enum { SLICES = 200, MOST_WINDOWS = 12 };
/* Less growth than this is what any program does as it starts, or what allocators do by themselves. */
enum { SHORTEST_GROWTH = 2 * SECOND, LEAST_RISE = 4 << 20, LEAST_RISE_PERCENT = 3 };

typedef struct point (*extreme_finder)(const struct series *series, struct span span);

struct fitted_line {
    double slope; /* bytes a microsecond */
    double error; /* the furthest that a point lies off it, in bytes */
};

static struct point extreme_in(const struct series *series, struct span span, int sign)
{
    size_t next = 0;

    for (size_t end = series->count; next < end;) {
        size_t middle = next + (end - next) / 2;

        if (series->points[middle].time <= span.begin)
            next = middle + 1;
        else
            end = middle;
    }
    struct point extreme = next > 0 ? series->points[next - 1] : (struct point){0};
    extreme.time = span.begin;
    for (; next < series->count && series->points[next].time < span.end; next++) {
        if (sign * series->points[next].value > sign * extreme.value)
            extreme = series->points[next];
    }
    return extreme;
}

struct point lowest_in(const struct series *series, struct span span)
{
    return extreme_in(series, span, -1);
}

struct point highest_in(const struct series *series, struct span span)
{
    return extreme_in(series, span, 1);
}

/* From `first` to `end` of `parts` equal parts. Times are below 2^55, so this cannot overflow. */
static struct span part_of(struct span span, int first, int end, int parts)
{
    long long length = span.end - span.begin;
    return (struct span){span.begin + length * first / parts, span.begin + length * end / parts};
}

static struct span slice_of(struct span span, int slice)
{
    return part_of(span, slice, slice + 1, SLICES);
}

static bool has_fallen(const struct series *series, struct span life, int slice)
{
    long long low = lowest_in(series, slice_of(life, slice)).value;

    for (int earlier = slice - 4; earlier < slice; earlier++) {
        if (lowest_in(series, slice_of(life, earlier)).value > low)
            return true;
    }
    return false;
}

/* A job gives its memory back as it ends, which says nothing about how it ran. */
static struct span without_teardown(const struct series *series, struct span life)
{
    int earliest = SLICES - SLICES / 10;
    long long top = highest_in(series, part_of(life, earliest, SLICES, SLICES)).value;
    int last = SLICES - 1;

    while (last > earliest && highest_in(series, slice_of(life, last)).value < top - top / 20)
        last--;
    while (last >= earliest && has_fallen(series, life, last))
        last--;
    return part_of(life, 0, last + 1, SLICES);
}

/* By least squares. */
static struct fitted_line fit_line(const struct point *points, int count)
{
    double mean_time = 0;
    double mean_value = 0;
    double spread = 0;
    struct fitted_line line = {0};

    for (int i = 0; i < count; i++) {
        mean_time += (double)points[i].time / count;
        mean_value += (double)points[i].value / count;
    }
    for (int i = 0; i < count; i++) {
        double time = (double)points[i].time - mean_time;

        spread += time * time;
        line.slope += time * ((double)points[i].value - mean_value);
    }
    line.slope = spread > 0 ? line.slope / spread : 0;
    for (int i = 0; i < count; i++) {
        double off = (double)points[i].value - mean_value - line.slope * ((double)points[i].time - mean_time);

        off = off < 0 ? -off : off;
        line.error = off > line.error ? off : line.error;
    }
    return line;
}

/* A warm-up nears its level ever more slowly, and a short piece of that curve is nearly straight. So after a faster
 * rise, a slight bend counts too. */
static bool bends_over(const struct point *points, int count, bool has_slowed)
{
    double first = fit_line(points, count / 2 + 1).slope;
    double second = fit_line(points + (count - 1) / 2, count / 2 + 1).slope;

    return second < (has_slowed ? 0.9 : 0.75) * first;
}

/* Growth may come in steps, so it has stopped only if the last pause is well beyond all others. */
static bool has_stopped(const struct series *series, struct span span, double rise)
{
    long long kept[SLICES]; /* the least that is held from each slice on */
    int last_pause = 0;
    int longest_other = 0;

    for (int i = SLICES - 1; i >= 0; i--) {
        long long low = lowest_in(series, slice_of(span, i)).value;
        kept[i] = i + 1 < SLICES && kept[i + 1] < low ? kept[i + 1] : low;
    }
    for (int end = SLICES - 1; end > 0; end--) {
        int pause = 1;

        while (pause <= end && (double)(kept[end] - kept[end - pause]) < rise / 25)
            pause++;
        if (end == SLICES - 1) {
            last_pause = pause;
            end -= pause - 1;
        } else if (pause > longest_other) {
            longest_other = pause;
        }
    }
    return last_pause > 2 * longest_other;
}

/* Points that drift along regular teeth see a slope that is not there: a slight one, or one in the lows alone. */
static bool is_substantial(const struct series *series, struct span span, double rise)
{
    long long low = lowest_in(series, part_of(span, 4, 5, 5)).value;
    long long top = highest_in(series, part_of(span, 4, 5, 5)).value;
    long long first_top = highest_in(series, part_of(span, 0, 1, 5)).value;
    long long second_top = highest_in(series, part_of(span, 1, 2, 5)).value; /* in case the first is a spike */

    return rise >= LEAST_RISE && rise * 100 >= (double)low * LEAST_RISE_PERCENT && rise * 8 >= (double)(top - low) &&
           (double)(top - (first_top < second_top ? first_top : second_top)) >= rise / 4;
}

/* The fewer the windows, the longer the teeth that they bridge, and the more easily chance lines them up. */
struct windows {
    int count;
    double tolerance; /* of the rise */
    extreme_finder extreme;
};

/* Returns how far the extremes stray from their line, as a part of the rise, or 1 if this is no growth. */
static double try_growth(const struct series *series, struct span life, struct windows windows, struct trend *trend)
{
    struct point points[MOST_WINDOWS] = {0};
    struct span span = trend->span;
    struct span before = part_of(span, -windows.count / 2, 1 - windows.count / 2, windows.count);

    for (int i = 0; i < windows.count; i++)
        points[i] = windows.extreme(series, part_of(span, i, i + 1, windows.count));
    struct fitted_line line = fit_line(points, windows.count);
    double rise = line.slope * (double)(span.end - span.begin);
    bool has_slowed = before.begin >= life.begin &&
                      line.slope < 0.8 * fit_line((struct point[]){windows.extreme(series, before), *points}, 2).slope;

    if (line.error > windows.tolerance * rise / (has_slowed ? 3 : 1) || !is_substantial(series, span, rise) ||
        bends_over(points, windows.count, has_slowed) || has_stopped(series, span, rise))
        return 1;
    trend->bytes_per_second = line.slope * SECOND;
    return line.error / rise;
}

/* A rise that began late may be one more tooth, until it has clearly passed all before it. */
static bool is_new_ground(const struct series *series, struct span life, struct span span)
{
    long long earlier_top = highest_in(series, (struct span){life.begin, span.begin}).value;
    long long top = highest_in(series, span).value;

    return top - earlier_top > (top - lowest_in(series, span).value) / 3;
}

static struct trend best_growth(const struct series *series, struct span life)
{
    static const int beginnings_percent[] = {2, 10, 20, 30, 40, 50, 60, 70};
    static const struct windows kinds[] = {
        {12, 0.08, lowest_in},  {8, 0.08, lowest_in},  {5, 0.01, lowest_in},
        {12, 0.08, highest_in}, {8, 0.04, highest_in},
    };
    struct trend best = {.shape = SHAPE_UNKNOWN};
    double to_beat = 1;

    for (size_t i = 0; i < sizeof beginnings_percent / sizeof *beginnings_percent; i++) {
        struct trend trend = {SHAPE_GROWING, part_of(life, beginnings_percent[i], 100, 100), 0};

        if (trend.span.end - trend.span.begin < SHORTEST_GROWTH)
            break;
        if (beginnings_percent[i] > 30 && !is_new_ground(series, life, trend.span))
            continue;
        for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
            double error = try_growth(series, life, kinds[kind], &trend);

            /* A shorter span wins only with a much better fit: the longer one then began in the warm-up. */
            if (error < to_beat) {
                best = trend;
                to_beat = error / 2 - 0.005;
            }
        }
    }
    return best;
}

/* Falls of at least `depth`, each from the highest value since the one before ended. */
static int count_falls(const struct series *series, struct span span, long long depth)
{
    long long top = 0;
    long long bottom = 0;
    bool falling = false;
    int falls = 0;

    for (size_t i = 0; i < series->count && series->points[i].time < span.end; i++) {
        long long value = series->points[i].value;

        if (falling && value <= bottom + depth / 2) {
            bottom = value < bottom ? value : bottom;
        } else if (falling || value > top) {
            falling = false;
            top = value;
        } else if (top - value >= depth) {
            falling = true;
            bottom = value;
            falls += series->points[i].time >= span.begin;
        }
    }
    return falls;
}

struct trend find_trend(const struct series *series, struct span life)
{
    if (series->count == 0 || life.end - life.begin < SHORTEST_GROWTH)
        return (struct trend){.shape = SHAPE_UNKNOWN};
    life = without_teardown(series, life);

    struct trend trend = best_growth(series, life);
    struct span ending = part_of(life, 3, 4, 4);
    long long top = highest_in(series, ending).value;
    long long slight = top / 10 > LEAST_RISE ? top / 10 : LEAST_RISE;

    if (trend.shape == SHAPE_GROWING)
        return trend;
    if (count_falls(series, life, slight) >= 3 && count_falls(series, part_of(life, 1, 2, 2), slight) > 0)
        return (struct trend){.shape = SHAPE_SAWTOOTH};
    return (struct trend){.shape = top - lowest_in(series, ending).value < slight ? SHAPE_PLATEAU : SHAPE_UNKNOWN};
}

const char *shape_name(enum shape shape)
{
    static const char *const names[] = {
        [SHAPE_PLATEAU] = "plateau", [SHAPE_SAWTOOTH] = "sawtooth", [SHAPE_GROWING] = "growing"};
    return names[shape];
}
