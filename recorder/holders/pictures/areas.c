#include "recorder/holders/pictures/areas.h"

#include <stdlib.h>
#include <string.h>

#include "papimem.h"
#include "recorder/holders/lines.h"

enum { LARGEST_GUARD = 64 * 1024, ACCESS = PAPIMEM_READ | PAPIMEM_WRITE | PAPIMEM_EXECUTE };

struct address_map {
    papimem_mapping_t *mappings;
    size_t count;
    struct numbering *texts;

    /* The static data of the object that is being passed. */
    const struct static_range *statics;
    size_t static_count;
    const papimem_mapping_t *object;
};

static int keep_mapping(const papimem_mapping_t *mapping, void *context)
{
    struct address_map *map = context;

    APPEND(map->mappings, map->count, *mapping);
    map->mappings[map->count - 1].name = *mapping->name ? kept_text(map->texts, mapping->name) : "";
    return 0;
}

/* The file is read only if it is code, and much writable memory lies where its data would be. */
static void begin_object(struct holder_names *names, pid_t pid, struct address_map *map, const papimem_mapping_t *first)
{
    const papimem_mapping_t *end = map->mappings + map->count;
    uint64_t writable = 0;
    bool is_code = false;

    for (const papimem_mapping_t *next = first; next < end; next++) {
        bool is_bss = !next->inode && next[-1].inode && next[-1].end == next->start;

        if (next->inode != first->inode && !is_bss)
            break;
        is_code |= next->flags & PAPIMEM_EXECUTE;
        writable += next->flags & PAPIMEM_WRITE ? next->end - next->start : 0;
    }
    /* With the medium code model the large data follows a gap. */
    if (!is_code || is_runtime_library(first->name) || (writable < LARGE_STATIC && first != map->mappings))
        return;
    long long module = module_number(names, pid, &(struct module_identity){.inode = first->inode, .path = first->name});
    map->object = first;
    map->static_count = 0;
    if (names->files[module])
        map->statics = static_ranges_of(names->files[module], &map->static_count);
}

static enum holder_kind kind_of_anonymous(const struct address_map *map, const papimem_mapping_t *mapping)
{
    const papimem_mapping_t *before = mapping - (mapping > map->mappings);

    if (strcmp(mapping->name, "[heap]") == 0)
        return HOLDER_HEAP;
    /* Nothing marks a thread's stack but the guard below it. */
    if (begins(mapping->name, "[stack") || (before->end == mapping->start && !(before->flags & ACCESS) &&
                                            !before->inode && before->end - before->start <= LARGEST_GUARD))
        return HOLDER_THREAD_STACKS;
    /* glibc's heaps for further threads are aligned to their greatest size, of which the rest is inaccessible. */
    uint64_t arena = 8 * sizeof(long) == 64 ? 64 << 20 : 1 << 20;
    const papimem_mapping_t *after = mapping + (mapping + 1 < map->mappings + map->count);
    uint64_t end = after->start == mapping->end && !(after->flags & ACCESS) ? after->end : mapping->end;
    return mapping->start % arena == 0 && end % arena == 0 && !*mapping->name ? HOLDER_HEAP : HOLDER_ANONYMOUS;
}

static void add_part(struct areas *areas, struct area area, uint64_t start, uint64_t end)
{
    area.start = start;
    area.end = end;
    if (start < end)
        APPEND(areas->sorted, areas->count, area);
}

static void add_around_statics(struct areas *areas, const struct address_map *map, struct area area)
{
    for (size_t i = 0; i < map->static_count; i++) {
        const struct static_range *range = &map->statics[i];
        uint64_t start = map->object->start + range->start, end = map->object->start + range->end;
        struct area object = {.kind = HOLDER_STATIC, .path = area.path, .is_named = range->name};

        if (end <= area.start || start >= area.end)
            continue;
        object.name = range->name ? range->name : map->object->name;
        start = start > area.start ? start : area.start;
        end = end < area.end ? end : area.end;
        add_part(areas, area, area.start, start);
        add_part(areas, object, start, end);
        area.start = end;
    }
    add_part(areas, area, area.start, area.end);
}

bool find_areas(struct holder_names *names, const struct memory_mounts *mounts, pid_t pid, uint64_t table_address,
                struct areas *areas)
{
    struct address_map map = {.texts = &areas->texts};
    bool found = papimem_walk_mappings(pid, PAPIMEM_WITH_NAMES, keep_mapping, &map) == PAPI_OK && map.count > 0;

    for (const papimem_mapping_t *mapping = map.mappings; found && mapping < map.mappings + map.count; mapping++) {
        struct area area = {.start = mapping->start, .end = mapping->end, .kind = HOLDER_ANONYMOUS};
        enum object_class object = pmm_object_class(mounts, mapping);
        bool is_shared = mapping->flags & PAPIMEM_SHARED;
        bool is_file = mapping->inode && (is_shared || strcmp(mapping->name, "/dev/zero") != 0);
        bool may_be_anonymous = !is_shared && (mapping->flags & PAPIMEM_WRITE);

        areas->has_table |= is_shared && mapping->start == table_address;
        if (is_file && mapping->offset == 0 && !is_shared)
            begin_object(names, pid, &map, mapping);
        if (!(mapping->flags & ACCESS) || begins(mapping->name, "[v") || object == OBJECT_HUGETLB ||
            (is_shared && !is_file))
            continue;
        if (!is_file)
            area.kind = kind_of_anonymous(&map, mapping);
        else
            area.path = object == OBJECT_SHARED ? "" : mapping->name;
        if (!is_file || may_be_anonymous)
            add_around_statics(areas, &map, area);
        else if (*area.path)
            add_part(areas, (struct area){.kind = HOLDER_FILE, .path = area.path}, area.start, area.end);
    }
    free(map.mappings);
    return found;
}

static int compare_with_area(const void *address, const void *area)
{
    uint64_t wanted = *(const uint64_t *)address;
    return (wanted >= ((const struct area *)area)->end) - (wanted < ((const struct area *)area)->start);
}

struct area *area_at(const struct areas *areas, uint64_t address)
{
    return areas->count ? bsearch(&address, areas->sorted, areas->count, sizeof *areas->sorted, compare_with_area)
                        : NULL;
}

void free_areas(struct areas *areas)
{
    free(areas->sorted);
    free_numbering(&areas->texts);
}
