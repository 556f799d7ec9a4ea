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

int pmm_place_by_hint(struct placement *placement, void **block)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    struct extents extents;
    struct rlimit limit;

    int result = pmm_read_extents(0, &extents);
    if (result != PAPI_OK)
        return result;
    if (getrlimit(RLIMIT_STACK, &limit) != 0)
        return pmm_errno_result();

    /* An unlimited stack still ends where memory does. */
    uint64_t growth = (uint64_t)pmm_bytes_of_pages(_SC_PHYS_PAGES);
    if (limit.rlim_cur != RLIM_INFINITY)
        growth = limit.rlim_cur;
    placement->stack_address = (uintptr_t)(extents.stack_start + extents.stack_size) / page * page;
    placement->stack_floor = extents.stack_start > growth ? (uintptr_t)(extents.stack_start - growth) / page * page : 0;
    placement->low = placement->low ? placement->low : page;
    /* Never MAP_FIXED, which replaces a live mapping on Solaris, and on AIX under XPG_SUS_ENV=ON. */
    placement->mmap_flags = MAP_PRIVATE | MAP_ANON;
    return pmm_place_in_gap(placement, block);
}
