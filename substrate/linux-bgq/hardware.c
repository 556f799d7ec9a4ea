/* The hierarchy. Every compute node has the same chip; its personality gives the clock and the memory. */
#include <errno.h>
#include <spi/include/kernel/process.h>

#include "common/error.h"
#include "substrate/cpu/decoders.h"
#include "substrate/hardware/machine.h"
#include "substrate/linux-bgq/slots.h"

/* A seventeenth core runs only the kernel and its agents. */
enum { CORES = 16, THREADS = 4, CPUS = CORES * THREADS };

static struct cpu_set cpus_from(int first, int count)
{
    struct cpu_set cpus = {0};

    for (int cpu = first; cpu < first + count; cpu++)
        pmm_include_cpu(&cpus, cpu);
    return cpus;
}

/* Each core has its own first level, and all share the second. */
static void add_instances(struct machine *machine, const papimem_cache_t *cache)
{
    int sharers = cache->level == 1 ? THREADS : CPUS;

    for (int first = 0; first < CPUS; first += sharers) {
        struct cpu_set cpus = cpus_from(first, sharers);
        pmm_add_instance(machine, cache, &cpus);
    }
}

int pmm_bgq_hardware(struct machine *machine)
{
    PAPI_hw_info_t *summary = &machine->summary;
    struct cpu_set all = cpus_from(0, CPUS);
    struct core core = {0};
    Personality_t personality;

    if (Kernel_GetPersonality(&personality, sizeof personality) != 0)
        return pmm_system_failure(EINVAL);
    pmm_identify_power(POWER_VERSION_A2, summary);
    summary->cpu_max_mhz = (int)personality.Kernel_Config.FreqMHz;
    summary->sockets = summary->nnodes = 1;
    summary->cores = CORES;
    summary->threads = THREADS;
    machine->hierarchy.architecture = "power";
    machine->hierarchy.memory_size = (long long)personality.DDR_Config.DDRSizeMB << 20;
    machine->hierarchy.page_size = getpagesize();

    pmm_describe_power(POWER_VERSION_A2, &core, MAX_LEVEL);
    pmm_add_like_cpus(machine, CPUS, &core);
    for (size_t i = 0; i < core.cache_count; i++)
        add_instances(machine, &core.caches[i]);
    for (int first = 0; first < CPUS; first += THREADS) {
        struct cpu_set threads = cpus_from(first, THREADS);
        pmm_add_core(machine, &threads);
    }
    pmm_add_socket(machine, &all, CORES);
    pmm_add_node(
        machine,
        (papimem_numa_node_t){.memory_size = machine->hierarchy.memory_size, .side_cache_size = PAPIMEM_UNKNOWN}, &all);
    return pmm_failure_result(&machine->failure);
}
