#include "recorder/sampler/enclosure.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/bounds.h"
#include "recorder/sampler/sampler.h"

enum { MOST_OTHERS = 16, OTHERS_PER_CLIENT = 4, LOOK_GAP = 1000000, QUIET_WORK = 1 << 20, QUIET_SHARE = 20 };

static void watch(struct sampler *sampler, pid_t pid, char *path)
{
    struct enclosure *enclosure = &sampler->enclosure;

    free(enclosure->path);
    pmm_end_cgroup_watch(enclosure->cgroup);
    enclosure->path = path;
    enclosure->cgroup = path ? pmm_watch_cgroup_of(pid, path) : NULL;
    enclosure->oom_kills = enclosure->cgroup ? pmm_count_oom_kills(enclosure->cgroup) : PAPIMEM_UNKNOWN;
    enclosure->looked_at = 0;
    enclosure->at_epoch = (struct others){0};
    sampler->accounts.wider.epoch++;
    sampler->accounts.wider.is_own = false;
}

void begin_enclosure(struct sampler *sampler)
{
    watch(sampler, 0, pmm_read_cgroup_path(0));
}

/* The length of the path of the nearest cgroup that holds both; 0 for the root. */
static size_t common_length(const char *path, size_t length, const char *other)
{
    size_t same = 0;

    while (same < length && path[same] == other[same])
        same++;
    bool is_boundary = (same == length || path[same] == '/') && (!other[same] || other[same] == '/');
    while (!is_boundary && same > 0)
        is_boundary = path[--same] == '/';
    return same;
}

void locate_member(struct sampler *sampler, struct job_process *member)
{
    char *path = pmm_read_cgroup_path(member->watch.pid);
    const char *enclosing = sampler->enclosure.path;
    const char *before = member->cgroup_path ? member->cgroup_path : enclosing;

    member->size_at_cgroup_path = member->state.resident;
    /* A process that is ending shows as one in the root. */
    if (!path || (strcmp(path, "/") == 0 && member->cgroup_path)) {
        free(path);
        return;
    }
    sampler->enclosure.must_locate |= !before || strcmp(before, path) != 0;
    free(member->cgroup_path);
    member->cgroup_path = path;
}

static void locate_job(struct sampler *sampler)
{
    const struct job_process *first = NULL;
    size_t length = 0;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        const struct job_process *member = member_at(sampler, i);

        if (!member->cgroup_path || member->account.has_ended)
            continue;
        length = first ? common_length(first->cgroup_path, length, member->cgroup_path) : strlen(member->cgroup_path);
        first = first ? first : member;
    }
    sampler->enclosure.must_locate = false;
    char *path = first ? strndup(first->cgroup_path, length ? length : 1) : NULL;
    if (path && (!sampler->enclosure.path || strcmp(path, sampler->enclosure.path) != 0))
        watch(sampler, first->watch.pid, path);
    else
        free(path);
}

struct others_count {
    struct sampler *sampler;
    struct others others;
    size_t most;
    long long resident;
    bool has_unknown_size;
};

/* A process of the job that has yet to be found is the child of a member, or of such a process. */
static bool descends_from_member(const struct sampler *sampler, pid_t parent)
{
    for (int depth = 0; depth < 4 && parent > 1 && !find_member(sampler, parent); depth++) {
        struct process_watch watch = pmm_watch_process(parent, false);
        struct process_state state;

        parent = parent > sampler->discovery.newest_pid && pmm_read_state(&watch, &state) == PAPI_OK ? state.parent : 0;
    }
    return find_member(sampler, parent);
}

static void count_other(pid_t pid, void *context)
{
    struct others_count *count = context;
    struct process_watch watch = pmm_watch_process(pid, false);
    struct process_state state = {0};
    struct process_traffic traffic = {0};
    long long cpu_time = 0;

    if (count->others.count > count->most || find_member(count->sampler, pid))
        return;
    int result = pmm_read_state(&watch, &state);
    if ((pid > 0 && result == PAPI_ESYS) || descends_from_member(count->sampler, state.parent))
        return;
    count->others.count++;
    count->resident += state.resident;
    count->has_unknown_size |= state.size == 0;
    count->others.pids += (uint64_t)pid * (uint64_t)pid;
    count->others.work += (state.faults + state.child_faults) * count->sampler->accounts.rules.page_size;
    if (pid != getpid() && pmm_read_cpu_time(pid, &cpu_time) == PAPI_OK) {
        pmm_read_traffic(&watch, &traffic);
        count->others.work += traffic.written;
        count->others.cpu_time += cpu_time / 1000;
    }
}

/* What the others have freed since the counters were read shows in a second reading. */
static void bound_others(struct sampler *sampler, const struct others_count *count)
{
    struct wider_reading *wider = &sampler->accounts.wider;
    struct cgroup_counters later;

    wider->knows_others = !count->has_unknown_size && wider->counters.swapped == 0 &&
                          pmm_read_cgroup_counters(sampler->enclosure.cgroup, false, &later) == PAPI_OK;
    if (wider->knows_others)
        wider->most_of_others = count->resident + positive(wider->counters.anonymous - later.anonymous);
}

/* They are looked at after the counters, so that whatever they added to those shows. */
static void look_at_others(struct sampler *sampler)
{
    struct enclosure *enclosure = &sampler->enclosure;
    struct wider_reading *wider = &sampler->accounts.wider;
    struct others_count count = {sampler, .most = MOST_OTHERS + OTHERS_PER_CLIENT * sampler->client_count};
    const struct others *now = &count.others;
    bool is_first = enclosure->looked_at == 0;

    bool are_few = pmm_list_cgroup(enclosure->cgroup, count_other, &count) == PAPI_OK && now->count <= count.most;
    long long busy = now->cpu_time - enclosure->latest.cpu_time;
    bool are_same = now->count == enclosure->at_epoch.count && now->pids == enclosure->at_epoch.pids;
    bool are_quiet = now->work - enclosure->at_epoch.work < QUIET_WORK &&
                     busy <= greater(1000, (sampler->now - enclosure->looked_at) / QUIET_SHARE);
    if (are_few && (!are_same || !are_quiet || !wider->is_own)) {
        wider->epoch++;
        enclosure->at_epoch = *now;
        bound_others(sampler, &count);
    }
    /* Others at work go on being looked at only now and then. Those that just come or go, as ranks do, are not. */
    wider->is_own = are_few && (is_first || !are_same || are_quiet);
    enclosure->latest = *now;
    enclosure->looked_at = sampler->now;
    enclosure->counters_then = wider->counters;
}

/* While the counters show no more than the processes do, nothing rests on the cgroup's being the job's. */
static bool must_look_at_others(const struct sampler *sampler)
{
    const struct enclosure *enclosure = &sampler->enclosure;
    const struct accounts *job = &sampler->accounts;
    const struct cgroup_counters *now = &job->wider.counters;
    const struct cgroup_counters *then = &enclosure->counters_then;
    long long grown = 0;

    if (sampler->now - enclosure->looked_at > LOOK_GAP)
        return true;
    for (size_t i = 0; i < job->count; i++)
        grown += job->accounts[i]->has_ended ? 0 : job->accounts[i]->reading.sizes.anonymous;
    long long beyond =
        now->anonymous - job->others_anonymous - lesser(grown, job->credited + grown - job->summed_anonymous);
    return job->wider.is_own &&
           (beyond - job->unaccounted > tolerance(job) / 2 || llabs(now->shared - then->shared) > tolerance(job) / 2 ||
            (job->unaccounted > tolerance(job) && llabs(now->anonymous - then->anonymous) > tolerance(job) / 2) ||
            now->kernel - then->kernel > tolerance(job) / 2 ||
            now->peak - now->usage > then->peak - then->usage + tolerance(job));
}

void read_enclosure(struct sampler *sampler)
{
    struct enclosure *enclosure = &sampler->enclosure;
    struct wider_reading *wider = &sampler->accounts.wider;

    if (enclosure->must_locate)
        locate_job(sampler);
    pmm_read_node_counters(&enclosure->node_descriptor, &wider->node);
    for (size_t i = 0; i < sampler->accounts.count; i++) {
        if (sampler->accounts.accounts[i]->reading.sizes.mapped[OBJECT_HUGETLB] > 0) {
            wider->node.used_hugetlb = pmm_read_used_hugetlb();
            break;
        }
    }
    bool with_usage = wider->is_own || sampler->now - enclosure->looked_at > LOOK_GAP;
    if (enclosure->cgroup && pmm_read_cgroup_counters(enclosure->cgroup, with_usage, &wider->counters) == PAPI_OK) {
        if (must_look_at_others(sampler))
            look_at_others(sampler);
        return;
    }
    wider->epoch += wider->is_own;
    wider->is_own = false;
    wider->counters = (struct cgroup_counters){wider->node.anonymous, wider->node.shared, .peak = PAPIMEM_UNKNOWN};
}

void end_enclosure(struct enclosure *enclosure)
{
    free(enclosure->path);
    pmm_end_cgroup_watch(enclosure->cgroup);
}
