/* A process's figures and its limit. CNK does not page: a process gets one fixed region, which its heap and its
 * mmaps fill from below and its main stack from above. */
#include <errno.h>
#include <spi/include/kernel/memory.h>
#include <spi/include/kernel/process.h>

#include "common/error.h"
#include "substrate/linux-bgq/slots.h"

enum { MIB = 1024 * 1024 };

struct kernel_region {
    long long heap; /* spans the mmaps and their holes */
    long long highest_heap;
    long long stack;
    long long free;
};

static int read_region(struct kernel_region *region)
{
    /* The forms without EST are refused to all threads but the main one. */
    const struct {
        enum KERNEL_MEMSIZETYPE type;
        long long *figure;
    } queries[] = {
        {KERNEL_MEMSIZE_HEAP, &region->heap},
        {KERNEL_MEMSIZE_HEAPMAX, &region->highest_heap},
        {KERNEL_MEMSIZE_ESTSTACK, &region->stack},
        {KERNEL_MEMSIZE_ESTHEAPAVAIL, &region->free},
    };

    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        uint64_t bytes = 0;
        int error = (int)Kernel_GetMemorySize(queries[i].type, &bytes);
        if (error)
            return pmm_system_failure(error);
        *queries[i].figure = (long long)bytes;
    }
    return PAPI_OK;
}

/* The kernel forgets a deep stack, and a break that has shrunk. */
static long long highest_seen(long long now)
{
    static _Atomic long long highest;
    long long seen = atomic_load(&highest);

    while (seen < now && !atomic_compare_exchange_weak(&highest, &seen, now))
        continue;
    return seen < now ? now : seen;
}

int pmm_bgq_process(pid_t pid, unsigned groups, papimem_process_t *process)
{
    const struct loaded_object *program = pmm_bgq_program();
    long long data = (long long)(program->data_end - program->data_start + program->bss_end - program->bss_start);
    struct kernel_region region = {0};

    (void)groups;
    int result = pmm_is_caller(pid) ? read_region(&region) : PAPI_ENOSUPP;
    if (result != PAPI_OK)
        return result;
    process->page_size = getpagesize();
    /* The ranks of a node share one copy of the text. */
    process->text = process->shared = (long long)(program->text_end - program->text_start);
    process->heap = data + region.heap;
    process->stack = region.stack;
    process->anonymous = process->heap + process->stack;
    process->size = process->resident = process->anonymous + process->shared;
    process->peak = process->high_water_mark = highest_seen(process->size - region.heap + region.highest_heap);
    return PAPI_OK;
}

int pmm_bgq_limit(pid_t pid, papimem_limit_t *limit)
{
    struct kernel_region region = {0};
    Personality_t personality;

    int result = pmm_is_caller(pid) ? read_region(&region) : PAPI_ENOSUPP;
    if (result != PAPI_OK)
        return result;
    if (Kernel_GetPersonality(&personality, sizeof personality) != 0)
        return pmm_system_failure(EINVAL);
    limit->node_total = (long long)personality.DDR_Config.DDRSizeMB * MIB;
    limit->usage = region.heap + region.stack;
    limit->headroom = region.free;
    limit->limit = limit->usage + limit->headroom;
    return PAPI_OK;
}
