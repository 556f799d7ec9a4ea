/* Starting, reading and stopping a set. The CPU's counters start last and are read first, so that they see little of
 * the other components' work. */
#include "framework/errors.h"
#include "framework/sets.h"
#include "papimem.h"

static int admit(const struct event_set *set)
{
    if (!set)
        return PAPI_ENOEVST;
    return set->component < 0 ? PAPI_ENOCMP : PAPI_OK;
}

static void forget_written(struct event_set *set)
{
    for (int i = 0; i < set->count; i++)
        set->members[i].written = 0;
}

/* Every component is asked, even after a failure, so that all of them stop or restart. */
static struct outcome read_running(struct event_set *set, long long *values, enum after_reading then)
{
    struct outcome result = SUCCESS;
    long long shares[MOST_EVENTS];

    for (int component = 0; component < pmm_component_count; component++) {
        void *counters = set->parts[component].counters;
        if (!counters)
            continue;
        struct outcome taken = pmm_components[component]->read(counters, shares, then);
        if (result.code == PAPI_OK)
            result = taken;
        for (int i = 0, next = 0; taken.code == PAPI_OK && i < set->count; i++) {
            if (set->members[i].event.component == component)
                values[i] =
                    (long long)((unsigned long long)shares[next++] + (unsigned long long)set->members[i].written);
        }
    }
    if (then != GO_ON)
        forget_written(set);
    return result;
}

static void read_stopped(struct event_set *set, long long *values, bool restart)
{
    for (int i = 0; i < set->count; i++) {
        values[i] = set->members[i].at_stop;
        if (restart && !set->members[i].is_level)
            set->members[i].at_stop = 0;
    }
}

static int read_set(struct event_set *set, long long *values, bool restart)
{
    int admitted = admit(set);

    if (admitted != PAPI_OK || !values)
        return pmm_report_code(admitted != PAPI_OK ? admitted : PAPI_EINVAL);
    if (set->running)
        return pmm_report(read_running(set, values, restart ? RESTART : GO_ON));
    read_stopped(set, values, restart);
    return PAPI_OK;
}

int PAPI_start(int set)
{
    struct event_set *self = pmm_set(set);
    struct outcome started = outcome(admit(self), NULL);

    if (started.code != PAPI_OK || self->running)
        return pmm_report_code(started.code != PAPI_OK ? started.code : PAPI_EISRUN);
    for (int component = pmm_component_count; component-- > 0;) {
        if (self->parts[component].counters)
            started = pmm_components[component]->start(self->parts[component].counters);
        if (started.code != PAPI_OK) {
            pmm_stop_parts(self, component + 1);
            return pmm_report(started);
        }
    }
    self->running = true;
    return PAPI_OK;
}

int PAPI_read(int set, long long *values)
{
    return read_set(pmm_set(set), values, false);
}

int PAPI_read_ts(int set, long long *values, long long *real_cycles)
{
    if (!real_cycles)
        return pmm_report_code(PAPI_EINVAL);
    int result = PAPI_read(set, values);
    if (result == PAPI_OK)
        *real_cycles = PAPI_get_real_cyc();
    return result;
}

int PAPI_reset(int set)
{
    long long unused[MOST_EVENTS];
    return read_set(pmm_set(set), unused, true);
}

int PAPI_write(int set, long long *values)
{
    struct event_set *self = pmm_set(set);
    long long unused[MOST_EVENTS];
    int result = read_set(self, values ? unused : NULL, true);

    for (int i = 0; result == PAPI_OK && values && i < self->count; i++) {
        struct member *member = &self->members[i];
        if (!member->is_level)
            *(self->running ? &member->written : &member->at_stop) = values[i];
    }
    return result;
}

int PAPI_accum(int set, long long *sums)
{
    struct event_set *self = pmm_set(set);
    long long values[MOST_EVENTS] = {0};
    int result = read_set(self, sums ? values : NULL, true);

    /* A limit of "none" is the largest number, and stays so. */
    for (int i = 0; result == PAPI_OK && sums && i < self->count; i++) {
        if (values[i] > 0)
            sums[i] = sums[i] > LLONG_MAX - values[i] ? LLONG_MAX : sums[i] + values[i];
    }
    return result;
}

/* The set stops even if the last read fails, or a set whose counters were lost could never be used again. */
int PAPI_stop(int set, long long *values)
{
    struct event_set *self = pmm_set(set);
    long long last[MOST_EVENTS] = {0};
    int admitted = admit(self);

    if (admitted != PAPI_OK || !self->running)
        return pmm_report_code(admitted != PAPI_OK ? admitted : PAPI_ENOTRUN);
    struct outcome taken = read_running(self, last, STOP);
    self->running = false;
    for (int i = 0; i < self->count; i++)
        self->members[i].at_stop = taken.code == PAPI_OK ? last[i] : PAPIMEM_UNKNOWN;
    if (values)
        read_stopped(self, values, false);
    return pmm_report(taken);
}
