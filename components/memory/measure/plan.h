/* What to measure, and with how much memory, from the hardware's claims. Pure functions. */
#ifndef COMPONENTS_MEMORY_MEASURE_PLAN_H
#define COMPONENTS_MEMORY_MEASURE_PLAN_H

#include "components/memory/measure/steps.h"
#include "substrate/cpu/cpu_set.h"

#define KIB_BYTES 1024LL
#define MIB_BYTES (1024 * KIB_BYTES)

/* Below this not even a first level would show. */
#define LEAST_BUDGET (512 * KIB_BYTES)

struct plan {
    struct cpu_set cpus; /* that may be used */
    int cpu_count;
    struct claims caches;   /* for data, as the first of those CPUs sees them */
    struct claims tlbs;     /* their reach */
    int sharers[MAX_STEPS]; /* the most of those CPUs that share one instance of each cache; 0 if not known */
    long long claimed_line_size;
    size_t line_size; /* the stride of the walks: that, or a common one, until a longer line is measured */
    size_t page_size;
    size_t huge_page_size; /* 0 without any */
    long long last_cache;  /* the largest claim, or a common size */
    long long budget;
    long long curve_end;
    long long tlb_curve_end;
    long long all_caches; /* what the CPUs reach together */
};

/* `budget` is at least LEAST_BUDGET. */
void pmm_make_plan(struct plan *plan, const papimem_hierarchy_t *hierarchy, const struct cpu_set *cpus,
                   long long budget);

/* Set the sizes of a curve's points. */
void pmm_plan_cache_curve(const struct plan *plan, struct curve *curve);
void pmm_plan_tlb_curve(const struct plan *plan, struct curve *curve);

/* Whether so few of that many bytes stay in caches of that size that they time main memory. */
bool pmm_is_main_memory(long long bytes, long long caches);

/* The bytes that each CPU sweeps so that levels[index], a cache, serves them: with one CPU at work, or all.
 * 0 where no size would do. */
size_t pmm_sweep_size(const struct plan *plan, const papimem_measured_level_t *levels, size_t index, bool all_cores);
/* The same for main memory and all CPUs. */
size_t pmm_memory_sweep_size(const struct plan *plan);

#endif
