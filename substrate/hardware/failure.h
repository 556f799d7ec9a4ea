/* The first failure of a long job, so that its steps need not each return a code. */
#ifndef SUBSTRATE_HARDWARE_FAILURE_H
#define SUBSTRATE_HARDWARE_FAILURE_H

#include "papimem.h"
#include "substrate/cpu/fields.h"

/* Start zeroed: a result of PAPI_OK means that nothing has failed. */
struct failure {
    int result;
    int error_number;
    papimem_error_t error;
};

/* Later failures are ignored. The text is "FILE: CAUSE", or the cause alone where `file` is "". */
void pmm_fail(struct failure *failure, int result, const char *file, const char *cause);
/* With the present errno as the cause. */
void pmm_fail_with_errno(struct failure *failure, const char *file);
/* With PAPI_EINVAL, naming the line. */
void pmm_fail_over_text(struct failure *failure, const char *file, struct text_fault fault);

/* Records what a slot returned, since it may fail without saying why. */
void pmm_note_result(struct failure *failure, int result);

/* PAPI_OK, or the first failure's code with errno as it was then. */
int pmm_failure_result(const struct failure *failure);

/* How a public call ends: these set errno and `error`, which may be NULL, and give the call's result. */
int pmm_hand_over_failure(const struct failure *failure, papimem_error_t *error);
int pmm_refuse_missing_argument(papimem_error_t *error);

/* realloc for an array, which records a failure and then gives NULL, leaving the array as it was. */
void *pmm_resize(struct failure *failure, void *array, size_t count, size_t element_size);

#endif
