/* What papi_mem_report is asked to do. */
#ifndef UTILS_PAPI_MEM_REPORT_OPTIONS_H
#define UTILS_PAPI_MEM_REPORT_OPTIONS_H

#include <stdbool.h>

enum output { CSV_OUTPUT, FOLDED_OUTPUT, TRACE_OUTPUT, PAGE_OUTPUT, OUTPUTS };

struct options {
    const char *folder;
    const char *baseline; /* the folder to compare with */
    const char *paths[OUTPUTS];
    bool file_takes_stdout; /* one of the paths is "-" */
    long long run;          /* 0 for the latest */
    long long budget;       /* 0 for none */
    bool all;
    bool json;
    bool list;
    bool follow;
};

/* Exits after --help or --version, and with a complaint at wrong options. */
struct options parse_options(int argc, char **argv);

#endif
