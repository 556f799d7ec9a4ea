/* Replays the recordings of one node into the run, tick by tick. */
#ifndef RECORDER_ANALYSIS_REPLAY_H
#define RECORDER_ANALYSIS_REPLAY_H

#include "recorder/analysis/cursor.h"
#include "recorder/analysis/run.h"

struct replay {
    struct run *run;
    struct node *node;
    long long time;
    bool figures_changed;
    struct peak lone_high; /* the highest resident size since the last tick, which the node held at the least */
    struct process **live;
    size_t live_count;
};

struct source {
    struct cursor cursor;
    long long origin; /* the run's time at the file's time 0 */
    long long interval;
    long long time; /* of the tick that is read next */
    bool ended;     /* it has had its last line */
    bool exhausted;
    struct process **processes;
    size_t process_count;
};

/* Takes in any record but a time. Returns NULL, or what is wrong with it. */
const char *apply_record(struct replay *replay, struct source *source, const struct record *record);

/* The process leaves the node's sum at this tick. */
void stop_process(struct replay *replay, struct process *process, long long time);

/* How many points a timeline may have, so that all of them together stay small. */
size_t point_limit(const struct run *run);

/* The order of run.names_by_text. */
int compare_names(const void *left, const void *right);

/* Fills a zeroed node from its files. False after a complaint. */
bool replay_node(const struct header *headers, size_t count, struct run *run, struct node *node);

#endif
