/* A run that is still being recorded: a frame that is redrawn on a terminal, and elsewhere a line for each change. */
#ifndef UTILS_PAPI_MEM_REPORT_PROGRESS_H
#define UTILS_PAPI_MEM_REPORT_PROGRESS_H

#include <stdio.h>

#include "recorder/analysis/run.h"

struct progress {
    FILE *stream;
    bool redraws;
    bool has_drawn;

    /* What the last line said. */
    long long time;
    long long held;
    long long peak;
    char *phase;

    char *growth; /* the sentences about it, which are renewed less often */
    long long growth_time;
};

struct progress begin_progress(FILE *stream);
/* `silence` is the seconds since the files last grew. */
void show_progress(struct progress *progress, const struct run *run, double silence);
void end_progress(struct progress *progress, bool makes_room);

#endif
