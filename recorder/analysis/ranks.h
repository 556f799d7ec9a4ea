/* Which of a job's ranks its recordings lack. */
#ifndef RECORDER_ANALYSIS_RANKS_H
#define RECORDER_ANALYSIS_RANKS_H

#include <stdio.h>

#include "recorder/analysis/run.h"

/* Sets the run's missing ranks, and whether it is complete. */
void find_missing_ranks(struct run *run, const struct header *headers, size_t count);

/* What is missing, and the command that records it. Each line begins with `prefix`. */
void print_missing_ranks(FILE *stream, const char *prefix, const struct run *run);

/* Names the ranks whose memory lay mostly on a NUMA node far from their CPUs. */
void print_remote_ranks(FILE *stream, const char *prefix, const struct run *run);

#endif
