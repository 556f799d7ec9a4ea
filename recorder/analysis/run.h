/* What the recordings of one run add up to. Sizes are bytes, times are microseconds since the run began, and
 * RECORD_NONE or NULL stands for unknown. */
#ifndef RECORDER_ANALYSIS_RUN_H
#define RECORDER_ANALYSIS_RUN_H

#include <stdbool.h>

#include "common/cli/arrays.h"
#include "recorder/analysis/series.h"
#include "recorder/format/figures.h"
#include "recorder/format/recording.h"
#include "recorder/holders/peak_holders.h"

/* A region's name, held once for the whole run. */
struct name {
    char *text;
    size_t number;                 /* its place in run.names */
    const struct process *largest; /* the process that it peaked highest in */
    size_t region;                 /* its place among that process's regions */
    long long weight;              /* scratch */
};

struct region {
    struct name *name;
    long long calls;
    long long duration;
    long long peak;
    long long gained; /* by how much more its calls after the first left resident than they found */
    long long open_since;
    bool exact;
    bool finished;
    struct spans spans;
};

struct process {
    const struct node *node;
    long long pid;
    long long parent;
    long long rank;
    char *command;
    bool is_launcher; /* mpirun, srun and the like */
    bool is_command;  /* the one that papi_mem_run was given */

    long long begin;
    long long end;
    bool exited; /* otherwise its recording stops first */
    long long status;
    long long signal;
    bool killed_for_memory;

    struct peak peak;
    long long share_of_node_peak;
    struct name *region_at_node_peak;

    /* The latest figures. */
    long long resident;
    long long share;
    struct name *innermost;

    /* Of its memory near the node's peak, what lay on any NUMA node, and on those far from its CPUs. */
    long long on_numa_nodes;
    long long on_remote_nodes;

    struct series timeline; /* of resident */
    struct region *regions;
    size_t region_count;
};

struct node {
    char *host;
    long long end;
    bool ended;    /* all its recordings have their end */
    bool complete; /* and none can be missing */

    struct peak peak; /* its value is what the readings prove */
    bool peak_between_samples;
    long long peak_at_most;
    long long needed;
    long long summed_resident;
    long long peak_by_kind[MEMORY_KINDS];
    struct peak_holders peak_holders;
    bool has_own_cgroup;    /* the figures are the kernel's own */
    bool has_only_launcher; /* its tasks ran elsewhere, so its figures are unknown */
    long long oom_time;     /* of the first kill for lack of memory */

    /* What the scheduler gave the job here. */
    long long cpus;
    long long requested;
    bool requested_per_cpu;
    bool limit_is_polled; /* no cgroup enforces `requested`: it stands as the limit, against the summed resident size */

    /* When headroom was least. */
    long long headroom;
    long long headroom_time;
    long long limit;
    long long total;

    struct series timeline;
    struct series shortage; /* headroom negated, so that thinning keeps its lows */
    struct process **processes;
    size_t process_count;
};

enum cause { CAUSE_UNKNOWN, CAUSE_COMPLETED, CAUSE_FAILED, CAUSE_OUT_OF_MEMORY, CAUSE_SIGNAL };

struct verdict {
    enum cause cause;
    const struct process *process; /* that died first; NULL if the job completed, or none of those seen did it */
    const struct node *node;
    const struct name *region;
    long long time;
};

enum scheduler { SCHEDULER_NONE, SCHEDULER_SLURM, SCHEDULER_PBS, SCHEDULER_LSF, SCHEDULER_FLUX };

struct run {
    char *id;
    long long wall_clock;
    long long interval;
    long long format; /* the oldest of its files' */
    char *command;
    enum scheduler scheduler;
    char *job_id;
    char *job_name;
    char *step_id;
    struct verdict verdict;

    bool complete;       /* every node is, and no rank is missing */
    bool has_rank_files; /* each rank had a papi_mem_run of its own */
    long long rank_count;
    struct span *missing_ranks; /* from begin to end, both included */
    size_t missing_count;

    struct node *nodes; /* highest peak first */
    size_t node_count;
    size_t process_count;
    struct name **names;
    size_t name_count;
    void *names_by_text;
};

/* The top of one file. */
struct header {
    char *path;
    char *run;
    char *host;
    long long wall_clock;
    long long monotonic;
    long long interval;
    long long run_began; /* the earliest wall_clock of its run */
    long long pid;       /* of the command, or RECORD_NONE */
    long long rank;
    long long format; /* 0 if it holds no whole header; then only path, run, rank and fault are known */
    char *fault;      /* NULL if it is merely empty */
};

struct catalog {
    struct header *headers; /* by run, oldest first, and then by host */
    size_t count;
};

/* These complain and return false if they fail. The results are to be freed either way. A file that cannot be read
 * spoils only its own run: if nothing else is left of that, it is left out with a complaint. */
bool list_recordings(const char *folder_or_file, const char *name_prefix, struct catalog *catalog);
bool list_files(char *const *paths, size_t count, struct catalog *catalog);
bool load_run(const struct header *headers, size_t count, struct run *run);
/* The same, where the files of other ranks are left out on purpose. */
bool load_part_of_run(const struct header *headers, size_t count, struct run *run);

/* How many headers from the first on are of one run. */
size_t files_of_run(const struct header *headers, size_t count);

/* Whether the truth may be well above the node's peak and need, which are then shown with ≥. */
bool is_lower_bound(const struct node *node);

void free_catalog(struct catalog *catalog);
void free_run(struct run *run);

#endif
