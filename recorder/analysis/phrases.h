/* Pieces of the sentences that the summary and the report's views share. Users' text in them is safe on a terminal. */
#ifndef RECORDER_ANALYSIS_PHRASES_H
#define RECORDER_ANALYSIS_PHRASES_H

#include <stdio.h>

#include "recorder/analysis/run.h"

/* `before` and the name in quotes, or nothing for NULL. */
void put_quoted_region(FILE *stream, const char *before, const struct name *region);

/* "rank 3 (./solver --mesh fine)", with a long command cut. */
void put_label_and_command(FILE *stream, const struct process *process);

/* What papi_mem_run was given, or NULL. Format 1 has only what that last executed. */
const char *command_of(const struct run *run);

/* size_or_bound, right-aligned in 11 columns. */
struct size_column {
    char text[48];
};
struct size_column size_column(long long bytes, bool is_bound);

/* The text, then blanks up to the width. */
void put_padded(FILE *stream, const char *text, int width);

/* Nodes are in the order of their peaks, which need not be that of their needs. */
const struct node *neediest_node(const struct run *run);
/* Whether the node's need is shown with ≥. */
bool need_is_lower_bound(const struct run *run, const struct node *node);

#endif
