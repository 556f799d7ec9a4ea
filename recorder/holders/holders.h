/* The recorder's pictures of what holds each process's memory. Linux only. */
#ifndef RECORDER_HOLDERS_HOLDERS_H
#define RECORDER_HOLDERS_HOLDERS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "recorder/format/recording.h"

struct holders;
struct memory_mounts;

struct pictured_process {
    long long number; /* in the recording */
    pid_t pid;
    long long anonymous; /* resident or swapped, with each page divided among the processes that share it */
};

typedef void (*record_writer_t)(const struct record *record, void *context);

/* Adds the allocation sampler to the environment, before what the user preloads. False after a complaint. */
bool holders_preload_sampler(void);

/* `stacks` tells that the sampler has been preloaded. */
struct holders *holders_open(bool stacks);

/* Comes before the calls below. `origin` is the recording's time 0, in microseconds of CLOCK_MONOTONIC. */
void holders_begin(struct holders *holders, long long origin, record_writer_t write, void *context);

/* Takes over memory that a process has shared, and unmaps it in the end. Its magic number may still be 0.
 * True if the process has been pictured without it. */
bool holders_attach(struct holders *holders, pid_t pid, const void *memory, size_t size);

/* Pictures the larger of the processes. */
void holders_take_picture(struct holders *holders, const struct memory_mounts *mounts,
                          const struct pictured_process *processes, size_t count);

/* For each process that has ended, also one that was never pictured. Writes what its sampler saw last. */
void holders_forget(struct holders *holders, long long number, pid_t pid);

/* Writes the source lines of all stacks, which can take a second. */
void holders_finish(struct holders *holders);

void holders_close(struct holders *holders);

#endif
