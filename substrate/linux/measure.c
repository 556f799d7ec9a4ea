#include "substrate/measure.h"

#include <limits.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From linux/mempolicy.h. The mode shares its word with flags. */
enum { POLICY_PREFERRED = 1, POLICY_BIND = 2, POLICY_MODE_BITS = 0xff };
enum { MAX_NODES = 1024, LONG_BITS = sizeof(long) * CHAR_BIT };

bool pmm_allowed_cpus(struct cpu_set *cpus)
{
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];

    *cpus = (struct cpu_set){0};
    if (sched_getaffinity(0, sizeof sets, sets) != 0)
        return false;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S((size_t)cpu, sizeof sets, sets))
            pmm_include_cpu(cpus, cpu);
    return true;
}

bool pmm_stay_on_cpu(int cpu)
{
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE] = {0};

    CPU_SET_S((size_t)cpu, sizeof sets, sets);
    return sched_setaffinity(0, sizeof sets, sets) == 0;
}

void pmm_prefer_pages(void *start, size_t size, bool huge)
{
    madvise(start, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    /* After a fork in another thread, each store would copy a page and double the footprint. */
    madvise(start, size, MADV_DONTFORK);
}

/* Preferred, not bound: a full node must not wake the OOM killer. The kernel refuses nodes outside the cpuset, but
 * lets a range override a binding such as numactl's, so that is checked here. */
bool pmm_prefer_node(void *start, size_t size, int node)
{
    unsigned long bound[MAX_NODES / LONG_BITS] = {0};
    unsigned long wanted[MAX_NODES / LONG_BITS] = {0};
    int policy = 0;

    if (node < 0 || node >= MAX_NODES || syscall(SYS_get_mempolicy, &policy, bound, MAX_NODES + 1UL, NULL, 0UL) != 0)
        return false;
    wanted[node / LONG_BITS] = 1UL << node % LONG_BITS;
    if ((policy & POLICY_MODE_BITS) == POLICY_BIND && !(bound[node / LONG_BITS] & wanted[node / LONG_BITS]))
        return false;
    return syscall(SYS_mbind, start, size, (long)POLICY_PREFERRED, wanted, MAX_NODES + 1UL, 0UL) == 0;
}
