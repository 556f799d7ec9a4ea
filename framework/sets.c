/* The life of an event set. members.c fills it, and counting.c runs it. */
#include "framework/sets.h"

#include <stdlib.h>

#include "components/lock.h"
#include "framework/errors.h"

/* Blocks of handles never move, so a reader needs no lock. */
enum { BLOCK_SIZE = 1024, BLOCKS = 256, HANDLES = BLOCKS * BLOCK_SIZE };
typedef struct event_set *_Atomic slot_t;

static struct lock lock;
static slot_t *_Atomic blocks[BLOCKS];
static int lowest_free; /* no lower handle is free */
static int handles_used;

static slot_t *slot_of(int handle)
{
    slot_t *block = handle >= 0 && handle < HANDLES ? blocks[handle / BLOCK_SIZE] : NULL;
    return block ? &block[handle % BLOCK_SIZE] : NULL;
}

struct event_set *pmm_set(int handle)
{
    slot_t *slot = slot_of(handle);
    return slot ? *slot : NULL;
}

static int give_handle(struct event_set *set)
{
    int handle = lowest_free;

    while (pmm_set(handle))
        handle++;
    if (handle < HANDLES && !slot_of(handle))
        blocks[handle / BLOCK_SIZE] = calloc(BLOCK_SIZE, sizeof(slot_t));
    slot_t *slot = slot_of(handle);
    if (!slot)
        return PAPI_NULL;
    if (handle >= handles_used)
        handles_used = handle + 1;
    *slot = set;
    lowest_free = handle + 1;
    return handle;
}

int PAPI_create_eventset(int *set)
{
    if (!PAPI_is_initialized())
        return pmm_report_code(PAPI_ENOINIT);
    if (!set || *set != PAPI_NULL)
        return pmm_report(outcome(PAPI_EINVAL, "the handle must begin as PAPI_NULL"));

    struct event_set *created = calloc(1, sizeof *created);
    if (created && (created->creator = pmm_this_thread())) {
        created->component = PAPI_ENOCMP;
        pmm_lock(&lock);
        *set = give_handle(created);
        pmm_unlock(&lock);
    }
    if (*set != PAPI_NULL)
        return PAPI_OK;
    free(created);
    return pmm_report_code(PAPI_ENOMEM);
}

void pmm_stop_parts(struct event_set *set, int first)
{
    long long unused[MOST_EVENTS];

    for (int i = first; i < pmm_component_count; i++) {
        if (set->parts[i].counters)
            pmm_components[i]->read(set->parts[i].counters, unused, STOP);
    }
}

static void empty(struct event_set *set)
{
    for (int i = 0; i < pmm_component_count; i++) {
        void *counters = set->parts[i].counters;
        set->parts[i].counters = NULL;
        if (counters)
            pmm_components[i]->close(counters);
    }
    set->count = set->domain = 0;
    set->target = (struct target){0};
    set->component = PAPI_ENOCMP;
}

/* Under the lock. */
static void destroy(int handle)
{
    if (handle < lowest_free)
        lowest_free = handle;
    struct event_set *set = atomic_exchange(slot_of(handle), NULL);
    if (set->running)
        pmm_stop_parts(set, 0);
    empty(set);
    free(set);
}

void pmm_destroy_sets_of(const struct thread *creator)
{
    pmm_lock(&lock);
    for (int handle = 0; handle < handles_used; handle++) {
        const struct event_set *set = pmm_set(handle);
        if (set && set->creator == creator)
            destroy(handle);
    }
    pmm_unlock(&lock);
}

void pmm_destroy_all_sets(void)
{
    pmm_lock(&lock);
    for (; handles_used > 0; handles_used--) {
        int handle = handles_used - 1;
        if (pmm_set(handle))
            destroy(handle);
        if (handle % BLOCK_SIZE == 0)
            free(atomic_exchange(&blocks[handle / BLOCK_SIZE], NULL));
    }
    pmm_unlock(&lock);
}

int PAPI_cleanup_eventset(int set)
{
    struct event_set *self = pmm_set(set);

    if (!self || self->running)
        return pmm_report_code(self ? PAPI_EISRUN : PAPI_ENOEVST);
    empty(self);
    return PAPI_OK;
}

int PAPI_destroy_eventset(int *set)
{
    if (!set)
        return pmm_report_code(PAPI_EINVAL);
    const struct event_set *self = pmm_set(*set);
    if (!self || self->running)
        return pmm_report_code(self ? PAPI_EISRUN : PAPI_ENOEVST);
    if (self->count > 0)
        return pmm_report(outcome(PAPI_EINVAL, "the set still has events; call PAPI_cleanup_eventset"));
    pmm_lock(&lock);
    destroy(*set);
    pmm_unlock(&lock);
    *set = PAPI_NULL;
    return PAPI_OK;
}

int PAPI_assign_eventset_component(int set, int component)
{
    struct event_set *self = pmm_set(set);

    if (!self)
        return pmm_report_code(PAPI_ENOEVST);
    if (!pmm_is_component(component))
        return pmm_report_code(PAPI_ENOCMP);
    if (self->component >= 0)
        return pmm_report(outcome(PAPI_EINVAL, "the set already has a component"));
    struct outcome state = pmm_component_state(component);
    if (state.code == PAPI_OK)
        self->component = component;
    return pmm_report(state);
}

int PAPI_get_eventset_component(int set)
{
    const struct event_set *self = pmm_set(set);
    return pmm_report_code(self ? self->component : PAPI_ENOEVST);
}

int PAPI_state(int set, int *state)
{
    const struct event_set *self = pmm_set(set);

    if (!state || !self)
        return pmm_report_code(state ? PAPI_ENOEVST : PAPI_EINVAL);
    *state = (self->running ? PAPI_RUNNING : PAPI_STOPPED) | (self->target.thread ? PAPI_ATTACHED : 0) |
             (self->target.whole_cpu ? PAPI_CPU_ATTACHED : 0);
    return PAPI_OK;
}
