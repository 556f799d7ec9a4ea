/* One recording as it is written. A failure to write stops nothing else. */
#ifndef RECORDER_SAMPLER_LOG_H
#define RECORDER_SAMPLER_LOG_H

#include <stdbool.h>

#include "recorder/format/figures.h"
#include "recorder/format/recording.h"

/* Times here are microseconds of CLOCK_MONOTONIC. Start it as {descriptor, origin}. */
struct log {
    int descriptor;
    long long origin;
    int error; /* the first errno */
    bool has_lost_records;
    long long tick;
    long long logged_tick;
    char *backlog;
    size_t size;
    size_t capacity;

    long long series_count;
    long long series_numbers[SERIES_NAMES]; /* each plus 1; 0 until it is declared */
};

void log_text(struct log *log, const char *lines);
/* The records that follow belong to this tick. */
void log_tick(struct log *log, long long time);
void log_record(struct log *log, const struct record *record);
/* The same, for those who know nothing of a log. */
void write_to_log(const struct record *record, void *log);
/* The recording's time for one of ours. */
long long log_time(const struct log *log, long long time);

/* Returns the number of a new series. */
long long log_series(struct log *log, const char *name);
/* `process` is RECORD_NONE for the node. */
void log_value(struct log *log, enum series_name name, long long process, long long value);

/* False if the file lacks something. */
bool flush_log(struct log *log);
void close_log(struct log *log);

#endif
