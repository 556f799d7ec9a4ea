/* The shape of a timeline: does it grow steadily, rise and fall, or hold still? */
#ifndef RECORDER_ANALYSIS_TREND_H
#define RECORDER_ANALYSIS_TREND_H

#include "recorder/analysis/series.h"

enum shape {
    SHAPE_UNKNOWN, /* too short to tell, or none of the others */
    SHAPE_PLATEAU, /* it ends level, whatever came before */
    SHAPE_SAWTOOTH,
    SHAPE_GROWING, /* it still grew at its end, with or without teeth */
};

struct trend {
    enum shape shape;
    /* Of SHAPE_GROWING alone. */
    struct span span;
    double bytes_per_second;
};

/* `life` is the time for which the series holds. */
struct trend find_trend(const struct series *series, struct span life);

/* The first point in a span with its lowest or highest value. What holds as the span begins counts as a point there;
 * before the series begins, that is 0. */
struct point lowest_in(const struct series *series, struct span span);
struct point highest_in(const struct series *series, struct span span);

/* "plateau", "sawtooth", "growing", or NULL. */
const char *shape_name(enum shape shape);

#endif
