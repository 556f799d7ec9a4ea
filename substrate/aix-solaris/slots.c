#include "substrate/aix-solaris/slots.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/error.h"
#include "substrate/aix-solaris/records.h"

long long pmm_bytes_of_pages(int name)
{
    long pages = sysconf(name);
    return pages < 0 ? PAPIMEM_UNKNOWN : (long long)pages * sysconf(_SC_PAGESIZE);
}

int pmm_node_limit(pid_t pid, papimem_limit_t *limit)
{
    papimem_process_t process = {0};

    limit->node_total = pmm_bytes_of_pages(_SC_PHYS_PAGES);
    limit->node_available = pmm_bytes_of_pages(_SC_AVPHYS_PAGES);
    /* Only to tell whether it is alive. */
    return pid ? pmm_substrate.process(pid, PAPIMEM_FAULTS, &process) : PAPI_OK;
}

long long pmm_bytes_in_range(papimem_range_t range, uint64_t start, uint64_t size)
{
    uint64_t from = start > range.start ? start : range.start;
    uint64_t to = start + size < range.end ? start + size : range.end;

    return to > from ? (long long)(to - from) : 0;
}

/* Without a limit, a stack or a heap still ends where memory does. */
static uint64_t largest_growth(int resource)
{
    uint64_t memory = (uint64_t)pmm_bytes_of_pages(_SC_PHYS_PAGES);
    struct rlimit limit;

    return getrlimit(resource, &limit) == 0 && limit.rlim_cur < memory ? limit.rlim_cur : memory;
}

static int end_room_at_mapping(const papimem_mapping_t *mapping, void *context)
{
    papimem_range_t *room = context;

    if (mapping->start >= room->start && mapping->start < room->end)
        room->end = mapping->start;
    return mapping->start >= room->start;
}

/* Here malloc has only the break, so a block above that would leave the program out of memory. */
static int place_around_heap(struct placement *placement, papimem_range_t room, uintptr_t page, void **block)
{
    uintptr_t high = placement->high;

    if (room.start >= high || room.end <= placement->low)
        return pmm_place_in_gap(placement, block);
    placement->high = (uintptr_t)room.start;
    int result = placement->low < room.start ? pmm_place_in_gap(placement, block) : PAPI_ENOMEM;
    if (result != PAPI_ENOMEM)
        return result;

    result =
        placement->mappings(0, &(struct map_walk){.from = room.start, .visit = end_room_at_mapping, .context = &room});
    if (result != PAPI_OK)
        return result;
    room.end = (room.end + page - 1) / page * page;
    placement->low = room.end > placement->low ? (uintptr_t)room.end : placement->low;
    placement->high = high;
    return pmm_place_in_gap(placement, block);
}

int pmm_place_by_hint(struct placement *placement, void **block)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uint64_t growth = largest_growth(RLIMIT_STACK);
    struct extents extents;

    int result = pmm_read_extents(0, &extents);
    if (result != PAPI_OK)
        return result;
    placement->stack_address = (uintptr_t)(extents.stack_start + extents.stack_size) / page * page;
    placement->stack_floor = extents.stack_start > growth ? (uintptr_t)(extents.stack_start - growth) / page * page : 0;
    placement->low = placement->low ? placement->low : page;
    placement->mmap_flags |= MAP_PRIVATE | MAP_ANON;

    /* A program that was started through the loader may have no break yet. */
    uint64_t heap_end = (extents.heap_start + extents.heap_size + page - 1) / page * page;
    papimem_range_t room = {heap_end, heap_end ? heap_end + largest_growth(RLIMIT_DATA) : 0};
    return place_around_heap(placement, room, page, block);
}
