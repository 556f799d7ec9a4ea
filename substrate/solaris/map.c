#include "substrate/solaris/map.h"

#include <errno.h>
#include <string.h>
#include <sys/mkdev.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "substrate/maps/walk.h"
#include "substrate/solaris/slots.h"

_Static_assert(offsetof(prxmap_t, pr_size) == offsetof(prmap_t, pr_size), "the two records begin alike");

/* No record marks the end, but a map that stops below the stack was cut. The kernel's own processes have neither. */
static bool is_whole(const struct solaris_map *map, size_t record_size)
{
    if (map->room.size % record_size != 0 || map->count == 0)
        return map->room.size == 0 && map->extents.stack_size == 0;
    const prmap_t *last = (const void *)((const char *)map->room.bytes + map->room.size - record_size);
    return last->pr_vaddr + last->pr_size > map->extents.stack_start;
}

int pmm_read_solaris_map(pid_t pid, const char *name, size_t record_size, struct solaris_map *map)
{
    int result = pmm_read_extents(pid, &map->extents);

    if (result == PAPI_OK)
        result = pmm_read_whole(pid, name, &map->room);
    if (result != PAPI_OK)
        return result;
    bool lists_room = map->room.mapped && (pid == 0 || pid == getpid());
    map->room_start = lists_room ? (uintptr_t)map->room.bytes : 0;
    map->room_end = lists_room ? map->room_start + map->room.capacity : 0;
    map->count = map->room.size / record_size;
    if (is_whole(map, record_size))
        return PAPI_OK;
    pmm_release_room(&map->room);
    return pmm_system_failure(EBADMSG);
}

static bool overlap(uint64_t start, uint64_t size, uint64_t other_start, uint64_t other_size)
{
    return start < other_start + other_size && other_start < start + size;
}

bool pmm_is_stack(const struct solaris_map *map, uintptr_t start, size_t size)
{
    return overlap(start, size, map->extents.stack_start, map->extents.stack_size);
}

static struct proc_path path_in(pid_t pid, const char *folder, const char *mapname)
{
    struct proc_path path = pmm_procfs_path(pid, folder);

    pmm_extend_path(&path, mapname);
    return path;
}

struct proc_path pmm_object_path(pid_t pid, const char *mapname)
{
    return path_in(pid, "object/", mapname);
}

int pmm_solaris_path_of(pid_t pid, const char *mapname, char path[PAPI_HUGE_STR_LEN])
{
    ssize_t length = readlink(path_in(pid, "path/", mapname).text, path, PAPI_HUGE_STR_LEN - 1);

    path[length < 0 ? 0 : length] = '\0';
    return length < 0 && errno != ENOENT ? pmm_errno_result() : PAPI_OK;
}

/* A file's mappings follow each other, so the last one that was looked up is kept. */
struct mapped_file {
    const char *mapname;
    struct stat status;
    char path[PAPI_HUGE_STR_LEN];
};

/* xmap has the device and inode too, but to write it the kernel visits every page. */
static int look_up(pid_t pid, const char *mapname, bool with_path, struct mapped_file *file)
{
    if (strcmp(mapname, file->mapname) == 0)
        return PAPI_OK;
    *file = (struct mapped_file){.mapname = mapname};
    if (!*mapname)
        return PAPI_OK;
    if (stat(pmm_object_path(pid, mapname).text, &file->status) != 0 && errno != ENOENT)
        return pmm_errno_result();
    return with_path ? pmm_solaris_path_of(pid, mapname, file->path) : PAPI_OK;
}

static const char *label_of(const struct solaris_map *map, const prmap_t *record)
{
    if (pmm_is_stack(map, record->pr_vaddr, record->pr_size))
        return "[stack]";
    return overlap(record->pr_vaddr, record->pr_size, map->extents.heap_start, map->extents.heap_size) ? "[heap]" : "";
}

/* Leaves out our own room, which the kernel may have joined to its neighbours. */
static bool visit_around_room(const struct solaris_map *map, papimem_mapping_t *mapping, struct map_walk *walk)
{
    papimem_mapping_t below = *mapping;

    if (mapping->start >= map->room_end || mapping->end <= map->room_start)
        return pmm_visit_mapping(walk, mapping);
    below.end = map->room_start;
    mapping->start = map->room_end;
    return (below.start >= below.end || pmm_visit_mapping(walk, &below)) &&
           (mapping->start >= mapping->end || pmm_visit_mapping(walk, mapping));
}

static int walk_records(pid_t pid, const struct solaris_map *map, struct map_walk *walk)
{
    struct mapped_file file = {.mapname = ""};
    const prmap_t *records = map->room.bytes;

    for (const prmap_t *record = records; record < records + map->count; record++) {
        if (record->pr_vaddr + record->pr_size <= walk->from)
            continue;
        int result = look_up(pid, record->pr_mapname, walk->with_names, &file);
        if (result != PAPI_OK)
            return result;

        papimem_mapping_t mapping = {
            .start = record->pr_vaddr,
            .end = record->pr_vaddr + record->pr_size,
            .offset = *file.mapname ? (uint64_t)record->pr_offset : 0,
            .inode = file.status.st_ino,
            .device_major = major(file.status.st_dev),
            .device_minor = minor(file.status.st_dev),
            .flags = pmm_mapping_flags((unsigned)record->pr_mflags),
            .name = *file.mapname || !walk->with_names ? file.path : label_of(map, record),
        };
        if (!visit_around_room(map, &mapping, walk))
            break;
    }
    return PAPI_OK;
}

int pmm_solaris_mappings(pid_t pid, struct map_walk *walk)
{
    struct solaris_map map;
    int result = pmm_read_solaris_map(pid, "map", sizeof(prmap_t), &map);

    if (result != PAPI_OK)
        return result;
    result = walk_records(pid, &map, walk);
    pmm_release_room(&map.room);
    return result;
}
