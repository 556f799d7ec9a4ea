/* From the objects that a loader holds to PAPI's library list. */
#ifndef SUBSTRATE_MAPS_OBJECTS_H
#define SUBSTRATE_MAPS_OBJECTS_H

#include "substrate/maps/walk.h"

/* An absent range is 0 to 0. */
struct loaded_object {
    uintptr_t text_start;
    uintptr_t text_end;
    uintptr_t data_start;
    uintptr_t data_end;
    uintptr_t bss_start;
    uintptr_t bss_end;
};

/* Start zeroed; free `objects` when done. */
struct object_set {
    struct loaded_object *objects;
    size_t count;
    size_t capacity;
};

int pmm_add_object(struct object_set *set, const struct loaded_object *object);

/* Sets the ranges and leaves the name. */
void pmm_set_ranges(PAPI_address_map_t *map, const struct loaded_object *object);

/* Lists each object once, by address, with empty names. Sorts the set. */
int pmm_list_objects(struct object_set *set, PAPI_shlib_info_t *list);

/* Copies the names of `earlier` if the stamps prove that no object can have been replaced by another. */
void pmm_reuse_names(struct library_list *list, const struct library_list *earlier);

/* Turns a mapping's name into its file's path. */
typedef void (*path_of_t)(pid_t pid, const papimem_mapping_t *mapping, char path[PAPI_HUGE_STR_LEN]);

/* Gives each nameless entry of a list, which is in address order, the path of the file that is mapped there. */
int pmm_name_objects(pid_t pid, PAPI_shlib_info_t *list, mappings_t mappings, path_of_t path_of);

#endif
