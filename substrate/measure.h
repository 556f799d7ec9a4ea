/* What timing the hierarchy asks of a system beyond POSIX. substrate/posix/measure.c serves a port that has none of it.
 * Each call acts on the calling thread or its memory alone. */
#ifndef SUBSTRATE_MEASURE_H
#define SUBSTRATE_MEASURE_H

#include <stddef.h>

#include "substrate/cpu/cpu_set.h"

/* False, with errno set, if the system would not tell. */
bool pmm_allowed_cpus(struct cpu_set *cpus);
/* False if the thread may still move. */
bool pmm_stay_on_cpu(int cpu);

/* These two are for memory that is not yet touched, and the system may overrule them. */
void pmm_prefer_pages(void *start, size_t size, bool huge);
/* False if the thread may not use that node's memory. */
bool pmm_prefer_node(void *start, size_t size, int node);

#endif
