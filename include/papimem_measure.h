/* The memory hierarchy as a program meets it: timed, not looked up. papimem.h includes this file.
 *
 * A figure that could not be measured is PAPIMEM_UNKNOWN. Bandwidths are bytes per second. The library allocates every
 * record; later releases add members in the reserved space and at the end of papimem_measurement_t. */
#ifndef PAPIMEM_MEASURE_H
#define PAPIMEM_MEASURE_H

#include "papimem_hierarchy.h"

#define PAPIMEM_MAIN_MEMORY 0 /* as a level's number */

#ifdef __cplusplus
extern "C" {
#endif

/* How a measured size stands to the one that the hardware claims. */
enum {
    PAPIMEM_NOT_COMPARED, /* nothing is claimed, or the measurement could not reach it */
    PAPIMEM_AGREES,
    PAPIMEM_SMALLER,
    PAPIMEM_LARGER,
    PAPIMEM_NOT_FOUND, /* latency shows no step for it */
    PAPIMEM_TOO_NOISY  /* repeated timings differed too much to tell */
};

typedef struct papimem_measured_size {
    long long measured;
    long long claimed;
    int verdict;
    int reserved;
} papimem_measured_size_t;

typedef struct papimem_bandwidth {
    long long read;
    long long write;
} papimem_bandwidth_t;

/* The time of one load that depends on the one before, in a random walk over `size` bytes. */
typedef struct papimem_curve_point {
    long long size;
    double latency_ns; /* the best of several timings */
    double spread;     /* how far the next best lay above that, as a fraction of it */
} papimem_curve_point_t;

typedef struct papimem_measured_level {
    int level;                    /* from 1, or PAPIMEM_MAIN_MEMORY */
    int disturbed;                /* non-zero if other work kept its latency or bandwidths from repeating */
    papimem_measured_size_t size; /* what one core can use before latency rises; unknown for main memory */
    double latency_ns;
    papimem_bandwidth_t one_core;
    papimem_bandwidth_t all_cores;
    long long reserved[4];
} papimem_measured_level_t;

typedef struct papimem_measured_tlb {
    int level;
    papimem_measured_size_t reach; /* the bytes that it maps with pages of the base size */
    double miss_ns;                /* what a load takes longer beyond that reach */
    long long reserved[2];
} papimem_measured_tlb_t;

/* From one CPU of a NUMA node to the memory of a node. */
typedef struct papimem_measured_path {
    int cpu_node;
    int memory_node;
    double latency_ns;
    papimem_bandwidth_t one_core;
    long long reserved[4];
} papimem_measured_path_t;

typedef struct papimem_measurement {
    int cpu;             /* on which the figures for one core were taken */
    int cpu_count;       /* how many took part in those for all cores */
    const char *kernel;  /* the loads and stores used: "AVX-512", "AVX2", "SSE2", "NEON" or "C" */
    int huge_pages;      /* non-zero if the walks ran on huge pages */
    int noisy;           /* non-zero if any level is disturbed, or any verdict is PAPIMEM_TOO_NOISY */
    long long footprint; /* the memory that the measurement took */
    double seconds;
    const papimem_measured_level_t *levels; /* main memory last */
    size_t level_count;
    papimem_measured_size_t line_size;
    const papimem_measured_tlb_t *tlbs;
    size_t tlb_count;
    const papimem_measured_path_t *paths; /* none on a machine with one node */
    size_t path_count;
    const papimem_curve_point_t *curve; /* by ascending size */
    size_t curve_count;
} papimem_measurement_t;

/* Start from all zeros, which are the defaults. */
typedef struct papimem_measure_options {
    long long max_bytes; /* take no more memory than this; it never takes over half of the headroom */
    /* Called in the caller's thread, with `done` rising from 0 to 1. Non-zero ends the call with PAPI_ENOTRUN. */
    int (*progress)(const char *stage, double done, void *context);
    void *context;
    long long reserved[4];
} papimem_measure_options_t;

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Takes about two seconds, in threads of its own on the CPUs that the calling thread may use. `options` and `error`
 * may be NULL. Pass the result to papimem_free_measurement. */
int papimem_measure(const papimem_measure_options_t *options, const papimem_measurement_t **measurement,
                    papimem_error_t *error);

void papimem_free_measurement(const papimem_measurement_t *measurement);

/* Adds a measurement to the capture in `folder`. */
int papimem_capture_measurement(const char *folder, const papimem_measurement_t *measurement, papimem_error_t *error);

/* The measurement that a capture carries. PAPI_ENOEVNT if it has none, PAPI_EINVAL if that is damaged. */
int papimem_replay_measurement(const char *folder, const papimem_measurement_t **measurement, papimem_error_t *error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
