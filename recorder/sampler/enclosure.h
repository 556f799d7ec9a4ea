/* The smallest cgroup that holds the whole job, or else the node; and whether the job has it to itself.
 *
 * A batch script, a launcher's daemon and the recorder are in a job's cgroup too. It counts as the job's own for as
 * long as such others are few, and do next to nothing. */
#ifndef RECORDER_SAMPLER_ENCLOSURE_H
#define RECORDER_SAMPLER_ENCLOSURE_H

#include "recorder/sampler/policy/accounts.h"

struct sampler;
struct job_process;

/* Start it as {-1}. */
struct enclosure {
    int node_descriptor;
    char *path;
    struct cgroup_watch *cgroup; /* or NULL */
    bool must_locate;
    long long oom_kills;

    /* What the others had done when the epoch began, and when they were last looked at. */
    struct others {
        size_t count;
        uint64_t pids;
        long long work; /* bytes faulted and written */
        long long cpu_time;
    } at_epoch, latest;
    long long looked_at;
    struct cgroup_counters counters_then;
};

/* Before the job starts, it is in the cgroup of the sampler. */
void begin_enclosure(struct sampler *sampler);
/* Call it for a process that may have moved: one that is new, has a new image, or has grown much. */
void locate_member(struct sampler *sampler, struct job_process *member);
/* Sets the policy's wider reading. */
void read_enclosure(struct sampler *sampler);
void end_enclosure(struct enclosure *enclosure);

#endif
