/* The recording that this papi_mem_run writes. A failure to write is reported once and stops nothing else. */
#ifndef UTILS_PAPI_MEM_RUN_LOG_H
#define UTILS_PAPI_MEM_RUN_LOG_H

#include <limits.h>
#include <stdbool.h>

#include "recorder/format/recording.h"
#include "utils/papi_mem_run/launch.h"

/* As env and timeout do when they fail themselves. */
#define EXIT_OWN_FAILURE 125

struct log_place {
    char folder[PATH_MAX];
    char path[PATH_MAX + 128];
    char run[64];
    char host[256];
};

/* Creates the file, in a new folder if `folder` is NULL. Exits if the folder cannot be written to. */
const struct log_place *open_log(const char *folder, const struct launch *launch, long long interval);

/* Takes back what open_log created. */
void discard_log(void);

/* Microseconds on the recording's clock. */
long long log_now(void);
long long log_time(long long monotonic_nanoseconds);

/* The last tick up to that time, which is negative at first. All recorders of a host have the same ticks. */
long long tick_before(long long time);

/* The records that follow belong to this tick. */
void log_tick(long long time);
void log_record(const struct record *record);

/* False if the file lacks something. */
bool flush_log(void);

#endif
