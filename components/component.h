/* The component table: what a host asks of each source of figures.
 *
 * A component numbers its own events from 0, below EVENT_NUMBERS. The first component of the registry is also asked
 * about presets, whose codes are negative. Any slot may be given a number that stands for nothing. */
#ifndef COMPONENTS_COMPONENT_H
#define COMPONENTS_COMPONENT_H

#include <stdbool.h>

#include "common/error.h"
#include "papi.h"

enum { EVENT_NUMBERS = 1 << 24, MOST_EVENTS = 64 /* in one event set */ };

/* The texts last until shutdown. */
struct event_facts {
    const char *name; /* whole, as users write it */
    const char *description;
    const char *units;
    bool is_level; /* read as it stands, and not counted from start */
};

enum event_step { FIRST_EVENT, NEXT_EVENT, NEXT_UNIT_MASK };

enum after_reading { GO_ON, RESTART /* count from zero again */, STOP /* even if the reading fails */ };

/* Whose events a set counts. Zeroed, it is the caller. */
struct target {
    pid_t thread;       /* another thread, or for a component of whole processes the one that it belongs to */
    bool with_children; /* and the threads and processes that it starts from now on */
    bool whole_cpu;     /* all that runs on `cpu`, in place of the above */
    int cpu;
};

struct component {
    const char *name;
    const char *description;
    int granularity; /* PAPI_GRN_* */

    /* Both run under the host's init lock. A failed init leaves nothing to shut down. Init runs in every program, so
     * it leaves to first use what few of them need. It may be NULL. */
    int (*init)(void);
    void (*shutdown)(void);

    /* Sets the numbers of counters and events, and the disabled fields where the machine lacks something. */
    void (*describe)(PAPI_component_info_t *info);

    /* `name` comes without the prefix "NAME:::". These three fail with PAPI_ENOEVNT where there is no such event. */
    struct outcome (*find_event)(const char *name, int *event);
    int (*step_event)(int *event, enum event_step step);
    int (*describe_event)(int event, struct event_facts *facts);

    /* Whether this process can count the event here and now. `domain` holds PAPI_DOM_* bits. */
    struct outcome (*check_event)(int event, int domain);

    /* Makes stopped counters, or refuses as check_event would. One thread at a time uses them. */
    struct outcome (*open)(const int *events, int count, int domain, void **counters);
    /* Turns new counters to another target than the caller. After a failure they are closed. It may be NULL. */
    struct outcome (*aim)(void *counters, struct target target);
    void (*close)(void *counters);
    struct outcome (*start)(void *counters);
    /* Only while started. Gives a value for each event. */
    struct outcome (*read)(void *counters, long long *values, enum after_reading then);
};

extern const struct component pmm_memory_component;
extern const struct component pmm_perf_event_component;

#endif
