#include "rtheap.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#include "papimem.h"

int DYNINSTheap_align = 4;
Address DYNINSTheap_loAddr = 0x10000;
Address DYNINSTheap_hiAddr = ~0UL;
int DYNINSTheap_mmapFlags = MAP_ANON | MAP_PRIVATE;

RT_Boolean DYNINSTheap_useMalloc(void *low, void *high)
{
    (void)low, (void)high;
    return false;
}

int DYNINSTheap_mmapFdOpen(void)
{
    return open("/dev/zero", O_RDWR | O_CLOEXEC);
}

void DYNINSTheap_mmapFdClose(int descriptor)
{
    close(descriptor);
}

struct filling {
    dyninstmm_t *entries;
    unsigned count;
    bool overflowed;
};

static int add_entry(const papimem_mapping_t *mapping, void *context)
{
    struct filling *filling = context;

    filling->overflowed = filling->count == DYNINST_MAP_ENTRIES;
    if (!filling->overflowed)
        filling->entries[filling->count++] =
            (dyninstmm_t){(Address)mapping->start, (unsigned long)(mapping->end - mapping->start)};
    return filling->overflowed;
}

int DYNINSTgetMemoryMap(unsigned *count, dyninstmm_t **map)
{
    struct filling filling = {.entries = map ? *map : NULL};

    if (!count || !filling.entries || papimem_walk_mappings(0, 0, add_entry, &filling) != PAPI_OK)
        return -1;
    *count = filling.count;
    return !filling.overflowed;
}

static void *allocate(size_t size, uintptr_t low, uintptr_t high)
{
    uintptr_t from = low > DYNINSTheap_loAddr ? low : DYNINSTheap_loAddr;
    uintptr_t to = high < DYNINSTheap_hiAddr ? high : DYNINSTheap_hiAddr;
    void *block;

    while (papimem_alloc_within(size, from, to, PAPIMEM_READ | PAPIMEM_WRITE | PAPIMEM_EXECUTE, &block) == PAPI_OK) {
        /* Dyninst's mutator looks at the low 32 bits alone, and would take these zeros for a failure. */
        if ((uint32_t)(uintptr_t)block != 0)
            return block;
        from = (uintptr_t)block + 1;
        papimem_free(block);
    }
    return NULL;
}

void *DYNINSTos_malloc(size_t size, void *low, void *high)
{
    void *block = NULL;

    if (DYNINSTheap_align > 0 && size % (size_t)DYNINSTheap_align != 0)
        return (void *)-1;
    size = size ? size : 1;
#ifdef __x86_64__
    /* Dyninst maps with MAP_32BIT here: in reach of a 32-bit displacement from the program, and clear of its heap. */
    const uintptr_t gib = 1U << 30;
    if (!low)
        block = allocate(size, gib, (uintptr_t)high < 2 * gib ? (uintptr_t)high : 2 * gib);
#endif
    return block ? block : allocate(size, (uintptr_t)low, (uintptr_t)high);
}

int DYNINSTos_free(void *block)
{
    int result = papimem_free(block);
    return result == PAPI_OK || result == PAPI_EINVAL ? 0 : -1;
}
