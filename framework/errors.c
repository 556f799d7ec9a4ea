/* Results in words. */
#include "framework/errors.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_int debug_level = PAPI_QUIET;
static PAPI_debug_handler_t _Atomic debug_handler;

static const char *const messages[PAPI_NUM_ERRORS] = {
    [-PAPI_OK] = "No error",
    [-PAPI_EINVAL] = "Invalid argument",
    [-PAPI_ENOMEM] = "Not enough memory",
    [-PAPI_ESYS] = "A system call failed",
    [-PAPI_ECMP] = "The component cannot do this",
    [-PAPI_ECLOST] = "The counters were taken away",
    [-PAPI_EBUG] = "A fault in the library",
    [-PAPI_ENOEVNT] = "No such event or mapping",
    [-PAPI_ECNFLCT] = "The event does not fit beside those being counted",
    [-PAPI_ENOTRUN] = "The event set is stopped",
    [-PAPI_EISRUN] = "The event set is running",
    [-PAPI_ENOEVST] = "No such event set",
    [-PAPI_ENOTPRESET] = "Not a preset event",
    [-PAPI_ENOCNTR] = "The machine has no hardware counters",
    [-PAPI_EMISC] = "Unspecified failure",
    [-PAPI_EPERM] = "Permission denied",
    [-PAPI_ENOINIT] = "PAPI_library_init has not been called",
    [-PAPI_ENOCMP] = "No such component",
    [-PAPI_ENOSUPP] = "Not supported",
    [-PAPI_ENOIMPL] = "Not implemented",
    [-PAPI_EBUF] = "The buffer is too small",
    [-PAPI_EINVAL_DOM] = "The event set cannot count in that domain",
    [-PAPI_EATTR] = "An attribute of the event is wrong or missing",
    [-PAPI_ECOUNT] = "More events or attributes than are allowed",
    [-PAPI_ECOMBO] = "These features do not go together",
    [-PAPI_ECMP_DISABLED] = "The event's component is switched off",
    [-PAPI_EDELAY_INIT] = "The component starts on first use",
    [-PAPI_EMULPASS] = "The event needs more than one run",
    [-PAPI_PARTIAL] = "Part of the component is switched off",
};

char *PAPI_strerror(int code)
{
    return code <= 0 && code > -PAPI_NUM_ERRORS ? (char *)messages[-code] : NULL;
}

void PAPI_perror(const char *prefix)
{
    struct outcome failure = pmm_last_failure();
    const char *cause = !failure.reason && failure.code == PAPI_ESYS && errno ? strerror(errno) : failure.reason;

    fprintf(stderr, "%s%s%s%s%s\n", prefix ? prefix : "", prefix && *prefix ? ": " : "", PAPI_strerror(failure.code),
            cause ? ": " : "", cause ? cause : "");
}

int PAPI_set_debug(int level)
{
    if (level < PAPI_QUIET || level > PAPI_VERB_ESTOP)
        return pmm_report_code(PAPI_EINVAL);
    debug_level = level;
    return PAPI_OK;
}

int pmm_debug_level(void)
{
    return debug_level;
}

PAPI_debug_option_t pmm_debug_option(void)
{
    return (PAPI_debug_option_t){debug_level, debug_handler};
}

int pmm_set_debug_option(PAPI_debug_option_t option)
{
    int result = PAPI_set_debug(option.level);

    if (result == PAPI_OK)
        debug_handler = option.handler;
    return result;
}

int pmm_report_failure(struct outcome failure)
{
    int level = debug_level;
    PAPI_debug_handler_t handler = debug_handler;
    int saved_errno = errno;

    pmm_result_of(failure);
    if (handler)
        handler(failure.code);
    else if (level != PAPI_QUIET)
        PAPI_perror("PAPI error");
    if (!handler && level == PAPI_VERB_ESTOP)
        exit(-failure.code);
    errno = saved_errno;
    return failure.code;
}
