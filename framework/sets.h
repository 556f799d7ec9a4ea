/* Event sets, and the handles that stand for them. */
#ifndef FRAMEWORK_SETS_H
#define FRAMEWORK_SETS_H

#include "framework/events.h"
#include "framework/registry.h"
#include "framework/threads.h"

struct member {
    int code;
    struct event event;
    bool is_level;
    long long written; /* by PAPI_write; a running count goes on from it */
    long long at_stop;
};

/* One component's share of a set. */
struct part {
    void *counters; /* NULL while the set has none of its events */
    int domain;     /* the default when its first event was added */
};

struct event_set {
    const struct thread *creator;
    int component; /* the one assigned, or that of the first event, or PAPI_ENOCMP */
    int domain;    /* as PAPI_set_opt chose it, or 0 */
    struct target target;
    bool running;
    int count;
    struct part parts[MOST_COMPONENTS];
    struct member members[MOST_EVENTS];
};

/* NULL for a bad handle. Takes no lock. */
struct event_set *pmm_set(int handle);

/* Stops the running counters of the components from `first` on. */
void pmm_stop_parts(struct event_set *set, int first);

void pmm_destroy_sets_of(const struct thread *creator);
void pmm_destroy_all_sets(void);

#endif
