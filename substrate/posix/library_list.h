/* Building a library list where the system gives each object together with its name. */
#ifndef SUBSTRATE_POSIX_LIBRARY_LIST_H
#define SUBSTRATE_POSIX_LIBRARY_LIST_H

#include "substrate/maps/objects.h"

/* The list starts zeroed. */
int pmm_append_library(PAPI_shlib_info_t *list, const struct loaded_object *object, const char *name);

/* Sorts the list, or frees it if `result` is a failure. Returns `result`. */
int pmm_finish_libraries(PAPI_shlib_info_t *list, int result);

#endif
