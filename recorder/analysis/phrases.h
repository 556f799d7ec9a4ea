/* Pieces of the sentences that the summary and the report's views share. Users' text in them is safe on a terminal. */
#ifndef RECORDER_ANALYSIS_PHRASES_H
#define RECORDER_ANALYSIS_PHRASES_H

#include <stdio.h>

#include "recorder/analysis/run.h"

/* `before` and the name in quotes, or nothing for NULL. */
void put_quoted_region(FILE *stream, const char *before, const struct name *region);

/* "rank 3 (./solver --mesh fine)", with a long command cut. */
void put_label_and_command(FILE *stream, const struct process *process);

#endif
