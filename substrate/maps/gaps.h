/* Placing a block in a gap of the address map, for any system whose mmap honours a free hint. */
#ifndef SUBSTRATE_MAPS_GAPS_H
#define SUBSTRATE_MAPS_GAPS_H

#include "substrate/maps/walk.h"

/* Sizes and addresses are multiples of the page size. */
struct placement {
    size_t size;
    uintptr_t low; /* not 0, which mmap takes as no hint at all */
    uintptr_t high;
    unsigned permissions;
    int mmap_flags; /* private and anonymous, and none that would replace a mapping */
    mappings_t mappings;
    /* 0 if the map is whole. Else the page size: the map leaves mappings out and does not round the rest to pages,
     * so each gap is tried at up to 4,096 evenly spaced addresses. */
    uintptr_t probe_unit;
    /* Optional: whether a range has no gap, where that is quicker to learn than to walk it. */
    bool (*is_all_mapped)(uintptr_t start, size_t size);

    /* The main stack holds stack_address, and may grow down to stack_floor unless a mapping is in its way. */
    uintptr_t stack_address;
    uintptr_t stack_floor;
};

/* Takes the lowest gap that fits. Returns as the substrate's place slot does. */
int pmm_place_in_gap(const struct placement *placement, void **block);

/* Takes the place that the system chooses, if that lies in the range. */
int pmm_place_by_chance(const struct placement *placement, void **block);

#endif
