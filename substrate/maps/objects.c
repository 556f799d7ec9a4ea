#include "substrate/maps/objects.h"

#include <stdlib.h>
#include <string.h>

int pmm_add_object(struct object_set *set, const struct loaded_object *object)
{
    if (set->count == set->capacity) {
        size_t capacity = 2 * set->capacity + 32;
        struct loaded_object *grown = realloc(set->objects, capacity * sizeof *grown);
        if (!grown)
            return PAPI_ENOMEM;
        set->objects = grown;
        set->capacity = capacity;
    }
    set->objects[set->count++] = *object;
    return PAPI_OK;
}

void pmm_set_ranges(PAPI_address_map_t *map, const struct loaded_object *object)
{
    map->text_start = (vptr_t)object->text_start;
    map->text_end = (vptr_t)object->text_end;
    map->data_start = (vptr_t)object->data_start;
    map->data_end = (vptr_t)object->data_end;
    map->bss_start = (vptr_t)object->bss_start;
    map->bss_end = (vptr_t)object->bss_end;
}

/* An address that lies in the object's file: libraries of pure data have no text. */
static uintptr_t object_address(const struct loaded_object *object)
{
    return object->text_start ? object->text_start : object->data_start;
}

static uintptr_t entry_address(const PAPI_address_map_t *entry)
{
    return (uintptr_t)(entry->text_start ? entry->text_start : entry->data_start);
}

static int by_address(const void *left, const void *right)
{
    return (object_address(left) > object_address(right)) - (object_address(left) < object_address(right));
}

int pmm_list_objects(struct object_set *set, PAPI_shlib_info_t *list)
{
    *list = (PAPI_shlib_info_t){0};
    if (set->count == 0)
        return PAPI_OK;
    list->map = calloc(set->count, sizeof *list->map);
    if (!list->map)
        return PAPI_ENOMEM;

    qsort(set->objects, set->count, sizeof *set->objects, by_address);
    for (size_t i = 0; i < set->count; i++) {
        if (i == 0 || by_address(&set->objects[i - 1], &set->objects[i]) != 0)
            pmm_set_ranges(&list->map[list->count++], &set->objects[i]);
    }
    return PAPI_OK;
}

void pmm_reuse_names(struct library_list *list, const struct library_list *earlier)
{
    if (!earlier || !earlier->stamp.known || !list->stamp.known)
        return;
    /* The count of removes will not do here: glibc miscounts them once there are several namespaces. */
    unsigned long long added = list->stamp.adds - earlier->stamp.adds;
    if (added != 0 && added != (unsigned long long)(list->info.count - earlier->info.count))
        return;

    for (int i = 0, old = 0; i < list->info.count; i++) {
        PAPI_address_map_t *entry = &list->info.map[i];
        while (old < earlier->info.count && entry_address(&earlier->info.map[old]) < entry_address(entry))
            old++;
        if (old < earlier->info.count && entry_address(&earlier->info.map[old]) == entry_address(entry))
            memcpy(entry->name, earlier->info.map[old].name, strlen(earlier->info.map[old].name));
    }
}

struct naming {
    pid_t pid;
    PAPI_shlib_info_t *list;
    int next;
    bool trying_data;
    path_of_t path_of;
    struct map_walk walk;
};

/* Points the walk at the next nameless entry; false if there is none. */
static bool aim(struct naming *naming)
{
    for (; naming->next < naming->list->count; naming->next++, naming->trying_data = false) {
        const PAPI_address_map_t *entry = &naming->list->map[naming->next];
        uintptr_t address = naming->trying_data ? (uintptr_t)entry->data_start : entry_address(entry);
        if (!entry->name[0] && address >= naming->walk.from) {
            naming->walk.from = address;
            return true;
        }
    }
    return false;
}

static int take_name(const papimem_mapping_t *mapping, void *context)
{
    struct naming *naming = context;
    PAPI_address_map_t *entry = &naming->list->map[naming->next];
    uintptr_t address = naming->trying_data ? (uintptr_t)entry->data_start : entry_address(entry);

    if (mapping->start <= address && mapping->name[0] == '/')
        naming->path_of(naming->pid, mapping, entry->name);
    /* Text that was moved to huge pages is anonymous, but the data still comes from the file. */
    naming->trying_data = true;
    return !aim(naming);
}

int pmm_name_objects(pid_t pid, PAPI_shlib_info_t *list, mappings_t mappings, path_of_t path_of)
{
    struct naming naming = {.pid = pid, .list = list, .path_of = path_of};

    naming.walk = (struct map_walk){.with_names = true, .visit = take_name, .context = &naming};
    return aim(&naming) ? mappings(pid, &naming.walk) : PAPI_OK;
}
