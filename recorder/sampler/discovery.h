/* Which processes are the job. The child of a member is one too; where the first ones come from is the job's source. */
#ifndef RECORDER_SAMPLER_DISCOVERY_H
#define RECORDER_SAMPLER_DISCOVERY_H

#include "recorder/sampler/protocol.h"
#include "substrate/job.h"

struct sampler;
struct client;

struct job_source {
    /* Adds the processes that are there at the start. */
    void (*begin)(struct sampler *sampler, struct client *client, pid_t pid);
    /* Whether a new process belongs to the job although its parent does not. */
    bool (*claims)(struct sampler *sampler, struct client *client, pid_t pid, const struct process_state *state);
    /* If not NULL, it is called at each tick. */
    void (*refresh)(struct sampler *sampler, struct client *client);
    bool ends_with_last_process; /* otherwise the wrapper says when */
};

extern const struct job_source job_sources[];

/* Start it as {-1}. */
struct process_finder {
    int newest_pid_descriptor;
    pid_t newest_pid;
    struct candidate {
        pid_t pid;
        long long found_at;
    } * undecided;
    size_t undecided_count;
    pid_t *listed; /* by the last listing of all processes, in order */
    size_t listed_count;
    long long cost_of_strangers; /* of ruling out new processes, which fewer ticks would not save */
    long long next_listing;
};

void discover_processes(struct sampler *sampler);
void free_discovery(struct process_finder *discovery);

#endif
