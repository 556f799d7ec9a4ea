#include "substrate/aix/map.h"

#include <errno.h>
#include <string.h>

#include "common/error.h"
#include "common/text.h"
#include "substrate/aix/slots.h"
#include "substrate/maps/walk.h"

/* Newer headers have a field of types where older ones have these two bits. */
#ifndef MA_TYPE_MASK
#define MA_TYPE_MASK (MA_MAINEXEC | MA_KERNTEXT)
#endif

static bool has_type(const prmap_t *record, uint32_t type)
{
    return (record->pr_mflags & MA_TYPE_MASK) == type;
}

bool pmm_is_library_text(const prmap_t *record)
{
    return record->pr_pathoff && (record->pr_mflags & (MA_EXEC | MA_WRITE)) == MA_EXEC &&
           !has_type(record, MA_MAINEXEC) && !has_type(record, MA_KERNTEXT);
}

/* A Shell sort, as qsort may allocate. */
static void sort_by_address(prmap_t *records, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t i = gap; i < count; i++) {
            prmap_t moving = records[i];
            size_t at = i;
            for (; at >= gap && (uintptr_t)records[at - gap].pr_vaddr > (uintptr_t)moving.pr_vaddr; at -= gap)
                records[at] = records[at - gap];
            records[at] = moving;
        }
    }
}

static bool holds_two_strings(const struct room *room, size_t offset)
{
    for (int i = 0; i < 2 && offset <= room->size; i++)
        offset += strnlen((const char *)room->bytes + offset, room->size - offset) + 1;
    return offset <= room->size;
}

/* False if the file stops before the empty record, or before a name. */
static bool find_end(struct aix_map *map)
{
    const prmap_t *bound = map->begin + map->room.size / sizeof *bound;

    for (map->end = map->begin; map->end < bound; map->end++) {
        if (!map->end->pr_size && !map->end->pr_vaddr)
            return true;
        if (map->end->pr_pathoff && !holds_two_strings(&map->room, map->end->pr_pathoff))
            break;
    }
    return false;
}

int pmm_read_aix_map(pid_t pid, struct aix_map *map)
{
    int result = pmm_read_whole(pid, "map", &map->room);

    if (result != PAPI_OK)
        return result;
    map->begin = map->room.bytes;
    if (!find_end(map)) {
        pmm_release_room(&map->room);
        return pmm_system_failure(EBADMSG);
    }
    sort_by_address(map->begin, (size_t)(map->end - map->begin));
    return PAPI_OK;
}

const char *pmm_aix_object(const struct aix_map *map, const prmap_t *record)
{
    return record->pr_pathoff ? (const char *)map->room.bytes + record->pr_pathoff : NULL;
}

bool pmm_aix_object_name(const char *object, char name[PAPI_HUGE_STR_LEN])
{
    const char *member = object + strlen(object) + 1;
    const char *parts[] = {object, "(", member, ")"};
    size_t length = 0;

    for (int i = 0; i < (*member ? 4 : 1); i++) {
        if (!pmm_copy_text(name + length, PAPI_HUGE_STR_LEN - length, parts[i]))
            return false;
        length += strlen(parts[i]);
    }
    return true;
}

static const char *label_of(const prmap_t *record)
{
    if (has_type(record, MA_KERNTEXT))
        return "[kernel]";
    return record->pr_mflags & MA_STACK ? "[stack]" : record->pr_mflags & MA_BREAK ? "[heap]" : "";
}

static bool visit(const struct aix_map *map, const prmap_t *record, struct map_walk *walk)
{
    char name[PAPI_HUGE_STR_LEN];
    const char *object = pmm_aix_object(map, record);
    papimem_mapping_t mapping = {
        .start = (uintptr_t)record->pr_vaddr,
        .end = (uintptr_t)record->pr_vaddr + record->pr_size,
        .offset = record->pr_off,
        .flags = pmm_mapping_flags(record->pr_mflags),
        .name = !walk->with_names ? ""
                : object          ? name
                                  : label_of(record),
    };

    if (mapping.name == name && !pmm_aix_object_name(object, name))
        mapping.flags |= PAPIMEM_NAME_CUT;
    return record->pr_size == 0 || pmm_visit_mapping(walk, &mapping);
}

int pmm_aix_mappings(pid_t pid, struct map_walk *walk)
{
    struct aix_map map;
    int result = pmm_read_aix_map(pid, &map);

    if (result != PAPI_OK)
        return result;
    for (const prmap_t *record = map.begin; record < map.end && visit(&map, record, walk); record++)
        continue;
    pmm_release_room(&map.room);
    return PAPI_OK;
}
