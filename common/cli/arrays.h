/* For the programs, which exit when memory runs out. */
#ifndef COMMON_CLI_ARRAYS_H
#define COMMON_CLI_ARRAYS_H

#include "common/array.h"
#include "common/cli/messages.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Adds an item to an array that pmm_extend grows. */
#define APPEND(array, count, item) \
    (cli_allocated(pmm_extend(&(array), count, sizeof(__typeof__(*(array))))), (array)[(count)++] = (item))

#endif
