/* A group of kernel counters, which the kernel runs together and one system call reads. */
#ifndef COMPONENTS_PERF_EVENT_GROUP_H
#define COMPONENTS_PERF_EVENT_GROUP_H

#include "components/component.h"
#include "components/perf_event/kernel.h"

/* Kernel counters that one event may add up. */
enum { MOST_TERMS = 2 };

struct event_terms {
    int count;
    struct counter_request requests[MOST_TERMS];
    bool on_one_cpu; /* count only while on `cpu` */
    int cpu;
};

/* Whether the kernel lets this thread have such a counter. */
struct outcome pmm_try_counter(const struct counter_request *request);
struct outcome pmm_try_event(const struct event_terms *event);

/* The component's slots; components/component.h describes them. */
struct outcome pmm_open_group(const struct event_terms *events, int count, void **group);
struct outcome pmm_aim_group(void *group, struct target target);
void pmm_close_group(void *group);
struct outcome pmm_start_group(void *group);
struct outcome pmm_read_group(void *group, long long *values, enum after_reading then);

#endif
