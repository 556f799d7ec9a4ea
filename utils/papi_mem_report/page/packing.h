/* Numbers as short text, for what a page has by the hundred thousand. script/series.js unpacks them. */
#ifndef UTILS_PAPI_MEM_REPORT_PAGE_PACKING_H
#define UTILS_PAPI_MEM_REPORT_PAGE_PACKING_H

#include "common/json.h"
#include "recorder/analysis/run.h"

/* The number of a region's name, or -1. */
long long name_number(const struct name *name);

/* About `limit` points, each as its change in time, its change in KiB, and its region. The points around the time
 * `focus` are kept whole, since that is where people zoom in. Returns whether any point was ever thinned away. */
bool put_packed_timeline(struct json *json, const char *key, const struct series *series, size_t limit,
                         long long focus);

/* The `limit` regions that peaked highest, each as name, peak in KiB, exact, finished, calls and duration. */
void put_packed_regions(struct json *json, const char *key, const struct process *process, size_t limit);

#endif
