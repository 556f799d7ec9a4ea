/* The job's processes: keeping them, reading them, and learning how they end. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "recorder/sampler/sampler.h"

/* Among more than a few, a process that has not run is not read. But the kernel takes pages from idle ones too, and a
 * CPU without a timer tick reports its time late. */
enum { FEW_PROCESSES = 16, IDLE_GAP = 1000000, IDLE_GAP_PER_PROCESS = 10000, READ_ATTEMPTS = 2, FAULTS_OF_NOTE = 16 };

static int by_pid(const void *left, const void *right)
{
    return COMPARE(((const struct process_watch *)left)->pid, ((const struct process_watch *)right)->pid);
}

struct job_process *find_member(const struct sampler *sampler, pid_t pid)
{
    char **found = tfind(&(struct process_watch){.pid = pid}, &sampler->members_by_pid, by_pid);

    return found ? (struct job_process *)(void *)(*found - offsetof(struct job_process, watch)) : NULL;
}

bool is_or_was_member(const struct sampler *sampler, pid_t pid)
{
    for (size_t i = 0; i < ENDED_PIDS_KEPT; i++) {
        if (sampler->ended_pids[i] == pid)
            return true;
    }
    return find_member(sampler, pid);
}

struct job_process *largest_member(const struct sampler *sampler)
{
    struct job_process *largest = NULL;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        struct job_process *member = member_at(sampler, i);

        if (!member->account.has_ended && (!largest || member->state.resident > largest->state.resident))
            largest = member;
    }
    return largest;
}

struct job_process *add_member(struct sampler *sampler, struct client *client, pid_t pid,
                               const struct process_state *state)
{
    struct job_process *member = cli_allocated(calloc(1, sizeof *member));
    struct job_process *parent = state ? find_member(sampler, state->parent) : NULL;

    member->account.parent = parent ? &parent->account : NULL;
    member->account.is_forked = !state || state->is_forked;
    member->client = client;
    member->number = client->process_count++;
    member->watch = pmm_watch_process(pid, state && !state->is_zombie);
    member->state = state ? *state : (struct process_state){.parent = -1, .is_forked = true};
    member->is_reaped_by_wrapper =
        client->introduction.source == SOURCE_TREE && member->state.parent == client->introduction.pid;
    member->cpu_time = member->holdings.cpu_time = member->wait_status = -1;
    member->regions = (struct region_reader){.log = &client->log, .process = member->number, .pid = pid};
    member->sample.resident = member->region = RECORD_NONE;
    if (member->watch.ending >= 0)
        epoll_ctl(sampler->events, EPOLL_CTL_ADD, member->watch.ending,
                  &(struct epoll_event){EPOLLIN | EPOLLONESHOT, {.u64 = (uint64_t)pid}});
    cli_allocated(tsearch(&member->watch, &sampler->members_by_pid, by_pid));
    APPEND(sampler->accounts.accounts, sampler->accounts.count, &member->account);
    client->member_count++;
    log_image(sampler, member, true);
    if (state && !state->is_zombie)
        locate_member(sampler, member);
    return member;
}

static void take_state(struct job_process *member, const struct process_state *state)
{
    member->account.reading.faults = state->faults;
    member->account.reading.child_faults = state->child_faults;
    member->wait_status = state->wait_status >= 0 && (state->is_zombie || state->wait_status > 0) ? state->wait_status
                                                                                                  : member->wait_status;
    member->is_reaped_by_wrapper |=
        member->client->introduction.source == SOURCE_TREE && state->parent == member->client->introduction.pid;
    member->state = *state;
}

static bool read_state(const struct job_process *member, struct process_state *state)
{
    if (pmm_read_state(&member->watch, state) != PAPI_OK)
        return false;
    errno = ESRCH;
    return member->state.start_time == 0 || state->start_time == member->state.start_time;
}

/* Its parent may wait for it at any moment, and then only a recent kernel still has its status. */
void notice_end(struct job_process *member, long long time)
{
    struct process_state state;
    bool is_there = !member->is_finished && read_state(member, &state);

    member->end_time = member->end_time ? lesser(member->end_time, time) : time;
    member->account.has_ended = true;
    if (is_there)
        take_state(member, &state);
    else if (member->wait_status < 0)
        pmm_read_ending(&member->watch, &member->wait_status);
    bool is_awaited = member->is_reaped_by_wrapper && member->client->socket >= 0;
    member->account.is_freed = !is_there || state.is_zombie;
    member->is_finished |= !is_awaited && member->account.is_freed;
}

/* hidepid conceals a process that has made itself undumpable. What we opened before then still reads. */
static int read_sizes(struct job_process *member, struct process_sizes *sizes)
{
    int result = pmm_read_sizes(member->watch.pid, sizes);

    if (result == PAPI_OK || errno == ESRCH || member->state.size == 0)
        return result;
    *sizes = member->account.reading.sizes;
    sizes->size = member->state.size;
    sizes->anonymous = positive(member->state.resident - sizes->mapped[OBJECT_FILE] - sizes->mapped[OBJECT_SHARED]);
    member->is_hidden = true;
    return PAPI_OK;
}

static void keep_lower_sizes(struct process_sizes *sizes, const struct process_sizes *earlier)
{
    sizes->high_water_mark = earlier->high_water_mark;
    sizes->anonymous = lesser(sizes->anonymous, earlier->anonymous);
    sizes->swapped = lesser(sizes->swapped, earlier->swapped);
    for (int type = 0; type < OBJECT_CLASSES; type++)
        sizes->mapped[type] = lesser(sizes->mapped[type], earlier->mapped[type]);
}

/* The sizes go with a region only if it was the same before and after. */
static void read_sizes_in_region(struct sampler *sampler, struct job_process *member, bool keep_lower)
{
    struct process_sizes sizes;
    int result = PAPI_OK;

    for (int attempt = 0; attempt < READ_ATTEMPTS && result == PAPI_OK; attempt++) {
        member->read_began = pmm_nanoseconds(CLOCK_MONOTONIC);
        long long region = view_marks(&member->regions).innermost;
        result = read_sizes(member, &sizes);
        if (region == view_marks(&member->regions).innermost)
            break;
    }
    if (result != PAPI_OK) {
        if (errno == ESRCH)
            notice_end(member, sampler->now);
        return;
    }
    if (keep_lower && !member->account.has_new_image)
        keep_lower_sizes(&sizes, &member->account.reading.sizes);
    member->account.reading.sizes = sizes;
    member->has_lower_sizes = keep_lower;
    if (!keep_lower)
        member->region = view_marks(&member->regions).innermost;
}

/* The state comes before the sizes. The other way round, what a child inherited could be taken for its new image's. */
static void read_running(struct sampler *sampler, struct job_process *member, const struct process_state *state,
                         bool keep_lower)
{
    struct process_state before = member->state;
    bool is_first = member->account.reading.sizes.size == 0;
    bool has_new_image =
        state->is_forked != before.is_forked || (state->image != before.image && state->image && before.image);

    take_state(member, state);
    /* In the middle of an exec there is no image, and the next must still be compared with the last. */
    member->state.image = state->image ? state->image : before.image;
    if (has_new_image) {
        memset(member->account.aliased, 0, sizeof member->account.aliased);
        member->account.has_new_image = member->account.is_open;
        member->account.is_forked &= member->account.is_open;
    }
    if (has_new_image || member->has_blank_image)
        log_image(sampler, member, false);
    if (has_new_image || state->resident > 2 * member->size_at_cgroup_path)
        locate_member(sampler, member);
    if (state->faults - before.faults > FAULTS_OF_NOTE)
        find_growing_thread(&member->regions, state->faults - before.faults);
    if (is_first || has_new_image || member->has_lower_sizes || state->faults != before.faults ||
        state->size != before.size || state->resident != before.resident) {
        read_sizes_in_region(sampler, member, keep_lower && !is_first);
    } else if (!keep_lower) {
        member->region = view_marks(&member->regions).innermost;
    }
    pmm_read_traffic(&member->watch, &member->account.reading.traffic);
}

void read_member(struct sampler *sampler, struct job_process *member, bool keep_lower)
{
    long long idle_gap =
        IDLE_GAP + IDLE_GAP_PER_PROCESS * (long long)sampler->accounts.count * (4 + member->number % 4) / 4;
    struct process_state state;
    long long cpu_time;

    if (member->account.has_ended || pmm_read_cpu_time(member->watch.pid, &cpu_time) != PAPI_OK) {
        notice_end(member, sampler->now);
        return;
    }
    bool has_run = cpu_time != member->cpu_time || member->has_lower_sizes;
    if (!has_run && sampler->accounts.count > FEW_PROCESSES && sampler->now - member->read_at < idle_gap)
        return;
    sampler->pace.is_active |= has_run;
    member->cpu_time = cpu_time;
    member->read_at = sampler->now;
    member->read_began = pmm_nanoseconds(CLOCK_MONOTONIC);
    if (!read_state(member, &state)) {
        member->is_hidden = errno != ESRCH;
        if (errno == ESRCH)
            notice_end(member, sampler->now);
    } else if (state.is_zombie) {
        notice_end(member, sampler->now);
    } else {
        read_running(sampler, member, &state, keep_lower);
    }
}

void take_wrapper_news(struct sampler *sampler, struct client *client, const struct wrapper_news *news)
{
    struct job_process *member = find_member(sampler, news->pid);
    /* It became an orphan only after its end was recorded. Its peak is news, but it did not die again. */
    bool is_repeated = !member && !news->is_command && is_or_was_member(sampler, news->pid);

    /* An orphan that came and went unseen. */
    member = member ? member : add_member(sampler, client, news->pid, NULL);
    struct account *account = &member->account;
    member->end_time = member->end_time ? lesser(member->end_time, news->time) : news->time;
    member->wait_status = is_repeated ? -1 : news->wait_status;
    member->is_finished = account->has_ended = account->is_freed = true;
    account->parent = NULL;
    account->is_forked &= !news->is_command;
    account->reading.faults = news->faults;
    account->reading.child_faults = news->child_faults;
    account->exit_peak = news->peak;
}

static void keep_shared_memory(struct sampler *sampler, struct job_process *member, const struct shared_memory *shared)
{
    APPEND(member->shared, member->shared_count, *shared);
    if (shared->size != sizeof(struct marks)) {
        sampler->pace.is_picture_stale |=
            holders_attach(member->client->holders, shared->pid, shared->memory, shared->size);
        return;
    }
    log_last_of_marks(sampler, member);
    replace_marks(&member->regions, shared->memory);
    member->region = view_marks(&member->regions).innermost;
}

static bool is_starting(const struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->client_count; i++) {
        if (!sampler->clients[i]->has_started && !sampler->clients[i]->is_leaving)
            return true;
    }
    return false;
}

/* False if it must wait: it may be from the command of a wrapper that has yet to tell of that. Of a process that was
 * never seen, only the pid is known, which does not tell whose it was among several ranks. */
static bool place_shared_memory(struct sampler *sampler, const struct shared_memory *shared)
{
    struct job_process *member = find_member(sampler, shared->pid);

    if (!member) {
        discover_processes(sampler);
        member = find_member(sampler, shared->pid);
    }
    if (!member && (is_starting(sampler) || !sampler->speaker))
        return false;
    if (!member && shared->is_for_us && shared->size == sizeof(struct marks))
        member = add_member(sampler, sampler->speaker, shared->pid, NULL);
    if (member && member->cpu_time < 0)
        read_member(sampler, member, false);
    if (member) {
        keep_shared_memory(sampler, member, shared);
    } else {
        munmap((void *)shared->memory, shared->size);
        pmm_discard_shared_memory(sampler->inbox, shared);
    }
    return true;
}

void take_shared_memory(struct sampler *sampler)
{
    struct shared_memory shared;
    size_t kept = 0;

    while (sampler->inbox && pmm_next_shared_memory(sampler->inbox, &shared))
        APPEND(sampler->unplaced, sampler->unplaced_count, shared);
    for (size_t i = 0; i < sampler->unplaced_count; i++) {
        if (!place_shared_memory(sampler, &sampler->unplaced[i]))
            sampler->unplaced[kept++] = sampler->unplaced[i];
    }
    sampler->unplaced_count = kept;
}

static void free_member(struct sampler *sampler, struct job_process *member)
{
    for (size_t i = 0; i < member->shared_count; i++)
        pmm_discard_shared_memory(sampler->inbox, &member->shared[i]);
    sampler->ended_pids[sampler->ended_count++ % ENDED_PIDS_KEPT] = member->watch.pid;
    member->client->member_count--;
    tdelete(&member->watch, &sampler->members_by_pid, by_pid);
    forget_holdings(sampler, member);
    pmm_end_watch(&member->watch);
    free(member->shared);
    free(member->cgroup_path);
    free(member);
}

static bool is_over(const struct account *account)
{
    const struct job_process *member = (const struct job_process *)account;

    return member->is_finished || member->client->is_leaving;
}

void remove_finished_members(struct sampler *sampler)
{
    struct accounts *job = &sampler->accounts;
    size_t kept = 0;

    for (size_t i = 0; i < job->count; i++) {
        if (job->accounts[i]->parent && is_over(job->accounts[i]->parent))
            job->accounts[i]->parent = NULL;
    }
    for (size_t i = 0; i < job->count; i++) {
        struct job_process *member = member_at(sampler, i);

        if (!is_over(&member->account)) {
            job->accounts[kept++] = &member->account;
            continue;
        }
        log_member_end(sampler, member);
        free_member(sampler, member);
    }
    job->count = kept;
}
