/* The sections about one process. Each prints a table, or writes to `json` if that is not NULL. */
#ifndef UTILS_PAPI_MEM_INFO_PROCESS_H
#define UTILS_PAPI_MEM_INFO_PROCESS_H

#include "common/json.h"
#include "papimem.h"

/* A papimem_residency_t without the room for every possible node. */
struct pages {
    long long resident;
    long long huge;
    long long swapped;
    long long shared;
    long long remote;
    int node_count; /* or PAPIMEM_UNKNOWN */
    papimem_node_bytes_t *nodes;
};

struct process_report {
    pid_t pid; /* 0 for this process */
    papimem_process_t figures;
    papimem_limit_t limit;
    struct pages pages;
    PAPI_shlib_info_t libraries;
    /* Only with residency. Otherwise each mapping is shown as it is read. */
    papimem_mapping_t *mappings;
    struct pages *mapping_pages;
    size_t mapping_count;
};

/* These read before anything is printed, and exit with a complaint if the process is gone or denied. */
void read_figures(struct process_report *report);
void read_libraries(struct process_report *report);
void check_mappings(const struct process_report *report);
void read_mapping_pages(struct process_report *report);
void free_report(struct process_report *report);

void show_figures(const struct process_report *report, struct json *json);
void show_libraries(const struct process_report *report, struct json *json);
void show_mappings(const struct process_report *report, struct json *json);

void show_line(const char *label, const char *value);

/* Exits with a complaint unless `result` is PAPI_OK. */
void require_read(const struct process_report *report, const char *what, int result);

#endif
