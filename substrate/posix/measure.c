/* POSIX has no affinity, page sizes or nodes. Threads inherit whatever binding the process was given. */
#include "substrate/measure.h"

#include <unistd.h>

bool pmm_allowed_cpus(struct cpu_set *cpus)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);

    *cpus = (struct cpu_set){0};
    for (long cpu = 0; cpu < count; cpu++)
        pmm_include_cpu(cpus, cpu);
    return count > 0;
}

bool pmm_stay_on_cpu(int cpu)
{
    (void)cpu;
    return false;
}

void pmm_prefer_pages(void *start, size_t size, bool huge)
{
    (void)start, (void)size, (void)huge;
}

bool pmm_prefer_node(void *start, size_t size, int node)
{
    (void)start, (void)size, (void)node;
    return false;
}
