/* What a curve of latencies says, and how that stands to the hardware's claims. Pure functions. */
#ifndef COMPONENTS_MEMORY_MEASURE_STEPS_H
#define COMPONENTS_MEMORY_MEASURE_STEPS_H

#include <stdbool.h>

#include "papimem.h"

enum { MAX_POINTS = 192, MAX_STEPS = 6 };

/* The least ratio of one level's latency to that of the level before. */
#define CACHE_RISE 1.7
#define TLB_RISE   1.4

struct curve {
    papimem_curve_point_t points[MAX_POINTS]; /* by ascending size, with latencies above 0 */
    size_t count;
};

/* A plateau, and the rise that ends it. */
struct step {
    long long size;      /* where latency is half way up, on a logarithmic scale */
    long long flat_size; /* where the plateau ends */
    double latency_ns;   /* on the plateau */
    double next_latency_ns;
    bool latency_repeats;
    bool size_repeats; /* the second best timings put the rise at much the same size */
};

struct steps {
    struct step steps[MAX_STEPS];
    size_t count;
};

struct steps pmm_find_steps(const struct curve *curve, double least_rise);

/* The line size from walks in pairs, where a point's size is the distance within a pair: the first at which the
 * second load misses too. PAPIMEM_UNKNOWN unless there is one clear rise. */
long long pmm_find_line_size(const struct curve *curve);
papimem_measured_size_t pmm_judge_line_size(const struct curve *curve, long long claimed);

struct claims {
    long long sizes[MAX_STEPS]; /* by level; PAPIMEM_UNKNOWN for a level that is known to exist, but no more */
    size_t count;
};

/* One for each claim, and then one for each step beyond the last claim. */
struct finding {
    papimem_measured_size_t size;
    const struct step *step; /* or NULL */
};

/* Gives the number of findings. Other work on the CPU (`contended`) can shrink a cache, but never enlarge it. */
size_t pmm_judge_steps(const struct curve *curve, const struct steps *steps, const struct claims *claims,
                       bool contended, struct finding findings[MAX_STEPS]);

#endif
