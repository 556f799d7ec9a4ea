/* Lists of CPUs or nodes. */
#ifndef UTILS_PAPI_MEM_INFO_NUMBERS_H
#define UTILS_PAPI_MEM_INFO_NUMBERS_H

#include <stdio.h>

#include "papimem.h"

/* As Linux writes them: 0-3,8. Gives the width. */
int put_numbers(FILE *stream, papimem_cpus_t list);

#endif
