/* How much memory to ask the scheduler for. */
#ifndef RECORDER_ANALYSIS_ADVICE_H
#define RECORDER_ANALYSIS_ADVICE_H

#include <stdio.h>

#include "recorder/analysis/run.h"

struct advice {
    long long request; /* for the node, in whole MiB; RECORD_NONE if nothing was measured */
    long long basis;   /* the figure that the margin is added to */
    enum { FROM_NEED, FROM_PEAK, FROM_SUMMED_RESIDENT, FROM_LIMIT } source;
    bool is_lower_bound;
};

struct advice advise(const struct run *run, const struct node *node);

/* The request for the node that needs most, in the scheduler's spelling. Each line begins with `prefix`. */
void print_advice(FILE *stream, const char *prefix, const struct run *run);

#endif
