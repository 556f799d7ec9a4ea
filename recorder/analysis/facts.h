/* The facts that a recording states about its job, as NAME=VALUE. */
#ifndef RECORDER_ANALYSIS_FACTS_H
#define RECORDER_ANALYSIS_FACTS_H

#include "recorder/analysis/run.h"

/* RECORDED_FACTS for one that we do not know. */
enum recorded_fact parse_fact(const char *text, const char **value);
/* RECORD_NONE unless it is a whole number that a recording may hold. */
long long fact_number(const char *value);

void apply_fact(struct run *run, struct node *node, const char *text);

/* "slurm" and so on; NULL for none. */
const char *scheduler_word(enum scheduler scheduler);

#endif
