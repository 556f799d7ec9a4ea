/* Turns what a process keeps on its board, and our samples of it, into records. */
#ifndef UTILS_PAPI_MEM_RUN_REGIONS_H
#define UTILS_PAPI_MEM_RUN_REGIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "recorder/marks/layout.h"

/* Start as { .process = its number in the recording }. */
struct regions {
    long long process;
    const struct marks *board;
    long long first; /* the number of the board's region 0, as a process has a new board after exec */
    struct logged_region *logged;
    size_t count;
};

/* The figures of the process, or RECORD_NONE. */
struct sighting {
    long long began; /* CLOCK_MONOTONIC nanoseconds, before they were read */
    long long resident;
    long long high_water_mark;
    bool last; /* there will be no other */
};

/* The board's view of the process. Its regions are numbered as in the recording, or RECORD_NONE. */
struct board_view {
    long long innermost;
    long long high_water_mark;
    long long rise_region;
};
struct board_view view_board(struct regions *regions);

void log_regions(struct regions *regions, const struct sighting *sighting);

/* Logs the last of the present board and unmaps it. `next` may be NULL. */
void replace_board(struct regions *regions, const struct marks *next);

#endif
