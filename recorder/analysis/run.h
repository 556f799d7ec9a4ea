/* What the recordings of one run add up to. Sizes are bytes, times are microseconds since the run began, and
 * RECORD_NONE or NULL stands for unknown. */
#ifndef RECORDER_ANALYSIS_RUN_H
#define RECORDER_ANALYSIS_RUN_H

#include <stdbool.h>

#include "common/array.h"
#include "recorder/analysis/series.h"
#include "recorder/format/recording.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Adds an item to an array that pmm_extend grows. */
#define APPEND(array, count, item) \
    (cli_allocated(pmm_extend(&(array), count, sizeof(__typeof__(*(array))))), (array)[(count)++] = (item))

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

    long long begin;
    long long end;
    bool exited; /* otherwise its recording stops first */
    long long status;
    long long signal;

    struct peak peak;
    long long share_of_node_peak;
    struct name *region_at_node_peak;

    /* The latest figures. */
    long long resident;
    long long share;
    struct name *innermost;

    /* While a tick is read: its lowest share, and its highest between samples. */
    long long low_share;
    struct peak high_share;

    struct series timeline; /* of resident */
    struct region *regions;
    size_t region_count;
};

struct node {
    char *host;
    long long end;
    bool complete;

    struct peak peak;
    bool peak_between_samples;
    long long missed; /* the highest resident size that only the kernel's exit accounting saw */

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

struct run {
    char *id;
    long long wall_clock;
    long long interval;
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
};

struct catalog {
    struct header *headers; /* by run, oldest first, and then by host */
    size_t count;
};

/* These complain and return false if a file cannot be read or is damaged. The results are to be freed either way. */
bool list_recordings(const char *folder_or_file, const char *name_prefix, struct catalog *catalog);
bool load_run(const struct header *headers, size_t count, struct run *run);

/* How many headers from the first on are of one run. */
size_t files_of_run(const struct header *headers, size_t count);

void free_catalog(struct catalog *catalog);
void free_run(struct run *run);

#endif
