/* Reads a process's marks, and logs its regions. */
#ifndef RECORDER_SAMPLER_REGIONS_H
#define RECORDER_SAMPLER_REGIONS_H

#include <stdbool.h>
#include <sys/types.h>

#include "recorder/marks/layout.h"
#include "recorder/sampler/log.h"

/* `papi_mem_run --region` names the region of its command and all its descendants so. */
#define REGION_VARIABLE "PAPIMEM_REGION"

/* Start it as {log, process, pid}. Regions are known here by their numbers in the recording. */
struct region_reader {
    struct log *log;
    long long process;
    pid_t pid;
    long long name_count;

    char *enclosing_name; /* or NULL */
    struct record enclosing;

    const struct marks *marks; /* or NULL */
    struct logged_region *logged;
    size_t count;
    long long *thread_faults;
    size_t thread_count;
    long long main_faults;
    bool grows_outside;    /* the main thread does, in no region */
    size_t growing_thread; /* its place plus 1, or 0 */
};

struct marks_view {
    long long innermost;
    long long high_water_mark; /* the highest that the marks have read, or 0 */
    long long rise_region;
};

/* What was read of the process at about that time. Either size may be RECORD_NONE. */
struct process_sighting {
    long long began; /* in nanoseconds */
    long long resident;
    long long high_water_mark;
    long long error; /* of both */
    bool is_last;
};

struct marks_view view_marks(struct region_reader *reader);
/* Where the threads are in different regions, the process is in that of the one that took these faults. */
void find_growing_thread(struct region_reader *reader, long long faults);
void log_regions(struct region_reader *reader, const struct process_sighting *sighting);

/* Unmaps the present marks. `next` may be NULL. */
void replace_marks(struct region_reader *reader, const struct marks *next);
/* Ends the enclosing region at that time with that peak, and begins another unless `name` is NULL. */
void replace_enclosing(struct region_reader *reader, const char *name, long long time, long long peak);

#endif
