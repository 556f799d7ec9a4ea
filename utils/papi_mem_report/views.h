/* The ways to show a run. */
#ifndef UTILS_PAPI_MEM_REPORT_VIEWS_H
#define UTILS_PAPI_MEM_REPORT_VIEWS_H

#include "common/json.h"
#include "recorder/analysis/run.h"

struct report {
    struct run run;
    size_t number; /* among the folder's runs, from 1 */
    size_t run_count;
    bool all; /* tables are not cut short */
};

void write_tables(FILE *stream, struct report *report);
void write_json(FILE *stream, struct report *report);
void write_trace(FILE *stream, struct report *report);
/* Coarsens the run's timelines, so it comes last. */
void write_page(FILE *stream, struct report *report);

/* The JSON report, to which the page adds its timelines. */
void put_report(struct json *json, const struct report *report, bool for_page);

#endif
