/* /proc/PID/map: records in no order, an empty one, then the names that they point to. It is sure to list only
 * the text and data of loaded objects. Signal-safe. */
#ifndef SUBSTRATE_AIX_MAP_H
#define SUBSTRATE_AIX_MAP_H

#include <sys/procfs.h>

#include "papi.h"
#include "substrate/aix-solaris/records.h"

struct aix_map {
    struct room room;
    prmap_t *begin; /* by address */
    prmap_t *end;
};

/* Release the room after PAPI_OK. */
int pmm_read_aix_map(pid_t pid, struct aix_map *map);

/* A path, its NUL, and an archive member's name or ""; or NULL if the record is not of a loaded object. */
const char *pmm_aix_object(const struct aix_map *map, const prmap_t *record);

/* Writes such a pair as ldd does: /usr/lib/libc.a(shr_64.o). False if it was cut. */
bool pmm_aix_object_name(const char *object, char name[PAPI_HUGE_STR_LEN]);

bool pmm_is_library_text(const prmap_t *record);

#endif
