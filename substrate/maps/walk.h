/* What every source of an address map shares. Signal-safe. */
#ifndef SUBSTRATE_MAPS_WALK_H
#define SUBSTRATE_MAPS_WALK_H

#include "common/lines.h"
#include "substrate/substrate.h"

typedef int (*mappings_t)(pid_t pid, struct map_walk *walk);

/* Room for a line of maps that holds the longest usual path. */
#define MAPS_BUFFER_SIZE (4096 + 256)

/* Hands one mapping to the visitor, less what it has seen already. False once the visitor has had enough. */
bool pmm_visit_mapping(struct map_walk *walk, papimem_mapping_t *mapping);

/* Walks text in the format of Linux's /proc/PID/maps. Sets *finished if the visitor stopped it. */
int pmm_walk_maps_text(struct lines *lines, struct map_walk *walk, bool *finished);

#endif
