/* New processes are found by trying the pids that the kernel has given out since the last tick, which takes no time
 * for those that were there before. */
#include "recorder/sampler/discovery.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli/arrays.h"
#include "recorder/sampler/sampler.h"

/* A launcher's daemon may hold a task for a while before it starts it. */
enum { LONGEST_UNDECIDED = 30000000, MOST_PIDS_TRIED = 32768, RECENT_PIDS = 16, LISTING_SHARE = 100 };
enum { FAULTS_OF_NOTE = 256 };

static int by_pid(const void *left, const void *right)
{
    return COMPARE(*(const pid_t *)left, *(const pid_t *)right);
}

static bool is_undecided(const struct process_finder *discovery, pid_t pid)
{
    for (size_t i = 0; i < discovery->undecided_count; i++) {
        if (discovery->undecided[i].pid == pid)
            return true;
    }
    return false;
}

static struct client *find_client(struct sampler *sampler, pid_t pid, const struct process_state *state)
{
    const struct job_process *parent = find_member(sampler, state->parent);

    /* A script may record itself. */
    if (pid == getpid() || pid == sampler->clients[0]->introduction.pid)
        return NULL;
    if (parent)
        return parent->client;
    for (size_t i = 0; i < sampler->client_count; i++) {
        struct client *client = sampler->clients[i];

        if (client->has_started && job_sources[client->introduction.source].claims(sampler, client, pid, state))
            return client;
    }
    return NULL;
}

/* Whether a later look may find it to be ours: as the command of a wrapper that has yet to tell of it, or as a task
 * that a launcher's daemon has yet to start. */
static bool may_become_ours(const struct sampler *sampler, const struct process_state *state)
{
    for (size_t i = 0; i < sampler->client_count; i++) {
        const struct client *client = sampler->clients[i];

        if (client->has_started ? client->has_launcher && state->is_forked && state->size > 0
                                : state->parent == client->introduction.pid)
            return true;
    }
    return is_undecided(&sampler->discovery, state->parent);
}

/* False if it must be looked at again. */
static bool decide(struct sampler *sampler, struct candidate candidate, bool with_zombies)
{
    struct process_watch watch = pmm_watch_process(candidate.pid, false);
    struct process_state state;
    bool is_new = candidate.found_at == sampler->now;

    if (find_member(sampler, candidate.pid))
        return true;
    if (pmm_read_state(&watch, &state) != PAPI_OK)
        return errno == ESRCH || !sampler->accounts.has_hidden_processes;
    struct client *client = find_client(sampler, candidate.pid, &state);
    if (!client)
        return state.is_zombie || !may_become_ours(sampler, &state);
    /* A child of vfork shows all of its parent's memory as its own. Where that cannot be asked, waiting for one
     * tick lets nearly all of them pass. */
    int borrows = state.is_forked && !state.is_zombie ? pmm_borrows_memory(candidate.pid, state.parent) : 0;
    if (borrows > 0 || (borrows < 0 && is_new && state.faults < FAULTS_OF_NOTE))
        return false;
    if (!state.is_zombie ||
        (with_zombies && (state.faults > FAULTS_OF_NOTE || (state.wait_status > 0 && WIFSIGNALED(state.wait_status)))))
        add_member(sampler, client, candidate.pid, &state);
    return true;
}

static void consider(struct sampler *sampler, struct candidate candidate, bool with_zombies)
{
    struct process_finder *discovery = &sampler->discovery;

    if (!decide(sampler, candidate, with_zombies) && sampler->now - candidate.found_at < LONGEST_UNDECIDED)
        APPEND(discovery->undecided, discovery->undecided_count, candidate);
}

static void add_listed(pid_t pid, void *context)
{
    struct process_finder *listing = context;

    APPEND(listing->listed, listing->listed_count, pid);
}

/* After the pids have wrapped round, a child can come before its parent, so what was not decided is tried again. */
static void list_all(struct sampler *sampler)
{
    struct process_finder *discovery = &sampler->discovery;
    struct process_finder listing = {0};

    pmm_list_processes(add_listed, &listing);
    for (size_t members = SIZE_MAX; members != sampler->accounts.count;) {
        members = sampler->accounts.count;
        for (const pid_t *pid = listing.listed; pid < listing.listed + listing.listed_count; pid++) {
            bool was_there = discovery->listed_count > 0 &&
                             bsearch(pid, discovery->listed, discovery->listed_count, sizeof *pid, by_pid);

            if (!was_there && !is_undecided(discovery, *pid))
                consider(sampler, (struct candidate){*pid, sampler->now}, false);
        }
    }
    free(discovery->listed);
    discovery->listed = listing.listed;
    discovery->listed_count = listing.listed_count;
}

static void try_pids(struct sampler *sampler, pid_t newest)
{
    struct process_finder *discovery = &sampler->discovery;
    long long began = newest > discovery->newest_pid ? own_cpu_time() : 0;
    size_t members = sampler->accounts.count;
    size_t found = 0;

    discovery->listed_count = 0;
    for (pid_t pid = discovery->newest_pid + 1; pid <= newest; pid++) {
        long long cpu_time;

        if (pmm_read_cpu_time(pid, &cpu_time) == PAPI_OK) {
            consider(sampler, (struct candidate){pid, sampler->now}, true);
            found++;
        } else if (newest - pid < RECENT_PIDS) {
            /* A pid is given out a little before its process can be seen. */
            APPEND(discovery->undecided, discovery->undecided_count, ((struct candidate){pid, sampler->now}));
        }
    }
    size_t strangers = found - (sampler->accounts.count - members);
    if (found > 0)
        discovery->cost_of_strangers += (own_cpu_time() - began) * (long long)strangers / (long long)found;
}

void discover_processes(struct sampler *sampler)
{
    struct process_finder *discovery = &sampler->discovery;
    struct candidate *undecided = discovery->undecided;
    size_t count = discovery->undecided_count;
    pid_t newest = pmm_newest_pid(&discovery->newest_pid_descriptor);

    discovery->undecided = NULL;
    discovery->undecided_count = 0;
    for (size_t i = 0; i < count; i++) {
        long long cpu_time;

        if (pmm_read_cpu_time(undecided[i].pid, &cpu_time) == PAPI_OK)
            consider(sampler, undecided[i], true);
    }
    free(undecided);
    if (newest > 0 && newest >= discovery->newest_pid && newest - discovery->newest_pid < MOST_PIDS_TRIED) {
        try_pids(sampler, newest);
    } else if (newest > 0 || sampler->now >= discovery->next_listing) {
        list_all(sampler);
        discovery->next_listing = sampler->now + LISTING_SHARE * (monotonic_time() - sampler->now);
    }
    discovery->newest_pid = newest;
    for (size_t i = 0; i < sampler->client_count; i++) {
        const struct job_source *source = &job_sources[sampler->clients[i]->introduction.source];

        if (source->refresh && sampler->clients[i]->has_started)
            source->refresh(sampler, sampler->clients[i]);
    }
}

void free_discovery(struct process_finder *discovery)
{
    free(discovery->undecided);
    free(discovery->listed);
}

static struct job_process *add_first(struct sampler *sampler, struct client *client, pid_t pid)
{
    struct process_watch watch = pmm_watch_process(pid, false);
    struct process_state state;

    return add_member(sampler, client, pid, pmm_read_state(&watch, &state) == PAPI_OK ? &state : NULL);
}

static void begin_tree(struct sampler *sampler, struct client *client, pid_t command)
{
    add_first(sampler, client, command)->is_reaped_by_wrapper = true;
}

static bool is_hidden(pid_t pid)
{
    struct process_watch watch = pmm_watch_process(pid, false);
    struct process_state state;

    return pid > 1 && pmm_read_state(&watch, &state) == PAPI_EPERM;
}

/* Orphans come to the wrapper. The tasks of srun do not descend from it at all, and a parent may be hidden from us;
 * but such processes have its environment. */
static bool claims_for_tree(struct sampler *sampler, struct client *client, pid_t pid,
                            const struct process_state *state)
{
    if (state->parent == client->introduction.pid)
        return pid != client->introduction.sentinel;
    bool may_be_cut_off = client->has_launcher || (sampler->accounts.has_hidden_processes && is_hidden(state->parent));
    if (!may_be_cut_off || sampler->client_count > 1 || !pmm_is_own_user(pid))
        return false;
    struct process_strings environment = pmm_read_environment(pid);
    bool is_ours = sampler->inbox && pmm_leads_to_inbox(sampler->inbox, &environment);
    free(environment.text);
    return is_ours;
}

static void begin_pid(struct sampler *sampler, struct client *client, pid_t pid)
{
    client->start_time = add_first(sampler, client, pid)->state.start_time;
    client->group = getpgid(pid);
    list_all(sampler);
}

/* A descendant whose parent ended before either was seen is an orphan in the same process group. */
static bool claims_for_pid(struct sampler *sampler, struct client *client, pid_t pid, const struct process_state *state)
{
    (void)sampler;
    return client->process_count > 0 && state->start_time > client->start_time && getpgid(pid) == client->group &&
           getsid(state->parent) != getsid(pid);
}

static bool claims_none(struct sampler *sampler, struct client *client, pid_t pid, const struct process_state *state)
{
    (void)sampler, (void)client, (void)pid, (void)state;
    return false;
}

struct cgroup_listing {
    struct sampler *sampler;
    struct client *client;
};

static void add_from_cgroup(pid_t pid, void *context)
{
    const struct cgroup_listing *listing = context;
    struct process_watch watch = pmm_watch_process(pid, false);
    struct process_state state;

    if (pid > 0 && pid != getpid() && pid != getppid() && !find_member(listing->sampler, pid) &&
        pmm_read_state(&watch, &state) == PAPI_OK && state.size > 0 &&
        !(state.is_forked && pmm_borrows_memory(pid, state.parent) > 0))
        add_member(listing->sampler, listing->client, pid, &state);
}

static void refresh_cgroup(struct sampler *sampler, struct client *client)
{
    if (client->cgroup)
        pmm_list_cgroup(client->cgroup, add_from_cgroup, &(struct cgroup_listing){sampler, client});
}

static void begin_cgroup(struct sampler *sampler, struct client *client, pid_t pid)
{
    (void)pid;
    client->cgroup = pmm_watch_cgroup_folder(client->introduction.cgroup);
    refresh_cgroup(sampler, client);
}

const struct job_source job_sources[] = {
    [SOURCE_TREE] = {begin_tree, claims_for_tree, NULL, false},
    [SOURCE_PID] = {begin_pid, claims_for_pid, NULL, true},
    [SOURCE_CGROUP] = {begin_cgroup, claims_none, refresh_cgroup, true},
};
