/* Timing on a machine that others use too. Interference only ever adds time, so each figure is the median of a few
 * samples that are too short for most interruptions, from the best of several rounds that lie far apart. */
#ifndef COMPONENTS_MEMORY_MEASURE_TIMING_H
#define COMPONENTS_MEMORY_MEASURE_TIMING_H

#include <stdbool.h>
#include <stddef.h>

/* The two lowest times that the rounds gave; 0 until there is one. */
struct best_times {
    double first;
    double second;
};

void pmm_keep_best(struct best_times *best, double time);
/* How far the second lies above the first, as a fraction; 0 until there are two. */
double pmm_spread(struct best_times best);
/* A figure with a greater spread did not repeat. */
#define SETTLED_SPREAD 0.10

/* Does `count` units of work, going on from where it last stopped. */
typedef void (*timed_work_t)(void *state, size_t count);

/* Nanoseconds. */
long long pmm_now(void);
/* The shortest time that this machine's clock tells to within 1%. */
long long pmm_shortest_sample(void);

/* How many units, from `least` up, take that long. */
size_t pmm_sample_size(timed_work_t work, void *state, size_t least);
/* Both give nanoseconds per unit: of one sample of `count` units, and the median of several of at least that many. */
double pmm_time_sample(timed_work_t work, void *state, size_t count);
double pmm_time_work(timed_work_t work, void *state, size_t count);

void pmm_sort_times(double *times, size_t count);

/* Time that passed, and how much of it the calling thread ran. Begin zeroed; intervals add up. */
struct cpu_share {
    long long passed;
    long long ran;
};

void pmm_begin_share(struct cpu_share *share);
void pmm_end_share(struct cpu_share *share);
bool pmm_was_contended(struct cpu_share share);

#endif
