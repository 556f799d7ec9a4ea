/* Where the pages are, as far as mincore tells: whether they are in memory, and only of the caller. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/error.h"
#include "substrate/aix-solaris/slots.h"
#include "substrate/aix/slots.h"

/* mincore fails alike for a hole and for memory that it cannot answer for, so either leaves the figures unknown. */
static int look_at(papimem_range_t range, papimem_residency_t *residency)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    long long resident = 0;
    char pages[1024];

    if (range.end > INT64_MAX)
        return PAPI_OK;
    for (uint64_t at = range.start / page * page; at < range.end && range.start < range.end;) {
        uint64_t size = range.end - at < sizeof pages * page ? range.end - at : sizeof pages * page;
        if (mincore((char *)(uintptr_t)at, (size_t)size, pages) != 0)
            return errno == ENOMEM ? PAPI_OK : pmm_errno_result();
        for (size_t i = 0; i * page < size; i++, at += page)
            resident += pages[i] & 1 ? pmm_bytes_in_range(range, at, page) : 0;
    }
    residency->mapped = (long long)(range.end - range.start);
    residency->resident = resident;
    return PAPI_OK;
}

int pmm_aix_residency(pid_t pid, struct residency_walk *walk)
{
    papimem_process_t process = {0};
    int result = pmm_aix_process(pid, PAPIMEM_RESIDENT, &process);

    for (size_t i = 0; i < walk->count && result == PAPI_OK; i++) {
        if (walk->ranges[i].start == 0 && walk->ranges[i].end == UINT64_MAX)
            walk->residency->resident = process.resident;
        else if (pid == 0 || pid == getpid())
            result = look_at(walk->ranges[i], walk->residency);
        if (result != PAPI_OK || !walk->report(walk, i))
            break;
    }
    return result;
}
