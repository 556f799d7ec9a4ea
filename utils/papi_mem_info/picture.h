/* --svg: the machine as nested boxes, and beside them what was measured. */
#ifndef UTILS_PAPI_MEM_INFO_PICTURE_H
#define UTILS_PAPI_MEM_INFO_PICTURE_H

#include "papimem.h"
#include "papimem_measure.h"

/* "-" is standard output, and `measurement` may be NULL. Exits with a complaint if it cannot write. */
void write_picture(const char *path, const papimem_hierarchy_t *hierarchy, const papimem_measurement_t *measurement);

#endif
