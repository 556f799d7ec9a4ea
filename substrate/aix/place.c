/* Placement. AIX may pass over mmap's hint, but unlike POSIX it refuses MAP_FIXED where something is mapped. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "substrate/aix-solaris/slots.h"
#include "substrate/aix/slots.h"

/* Not so in a program that was started with XPG_SUS_ENV=ON. It may have dropped the variable since, so a page of our
 * own is put to the test. */
static bool fixed_replaces_nothing(size_t page)
{
    const char *standard = getenv("XPG_SUS_ENV");

    if (standard && strcmp(standard, "ON") == 0)
        return false;

    void *own = mmap(NULL, page, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (own == MAP_FAILED)
        return false;
    bool refused =
        mmap(own, page, PROT_READ, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) == MAP_FAILED && errno == ENOMEM;
    munmap(own, page);
    return refused;
}

int pmm_aix_place(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct placement placement = {.size = size,
                                  .low = low,
                                  .high = high,
                                  .permissions = permissions,
                                  .mmap_flags = fixed_replaces_nothing(page) ? MAP_FIXED : 0,
                                  .mappings = pmm_aix_mappings,
                                  .probe_unit = page};
    int result = pmm_place_by_hint(&placement, block);

    /* EINVAL is for an address in a segment that mmap may not use. */
    if (result == PAPI_ENOMEM || (result == PAPI_ESYS && errno == EINVAL))
        result = pmm_place_by_chance(
            &(struct placement){size, low, high, permissions, .mmap_flags = MAP_PRIVATE | MAP_ANON}, block);
    return result;
}
