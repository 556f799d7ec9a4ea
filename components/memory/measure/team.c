/* Bandwidth from all CPUs at once. Each counts what it moves in one common window of time, and keeps moving data
 * while it waits for the others, so that none is timed with the memory to itself. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "components/memory/measure/session.h"
#include "substrate/measure.h"

enum { ROUNDS = 4, MOST_RUNS = 5, MAX_TASKS = MAX_LEVELS * ACCESS_COUNT, MAX_WINDOWS = ROUNDS * MAX_TASKS };
enum { SAMPLES_PER_WINDOW = 50, NAP_NS = 200000, NAP_AFTER_NS = 20000000 };

struct task {
    size_t level;
    enum access access;
    size_t size;       /* for each CPU */
    bool had_the_cpus; /* in at least one window */
};

struct window {
    atomic_int ready;
    atomic_bool open;
    long long opened; /* valid once it is open */
};

struct team {
    const struct session *session;
    struct task tasks[MAX_TASKS];
    size_t task_count;
    size_t buffer_size;
    long long window_length;
    atomic_int present;
    atomic_bool abandoned;
    struct window windows[MAX_WINDOWS];
};

struct teammate {
    struct team *team;
    pthread_t thread;
    int cpu;
    bool moved;
    char *buffer;
    struct timed_area own; /* mapped unless the buffer is part of the arena */
    struct {
        double bytes_per_ns;
        struct cpu_share share;
    } windows[MAX_WINDOWS];
};

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

static void await_window(struct team *team, struct window *window, struct stream *stream, size_t units)
{
    long long arrived = pmm_now();

    if (atomic_fetch_add(&window->ready, 1) + 1 == team->session->plan.cpu_count) {
        window->opened = pmm_now();
        atomic_store(&window->open, true);
    }
    while (!atomic_load(&window->open)) {
        /* One that is so late may need this very CPU. */
        if (pmm_now() - arrived > NAP_AFTER_NS)
            nap();
        pmm_advance_stream(stream, units);
    }
}

static void time_window(struct teammate *member, size_t index)
{
    struct team *team = member->team;
    const struct task *task = &team->tasks[index % team->task_count];
    struct window *window = &team->windows[index];
    struct cpu_share *share = &member->windows[index].share;
    struct stream stream = {team->session->kernels->by_access[task->access], member->buffer, task->size, 0};
    size_t unit = pmm_stream_unit(&stream);
    bool main_memory = task->level + 1 == team->session->result->shown.level_count;
    double bytes = 0;

    pmm_advance_stream(&stream, main_memory ? stream.size / unit / 2 : 3 * stream.size / unit);
    size_t units = pmm_sample_size(pmm_advance_stream, &stream, 1);
    await_window(team, window, &stream, units);
    *share = (struct cpu_share){0};
    pmm_begin_share(share);
    share->passed = -window->opened;
    long long now = window->opened;
    for (; now - window->opened < team->window_length; now = pmm_now()) {
        pmm_advance_stream(&stream, units);
        bytes += (double)units * (double)unit;
    }
    pmm_end_share(share);
    member->windows[index].bytes_per_ns = bytes / (double)(now - window->opened);
}

static void *run_member(void *context)
{
    struct teammate *member = context;
    struct team *team = member->team;

    member->moved = !pmm_stay_on_cpu(member->cpu);
    if (member->own.start)
        pmm_fill_area(&member->own, &team->session->plan);
    atomic_fetch_add(&team->present, 1);
    while (atomic_load(&team->present) < team->session->plan.cpu_count) {
        if (atomic_load(&team->abandoned))
            return NULL;
        nap();
    }
    for (size_t window = 0; window < ROUNDS * team->task_count; window++)
        time_window(member, window);
    return NULL;
}

static void list_tasks(struct team *team)
{
    const struct session *session = team->session;
    const papimem_measured_level_t *levels = session->result->levels;

    for (size_t level = 0; level < session->result->shown.level_count; level++) {
        bool main_memory = levels[level].level == PAPIMEM_MAIN_MEMORY;
        size_t size =
            main_memory ? pmm_memory_sweep_size(&session->plan) : pmm_sweep_size(&session->plan, levels, level, true);
        for (enum access access = LOADS; size > 0 && access < ACCESS_COUNT; access++)
            if (pmm_times_access(session, access, main_memory))
                team->tasks[team->task_count++] = (struct task){level, access, size, false};
        team->buffer_size = size > team->buffer_size ? size : team->buffer_size;
    }
}

/* Taking pages is slow, so the arena serves where it is large enough and near to every CPU. */
static void give_buffers(struct session *session, struct team *team, struct teammate *members)
{
    size_t count = (size_t)session->plan.cpu_count;
    size_t slice = session->arena.size / count / KERNEL_BLOCK * KERNEL_BLOCK;
    bool from_arena = session->hierarchy->node_count <= 1 && slice >= team->buffer_size;
    long long total = (long long)team->buffer_size * session->plan.cpu_count;
    struct teammate *member = members;

    if (!from_arena) {
        pmm_unmap_area(&session->arena);
        if (total > session->result->shown.footprint)
            session->result->shown.footprint = total;
    }
    FOR_EACH_CPU (cpu, &session->plan.cpus) {
        member->team = team;
        member->cpu = cpu;
        if (from_arena)
            member->buffer = session->arena.start + (size_t)(member - members) * slice;
        else if (pmm_take_area(session, &member->own, (long long)team->buffer_size, true))
            member->buffer = member->own.start;
        member++;
    }
}

static bool run_team(struct session *session, struct team *team, struct teammate *members)
{
    int started = 0;

    atomic_store(&team->present, 0);
    for (struct window *window = team->windows; window < team->windows + MAX_WINDOWS; window++) {
        atomic_store(&window->ready, 0);
        atomic_store(&window->open, false);
    }
    while (started < session->plan.cpu_count && session->failure.result == PAPI_OK &&
           pmm_start_thread(session, &members[started].thread, run_member, &members[started]))
        started++;
    atomic_store(&team->abandoned, started < session->plan.cpu_count);
    for (int i = 0; i < started; i++) {
        pthread_join(members[i].thread, NULL);
        session->moved |= members[i].moved;
    }
    /* A limit on threads costs only these figures. */
    if (session->failure.result == PAPI_ESYS && session->failure.error_number == EAGAIN)
        session->failure = (struct failure){0};
    return started == session->plan.cpu_count;
}

static void add_up(struct team *team, const struct teammate *members, struct stream_times *times)
{
    for (size_t window = 0; window < ROUNDS * team->task_count; window++) {
        struct task *task = &team->tasks[window % team->task_count];
        struct cpu_share share = {0};
        double bytes_per_ns = 0;
        for (const struct teammate *member = members; member < members + team->session->plan.cpu_count; member++) {
            bytes_per_ns += member->windows[window].bytes_per_ns;
            share.passed += member->windows[window].share.passed;
            share.ran += member->windows[window].share.ran;
        }
        if (bytes_per_ns > 0)
            pmm_keep_best(&times[task->level].by_access[task->access], 1 / bytes_per_ns);
        task->had_the_cpus |= !pmm_was_contended(share);
    }
}

static void drop_settled_tasks(struct team *team, const struct stream_times *times)
{
    size_t kept = 0;

    for (const struct task *task = team->tasks; task < team->tasks + team->task_count; task++)
        if (!task->had_the_cpus || pmm_spread(times[task->level].by_access[task->access]) > SETTLED_SPREAD)
            team->tasks[kept++] = *task;
    team->task_count = kept;
}

static void time_tasks(struct session *session, struct team *team, struct teammate *members)
{
    papimem_measured_level_t *levels = session->result->levels;
    struct stream_times times[MAX_LEVELS] = {0};
    int runs = 0;

    while (team->task_count > 0 && runs < MOST_RUNS && (runs == 0 || pmm_has_time(session)) &&
           run_team(session, team, members)) {
        add_up(team, members, times);
        drop_settled_tasks(team, times);
        runs++;
    }
    for (size_t level = 0; level < session->result->shown.level_count; level++) {
        levels[level].all_cores = pmm_bandwidth_of(&times[level]);
        levels[level].disturbed |= !pmm_streams_repeat(&times[level]);
    }
    for (size_t i = 0; runs > 0 && i < team->task_count; i++)
        levels[team->tasks[i].level].disturbed |= !team->tasks[i].had_the_cpus;
}

void pmm_measure_all_cores(struct session *session)
{
    struct measure_result *result = session->result;

    if (!pmm_announce(session, "bandwidth of all cores", 0.13))
        return;
    if (session->plan.cpu_count == 1) {
        for (size_t i = 0; i < result->shown.level_count; i++)
            result->levels[i].all_cores = result->levels[i].one_core;
        return;
    }

    struct team team = {.session = session, .window_length = SAMPLES_PER_WINDOW * pmm_shortest_sample()};
    list_tasks(&team);
    if (team.task_count == 0)
        return;
    struct teammate *members = calloc((size_t)session->plan.cpu_count, sizeof *members);
    if (!members) {
        pmm_fail(&session->failure, PAPI_ENOMEM, "", "out of memory");
        return;
    }
    give_buffers(session, &team, members);
    time_tasks(session, &team, members);
    for (int i = 0; i < session->plan.cpu_count; i++)
        pmm_unmap_area(&members[i].own);
    free(members);
}
