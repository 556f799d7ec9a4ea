/* The address map: from the PROCMAP_QUERY ioctl of Linux 6.11, else from the text of maps. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "common/error.h"
#include "substrate/linux/kept.h"
#include "substrate/linux/slots.h"
#include "substrate/maps/walk.h"

/* struct procmap_query, which older headers lack. */
struct map_query {
    uint64_t size;
    uint64_t options;
    uint64_t address;
    uint64_t start;
    uint64_t end;
    uint64_t flags; /* the low four bits are those of PAPIMEM_READ to PAPIMEM_SHARED */
    uint64_t page_size;
    uint64_t offset;
    uint64_t inode;
    uint32_t device_major;
    uint32_t device_minor;
    uint32_t name_size;
    uint32_t build_id_size;
    uint64_t name;
    uint64_t build_id;
};
_Static_assert(sizeof(struct map_query) == 104, "the kernel's layout");

#define MAP_QUERY _IOWR('f', 17, struct map_query)
enum { COVERING_OR_NEXT = 0x10 };

/* A line of text costs half as much as a query for an anonymous mapping, and twice as much for a file's. So once
 * this many more of the one than twice the other have passed, a walk of the whole map starts over in the text. */
enum { ANONYMOUS_LEAD = 128 };

/* False if the text is to take over: it is faster, the kernel is older, or a path is longer than the ioctl gives. */
static bool walk_by_query(struct lines *lines, struct map_walk *walk)
{
    bool whole = true;

    /* Memory checkers do not know that the ioctl writes there, and would report each name in the user's program. */
    if (walk->with_names)
        memset(lines->buffer, 0, lines->size);
    for (long lead = 0; lead < ANONYMOUS_LEAD || !whole;) {
        struct map_query query = {.size = sizeof query, .options = COVERING_OR_NEXT, .address = walk->from};

        whole &= walk->from == walk->visited_end;
        if (walk->with_names) {
            query.name = (uintptr_t)lines->buffer;
            query.name_size = (uint32_t)lines->size;
        }
        if (ioctl(lines->descriptor, MAP_QUERY, &query) != 0)
            return errno == ENOENT;

        papimem_mapping_t mapping = {
            .start = query.start,
            .end = query.end,
            .offset = query.offset,
            .inode = query.inode,
            .device_major = query.device_major,
            .device_minor = query.device_minor,
            .flags = query.flags & (PAPIMEM_READ | PAPIMEM_WRITE | PAPIMEM_EXECUTE | PAPIMEM_SHARED),
            .name = query.name_size ? lines->buffer : "",
        };
        if (!pmm_visit_mapping(walk, &mapping))
            return true;
        lead += query.inode ? -2 : 1;
    }
    return false;
}

static int walk_open_maps(struct lines *lines, void *walk)
{
    bool finished;

    if (walk_by_query(lines, walk))
        return PAPI_OK;
    int result = pmm_walk_maps_text(lines, walk, &finished);
    return result != PAPI_OK || finished ? result : pmm_confirm_whole(lines);
}

int pmm_linux_mappings(pid_t pid, struct map_walk *walk)
{
    char buffer[MAPS_BUFFER_SIZE];
    struct proc_reader reader = {.parse = walk_open_maps, .context = walk, .lines = LINES_IN(buffer)};

    return pmm_read_kept(pid, KEPT_MAPS, &reader);
}
