#include "substrate/hardware/failure.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"

void pmm_fail(struct failure *failure, int result, const char *file, const char *cause)
{
    if (failure->result != PAPI_OK)
        return;
    failure->result = result;
    failure->error_number = errno;
    snprintf(failure->error.text, sizeof failure->error.text, "%s%s%s", file, *file ? ": " : "", cause);
}

void pmm_fail_with_errno(struct failure *failure, const char *file)
{
    pmm_fail(failure, pmm_errno_result(), file, strerror(errno));
}

void pmm_fail_over_text(struct failure *failure, const char *file, struct text_fault fault)
{
    char place[64];

    snprintf(place, sizeof place, "%s, line %ld", file, fault.line);
    pmm_fail(failure, PAPI_EINVAL, fault.line ? place : file, fault.cause);
}

void *pmm_resize(struct failure *failure, void *array, size_t count, size_t element_size)
{
    void *resized = realloc(array, (count ? count : 1) * element_size);

    if (!resized)
        pmm_fail(failure, PAPI_ENOMEM, "", "out of memory");
    return resized;
}

void pmm_note_result(struct failure *failure, int result)
{
    if (result == PAPI_ENOSUPP)
        pmm_fail(failure, result, "", "this system has no source for it");
    else if (result == PAPI_ESYS || result == PAPI_EPERM || result == PAPI_ENOMEM)
        pmm_fail(failure, result, "", strerror(errno));
    else if (result != PAPI_OK)
        pmm_fail(failure, result, "", "the system's answer makes no sense");
}

int pmm_failure_result(const struct failure *failure)
{
    if (failure->result != PAPI_OK)
        errno = failure->error_number;
    return failure->result;
}

int pmm_hand_over_failure(const struct failure *failure, papimem_error_t *error)
{
    if (error)
        *error = failure->error;
    return pmm_result(pmm_failure_result(failure));
}

int pmm_refuse_missing_argument(papimem_error_t *error)
{
    return pmm_hand_over_failure(&(struct failure){PAPI_EINVAL, EINVAL, {"an argument is NULL"}}, error);
}
