/* What the analysis concludes of a run, for the page: its verdict, advice and growth, and what held each peak. */
#ifndef UTILS_PAPI_MEM_REPORT_PAGE_FINDINGS_H
#define UTILS_PAPI_MEM_REPORT_PAGE_FINDINGS_H

#include "common/json.h"
#include "recorder/analysis/run.h"

/* Both add members to an object that is open. */
void put_findings(struct json *json, const struct run *run);
void put_node_findings(struct json *json, const struct run *run, const struct node *node);

#endif
