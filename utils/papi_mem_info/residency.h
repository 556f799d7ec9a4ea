/* Where a process's pages are: in all, and for each mapping. */
#ifndef UTILS_PAPI_MEM_INFO_RESIDENCY_H
#define UTILS_PAPI_MEM_INFO_RESIDENCY_H

#include "utils/papi_mem_info/process.h"

/* What the system lacks is unknown, and so is all of a process that we may not inspect. Exits on other failures. */
struct pages read_process_pages(const struct process_report *report);
/* One for each range. Here a process that we may not inspect is a failure. */
struct pages *read_range_pages(const struct process_report *report, const papimem_range_t *ranges, size_t count);

void show_process_pages(const struct pages *pages, struct json *json);
/* As members of the present object. */
void write_pages(const struct pages *pages, struct json *json);

/* The columns of a table, with one for each node of `nodes` if it has several. */
void show_page_headings(const struct pages *nodes);
void show_page_columns(const struct pages *pages, const struct pages *nodes);

#endif
