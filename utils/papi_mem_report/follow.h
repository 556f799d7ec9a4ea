/* Watching a run while it is recorded. */
#ifndef UTILS_PAPI_MEM_REPORT_FOLLOW_H
#define UTILS_PAPI_MEM_REPORT_FOLLOW_H

#include <stdio.h>

/* Shows the run with that number (0 for the latest) until it ends or its files stop growing.
 * Returns its id, from malloc, or NULL after a complaint. */
char *follow_run(const char *folder, long long number, FILE *stream);

#endif
