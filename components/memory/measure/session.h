/* One run of papimem_measure. Its stages time in threads of their own, so the caller's affinity is never touched. */
#ifndef COMPONENTS_MEMORY_MEASURE_SESSION_H
#define COMPONENTS_MEMORY_MEASURE_SESSION_H

#include <pthread.h>

#include "components/memory/measure/area.h"
#include "components/memory/measure/kernels.h"
#include "components/memory/measure/result.h"
#include "components/memory/measure/timing.h"

struct session {
    papimem_measure_options_t options;
    const papimem_hierarchy_t *hierarchy;
    struct plan plan;
    const struct kernels *kernels;
    struct measure_result *result;
    struct failure failure;
    struct timed_area arena; /* as long as the curve, near the first CPU */
    struct cpu_share share;  /* of the stage under way */
    bool moved;              /* a thread could not be held on its CPU */
    double done;
    long long began;
};

/* Tells the caller that a stage begins which takes that part of the whole. False once the session has failed. */
bool pmm_announce(struct session *session, const char *stage, double part);

/* Whether the session is on course for its time, so that rounds beyond the least are worth the wait. */
bool pmm_has_time(const struct session *session);

/* Runs `work` in a new thread on that CPU, and waits for it. Does nothing once the session has failed. */
void pmm_run_on(struct session *session, int cpu, void (*work)(struct session *, void *context), void *context);
void pmm_run_on_first(struct session *session, void (*work)(struct session *, void *context), void *context);

/* With a small stack and all signals blocked. False after recording a failure. */
bool pmm_start_thread(struct session *session, pthread_t *thread, void *(*run)(void *), void *context);

/* pmm_map_area that counts towards the footprint, and records a failure. */
bool pmm_take_area(struct session *session, struct timed_area *area, long long size, bool huge);

/* The stages, in their order. Each needs the results of those before. */
void pmm_measure_line_size(struct session *session);
void pmm_measure_tlbs(struct session *session);
void pmm_measure_latencies(struct session *session);
void pmm_measure_one_core(struct session *session);
void pmm_measure_all_cores(struct session *session);
void pmm_measure_nodes(struct session *session);

/* For the stages that time bandwidth, in nanoseconds per byte. */
struct stream_times {
    struct best_times by_access[ACCESS_COUNT];
};

/* Whether to time that access: stores that pass the caches by are for main memory. */
bool pmm_times_access(const struct session *session, enum access access, bool main_memory);
/* One round of each access, on this CPU. */
void pmm_time_streams(const struct session *session, struct stream stream, bool main_memory,
                      struct stream_times *times);
/* The faster kind of store counts. */
papimem_bandwidth_t pmm_bandwidth_of(const struct stream_times *times);
bool pmm_streams_repeat(const struct stream_times *times);

#endif
