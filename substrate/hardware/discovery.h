/* Discovery from Linux's files and from CPUID, over any source. It builds on every system, for replays. */
#ifndef SUBSTRATE_HARDWARE_DISCOVERY_H
#define SUBSTRATE_HARDWARE_DISCOVERY_H

#include "substrate/hardware/machine.h"

#define CPU_FOLDER  "sys/devices/system/cpu"
#define NODE_FOLDER "sys/devices/system/node"

/* The source's failure must be the machine's. */
void pmm_discover(struct source *source, struct machine *machine);

/* The rest is shared by discovery's own files. */

/* The CPUs that gave the same answers to CPUID. */
struct x86_sample {
    struct core core;
    struct cpu_set cpus;
};

struct x86_samples {
    size_t count;
    struct x86_sample first; /* apart, so that init allocates nothing */
    struct x86_sample *others;
    bool hybrid;
    bool caches_hold_for_all;
};

struct tree_node {
    uint32_t handle;
    char path[96];
};

/* How the threads of a POWER core, by their place in it, divide a cache among them. */
struct thread_groups {
    int threads; /* 0 if they do not */
    int of_thread[8];
};

struct discovery {
    struct source *source;
    struct machine *machine;
    struct folder cpus;
    struct cpu_set online;
    int reference_cpu;
    const struct family *family;

    bool has_read_cpuinfo;
    struct contents cpuinfo;

    /* What the families keep between CPUs. */
    struct x86_samples x86;
    uint32_t *arm_ids; /* by CPU, where they come from /proc/cpuinfo */
    struct {
        int cpu;
        uint32_t midr;
    } latest_arm_id;
    unsigned power_version;
    struct thread_groups thread_groups[2]; /* for level 1, and for levels 2 and 3 */
    char sparc_name[PAPI_MIN_STR_LEN];
    bool has_common;
    struct core common;
    size_t tree_node_count;
    struct tree_node *tree_nodes;
};

/* A CPU family. */
struct family {
    const char *architecture;
    /* If the machine is of this family, sets its identity in the summary and says so. */
    bool (*recognize)(struct discovery *discovery);
    /* Adds to what the cache folders of a CPU gave. May be NULL. */
    void (*describe)(struct discovery *discovery, int cpu, struct core *core);
    /* A number that only cores of the same design share, or 0. May be NULL. */
    long long (*design)(struct discovery *discovery, int cpu);
};

/* families.c. Never NULL: the last family takes anything. */
const struct family *pmm_recognize_family(struct discovery *discovery);

/* x86_family.c, arm_family.c. */
void pmm_sample_cpuid(struct discovery *discovery);
bool pmm_recognize_x86(struct discovery *discovery);
void pmm_describe_x86_cpu(struct discovery *discovery, int cpu, struct core *core);
bool pmm_recognize_arm(struct discovery *discovery);
long long pmm_arm_design(struct discovery *discovery, int cpu);
void pmm_describe_arm_cpu(struct discovery *discovery, int cpu, struct core *core);

/* discovery.c. The text of /proc/cpuinfo, or only its start where CPUID has told the rest; "" if it is absent. */
const char *pmm_cpuinfo(struct discovery *discovery);
/* A decimal figure of /proc/cpuinfo, or 0. */
int pmm_cpuinfo_figure(struct discovery *discovery, const char *key);

/* cpus.c. Adds the CPUs in the scope, and their caches. */
void pmm_discover_cpus(struct discovery *discovery);

/* sharers.c. The first takes from a cache's list the other threads of `cpu`'s core that have a cache of their own.
 * The second runs once all instances and sockets are added. */
void pmm_keep_thread_group(const struct discovery *discovery, int cpu, int level, struct cpu_set *sharers);
void pmm_regroup_by_id(const struct discovery *discovery);

/* topology.c, memory.c. */
void pmm_discover_topology(struct discovery *discovery);
void pmm_discover_memory(struct discovery *discovery);

/* device_tree.c. Each adds a CPU node's caches and TLBs, and follows its links to those that `known` has no size
 * for. A TLB that the node does not split stands at `tlb_level`. */
void pmm_add_tree_node_of_cpu(struct discovery *discovery, int cpu, struct core *core);
void pmm_add_first_tree_node(struct discovery *discovery, const struct core *known, int tlb_level, struct core *core);
bool pmm_tree_is_of_power(const struct discovery *discovery);
/* Sets discovery->thread_groups. */
void pmm_read_thread_groups(struct discovery *discovery);
/* 0 if the node has no clock. */
int pmm_tree_mhz(struct discovery *discovery, int cpu);

#endif
