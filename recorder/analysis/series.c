#include "recorder/analysis/series.h"

#include "common/array.h"
#include "common/cli/messages.h"

enum { SLIGHT_DIVISOR = 100, SLIGHT_BYTES = 1 << 20 };

bool raise_peak(struct peak *peak, struct point point)
{
    long long rise = point.value - peak->value_at_place;
    bool is_slight = rise < SLIGHT_BYTES || rise < peak->value_at_place / SLIGHT_DIVISOR;

    if (point.value <= peak->value)
        return false;
    peak->value = point.value;
    if (is_slight && peak->region && point.region != peak->region)
        return false;
    *peak = (struct peak){point.time, point.value, point.region, point.value};
    return true;
}

static bool in_grain_of(const struct series *series, size_t index, const struct point *point)
{
    return series->points[index].time >> series->grain == point->time >> series->grain;
}

/* There is room for one more. */
static void merge_point(struct series *series, struct point point)
{
    size_t highest = series->count;

    while (highest > 0 && in_grain_of(series, highest - 1, &point))
        highest--;
    if (highest < series->count)
        series->count = point.value > series->points[highest].value ? highest : highest + 1;
    series->points[series->count++] = point;
}

void thin_series(struct series *series, size_t limit)
{
    while (series->count > limit) {
        size_t count = series->count;

        series->grain++;
        series->count = 0;
        for (size_t i = 0; i < count; i++)
            merge_point(series, series->points[i]);
    }
}

void end_series_at(struct series *series, long long time)
{
    for (size_t i = series->count; i > 0 && series->points[i - 1].time > time; i--)
        series->points[i - 1].time = time;
}

void add_point(struct series *series, struct point point, size_t limit)
{
    cli_allocated(pmm_extend(&series->points, series->count, sizeof point));
    merge_point(series, point);
    thin_series(series, limit);
}

static void merge_span(struct spans *spans, struct span span)
{
    struct span *next = &spans->items[spans->count];

    if (spans->count == 0 || span.begin - next[-1].end >= spans->least_gap)
        spans->items[spans->count++] = span;
    else if (span.end > next[-1].end)
        next[-1].end = span.end;
}

void add_span(struct spans *spans, struct span span, size_t limit)
{
    cli_allocated(pmm_extend(&spans->items, spans->count, sizeof span));
    merge_span(spans, span);
    while (spans->count > limit) {
        size_t count = spans->count;

        spans->least_gap = 2 * spans->least_gap + 1;
        spans->count = 0;
        for (size_t i = 0; i < count; i++)
            merge_span(spans, spans->items[i]);
    }
}
