/* Bandwidth from all CPUs at once. Each counts what it moves in one common window of time, and keeps moving data
 * while it waits for the others, so that none is timed with the memory to itself. */
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "components/memory/measure/session.h"
#include "substrate/measure.h"

enum { ROUNDS = 6, MAX_TASKS = MAX_LEVELS * ACCESS_COUNT, MAX_WINDOWS = ROUNDS * MAX_TASKS };
enum { SAMPLES_PER_WINDOW = 50, NAP_NS = 200000, NAP_AFTER_NS = 20000000 };

struct task {
    size_t level;
    enum access access;
    size_t size; /* for each CPU */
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

struct member {
    struct team *team;
    pthread_t thread;
    int cpu;
    bool moved;
    char *buffer;
    struct region own; /* mapped unless the buffer is part of the arena */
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

static void time_window(struct member *member, size_t index)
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
    pmm_begin_share(share);
    share->passed = -window->opened;
    long long now = pmm_now();
    for (; now - window->opened < team->window_length; now = pmm_now()) {
        pmm_advance_stream(&stream, units);
        bytes += (double)units * (double)unit;
    }
    pmm_end_share(share);
    member->windows[index].bytes_per_ns = bytes / (double)(now - window->opened);
}

static void *run_member(void *context)
{
    struct member *member = context;
    struct team *team = member->team;

    member->moved = !pmm_stay_on_cpu(member->cpu);
    if (member->own.start)
        pmm_fill_region(&member->own, &team->session->plan);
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
                team->tasks[team->task_count++] = (struct task){level, access, size};
        team->buffer_size = size > team->buffer_size ? size : team->buffer_size;
    }
}

/* Taking pages is slow, so the arena serves where it is large enough and near to every CPU. */
static void give_buffers(struct session *session, struct team *team, struct member *members)
{
    size_t count = (size_t)session->plan.cpu_count;
    size_t slice = session->arena.size / count / KERNEL_BLOCK * KERNEL_BLOCK;
    bool from_arena = session->hierarchy->node_count <= 1 && slice >= team->buffer_size;
    long long total = (long long)team->buffer_size * session->plan.cpu_count;
    struct member *member = members;

    if (!from_arena) {
        pmm_unmap_region(&session->arena);
        if (total > session->result->shown.footprint)
            session->result->shown.footprint = total;
    }
    FOR_EACH_CPU (cpu, &session->plan.cpus) {
        member->team = team;
        member->cpu = cpu;
        if (from_arena)
            member->buffer = session->arena.start + (size_t)(member - members) * slice;
        else if (pmm_take_region(session, &member->own, (long long)team->buffer_size, true))
            member->buffer = member->own.start;
        member++;
    }
}

static void run_team(struct session *session, struct team *team, struct member *members)
{
    int started = 0;

    while (started < session->plan.cpu_count && session->failure.result == PAPI_OK &&
           pmm_start_thread(session, &members[started].thread, run_member, &members[started]))
        started++;
    atomic_store(&team->abandoned, started < session->plan.cpu_count);
    for (int i = 0; i < started; i++) {
        pthread_join(members[i].thread, NULL);
        session->moved |= members[i].moved;
    }
    for (int i = 0; i < session->plan.cpu_count; i++)
        pmm_unmap_region(&members[i].own);
}

static void add_up(struct session *session, const struct team *team, const struct member *members)
{
    struct stream_times times[MAX_LEVELS] = {0};
    bool had_the_cpus[MAX_TASKS] = {false};

    for (size_t window = 0; window < ROUNDS * team->task_count; window++) {
        const struct task *task = &team->tasks[window % team->task_count];
        struct cpu_share share = {0};
        double bytes_per_ns = 0;
        for (const struct member *member = members; member < members + session->plan.cpu_count; member++) {
            bytes_per_ns += member->windows[window].bytes_per_ns;
            share.passed += member->windows[window].share.passed;
            share.ran += member->windows[window].share.ran;
        }
        if (bytes_per_ns > 0)
            pmm_keep_best(&times[task->level].by_access[task->access], 1 / bytes_per_ns);
        had_the_cpus[window % team->task_count] |= !pmm_was_contended(share);
    }
    for (size_t i = 0; i < team->task_count; i++) {
        size_t level = team->tasks[i].level;
        session->result->levels[level].all_cores = pmm_bandwidth_of(&times[level]);
        session->result->levels[level].disturbed |= !had_the_cpus[i] || !pmm_streams_repeat(&times[level]);
    }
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
    struct member *members = calloc((size_t)session->plan.cpu_count, sizeof *members);
    if (!members) {
        pmm_fail(&session->failure, PAPI_ENOMEM, "", "out of memory");
        return;
    }
    give_buffers(session, &team, members);
    run_team(session, &team, members);
    if (session->failure.result == PAPI_OK)
        add_up(session, &team, members);
    free(members);
}
