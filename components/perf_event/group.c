#include "components/perf_event/group.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "substrate/substrate.h"

enum { MOST_COUNTERS = MOST_EVENTS * MOST_TERMS, ANY_CPU = -1, ANY_THREAD = -1, NO_LEADER = -1 };

struct counter {
    struct counter_request request;
    int event; /* which value it is part of */
    int descriptor;
    uint64_t id;
    uint64_t at_start;
};

/* What a read gives. A lone counter, which is cheaper to read, has its value in `head` and its id first. */
struct reading {
    uint64_t head;
    uint64_t time_enabled;
    uint64_t time_running;
    uint64_t values_and_ids[2 * MOST_COUNTERS];
};

struct group {
    unsigned epoch;       /* of the process that opened the counters */
    unsigned long thread; /* the one that opened them */
    struct target target;
    int cpu; /* the only one on which they count, or ANY_CPU */
    uint64_t enabled_at_start;
    uint64_t running_at_start;
    int count;
    int opened;
    struct counter counters[]; /* the first is the leader */
};

static const struct outcome too_many = {PAPI_ECNFLCT, "the CPU has too few free counters for these events"};
static const struct outcome two_cpus = {PAPI_ECNFLCT, "the counters of a set must all name the same CPU, or none"};
static const struct outcome closed = {PAPI_ECLOST, "the program closed the counters' descriptors"};

/* Unlike a thread's id, it is never used again. */
static unsigned long this_thread(void)
{
    static atomic_ulong threads;
    static _Thread_local unsigned long serial;

    if (!serial)
        serial = ++threads;
    return serial;
}

static struct outcome refusal(void)
{
    switch (errno) {
    case EACCES:
    case EPERM:
        return outcome(PAPI_EPERM, "kernel.perf_event_paranoid or a seccomp filter forbids it");
    case ENOSYS:
        return outcome(PAPI_ENOEVNT, "the kernel has no perf_event_open");
    case EBUSY:
    case ENOSPC:
        return too_many;
    case EINVAL:
    case ENODEV:
    case ENOENT:
    case ENXIO:
    case EOPNOTSUPP:
        return outcome(PAPI_ENOEVNT, "this machine has no counter for it");
    default:
        return outcome(pmm_errno_result(), NULL);
    }
}

static int open_descriptor(struct counter_request request, pid_t thread, int cpu, int leader)
{
    request.size = sizeof request;
    request.disabled = request.pinned = leader == NO_LEADER;
    return (int)syscall(SYS_perf_event_open, &request, (long)thread, (long)cpu, (long)leader, (long)FLAG_FD_CLOEXEC);
}

static struct outcome try_on(int cpu, const struct counter_request *request)
{
    int descriptor = open_descriptor(*request, 0, cpu, NO_LEADER);

    if (descriptor < 0)
        return refusal();
    close(descriptor);
    return SUCCESS;
}

static int cpu_of(const struct event_terms *event)
{
    return event->on_one_cpu ? event->cpu : ANY_CPU;
}

struct outcome pmm_try_counter(const struct counter_request *request)
{
    return try_on(ANY_CPU, request);
}

struct outcome pmm_try_event(const struct event_terms *event)
{
    return try_on(cpu_of(event), event->requests);
}

static int move_above_stderr(int descriptor)
{
    if (descriptor > STDERR_FILENO)
        return descriptor;
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return higher;
}

/* musl's ioctl takes the request as an int, and glibc's as an unsigned long. */
static bool get_id(int descriptor, uint64_t *id)
{
    return syscall(SYS_ioctl, (long)descriptor, (unsigned long)EVENT_IOC_ID, id) == 0;
}

/* The program may have closed the descriptor and reused its number. No two counters ever have the same id. */
static bool is_ours(const struct counter *counter)
{
    uint64_t id = 0;
    return get_id(counter->descriptor, &id) && id == counter->id;
}

/* A forked child shares the parent's counters: it may close them, but must not read or stop them. */
static bool is_inherited(const struct group *group)
{
    return group->epoch != pmm_substrate.process_epoch();
}

static void close_counters(struct group *group)
{
    int saved_errno = errno;

    while (group->opened > 0) {
        const struct counter *counter = &group->counters[--group->opened];
        if (is_ours(counter))
            close(counter->descriptor);
    }
    errno = saved_errno;
}

static struct outcome open_counter(struct group *group, struct counter *counter)
{
    bool leads = counter == group->counters;

    counter->request.read_format =
        FORMAT_TOTAL_TIME_ENABLED | FORMAT_TOTAL_TIME_RUNNING | FORMAT_ID | (group->count > 1 ? FORMAT_GROUP : 0);
    counter->request.inherit = group->target.with_children;
    int descriptor = open_descriptor(counter->request, group->target.whole_cpu ? ANY_THREAD : group->target.thread,
                                     group->cpu, leads ? NO_LEADER : group->counters->descriptor);
    if (descriptor < 0) {
        /* A full group gets the same errno as an event that does not exist. */
        struct outcome refused = refusal();
        return !leads && refused.code == PAPI_ENOEVNT && try_on(group->cpu, &counter->request).code == PAPI_OK
                   ? too_many
                   : refused;
    }
    counter->descriptor = move_above_stderr(descriptor);
    if (counter->descriptor < 0)
        return outcome(PAPI_ESYS, NULL);
    if (!get_id(counter->descriptor, &counter->id)) {
        close(counter->descriptor);
        return outcome(PAPI_ESYS, NULL);
    }
    group->opened++;
    return SUCCESS;
}

static struct outcome open_counters(struct group *group)
{
    struct outcome opened = SUCCESS;

    close_counters(group);
    group->epoch = pmm_substrate.process_epoch();
    group->thread = this_thread();
    while (opened.code == PAPI_OK && group->opened < group->count)
        opened = open_counter(group, &group->counters[group->opened]);
    if (opened.code != PAPI_OK)
        close_counters(group);
    return opened;
}

static inline struct outcome take_reading(const struct group *group, struct reading *reading)
{
    bool alone = group->count == 1;
    size_t size = offsetof(struct reading, values_and_ids) + (alone ? 1 : 2 * (size_t)group->count) * sizeof(uint64_t);

    /* Reading what the program has put there would eat its data, or wait for its pipe. */
    if (!is_ours(group->counters))
        return closed;
    ssize_t got = read(group->counters->descriptor, reading, size);

    /* That is how the kernel says that a pinned group found no room. */
    if (got == 0)
        return too_many;
    if (got < 0 && errno != EBADF && errno != ENOSPC)
        return outcome(pmm_errno_result(), NULL);
    if (got != (ssize_t)size || reading->values_and_ids[!alone] != group->counters->id)
        return closed;
    if (alone)
        reading->values_and_ids[0] = reading->head;
    return SUCCESS;
}

static void restart_at(struct group *group, const struct reading *reading)
{
    group->enabled_at_start = reading->time_enabled;
    group->running_at_start = reading->time_running;
    for (int i = 0; i < group->count; i++)
        group->counters[i].at_start = reading->values_and_ids[2 * i];
}

/* `reading` is the outcome of one just taken. If that went well, the descriptor is known to be ours. */
static void stop(const struct group *group, struct outcome reading)
{
    int saved_errno = errno;

    if (reading.code == PAPI_OK || is_ours(group->counters))
        ioctl(group->counters->descriptor, EVENT_IOC_DISABLE, 0);
    errno = saved_errno;
}

struct outcome pmm_start_group(void *group)
{
    struct group *self = group;
    struct reading reading;
    bool follows_caller = !self->target.thread && !self->target.whole_cpu;
    bool usable = self->opened > 0 && !is_inherited(self) && (!follows_caller || self->thread == this_thread());

    for (int i = 0; usable && i < self->count; i++)
        usable = is_ours(&self->counters[i]);
    struct outcome started = usable ? SUCCESS : open_counters(self);
    if (started.code != PAPI_OK)
        return started;
    if (ioctl(self->counters->descriptor, EVENT_IOC_ENABLE, 0) != 0)
        return outcome(pmm_errno_result(), NULL);
    started = take_reading(self, &reading);
    if (started.code == PAPI_OK)
        restart_at(self, &reading);
    else
        stop(self, started);
    return started;
}

struct outcome pmm_read_group(void *group, long long *values, enum after_reading then)
{
    struct group *self = group;
    struct reading reading;

    if (is_inherited(self))
        return outcome(PAPI_ECLOST, "the counters belong to the parent process; stop the set and start it again");
    struct outcome taken = take_reading(self, &reading);
    if (then == STOP)
        stop(self, taken);
    if (taken.code != PAPI_OK)
        return taken;

    uint64_t enabled = reading.time_enabled - self->enabled_at_start;
    uint64_t running = reading.time_running - self->running_at_start;
    if (self->cpu == ANY_CPU && running < enabled - enabled / 1024)
        taken = outcome(PAPI_ECLOST, "the thread ran where its counters could not, as on another kind of core");
    for (int i = 0, event = -1; i < self->count; i++) {
        const struct counter *counter = &self->counters[i];
        long long counted = (long long)(reading.values_and_ids[2 * i] - counter->at_start);
        values[counter->event] = counter->event == event ? values[event] + counted : counted;
        event = counter->event;
    }
    if (then == RESTART)
        restart_at(self, &reading);
    return taken;
}

void pmm_close_group(void *group)
{
    close_counters(group);
    free(group);
}

/* The kernel accepts a group that would fit an idle CPU. Only a trial shows whether it fits beside the watchdog. */
static struct outcome open_and_try(struct group *group)
{
    bool needs_cpu = false;

    for (int i = 0; i < group->count; i++)
        needs_cpu |= group->counters[i].request.type != TYPE_SOFTWARE;
    if (!needs_cpu)
        return open_counters(group);
    struct outcome started = pmm_start_group(group);
    if (started.code == PAPI_OK)
        stop(group, started);
    return started;
}

struct outcome pmm_aim_group(void *group, struct target target)
{
    struct group *self = group;

    if (target.whole_cpu && self->cpu != ANY_CPU && self->cpu != target.cpu)
        return two_cpus;
    self->target = target;
    if (target.whole_cpu)
        self->cpu = target.cpu;
    struct outcome opened = open_counters(self);
    /* The same events have just been opened for the caller. */
    if (opened.code == PAPI_ENOEVNT)
        return target.whole_cpu ? outcome(PAPI_EINVAL, "no such CPU is online")
                                : outcome(PAPI_ENOSUPP, "this kernel lets children inherit only a lone counter");
    if (opened.code == PAPI_EPERM && target.thread)
        opened.reason = "the thread is another user's, or may not be traced";
    return opened;
}

struct outcome pmm_open_group(const struct event_terms *events, int count, void **group)
{
    for (int event = 1; event < count; event++) {
        if (cpu_of(&events[event]) != cpu_of(events))
            return two_cpus;
    }

    struct group *self = calloc(1, sizeof *self + (size_t)count * MOST_TERMS * sizeof *self->counters);
    if (!self)
        return outcome(PAPI_ENOMEM, NULL);
    self->cpu = cpu_of(events);
    for (int event = 0; event < count; event++) {
        for (int term = 0; term < events[event].count; term++)
            self->counters[self->count++] = (struct counter){.request = events[event].requests[term], .event = event};
    }
    /* The kernel gives the CPU's counters to a whole group or not at all, and takes that wish from its leader. */
    for (int i = 1; i < self->count; i++) {
        self->counters->request.exclusive |= self->counters[i].request.exclusive;
        self->counters[i].request.exclusive = 0;
    }

    struct outcome opened = open_and_try(self);
    if (opened.code == PAPI_OK)
        *group = self;
    else
        pmm_close_group(self);
    return opened;
}
