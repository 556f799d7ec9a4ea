/* Where the pages are. meminfo tells it of the caller, page by page. For another process there is xmap, which begins a
 * new record wherever the size of the pages' translations changes, and has 0 as that size where there are none. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/error.h"
#include "substrate/aix-solaris/slots.h"
#include "substrate/solaris/map.h"
#include "substrate/solaris/slots.h"

/* Under _XOPEN_SOURCE, older headers leave it out. */
int meminfo(const uint64_t *addresses, int address_count, const unsigned *questions, int question_count,
            uint64_t *answers, unsigned *validity);

enum { PAGE_SIZE_ANSWER, GROUP_ANSWER, ANSWERS };

static bool is_answered(unsigned validity, int answer)
{
    return validity >> (answer + 1) & 1;
}

static void add_resident(papimem_residency_t *residency, long long bytes, uint64_t translation, uint64_t page)
{
    residency->resident += bytes;
    residency->huge += translation > page ? bytes : 0;
}

/* The nodes are locality groups. Which others there are, and which are near, only liblgrp knows. */
static void add_to_node(papimem_residency_t *residency, int group, long long bytes)
{
    papimem_node_bytes_t *node = residency->nodes;
    papimem_node_bytes_t *end = node + residency->node_count;

    while (node < end && node->node < group)
        node++;
    if (node == end || node->node != group) {
        if (residency->node_count == PAPIMEM_MAX_NODES) {
            residency->node_count = PAPIMEM_UNKNOWN;
            return;
        }
        memmove(node + 1, node, (size_t)(end - node) * sizeof *node);
        *node = (papimem_node_bytes_t){group, PAPIMEM_UNKNOWN, 0};
        residency->node_count++;
    }
    node->bytes += bytes;
}

/* `part` is all mapped. */
static int ask_meminfo(papimem_range_t part, uint64_t page, papimem_residency_t *residency)
{
    static const unsigned questions[ANSWERS] = {MEMINFO_VPAGESIZE, MEMINFO_VLGRP};
    uint64_t addresses[MAX_MEMINFO_CNT];
    uint64_t answers[MAX_MEMINFO_CNT][ANSWERS];
    unsigned validity[MAX_MEMINFO_CNT];

    for (uint64_t at = part.start / page * page; at < part.end;) {
        int count = 0;
        for (; count < MAX_MEMINFO_CNT && at < part.end; at += page)
            addresses[count++] = at;
        if (meminfo(addresses, count, questions, ANSWERS, *answers, validity) != 0)
            return pmm_errno_result();
        for (int i = 0; i < count; i++) {
            long long bytes = pmm_bytes_in_range(part, addresses[i], page);
            if (is_answered(validity[i], PAGE_SIZE_ANSWER))
                add_resident(residency, bytes, answers[i][PAGE_SIZE_ANSWER], page);
            if (is_answered(validity[i], GROUP_ANSWER) && residency->node_count >= 0)
                add_to_node(residency, (int)answers[i][GROUP_ANSWER], bytes);
        }
    }
    return PAPI_OK;
}

struct page_reading {
    struct solaris_map map;
    bool is_caller; /* then the records are those of map, else those of xmap */
    size_t record_size;
};

static const prmap_t *record_at(const struct page_reading *reading, size_t index)
{
    return (const void *)((const char *)reading->map.room.bytes + index * reading->record_size);
}

static size_t first_record_above(const struct page_reading *reading, uint64_t address)
{
    size_t low = 0;

    for (size_t high = reading->map.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (record_at(reading, middle)->pr_vaddr + record_at(reading, middle)->pr_size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int add_range(const struct page_reading *reading, papimem_range_t range, papimem_residency_t *residency)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    int result = PAPI_OK;

    for (size_t i = first_record_above(reading, range.start); i < reading->map.count && result == PAPI_OK; i++) {
        const prmap_t *record = record_at(reading, i);
        long long bytes = pmm_bytes_in_range(range, record->pr_vaddr, record->pr_size);
        uint64_t start = record->pr_vaddr > range.start ? record->pr_vaddr : range.start;

        if (bytes == 0)
            break;
        residency->mapped += bytes;
        if (reading->is_caller)
            result = ask_meminfo((papimem_range_t){start, start + (uint64_t)bytes}, page, residency);
        else if (((const prxmap_t *)record)->pr_hatpagesize)
            add_resident(residency, bytes, ((const prxmap_t *)record)->pr_hatpagesize, page);
    }
    return result;
}

/* Leaves out the room that holds the map, if that is a mapping. */
static int look_at(const struct page_reading *reading, papimem_range_t range, papimem_residency_t *residency)
{
    const struct solaris_map *map = &reading->map;
    papimem_range_t below = {range.start, range.end < map->room_start ? range.end : map->room_start};
    papimem_range_t above = {range.start > map->room_end ? range.start : map->room_end, range.end};

    residency->mapped = residency->resident = residency->huge = 0;
    residency->node_count = reading->is_caller ? 0 : PAPIMEM_UNKNOWN;
    int result = add_range(reading, below, residency);
    return result == PAPI_OK ? add_range(reading, above, residency) : result;
}

int pmm_solaris_residency(pid_t pid, struct residency_walk *walk)
{
    struct page_reading reading = {.is_caller = pid == 0 || pid == getpid()};

    reading.record_size = reading.is_caller ? sizeof(prmap_t) : sizeof(prxmap_t);
    int result = pmm_read_solaris_map(pid, reading.is_caller ? "map" : "xmap", reading.record_size, &reading.map);
    if (result != PAPI_OK)
        return result;
    for (size_t i = 0; i < walk->count; i++) {
        result = look_at(&reading, walk->ranges[i], walk->residency);
        if (result != PAPI_OK || !walk->report(walk, i))
            break;
    }
    pmm_release_room(&reading.map.room);
    return result;
}
