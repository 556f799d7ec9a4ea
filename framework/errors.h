/* Failures on their way out of the framework. */
#ifndef FRAMEWORK_ERRORS_H
#define FRAMEWORK_ERRORS_H

#include <stddef.h>

#include "common/error.h"
#include "papi.h"

int pmm_debug_level(void);
PAPI_debug_option_t pmm_debug_option(void);
int pmm_set_debug_option(PAPI_debug_option_t option);

int pmm_report_failure(struct outcome failure);

/* Gives the code. A failure is kept for PAPI_perror, and printed or made fatal if PAPI_set_debug asked for that.
 * A "no" that answers a question, or ends an enumeration, goes through pmm_result instead. */
static inline int pmm_report(struct outcome result)
{
    return result.code < 0 ? pmm_report_failure(result) : result.code;
}

static inline int pmm_report_code(int code)
{
    return pmm_report(outcome(code, NULL));
}

#endif
