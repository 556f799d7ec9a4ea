/* Timelines of bounded size, which keep their peaks however long the run. */
#ifndef RECORDER_ANALYSIS_SERIES_H
#define RECORDER_ANALYSIS_SERIES_H

#include <stdbool.h>
#include <stddef.h>

/* A value holds until the next point. */
struct point {
    long long time;
    long long value;
    struct name *region;
};

/* The highest of some points. A program that leaves a region holding its memory, or has other threads,
 * usually touches a few pages more.
 * That raises the value, but the peak keeps its place in the region. */
struct peak {
    long long time;
    long long value;
    struct name *region;
    long long value_at_place;
};

/* True if the peak has moved to the point. */
bool raise_peak(struct peak *peak, struct point point);

struct series {
    struct point *points;
    size_t count;
    int grain; /* of each 2^grain microseconds, only the highest point and the last are kept */
};

struct span {
    long long begin;
    long long end;
};

struct spans {
    struct span *items;
    size_t count;
    long long least_gap; /* spans that lie closer are joined */
};

/* Both take their items in order of time, and coarsen what they hold to stay within `limit` (at least 4) items. */
void add_point(struct series *series, struct point point, size_t limit);
void add_span(struct spans *spans, struct span span, size_t limit);

/* Moves the points that lie later to that time. */
void end_series_at(struct series *series, long long time);
void thin_series(struct series *series, size_t limit);

#endif
