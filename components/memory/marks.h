/* Writes a process's regions where a recorder reads them. The calls do nothing in a process that is not recorded, and
 * they never fail or wait for the recorder: the job matters more than its recording. */
#ifndef COMPONENTS_MEMORY_MARKS_H
#define COMPONENTS_MEMORY_MARKS_H

#include <stdbool.h>

#include "components/memory/level.h"
#include "recorder/marks/layout.h"

/* Stands for every name that finds no room. */
#define OTHER_REGIONS "(other regions)"

/* Starts zeroed. */
struct marking_thread {
    bool has_marked;
    struct marked_thread *shown; /* NULL if there was no room */
    int32_t innermost;
    long long last_time;
    long long last_faults;
};

/* Whether the caller need read figures for the marks at all. */
bool pmm_marks_wanted(void);

/* The level has been read just now. Returns the region's number, for its end. */
int32_t pmm_mark_begin(struct marking_thread *thread, const char *name, struct level level, bool is_inherited);
void pmm_mark_end(struct marking_thread *thread, int32_t region, int32_t outer, struct level level);
void pmm_mark_thread_end(struct marking_thread *thread);

/* The open regions were about a command that the process has run, and that reached this peak. */
void pmm_mark_command_peak(long long peak);

#endif
