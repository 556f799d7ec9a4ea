/* One process of the job, from when it is found until it has ended. */
#ifndef UTILS_PAPI_MEM_RUN_PROCESS_H
#define UTILS_PAPI_MEM_RUN_PROCESS_H

#include "papimem.h"
#include "recorder/format/recording.h"
#include "utils/papi_mem_run/procfs.h"
#include "utils/papi_mem_run/regions.h"
#include "utils/papi_mem_run/share.h"

struct process {
    struct process *next;
    long long number;
    pid_t pid;
    struct identity identity;
    unsigned execs;
    int exit_watch;
    bool gone; /* its memory is; how it ended may not be known yet */

    papimem_process_t figures;
    struct sharing sharing;
    long long shared_when_read; /* at the last reading of PSS */
    long long doubt;            /* what else a new reading may change */
    long long shared_at_move;   /* when it last moved much */
    long long moved_at;
    long long resident_at_limit; /* when the headroom was last read */
    struct record sample;        /* the last one logged */
    long long logged_peak;       /* of the samples at ticks and the highs between them */
    struct regions regions;
};

/* Logs the process. `identity` is NULL if it has ended already; `arguments`, if not NULL, then stand for its own.
 * NULL if memory is short. */
struct process *begin_process(pid_t pid, const struct identity *identity, char *const *arguments);

/* Its first board, or the one of the program that it has become by exec. */
void take_board(struct process *process, const struct marks *board);

/* `sees_whole_job` is for carry_sharing. */
void sample_process(struct process *process, bool at_tick, bool sees_whole_job);

struct ending {
    bool exited; /* otherwise it outlives the recording */
    bool has_status;
    int wait_status;
    long long high_water_mark; /* from the kernel's exit accounting, or RECORD_NONE */
};

/* For a process that is gone and is not our child. False while it is still being torn down. */
bool learn_ending(const struct process *process, struct ending *ending);

/* Logs the last of it and frees it. Returns its peak. */
long long end_process(struct process *process, const struct ending *ending);

#endif
