/* The slots that AIX and Solaris fill alike. */
#ifndef SUBSTRATE_AIX_SOLARIS_SLOTS_H
#define SUBSTRATE_AIX_SOLARIS_SLOTS_H

#include "substrate/maps/gaps.h"

/* What sysconf gives in pages under this name, or PAPIMEM_UNKNOWN. */
long long pmm_bytes_of_pages(int name);

/* The node's total and free memory. Workload classes and resource caps are not read, so the limit stays unknown. */
int pmm_node_limit(pid_t pid, papimem_limit_t *limit);

/* How many of the `size` bytes at `start` lie in the range. */
long long pmm_bytes_in_range(papimem_range_t range, uint64_t start, uint64_t size);

/* Completes a placement whose request, mappings, probe_unit and any mmap_flags of the system's own are set, and
 * carries it out. It keeps clear of where the stack and the heap may grow. */
int pmm_place_by_hint(struct placement *placement, void **block);

#endif
