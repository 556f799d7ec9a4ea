/* Whether a node's memory grows steadily, who is behind that, and when it would reach the limit. */
#ifndef RECORDER_ANALYSIS_GROWTH_H
#define RECORDER_ANALYSIS_GROWTH_H

#include <stdio.h>

#include "recorder/analysis/run.h"
#include "recorder/analysis/trend.h"

/* All but the trend's shape is NULL, 0 or RECORD_NONE unless that is SHAPE_GROWING. */
struct growth {
    const struct node *node;
    struct trend trend;
    const struct process *process; /* that grows fastest; NULL if it is their number that grows */
    double process_bytes_per_second;
    size_t process_count;      /* of those that grow at least half as fast, itself included */
    const struct name *region; /* in which that process gained most of what it kept */
    const char *holder;        /* that grew most */
    long long limit_time;      /* when the headroom would be gone, since the run began */
};

/* The run may still be in the reading. */
struct growth find_growth(const struct run *run, const struct node *node);

/* Of the growing nodes, the one that would reach its limit first, or else the fastest. If none grows, the first. */
struct growth most_urgent_growth(const struct run *run);

/* Sentences that each begin with `prefix`, or nothing unless it grows. */
void print_growth(FILE *stream, const char *prefix, const struct run *run, const struct growth *growth);

#endif
