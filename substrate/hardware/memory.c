/* NUMA nodes, their memory, and the sizes of pages. */
#include <string.h>

#include "substrate/hardware/discovery.h"

enum { MAX_HUGE_PAGE_SIZES = 64 };

/* From a line such as "MemTotal: 16 kB" or "Node 0 MemTotal: 16 kB". */
static long long size_after(const char *text, const char *key)
{
    const char *value = strstr(text, key);

    if (!value)
        return PAPIMEM_UNKNOWN;
    value = pmm_skip_blanks(value + strlen(key));
    return pmm_take_size(&value);
}

static void add_node(struct discovery *discovery, const struct folder *nodes, int number)
{
    papimem_numa_node_t node = {.number = number};
    struct folder folder;
    struct contents meminfo;
    struct cpu_set cpus;

    pmm_enter_numbered(nodes, "node", number, "", &folder);
    pmm_read_cpus(&folder, "cpulist", "cpumap", &cpus);
    pmm_intersect_cpus(&cpus, &discovery->online);
    pmm_read(&folder, "meminfo", START_OF_TEXT, &meminfo);
    node.memory_size = size_after(meminfo.bytes, "MemTotal:");
    node.side_cache_size = pmm_read_figure(&folder, "memory_side_cache/index1/size");
    pmm_add_node(discovery->machine, node, &cpus);
    pmm_release(&meminfo);
    pmm_leave(&folder);
}

/* Nodes of memory alone, as GPUs and CXL devices make, do not divide the CPUs. */
static int count_nodes_with_cpus(const struct folder *root, int node_count)
{
    struct cpu_set numbers;

    if (node_count == 1 || !pmm_read_cpus(root, NODE_FOLDER "/has_cpu", NULL, &numbers) ||
        pmm_count_cpus(&numbers) == 0)
        return node_count;
    return pmm_count_cpus(&numbers);
}

static void discover_nodes(struct discovery *discovery)
{
    struct machine *machine = discovery->machine;
    PAPI_hw_info_t *summary = &machine->summary;
    const struct folder *root = &discovery->source->root;
    struct folder nodes = {.descriptor = -1};
    struct cpu_set numbers;
    bool listed = pmm_read_cpus(root, NODE_FOLDER "/online", NULL, &numbers);

    if (!listed || machine->scope == EVERY_CPU)
        pmm_enter(root, NODE_FOLDER, &nodes);
    if (!listed)
        pmm_list_numbered(&nodes, "node", &numbers);
    summary->nnodes = pmm_count_cpus(&numbers);
    if (machine->scope == EVERY_CPU)
        FOR_EACH_CPU (number, &numbers)
            add_node(discovery, &nodes, number);

    /* A kernel built without NUMA has no such folder, and one node. */
    if (summary->nnodes == 0 && discovery->cpus.descriptor >= 0) {
        papimem_numa_node_t only = {.memory_size = machine->hierarchy.memory_size, .side_cache_size = PAPIMEM_UNKNOWN};
        pmm_add_node(machine, only, &discovery->online);
        summary->nnodes = 1;
    }
    if (summary->nnodes > 0) {
        int divisor = count_nodes_with_cpus(root, summary->nnodes);
        summary->ncpu = (summary->totalcpus + divisor - 1) / divisor;
    }
    pmm_leave(&nodes);
}

static void add_huge_page(const struct folder *pools, const char *name, void *context)
{
    struct machine *machine = context;
    const char *rest = name;
    long long size = pmm_take_word(&rest, "hugepages-") ? pmm_take_size(&rest) : 0;
    struct folder pool;

    if (machine->hierarchy.huge_page_count == MAX_HUGE_PAGE_SIZES)
        pmm_reject(pools, "", "has more than 64 sizes");
    if (size <= 0)
        return;
    pmm_enter(pools, name, &pool);
    pmm_add_huge_page(machine, size, pmm_read_figure(&pool, "nr_hugepages"));
    pmm_leave(&pool);
}

static void discover_pages(struct discovery *discovery, const char *meminfo)
{
    struct machine *machine = discovery->machine;
    const struct folder *root = &discovery->source->root;
    long long page_size = discovery->source->facts[FACT_PAGE_SIZE];
    long long default_huge_size = size_after(meminfo, "Hugepagesize:");
    struct folder pools;

    machine->hierarchy.page_size = page_size > 0 ? page_size : PAPIMEM_UNKNOWN;
    machine->hierarchy.transparent_huge_page_size =
        pmm_read_figure(root, "sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
    pmm_enter(root, "sys/kernel/mm/hugepages", &pools);
    pmm_list(&pools, add_huge_page, machine);
    pmm_leave(&pools);
    if (machine->hierarchy.huge_page_count == 0 && default_huge_size > 0)
        pmm_add_huge_page(machine, default_huge_size, pmm_field_number(meminfo, "HugePages_Total", 10));
}

void pmm_discover_memory(struct discovery *discovery)
{
    if (discovery->machine->scope == EVERY_CPU) {
        struct contents meminfo;
        pmm_read(&discovery->source->root, "proc/meminfo", SHORT_TEXT, &meminfo);
        discovery->machine->hierarchy.memory_size = size_after(meminfo.bytes, "MemTotal:");
        discover_pages(discovery, meminfo.bytes);
        pmm_release(&meminfo);
    }
    discover_nodes(discovery);
}
