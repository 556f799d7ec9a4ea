/* The ways to show a run. */
#ifndef UTILS_PAPI_MEM_REPORT_VIEWS_H
#define UTILS_PAPI_MEM_REPORT_VIEWS_H

#include "common/json.h"
#include "recorder/analysis/run.h"

struct report {
    struct run run;
    size_t number; /* among the folder's runs, from 1 */
    size_t run_count;
    bool all;                      /* tables are not cut short */
    const struct report *baseline; /* to compare with, or NULL */
};

void write_tables(FILE *stream, struct report *report);
void write_json(FILE *stream, struct report *report);
void write_comparison(FILE *stream, struct report *report);
void write_csv(FILE *stream, struct report *report);
void write_trace(FILE *stream, struct report *report);
void write_page(FILE *stream, struct report *report);

/* Members of the JSON report: what tells one run from another, and "comparison". */
void put_job(struct json *json, const struct run *run);
void put_comparison(struct json *json, const struct report *before, const struct report *after);

/* One row for each run. False if one is damaged; the others are listed still. */
bool write_list(FILE *stream, const struct catalog *catalog, bool as_json);

#endif
