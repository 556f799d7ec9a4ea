/* The record that a substrate's hardware slot fills. The least that a port does is
 *
 *     struct core core = {0};
 *     pmm_add_cache(&core, PAPIMEM_FROM_SYSTEM, (struct cache_facts){.level = 1, .type = DATA, .size = bytes});
 *     pmm_describe_power(version, &core, MAX_LEVEL);
 *     pmm_identify_power(version, &machine->summary);
 *     machine->hierarchy.architecture = "power";
 *     pmm_add_like_cpus(machine, count, &core);
 *     return pmm_failure_result(&machine->failure);
 *
 * No call here returns a failure: the first is kept in `failure`. */
#ifndef SUBSTRATE_HARDWARE_MACHINE_H
#define SUBSTRATE_HARDWARE_MACHINE_H

#include "substrate/cpu/core.h"
#include "substrate/source.h"

#define MAX_KINDS 64

struct kind {
    struct core core;
    struct cpu_set cpus;
    int first_cpu;
};

struct machine {
    /* A substrate sets architecture and the three sizes, if it knows them; pmm_finish_machine sets the rest. */
    papimem_hierarchy_t hierarchy;
    /* A substrate sets what it knows of the identity, clock and topology; 0 is unknown. pmm_finish_machine fills
     * in mem_hierarchy, the fields that repeat others, and totalcpus and ncpu where they are 0. */
    PAPI_hw_info_t summary;
    enum scope scope; /* for REFERENCE_CPU only the summary is used, and only the first CPU need be added */
    struct failure failure;

    /* The rest belongs to the calls below. */
    bool has_reference;
    struct core reference;
    struct cpu_set cpus;
    struct kind *kinds;
    papimem_core_kind_t *public_kinds;
    papimem_cache_t *instances;
    papimem_socket_t *sockets;
    papimem_cpus_t *cores;
    papimem_cache_total_t *totals;
    papimem_numa_node_t *nodes;
    papimem_huge_page_t *huge_pages;
};

void pmm_begin_machine(struct machine *machine, enum scope scope);
/* Gives the first failure, if any, with its errno. */
int pmm_finish_machine(struct machine *machine);
void pmm_release_machine(struct machine *machine);

/* The first CPU added is the reference. PAPIMEM_UNKNOWN as the number adds only a kind of core. */
void pmm_add_cpu(struct machine *machine, int cpu, const struct core *core);
/* CPUs 0 to count - 1, all alike. A count of 0 is unknown. */
void pmm_add_like_cpus(struct machine *machine, int count, const struct core *core);

/* All optional. Each CPU may be in one socket, in one core, and in one instance of each cache. */
void pmm_add_instance(struct machine *machine, const papimem_cache_t *cache, const struct cpu_set *cpus);
void pmm_add_socket(struct machine *machine, const struct cpu_set *cpus, int cores);
void pmm_add_core(struct machine *machine, const struct cpu_set *cpus);
void pmm_add_node(struct machine *machine, papimem_numa_node_t node, const struct cpu_set *cpus);
void pmm_add_huge_page(struct machine *machine, long long size, long long pool_pages);

/* The last instance takes the place of the one that is removed. */
void pmm_remove_instance(struct machine *machine, size_t index);
/* Its place among the sockets added so far, or PAPIMEM_UNKNOWN. */
int pmm_socket_of(const struct machine *machine, int cpu);

/* Whole machines, for systems without sysfs. Each sets the architecture and the identity, and adds the CPUs. */

/* From the terminated output of `prtconf -pv`; also sets the clock and memory_size. PAPI_EINVAL if it is damaged. */
void pmm_describe_by_prtconf(struct machine *machine, const char *text);
/* From CPUID on the present CPU, taken to hold for all. False, with nothing done, in a build that is not for x86. */
bool pmm_describe_by_cpuid(struct machine *machine, int cpu_count);

/* PAPI's view of a core. */
void pmm_summarize_core(const struct core *core, PAPI_mh_info_t *summary);

#endif
