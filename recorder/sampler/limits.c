/* How near the job is to its limit, and whether the kernel has killed for lack of memory. */
#include <signal.h>
#include <sys/wait.h>

#include "common/bounds.h"
#include "recorder/sampler/sampler.h"

/* The limit is read at least this often, and whenever the job has grown by a part of itself or of its headroom. */
enum { LONGEST_GAP = 500000, SIZE_DIVISOR = 8, HEADROOM_DIVISOR = 16, RECENT_GROWTH = 20000 };
/* A victim gives up its memory at once, but its end can take as long as that does. */
enum { TIME_TO_DIE = 200000, TIME_TO_END = 30000000 };

/* Where no cgroup enforces Slurm's limit, Slurm polls the summed resident size against it. */
static void apply_request(struct sampler *sampler)
{
    long long requested = sampler->speaker->introduction.requested;
    struct record *limit = &sampler->limit;
    long long summed = 0;

    limit->polled = requested != RECORD_NONE && (limit->limit == RECORD_NONE || limit->limit > 2 * requested);
    if (!limit->polled)
        return;
    for (size_t i = 0; i < sampler->accounts.count; i++)
        summed += resident_size(&sampler->accounts.accounts[i]->counted.sizes);
    limit->limit = requested;
    limit->headroom = lesser(limit->headroom < 0 ? requested : limit->headroom, positive(requested - summed));
}

static bool read_limit(struct sampler *sampler)
{
    const struct job_process *largest = largest_member(sampler);
    papimem_limit_t limit;

    if (!largest || papimem_get_limit(largest->watch.pid, &limit) != PAPI_OK) {
        if (sampler->limit_read_at > 0)
            return false;
        /* The command has ended at once. It began under our limit; a failure here leaves every figure unknown. */
        papimem_get_limit(0, &limit);
    }
    sampler->limit =
        (struct record){RECORD_LIMIT, .limit = limit.limit == PAPIMEM_UNLIMITED ? RECORD_NONE : limit.limit,
                        .headroom = limit.headroom, .total = limit.node_total};
    apply_request(sampler);
    log_record(&sampler->speaker->log, &sampler->limit);
    return true;
}

long long watch_headroom(struct sampler *sampler)
{
    long long held = sampler->accounts.held + sampler->accounts.unproven;
    long long gap = sampler->now - sampler->limit_read_at;
    long long growth = held - sampler->held_at_limit;
    bool has_grown = growth > greater(held / SIZE_DIVISOR, tolerance(&sampler->accounts)) ||
                     (sampler->limit.headroom >= 0 && growth > sampler->limit.headroom / HEADROOM_DIVISOR);
    /* A job that pauses near its limit may only be waiting for a CPU, so the estimate fades by degrees. */
    long long faded = sampler->time_left == LLONG_MAX ? LLONG_MAX : sampler->time_left + gap;

    if (!has_grown && gap < LONGEST_GAP)
        return faded;
    if (!read_limit(sampler))
        return LLONG_MAX;
    sampler->limit_read_at = sampler->now;
    sampler->held_at_limit = held;
    if (!has_grown || sampler->limit.headroom < 0 || (sampler->limit.polled && sampler->limit.headroom == 0))
        return sampler->time_left = LLONG_MAX;
    /* The growth may all have come at the end of a long gap, so this errs on the early side. */
    long long left = (long long)((double)sampler->limit.headroom / (double)growth * (double)lesser(gap, RECENT_GROWTH));
    return sampler->time_left = lesser(left, faded);
}

static bool was_killed(const struct job_process *member)
{
    return member->wait_status >= 0 && WIFSIGNALED(member->wait_status) && WTERMSIG(member->wait_status) == SIGKILL;
}

/* A victim may have been found dead after this tick read the counters. */
static long long count_kills_on_node(struct sampler *sampler)
{
    struct node_counters node = sampler->accounts.wider.node;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        const struct job_process *member = member_at(sampler, i);

        if (member->account.has_ended && (member->wait_status < 0 || was_killed(member)))
            return pmm_read_node_counters(&sampler->enclosure.node_descriptor, &node) == PAPI_OK
                       ? node.oom_kills
                       : sampler->oom_kills_on_node;
    }
    return node.oom_kills;
}

/* The node counts every kill. The job's cgroup counts only its own; without one, the node must have been short. */
static long long count_new_kills(struct sampler *sampler)
{
    struct enclosure *enclosure = &sampler->enclosure;
    long long on_node = count_kills_on_node(sampler);
    long long kills = on_node - sampler->oom_kills_on_node;

    sampler->oom_kills_on_node = on_node;
    if (kills <= 0)
        return 0;
    if (enclosure->oom_kills < 0)
        return sampler->limit.headroom - positive(sampler->accounts.at_most - sampler->held_at_limit) <
                       sampler->limit.total / 2
                   ? kills
                   : 0;
    long long before = enclosure->oom_kills;
    enclosure->oom_kills = greater(before, pmm_count_oom_kills(enclosure->cgroup));
    return enclosure->oom_kills - before;
}

/* A wrapper that is leaving, or was killed with its command, reaps no more. */
static bool is_gone(const struct job_process *member)
{
    return member->is_finished || (member->account.has_ended && member->client->is_leaving);
}

/* Slurm kills a job that it finds over its request, and no counter shows that. */
static void log_kills_by_polling(struct sampler *sampler)
{
    bool is_awaited = false;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        struct job_process *member = member_at(sampler, i);

        if (sampler->was_over_request && is_gone(member) && !member->was_victim && was_killed(member)) {
            member->was_victim = true;
            log_record(&member->client->log, &(struct record){RECORD_OOM, .process = member->number});
        }
        is_awaited |= member->account.has_ended && !is_gone(member);
    }
    if (!is_awaited)
        sampler->was_over_request = sampler->limit.polled == 1 && sampler->limit.headroom == 0;
}

/* The kernel kills the largest. Where the status is not to be had, that must do. */
static bool may_be_victim(const struct sampler *sampler, const struct job_process *member)
{
    if (!is_gone(member) || member->was_victim || member->end_time < sampler->kills_after ||
        member->end_time > sampler->kills_noticed_at + TIME_TO_DIE)
        return false;
    if (member->wait_status >= 0)
        return was_killed(member);
    return sampler->job_was_most_of_cgroup && 2 * member->logged_peak >= sampler->largest_before;
}

/* The kernel kills the largest, and a launcher the others only after that. */
static bool may_have_caused(const struct job_process *vanished, const struct job_process *killed)
{
    return vanished->end_time <= killed->end_time && vanished->logged_peak > killed->logged_peak;
}

static bool is_likelier_victim(const struct job_process *member, const struct job_process *other)
{
    if (!other)
        return true;
    if ((member->wait_status >= 0) != (other->wait_status >= 0))
        return member->wait_status < 0 ? may_have_caused(member, other) : !may_have_caused(other, member);
    return member->end_time != other->end_time ? member->end_time < other->end_time
                                               : member->logged_peak > other->logged_peak;
}

static void log_kill(struct sampler *sampler, struct log *log, long long process)
{
    log_record(log, &(struct record){RECORD_OOM, .process = process});
    sampler->unexplained_kills--;
    sampler->limit.headroom = 0;
    if (!sampler->limit.polled)
        log_record(log, &sampler->limit);
}

static void find_victims(struct sampler *sampler, bool is_last)
{
    bool is_awaited = false;
    bool has_status_of_kill = false;

    while (sampler->unexplained_kills > 0) {
        struct job_process *victim = NULL;

        for (size_t i = 0; i < sampler->accounts.count; i++) {
            struct job_process *member = member_at(sampler, i);

            victim = may_be_victim(sampler, member) && is_likelier_victim(member, victim) ? member : victim;
            is_awaited |= member->account.has_ended && !is_gone(member);
            has_status_of_kill |= member->wait_status > 0 && WIFEXITED(member->wait_status) &&
                                  WEXITSTATUS(member->wait_status) == 128 + SIGKILL;
        }
        if (!victim)
            break;
        victim->was_victim = true;
        log_kill(sampler, &victim->client->log, victim->number);
    }
    long long waited = sampler->now - sampler->kills_noticed_at;
    if (!is_last && waited < (is_awaited ? TIME_TO_END : TIME_TO_DIE))
        return;
    /* The victim came and went unseen. */
    if (sampler->unexplained_kills > 0 && (sampler->cgroup_was_own || has_status_of_kill))
        log_kill(sampler, &sampler->speaker->log, RECORD_NONE);
    sampler->unexplained_kills = 0;
}

void watch_for_oom_kills(struct sampler *sampler, long long tick_before, bool is_last)
{
    const struct accounts *job = &sampler->accounts;
    long long kills = count_new_kills(sampler);

    log_kills_by_polling(sampler);
    if (kills > 0) {
        sampler->kills_after = sampler->unexplained_kills > 0 ? sampler->kills_after : tick_before;
        sampler->kills_noticed_at = sampler->now;
        sampler->unexplained_kills += kills;
        sampler->cgroup_was_own &= job->wider.is_own;
    }
    if (sampler->unexplained_kills > 0) {
        find_victims(sampler, is_last);
        return;
    }
    const struct job_process *largest = largest_member(sampler);
    sampler->largest_before = largest ? largest->state.resident : 0;
    sampler->cgroup_was_own = job->wider.is_own;
    sampler->job_was_most_of_cgroup = job->wider.is_own || 4 * job->held >= job->wider.counters.anonymous;
}
