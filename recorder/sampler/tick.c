/* One tick: the cheap readings, the costly ones that the policy wishes for, and the lines that follow from them. */
#include <errno.h>
#include <stdlib.h>

#include "common/bounds.h"
#include "recorder/sampler/sampler.h"

/* Readings that lie closer than this are taken to be of one moment. */
enum { ONE_MOMENT = 1000, SHORTEST_GAP = 1000, NEAR_LIMIT = 2000000, MOST_PROBED = 64 };

static void read_members(struct sampler *sampler, bool keep_lower)
{
    sampler->accounts.has_hidden_processes = false;
    for (size_t i = 0; i < sampler->accounts.count; i++) {
        struct job_process *member = member_at(sampler, i);

        read_member(sampler, member, keep_lower);
        sampler->accounts.has_hidden_processes |= member->is_hidden && !member->account.has_ended;
    }
}

/* A process's marks know its high-water mark, also after its death; and whether a child can have reached its last. */
static void consult_marks(struct job_process *member)
{
    const struct marks *marks = member->regions.marks;
    struct account *account = &member->account;

    if (!marks || !account->has_ended)
        return;
    account->reading.sizes.high_water_mark =
        greater(account->reading.sizes.high_water_mark, view_marks(&member->regions).high_water_mark);
    account->owns_exit_peak |= account->exit_peak > greater(marks->process.child_peak, member->logged_peak) &&
                               account->reading.child_faults == marks->process.child_faults;
}

static long long summed_growth(const struct sampler *sampler)
{
    long long growth = 0;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        const struct account *account = sampler->accounts.accounts[i];

        growth += positive(resident_size(&account->reading.sizes) - resident_size(&account->counted.sizes));
    }
    return growth;
}

/* If reading took long, one process may have freed after its turn what another took before its own. The lower of
 * two readings is what each held between them. */
static void read_job(struct sampler *sampler)
{
    struct accounts *job = &sampler->accounts;
    long long began = monotonic_time();

    discover_processes(sampler);
    read_members(sampler, false);
    read_enclosure(sampler);
    long long growth = summed_growth(sampler);
    if (monotonic_time() - began > ONE_MOMENT && growth > tolerance(job) / 2 && job->held + growth > job->peak)
        read_members(sampler, true);
    for (size_t i = 0, awaited = 0; i < job->count && awaited == 0; i++) {
        const struct job_process *member = member_at(sampler, i);

        /* Its last growth counts as needed, and beside the others, only if it is known at this tick. */
        awaited = member->is_reaped_by_wrapper && member->account.has_ended && !member->account.is_closed &&
                  !member->is_finished;
        if (awaited)
            await_exit_accounting(sampler, member);
    }
    take_shared_memory(sampler);
    for (size_t i = 0; i < job->count; i++)
        consult_marks(member_at(sampler, i));
    refresh_objects(sampler);
    update_accounts(job);
}

static void read_sharing(struct sampler *sampler)
{
    struct accounts *job = &sampler->accounts;

    for (size_t i = 0; i < job->count; i++) {
        struct account *account = job->accounts[i];

        if (!needs_sharing(job, account) ||
            pmm_read_sharing(member_at(sampler, i)->watch.pid, &account->sharing) == PAPI_OK)
            continue;
        account->is_sharing_refused = errno != ESRCH;
        account->sharing.anonymous = 0;
    }
    take_sharing(job);
}

/* Returns what the looks cost. */
static long long look_closer(struct sampler *sampler)
{
    struct accounts *job = &sampler->accounts;
    struct pace *pace = &sampler->pace;
    long long began = own_cpu_time();

    if (wants_survey(pace, job, sampler->survey.has_lost_objects, sampler->now)) {
        survey_objects(sampler);
        read_job(sampler);
        end_look(&pace->survey, job, monotonic_time(), own_cpu_time() - began);
    }
    long long surveyed = own_cpu_time();
    if (!wants_sharing(pace, job, sampler->now))
        return surveyed - began;
    read_sharing(sampler);
    read_job(sampler);
    end_look(&pace->sharing, job, monotonic_time(), own_cpu_time() - surveyed);
    return own_cpu_time() - began;
}

static bool all_are_leaving(const struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->client_count; i++) {
        if (sampler->clients[i]->has_started && !sampler->clients[i]->is_leaving)
            return false;
    }
    return true;
}

void begin_tick(struct sampler *sampler)
{
    /* A recording that ends at one tick leaves the node's sums a microsecond later, before the next. */
    sampler->now = greater(monotonic_time(), sampler->now + 2);
    for (size_t i = 0; i < sampler->client_count; i++)
        log_tick(&sampler->clients[i]->log, sampler->now);
}

void take_tick(struct sampler *sampler)
{
    struct accounts *job = &sampler->accounts;
    long long tick_before = sampler->pace.last_tick;

    /* What it took to start is no measure of a tick. */
    sampler->cpu_time_at_tick = sampler->cpu_time_at_tick ? sampler->cpu_time_at_tick : own_cpu_time();
    begin_tick(sampler);
    choose_speaker(sampler);
    if (!sampler->speaker)
        return;
    sampler->discovery.cost_of_strangers = 0;
    read_job(sampler);
    long long cost_of_strangers = sampler->discovery.cost_of_strangers;
    /* The last chance to find what the job has left in tmpfs. */
    sampler->pace.survey.cost *= !all_are_leaving(sampler);
    long long cost_of_looks = look_closer(sampler);
    bool is_last = all_are_leaving(sampler);
    bool was_moving = job->is_moving;
    struct tick_figures figures = conclude_tick(job, is_last);

    for (size_t i = 0; i < job->count; i++)
        log_member(sampler, member_at(sampler, i), &figures);
    log_totals(sampler, &figures);
    long long time_left = watch_headroom(sampler);
    watch_for_oom_kills(sampler, tick_before, is_last);
    remove_finished_members(sampler);
    sampler->next_tick = plan_next_tick(&sampler->pace, job, was_moving, sampler->now,
                                        own_cpu_time() - sampler->cpu_time_at_tick - cost_of_looks - cost_of_strangers);
    /* The last figures before a kill are the ones that matter. */
    if (time_left != LLONG_MAX)
        sampler->next_tick =
            lesser(sampler->next_tick,
                   sampler->now + greater(time_left / 4, greater(SHORTEST_GAP, 4 * sampler->pace.tick_cost)));
    if (!is_last)
        take_pictures(sampler, time_left < NEAR_LIMIT);
    sampler->cpu_time_at_tick = own_cpu_time();
}

bool wider_counters_moved(struct sampler *sampler)
{
    const struct accounts *job = &sampler->accounts;
    struct node_counters node;

    /* A fall counts too: one phase frees its memory just before the next takes more. */
    return pmm_read_node_counters(&sampler->enclosure.node_descriptor, &node) == PAPI_OK &&
           greater(llabs(node.anonymous + node.shared - job->wider.node.anonymous - job->wider.node.shared),
                   node.mapped - job->wider.node.mapped) > tolerance(job);
}

bool may_have_new_peak(const struct sampler *sampler)
{
    const struct accounts *job = &sampler->accounts;
    long long growth = 0;

    for (size_t i = 0; i < job->count && job->count <= MOST_PROBED; i++) {
        const struct job_process *member = member_at(sampler, i);
        struct process_state state;

        if (!member->account.has_ended && pmm_read_state(&member->watch, &state) == PAPI_OK)
            growth += state.resident - member->state.resident;
    }
    return job->held + growth > job->peak + 2 * tolerance(job);
}
