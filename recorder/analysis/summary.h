/* The answer in a few sentences, for the end of papi_mem_run and the top of a report. */
#ifndef RECORDER_ANALYSIS_SUMMARY_H
#define RECORDER_ANALYSIS_SUMMARY_H

#include <stdio.h>

#include "recorder/analysis/run.h"

/* Each line begins with `prefix`. */
void print_summary(FILE *stream, const char *prefix, const struct run *run);

/* "1.24 s", "3:07:15" or "unknown"; "rank 3" or "pid 4711". Returned by value, for use in a printf call. */
struct short_text {
    char text[32];
};
struct short_text time_text(long long microseconds);
struct short_text process_label(const struct process *process);
/* "251 MiB", or "≥ 251 MiB". */
struct short_text size_or_bound(long long bytes, bool is_bound);

#endif
