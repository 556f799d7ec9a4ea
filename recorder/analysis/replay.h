/* Replays the recordings of one node into the run, tick by tick. A tick takes time for what changed at it alone. */
#ifndef RECORDER_ANALYSIS_REPLAY_H
#define RECORDER_ANALYSIS_REPLAY_H

#include "recorder/analysis/cursor.h"
#include "recorder/analysis/run.h"

/* A figure that remembers what it was at the node's peak, without being visited at each new one. */
struct tracked {
    long long now;
    long long at_peak;
    unsigned long long peak_number; /* at_peak is of this peak. If a later one has come, `now` was the figure at it. */
};

struct replayed_process {
    struct process *process;
    struct tracked share;  /* as the node's sum has it */
    struct tracked region; /* likewise: its name's number, or RECORD_NONE */
    struct tracked not_anonymous;
    bool has_say; /* in the node's region: it marks regions */

    /* If it changed at this tick: its lowest share, and its highest between samples. */
    bool changed;
    long long share_before;
    long long low_share;
    struct peak high_share;
};

struct replayed_series {
    enum series_name name; /* SERIES_NAMES if it is an object, or unknown */
    char *object;
    struct tracked value;
};

/* One file. */
struct input {
    struct cursor cursor;
    size_t number;
    long long origin; /* the run's time at the file's time 0 */
    long long interval;
    long long time; /* of the tick that is read next */
    bool ended;     /* it has had its last line */
    enum { INPUT_OPEN, INPUT_CLOSING, INPUT_CLOSED } state;
    struct replayed_process **processes;
    size_t process_count;
    struct replayed_series *series;
    size_t series_count;
};

enum { POINTS_NEAR_PEAK = 256 };

struct replay {
    struct run *run;
    struct node *node;
    size_t node_point_limit;
    struct input *inputs;
    size_t input_count;
    long long time;

    /* Sums over the live processes, and over the inputs' series. */
    long long share;
    long long resident;
    struct tracked series[SERIES_NAMES];
    bool has_series;

    /* What the processes in each region hold, by its name's number. Those in none are at RECORD_NONE. */
    struct weight {
        long long bytes;
        bool listed;
    } * weights;
    size_t weight_count;
    long long *weighed; /* the numbers that may have a weight */
    size_t weighed_count;

    /* This tick. */
    bool figures_changed;
    struct replayed_process **changed;
    size_t changed_count;
    struct peak lone_high; /* the highest resident size since the last tick, which the node held at the least */
    struct replayed_process *lone_owner;

    unsigned long long peak_number;      /* counts the rises of the peak */
    unsigned long long place_number;     /* and those that moved it in time */
    struct replayed_process *sole_owner; /* of the peak, if that is one process's resident size */
    bool shares_unknown;
    struct peak missed; /* the highest resident size that only the kernel's exit accounting saw */

    /* The latest points, and those around the peak, which thinning spares. */
    struct point recent[POINTS_NEAR_PEAK];
    size_t point_count;
    size_t point_of_peak;
    struct series near_peak;

    struct pictures *pictures;
};

/* Only a damaged recording can overflow a sum. It then gives a wrong size, but does no harm. */
static inline long long wrapping_sum(long long sum, long long change)
{
    return (long long)((unsigned long long)sum + (unsigned long long)change);
}

static inline long long as_size(long long sum)
{
    return sum >= 0 && sum < RECORD_NUMBER_LIMIT ? sum : RECORD_NUMBER_LIMIT;
}

/* run.c. A run whose nodes have only their hosts, in the order of the headers, and how many files the first has. */
struct run begin_run(const struct header *headers, size_t count);
size_t files_of_node(const struct header *headers, size_t count);

/* node.c. `node` is zeroed but for its host. */
void begin_replay(struct replay *replay, const struct header *headers, size_t count, struct run *run,
                  struct node *node);
/* Reads all that the files hold. If they are still `growing`, it may be called again. False after a complaint. */
bool advance_replay(struct replay *replay, bool growing);
/* Settles the node's peak, and frees the rest. */
void end_replay(struct replay *replay);

/* records.c. Takes in any record but a time. Returns NULL, or what is wrong with it. */
const char *apply_record(struct replay *replay, struct input *input, const struct record *record);
/* The input's processes and series leave the node's sums at this tick. */
void close_input(struct replay *replay, struct input *input, long long time);
/* How many points a process's timeline may have, so that all of them together stay small. */
size_t point_limit(const struct run *run);
/* The order of run.names_by_text. */
int compare_names(const void *left, const void *right);

/* tick.c */
void set_tracked(struct tracked *figure, long long value, unsigned long long peak_number);
long long tracked_at_peak(const struct tracked *figure, unsigned long long peak_number);
/* Comes before each change to a process's figures. */
void note_change(struct replay *replay, struct replayed_process *process);
void finish_tick(struct replay *replay);
void keep_points_near_peak(struct replay *replay);

/* node_peak.c. Gives the node and its processes what they held at the peak. */
void settle_peak(struct replay *replay);
/* holders.c. Comes once the shares and kinds are settled. */
void give_holders(struct replay *replay);

#endif
