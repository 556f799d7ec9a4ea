/* What a process's arguments and environment tell of its job. */
#ifndef RECORDER_SAMPLER_FACTS_H
#define RECORDER_SAMPLER_FACTS_H

#include "common/launcher.h"
#include "recorder/format/figures.h"
#include "recorder/holders/holders.h"

/* Its arguments with spaces between, cut to fit. */
void read_command(pid_t pid, char *command, size_t size);

struct batch_job {
    const char *scheduler; /* as recordings name it; NULL outside any */
    const char *id;
    const char *name; /* or NULL */
};
struct batch_job find_batch_job(environment_t lookup, const void *environment);

/* The memory that Slurm has given the job on this node, or RECORD_NONE. */
long long requested_memory(environment_t lookup, const void *environment);

/* Nothing is written for a text of NULL or a number below 0. */
void write_fact(enum recorded_fact fact, const char *text, record_writer_t write, void *context);
void write_number_fact(enum recorded_fact fact, long long number, record_writer_t write, void *context);

/* Writes all facts but the command and the rank. */
void describe_job(environment_t lookup, const void *environment, bool with_ranks, record_writer_t write, void *context);

#endif
