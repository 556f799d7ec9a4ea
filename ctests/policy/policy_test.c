/* The sampler's policy against a simulated kernel: no process and no clock is involved. */
#include <stdlib.h>
#include <string.h>

#include "common/bounds.h"
#include "ctests/policy/kernel.h"
#include "ctests/support/test.h"
#include "recorder/sampler/policy/wishes.h"

enum { SEEDS = 300, STEPS = 60, INTERVAL = 50000, TICK_COST = 100, COST_PER_GIB = 7000, ROUNDING = 64 * 1024 };

enum surroundings { QUIET_NODE, BUSY_NEIGHBOUR, OWN_CGROUP };

struct simulation {
    struct simulated_kernel kernel;
    enum surroundings surroundings;
    struct accounts job;
    struct pace pace;
    struct account accounts[MOST_PROCESSES];
    struct account *list[MOST_PROCESSES];
    unsigned images[MOST_PROCESSES];
    int found;
    bool seen_in_window[WINDOW_BLOCKS];
    long long now;
    long long next_tick;
    long long cost;
};

static void read_job(struct simulation *simulation)
{
    const struct simulated_kernel *kernel = &simulation->kernel;
    struct accounts *job = &simulation->job;

    for (; simulation->found < kernel->process_count; simulation->found++) {
        int pid = simulation->found;
        const struct simulated_process *process = &kernel->processes[pid];

        if (process->state != ALIVE)
            continue;
        simulation->accounts[pid] = (struct account){.parent = pid ? &simulation->accounts[process->parent] : NULL,
                                                     .is_forked = process->is_forked};
        simulation->images[pid] = process->image;
        simulation->list[job->count++] = &simulation->accounts[pid];
    }
    for (size_t i = 0; i < job->count; i++) {
        struct account *account = simulation->list[i];
        int pid = (int)(account - simulation->accounts);

        account->has_ended = kernel->processes[pid].state != ALIVE;
        if (account->has_ended)
            continue;
        account->reading = read_process(kernel, pid);
        account->has_new_image = simulation->images[pid] != kernel->processes[pid].image;
        simulation->images[pid] = kernel->processes[pid].image;
    }
    job->wider.counters = (struct cgroup_counters){kernel->anonymous + kernel->others_anonymous,
                                                   kernel->shared + kernel->others_shared, .peak = PAPIMEM_UNKNOWN};
    job->wider.node =
        (struct node_counters){job->wider.counters.anonymous, job->wider.counters.shared, PAPIMEM_UNKNOWN};
    job->wider.is_own = simulation->surroundings == OWN_CGROUP;
    update_accounts(job);
}

/* As an ordinary user, who is told only which pages of the window are mapped. */
static long long survey(struct simulation *simulation)
{
    struct accounts *job = &simulation->job;
    struct object_reading *window = &job->objects[OBJECT_SHARED];

    *window = (struct object_reading){.extent = (long long)WINDOW_BLOCKS * BLOCK};
    for (size_t i = 0; i < job->count; i++) {
        const struct simulated_process *process =
            &simulation->kernel.processes[simulation->list[i] - simulation->accounts];

        for (int block = 0; block < WINDOW_BLOCKS; block++)
            simulation->seen_in_window[block] |= process->in_window[block];
        simulation->list[i]->surveyed[OBJECT_SHARED] = simulation->list[i]->counted.sizes.mapped[OBJECT_SHARED];
    }
    for (int block = 0; block < WINDOW_BLOCKS; block++)
        window->seen += simulation->seen_in_window[block] ? BLOCK : 0;
    end_survey(job, true);
    simulation->pace.is_active = false;
    return TICK_COST * (long long)job->count;
}

static long long read_sharing(struct simulation *simulation)
{
    struct accounts *job = &simulation->job;
    long long walked = 0;

    for (size_t i = 0; i < job->count; i++) {
        struct account *account = simulation->list[i];

        if (needs_sharing(job, account))
            account->sharing = read_exactly(&simulation->kernel, (int)(account - simulation->accounts));
        walked += account->sharing.anonymous;
    }
    take_sharing(job);
    return TICK_COST + walked / MIB * COST_PER_GIB / 1024;
}

static void look(struct simulation *simulation, struct look *record, long long (*read)(struct simulation *))
{
    long long cost = read(simulation);

    read_job(simulation);
    end_look(record, &simulation->job, simulation->now, cost);
    simulation->cost += cost;
}

static void tick(struct simulation *simulation, bool is_last)
{
    struct accounts *job = &simulation->job;
    long long shares = 0;
    size_t kept = 0;

    read_job(simulation);
    if (wants_survey(&simulation->pace, job, false, simulation->now))
        look(simulation, &simulation->pace.survey, survey);
    if (wants_sharing(&simulation->pace, job, simulation->now))
        look(simulation, &simulation->pace.sharing, read_sharing);
    bool was_moving = job->is_moving;
    conclude_tick(job, is_last);
    for (size_t i = 0; i < job->count; i++) {
        shares += simulation->list[i]->share;
        if (!simulation->list[i]->has_ended)
            simulation->list[kept++] = simulation->list[i];
    }
    job->count = kept;
    assert_int_equal(shares, job->held);
    simulation->next_tick = plan_next_tick(&simulation->pace, job, was_moving, simulation->now, TICK_COST);
    simulation->cost += TICK_COST;
}

static void pass(struct simulation *simulation, long long time)
{
    long long end = simulation->now + time;

    simulation->pace.is_active = true;
    while (simulation->next_tick <= end) {
        simulation->now = simulation->next_tick;
        tick(simulation, false);
    }
    simulation->now = end;
}

static struct simulation *begin(enum surroundings surroundings)
{
    struct simulation *simulation = calloc(1, sizeof *simulation);

    assert_non_null(simulation);
    boot(&simulation->kernel);
    simulation->surroundings = surroundings;
    simulation->job = (struct accounts){{PAGE, 2 * MIB, PAGE, 0}, simulation->list};
    simulation->pace = begin_pace(INTERVAL, false, false, 0);
    simulation->kernel.others_anonymous = surroundings == OWN_CGROUP ? 2 * MIB : 500 * MIB;
    tick(simulation, false);
    return simulation;
}

static int pick(uint64_t *seed, int bound)
{
    return (int)random_below(seed, (uint64_t)bound);
}

static void take_step(struct simulation *simulation, uint64_t *seed)
{
    struct simulated_kernel *kernel = &simulation->kernel;
    int blocks = 1 + pick(seed, 64);
    int pid;

    do
        pid = pick(seed, kernel->process_count);
    while (kernel->processes[pid].state != ALIVE);
    switch (pick(seed, 10)) {
    case 0:
    case 1:
        grow(kernel, pid, blocks);
        break;
    case 2:
        shrink(kernel, pid, blocks);
        break;
    case 3:
        grow(kernel, pid, blocks);
        shrink(kernel, pid, blocks);
        break;
    case 4:
        rewrite(kernel, pid, pick(seed, 32), 2 * blocks);
        break;
    case 5:
        touch_window(kernel, pid, pick(seed, WINDOW_BLOCKS), blocks);
        break;
    case 6:
    case 7:
        fork_process(kernel, pid);
        break;
    default:
        if (pid != 0)
            (blocks % 4 ? end_process : exec_process)(kernel, pid);
    }
    if (simulation->surroundings == BUSY_NEIGHBOUR)
        kernel->others_anonymous = pick(seed, 1000) * MIB;
}

static void assert_at_most(long long figure, long long bound, uint64_t seed, const char *what)
{
    if (figure > bound)
        fail_msg("seed %llu: %s: %.2f > %.2f MiB", (unsigned long long)seed, what, (double)figure / MIB,
                 (double)bound / MIB);
}

/* Steps come in bursts, so that many fall between two ticks. */
static void assert_truth_in_range(uint64_t first)
{
    struct simulation *simulation = begin((enum surroundings)(first % 3));
    uint64_t seed = first;

    for (int step = 0; step < STEPS; step++) {
        take_step(simulation, &seed);
        pass(simulation, pick(&seed, 3) ? pick(&seed, 300) : pick(&seed, 100000));
        assert_at_most(simulation->job.peak, simulation->kernel.peak + ROUNDING, first, "proven and true peak");
    }
    tick(simulation, true);
    assert_at_most(simulation->kernel.peak, simulation->job.at_most + ROUNDING, first, "true peak and bound");
    free(simulation);
}

TEST(the_truth_is_always_within_the_range)
{
    /* These reach rare orders of fork, copy, free and exec within one tick. */
    static const uint64_t rare[] = {12323, 13528, 19516, 19878, 20783, 27290, 34169, 36348, 37819, 50827};

    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        assert_truth_in_range(seed);
    for (size_t i = 0; i < sizeof rare / sizeof *rare; i++)
        assert_truth_in_range(rare[i]);
}

TEST(a_peak_that_is_held_is_found)
{
    for (uint64_t first = 1; first <= SEEDS; first++) {
        struct simulation *simulation = begin((enum surroundings)(first % 3));
        uint64_t seed = first;

        for (int step = 0; step < STEPS; step++) {
            take_step(simulation, &seed);
            pass(simulation, 400000);
            long long truth = simulation->kernel.anonymous + simulation->kernel.shared;
            assert_at_most(truth - truth / 33 - 2 * MIB, simulation->job.peak, first, "nearly the truth, and the peak");
        }
        free(simulation);
    }
}

/* The job maps a window that it never touches, and churns, while the neighbour fills tmpfs. */
TEST(a_neighbours_memory_is_never_the_jobs)
{
    for (uint64_t first = 1; first <= SEEDS / 10; first++) {
        struct simulation *simulation = begin(BUSY_NEIGHBOUR);
        uint64_t seed = first;

        for (int step = 0; step < STEPS; step++) {
            int blocks = 1 + pick(&seed, 64);

            grow(&simulation->kernel, 0, blocks);
            shrink(&simulation->kernel, 0, blocks);
            simulation->kernel.others_anonymous = pick(&seed, 1000) * MIB;
            simulation->kernel.others_shared = pick(&seed, 1000) * MIB;
            pass(simulation, pick(&seed, 100000));
        }
        tick(simulation, true);
        assert_int_equal(simulation->job.peak, simulation->kernel.peak);
        free(simulation);
    }
}

/* Files appear in tmpfs while the job writes as much, and nobody is seen to have them open. */
static void leave_files(struct simulation *simulation, long long bytes)
{
    struct object_reading *files = &simulation->job.objects[OBJECT_SHARED];

    simulation->kernel.shared += bytes;
    files->untied = files->written += bytes;
    read_job(simulation);
}

TEST(files_that_the_job_may_have_written_are_in_the_range_once)
{
    struct simulation *simulation = begin(OWN_CGROUP);
    const struct class_account *shared = &simulation->job.classes[OBJECT_SHARED];

    leave_files(simulation, 40 * MIB);
    assert_int_equal(shared->held, 40 * MIB);
    assert_int_equal(shared->at_most, 40 * MIB);
    /* Others have been at work in the cgroup, so the next may be theirs. */
    simulation->job.wider.epoch++;
    leave_files(simulation, 10 * MIB);
    assert_int_equal(shared->held, 40 * MIB);
    assert_int_equal(shared->at_most, 50 * MIB);
    free(simulation);
}

/* The look gives the two that are known a third each. */
TEST(a_fork_during_a_look_loses_nothing)
{
    struct simulation *simulation = begin(QUIET_NODE);
    struct simulated_kernel *kernel = &simulation->kernel;

    grow(kernel, 0, 120);
    fork_process(kernel, 0);
    read_job(simulation);
    fork_process(kernel, 0);
    look(simulation, &simulation->pace.sharing, read_sharing);
    assert_in_range(simulation->job.held, 0, 120 * MIB);
    assert_in_range(present_bound(&simulation->job), 120 * MIB - ROUNDING, 240 * MIB);
    pass(simulation, 400000);
    assert_in_range(simulation->job.held, 120 * MIB - ROUNDING, 120 * MIB + ROUNDING);
    free(simulation);
}

/* The parent is read while it has half of each page, and the child once it has nothing in common with it. */
TEST(pages_that_are_copied_or_freed_during_a_look_are_not_lost)
{
    for (int copies = 0; copies <= 1; copies++) {
        struct simulation *simulation = begin(QUIET_NODE);
        struct simulated_kernel *kernel = &simulation->kernel;

        grow(kernel, 0, 120);
        int child = fork_process(kernel, 0);
        read_job(simulation);
        simulation->accounts[0].sharing = read_exactly(kernel, 0);
        if (copies)
            rewrite(kernel, child, 0, 120);
        else
            shrink(kernel, child, 119);
        simulation->accounts[child].sharing = read_exactly(kernel, child);
        take_sharing(&simulation->job);
        read_job(simulation);
        assert_at_most(kernel->anonymous, present_bound(&simulation->job) + ROUNDING, 0, "truth and bound");
        pass(simulation, 400000);
        assert_in_range(simulation->job.held, kernel->anonymous - ROUNDING, kernel->anonymous + ROUNDING);
        free(simulation);
    }
}

TEST(a_peak_that_ends_during_a_look_counts_beside_the_others)
{
    for (int ends = 0; ends <= 1; ends++) {
        struct simulation *simulation = begin(QUIET_NODE);
        struct simulated_kernel *kernel = &simulation->kernel;
        int child = fork_process(kernel, 0);

        grow(kernel, 0, 80);
        pass(simulation, 100000);
        grow(kernel, child, 60);
        read_job(simulation);
        if (ends)
            end_process(kernel, child);
        else
            shrink(kernel, child, 60);
        tick(simulation, false);
        assert_int_equal(simulation->job.peak, 140 * MIB);
        free(simulation);
    }
}

TEST(a_childs_writes_count_though_they_show_before_its_end)
{
    struct account shell = {.surveys_in_vain = 10};
    struct accounts job = {{PAGE, 2 * MIB, PAGE, 0}, (struct account *[]){&shell}, 1};

    shell.reading.traffic.written = 5 * MIB;
    update_accounts(&job);
    assert_int_equal(job.unexplained_writes, 0);
    shell.reading.child_faults = 100;
    update_accounts(&job);
    assert_int_equal(job.unexplained_writes, 5 * MIB);
}

/* When the epoch begins, the cgroup shows 100 MiB that no process does. */
TEST(memory_that_nobody_shows_at_first_is_the_jobs_only_if_it_turns_out_so)
{
    for (long long own = 0; own <= 100 * MIB; own += 100 * MIB) {
        struct account solver = {.reading.sizes.size = 200 * MIB};
        struct accounts job = {{PAGE, 2 * MIB, PAGE, 0}, (struct account *[]){&solver}, 1};

        job.wider = (struct wider_reading){.is_own = true, .knows_others = true, .most_of_others = MIB};
        job.wider.counters.anonymous = 101 * MIB;
        update_accounts(&job);
        assert_int_equal(job.held, 0);
        solver.reading.sizes.anonymous = own;
        job.wider.counters.anonymous = own + MIB;
        update_accounts(&job);
        assert_int_equal(job.held, own);
        job.wider.counters.anonymous += 20 * MIB;
        update_accounts(&job);
        assert_int_equal(job.held, own + 20 * MIB);
    }
}

/* Between two ticks a shell starts programs, each of which takes 100 faults. Returns the bound, in MiB. */
static long long bound_after_starts(long long huge_faults, long long huge_frees, bool have_ended)
{
    enum { PROGRAMS = 50 };
    struct account accounts[1 + PROGRAMS] = {{.reading.sizes.size = MIB}};
    struct account *list[1 + PROGRAMS] = {accounts};
    struct accounts job = {{PAGE, 2 * MIB, PAGE, 0}, list, 1};

    update_accounts(&job);
    conclude_tick(&job, false);
    for (; job.count <= PROGRAMS; job.count++) {
        list[job.count] = &accounts[job.count];
        *list[job.count] = (struct account){{.faults = 100}, accounts, .has_ended = have_ended, .is_freed = have_ended};
    }
    job.wider.node = (struct node_counters){.huge_faults = huge_faults, .huge_frees = huge_frees};
    update_accounts(&job);
    return conclude_tick(&job, true).at_most / MIB;
}

TEST(a_huge_page_widens_the_range_once_and_only_if_it_was_freed)
{
    for (int have_ended = 0; have_ended <= 1; have_ended++) {
        long long without = bound_after_starts(0, 0, have_ended);

        assert_int_equal(bound_after_starts(40, 0, have_ended), without);
        assert_int_equal(bound_after_starts(0, 40, have_ended), without);
        assert_int_equal(bound_after_starts(40, 30, have_ended), without + 2LL * 30);
    }
}

static void assert_cost_below(const struct simulation *simulation, double percent)
{
    double cost = 100 * (double)simulation->cost / (double)simulation->now;

    if (cost >= percent)
        fail_msg("the readings take %.2f%% of the time", cost);
}

TEST(a_steady_job_costs_little)
{
    struct simulation *simulation = begin(BUSY_NEIGHBOUR);

    grow(&simulation->kernel, 0, MOST_BLOCKS);
    for (int i = 0; i < 3; i++)
        fork_process(&simulation->kernel, 0);
    for (uint64_t seed = 1, i = 0; i < 100; i++) {
        simulation->kernel.others_anonymous = pick(&seed, 1000) * MIB;
        pass(simulation, 100000);
    }
    assert_cost_below(simulation, 0.5);
    free(simulation);
}

/* Its faults could be copies, and the neighbour keeps suggesting that they are. */
TEST(a_job_that_shares_and_churns_costs_under_2_percent)
{
    struct simulation *simulation = begin(BUSY_NEIGHBOUR);
    struct simulated_kernel *kernel = &simulation->kernel;
    uint64_t seed = 1;

    grow(kernel, 0, 200);
    for (int i = 0; i < 4; i++)
        fork_process(kernel, 0);
    for (int i = 0; i < 10000; i++) {
        int pid = 1 + pick(&seed, 4);

        (kernel->processes[pid].block_count > 200 ? shrink : grow)(kernel, pid, 16);
        kernel->others_anonymous = i % 50 ? kernel->others_anonymous : pick(&seed, 1000) * MIB;
        pass(simulation, 3000);
    }
    assert_cost_below(simulation, 2);
    assert_in_range(simulation->job.peak, kernel->peak - 3 * MIB, kernel->peak + ROUNDING);
    free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_truth_is_always_within_the_range),
        cmocka_unit_test(a_peak_that_is_held_is_found),
        cmocka_unit_test(a_neighbours_memory_is_never_the_jobs),
        cmocka_unit_test(files_that_the_job_may_have_written_are_in_the_range_once),
        cmocka_unit_test(a_fork_during_a_look_loses_nothing),
        cmocka_unit_test(pages_that_are_copied_or_freed_during_a_look_are_not_lost),
        cmocka_unit_test(a_peak_that_ends_during_a_look_counts_beside_the_others),
        cmocka_unit_test(a_childs_writes_count_though_they_show_before_its_end),
        cmocka_unit_test(memory_that_nobody_shows_at_first_is_the_jobs_only_if_it_turns_out_so),
        cmocka_unit_test(a_huge_page_widens_the_range_once_and_only_if_it_was_freed),
        cmocka_unit_test(a_steady_job_costs_little),
        cmocka_unit_test(a_job_that_shares_and_churns_costs_under_2_percent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
