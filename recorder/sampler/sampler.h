/* The sampler: one process for each node of a run, which reads the job and writes the recordings of all its ranks
 * there. It does what policy/ asks for, through substrate/job.h. Times are microseconds of CLOCK_MONOTONIC. */
#ifndef RECORDER_SAMPLER_SAMPLER_H
#define RECORDER_SAMPLER_SAMPLER_H

#include "common/clock.h"
#include "recorder/holders/holders.h"
#include "recorder/sampler/discovery.h"
#include "recorder/sampler/enclosure.h"
#include "recorder/sampler/log.h"
#include "recorder/sampler/policy/wishes.h"
#include "recorder/sampler/protocol.h"
#include "recorder/sampler/regions.h"
#include "recorder/sampler/survey.h"

/* One papi_mem_run, and its recording. */
struct client {
    int socket; /* -1 once it has gone */
    struct introduction introduction;
    pid_t command;
    pid_t group; /* of a process that was already running */
    uint64_t start_time;
    bool is_introduced;
    bool has_started;
    bool is_leaving;
    bool has_failed;
    bool has_heard_of_error;
    bool has_launcher;
    bool knows_ranks;
    struct cgroup_watch *cgroup; /* that it records */
    struct log log;
    struct holders *holders;
    long long process_count;
    size_t member_count;
    long left_running;
};

/* One process of the job, from when it is found until it has ended. */
struct job_process {
    struct account account; /* first, so that the policy's list is ours too */
    struct client *client;
    long long number;
    struct process_watch watch;
    struct process_state state;
    bool is_reaped_by_wrapper;
    bool is_hidden;
    bool has_blank_image; /* its command and environment are yet to be read */
    bool has_lower_sizes; /* than it may have now */
    long long cpu_time;
    long long read_at;
    long long read_began; /* in nanoseconds */

    long long end_time; /* when its end was first noticed, or 0 */
    int wait_status;    /* or -1 */
    bool was_victim;
    bool is_finished; /* nothing more can be learnt of it */

    char *cgroup_path;
    long long size_at_cgroup_path;
    struct holdings holdings;
    struct region_reader regions;
    long long region; /* at the last reading */
    struct shared_memory *shared;
    size_t shared_count;

    struct record sample; /* the last one logged */
    long long logged_peak;
    long long logged_peak_region;
    long long logged_not_anonymous;
    long long size_on_numa_nodes; /* when they were last looked at */
};

enum { ENDED_PIDS_KEPT = 256 };

struct sampler {
    int events; /* of epoll */
    struct client **clients;
    size_t client_count;
    struct memory_inbox *inbox;
    struct shared_memory *unplaced; /* that has come from processes not yet known */
    size_t unplaced_count;

    struct accounts accounts;
    struct pace pace;
    void *members_by_pid;
    pid_t ended_pids[ENDED_PIDS_KEPT]; /* a ring */
    size_t ended_count;
    struct process_finder discovery;
    struct enclosure enclosure;
    struct survey_state survey;
    long long now; /* the time of this tick */
    long long next_tick;
    long long cpu_time_at_tick; /* at the end of the last */

    /* totals.c */
    struct client *speaker; /* whose recording gets the node's figures */
    long long logged_series[SERIES_NAMES];
    bool has_logged_own_cgroup;
    int numa_node_count; /* 0 until it is asked */

    /* limits.c */
    struct record limit;
    long long limit_read_at;
    long long held_at_limit;
    long long time_left;
    long long oom_kills_on_node;
    long long unexplained_kills;
    long long kills_after;
    long long kills_noticed_at;
    long long largest_before;
    bool cgroup_was_own;
    bool was_over_request;
    bool job_was_most_of_cgroup;
};

static inline struct job_process *member_at(const struct sampler *sampler, size_t index)
{
    return (struct job_process *)sampler->accounts.accounts[index];
}

static inline long long monotonic_time(void)
{
    return pmm_nanoseconds(CLOCK_MONOTONIC) / 1000;
}

static inline long long own_cpu_time(void)
{
    return pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID) / 1000;
}

/* server.c. Serves the wrapper at `first` and those that come to `listener`, which may be -1, until all have left. */
_Noreturn void run_sampler(int first, int listener);

/* Waits a moment for the wrapper to tell the peak of a process that is ending. */
void await_exit_accounting(struct sampler *sampler, const struct job_process *member);

/* tick.c. Reads the job and logs it. Clients that are leaving lose their processes. */
void take_tick(struct sampler *sampler);
/* Only sets the time. */
void begin_tick(struct sampler *sampler);
/* Between the ticks of a job with many processes: whether the wider counters call for one. */
bool wider_counters_moved(struct sampler *sampler);
/* Likewise, whether its own resident sizes do. Of very many processes, it does not ask. */
bool may_have_new_peak(const struct sampler *sampler);

/* member.c */
struct job_process *find_member(const struct sampler *sampler, pid_t pid);
/* Only the last few that ended are remembered. */
bool is_or_was_member(const struct sampler *sampler, pid_t pid);
struct job_process *largest_member(const struct sampler *sampler);
/* `state` is NULL if it has ended, or is hidden. */
struct job_process *add_member(struct sampler *sampler, struct client *client, pid_t pid,
                               const struct process_state *state);
/* With `keep_lower`, a size that has grown since the last reading stays as it was. */
void read_member(struct sampler *sampler, struct job_process *member, bool keep_lower);
void notice_end(struct job_process *member, long long time);
void take_wrapper_news(struct sampler *sampler, struct client *client, const struct wrapper_news *news);
void take_shared_memory(struct sampler *sampler);
void remove_finished_members(struct sampler *sampler);

/* member_log.c */
void log_image(struct sampler *sampler, struct job_process *member, bool is_first);
void log_member(struct sampler *sampler, struct job_process *member, const struct tick_figures *figures);
void log_last_of_marks(struct sampler *sampler, struct job_process *member);
void log_member_end(struct sampler *sampler, struct job_process *member);

/* totals.c. The node's series, and the pictures of what holds its memory. */
void choose_speaker(struct sampler *sampler);
void log_totals(struct sampler *sampler, const struct tick_figures *figures);
void take_pictures(struct sampler *sampler, bool is_near_limit);

/* limits.c. The first returns how soon the job may reach its limit. */
long long watch_headroom(struct sampler *sampler);
void watch_for_oom_kills(struct sampler *sampler, long long tick_before, bool is_last);

#endif
