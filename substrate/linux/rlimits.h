/* The resource limits that make an allocation fail. */
#ifndef SUBSTRATE_LINUX_RLIMITS_H
#define SUBSTRATE_LINUX_RLIMITS_H

#include "papimem.h"

/* Sets size_limit and heap_limit, each to a number or PAPIMEM_UNLIMITED. */
int pmm_read_rlimits(pid_t pid, papimem_limit_t *limit);

#endif
