/* Finding a run in a folder. */
#ifndef UTILS_PAPI_MEM_REPORT_CHOICE_H
#define UTILS_PAPI_MEM_REPORT_CHOICE_H

#include "recorder/analysis/run.h"

struct chosen_run {
    const struct header *headers; /* NULL if there is no such run */
    size_t files;
    size_t number; /* from 1 */
    size_t run_count;
};

/* The run with this id, or if that is NULL the one with this number, or if that is 0 the latest. */
struct chosen_run choose_run(const struct catalog *catalog, const char *id, long long number);

#endif
