/* How a job ended, and which process died first. */
#ifndef RECORDER_ANALYSIS_VERDICT_H
#define RECORDER_ANALYSIS_VERDICT_H

#include <stdio.h>

#include "recorder/analysis/run.h"

struct verdict find_verdict(const struct run *run);

/* "out_of_memory" and so on, as in the JSON. */
const char *cause_word(enum cause cause);

/* One sentence without a newline, such as `out of memory: rank 1 (./solver) was killed in "factor" at 3.20 s`. */
void put_verdict(FILE *stream, const struct run *run);

/* Killed otherwise than as pipelines and pools of workers end their helpers, or cut off inside a region. */
bool ended_badly(const struct process *process);
/* "rank 1 (./solver) was killed by signal 9 in ...", without a newline. */
void put_ending(FILE *stream, const struct process *process);

#endif
