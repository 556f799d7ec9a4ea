#include "substrate/hardware/machine.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"

void pmm_begin_machine(struct machine *machine, enum scope scope)
{
    memset(machine, 0, sizeof *machine);
    machine->scope = scope;
    machine->hierarchy = (papimem_hierarchy_t){
        .summary = &machine->summary,
        .architecture = "",
        .reference_cpu = PAPIMEM_UNKNOWN,
        .memory_size = PAPIMEM_UNKNOWN,
        .page_size = PAPIMEM_UNKNOWN,
        .transparent_huge_page_size = PAPIMEM_UNKNOWN,
    };
}

static bool wants_lists(const struct machine *machine)
{
    return machine->scope == EVERY_CPU && machine->failure.result == PAPI_OK;
}

/* Counts and gives one more item of the array at that address, or NULL. */
static void *append(struct machine *machine, void *array, size_t *count, size_t item_size)
{
    if (!wants_lists(machine))
        return NULL;

    void *item = pmm_extend(array, *count, item_size);
    if (item)
        ++*count;
    else
        pmm_fail(&machine->failure, PAPI_ENOMEM, "", "out of memory");
    return item;
}

static papimem_cpus_t list_of(struct machine *machine, const struct cpu_set *cpus)
{
    int *numbers = pmm_resize(&machine->failure, NULL, (size_t)pmm_count_cpus(cpus), sizeof *numbers);
    size_t count = 0;

    if (numbers)
        FOR_EACH_CPU (cpu, cpus)
            numbers[count++] = cpu;
    return (papimem_cpus_t){numbers, count};
}

static struct kind *kind_of(struct machine *machine, int cpu, const struct core *core)
{
    size_t count = machine->hierarchy.kind_count;

    for (size_t i = 0; i < count; i++)
        if (memcmp(&machine->kinds[i].core, core, sizeof *core) == 0)
            return &machine->kinds[i];
    if (count == MAX_KINDS)
        pmm_fail(&machine->failure, PAPI_EINVAL, "", "there are more than 64 kinds of core");

    struct kind *kind = append(machine, &machine->kinds, &machine->hierarchy.kind_count, sizeof *kind);
    if (kind) {
        kind->core = *core;
        kind->first_cpu = cpu;
    }
    return kind;
}

void pmm_add_cpu(struct machine *machine, int cpu, const struct core *core)
{
    struct kind *kind = kind_of(machine, cpu, core);

    if (!machine->has_reference) {
        machine->has_reference = true;
        machine->reference = *core;
        machine->hierarchy.reference_cpu = cpu;
    }
    pmm_include_cpu(&machine->cpus, cpu);
    if (kind)
        pmm_include_cpu(&kind->cpus, cpu);
}

void pmm_add_like_cpus(struct machine *machine, int count, const struct core *core)
{
    if (count <= 0)
        pmm_add_cpu(machine, PAPIMEM_UNKNOWN, core);
    for (int cpu = 0; cpu < count && cpu < MAX_CPUS; cpu++)
        pmm_add_cpu(machine, cpu, core);
}

void pmm_add_instance(struct machine *machine, const papimem_cache_t *cache, const struct cpu_set *cpus)
{
    papimem_cache_t *added = append(machine, &machine->instances, &machine->hierarchy.instance_count, sizeof *added);

    if (added) {
        *added = *cache;
        added->cpus = list_of(machine, cpus);
    }
}

void pmm_remove_instance(struct machine *machine, size_t index)
{
    free((void *)machine->instances[index].cpus.numbers);
    machine->instances[index] = machine->instances[--machine->hierarchy.instance_count];
}

void pmm_add_socket(struct machine *machine, const struct cpu_set *cpus, int cores)
{
    papimem_socket_t *added = append(machine, &machine->sockets, &machine->hierarchy.socket_count, sizeof *added);

    if (added)
        *added = (papimem_socket_t){list_of(machine, cpus), .cores = cores > 0 ? cores : PAPIMEM_UNKNOWN};
}

void pmm_add_core(struct machine *machine, const struct cpu_set *cpus)
{
    papimem_cpus_t *added = append(machine, &machine->cores, &machine->hierarchy.core_count, sizeof *added);

    if (added)
        *added = list_of(machine, cpus);
}

void pmm_add_node(struct machine *machine, papimem_numa_node_t node, const struct cpu_set *cpus)
{
    papimem_numa_node_t *added = append(machine, &machine->nodes, &machine->hierarchy.node_count, sizeof *added);

    if (added) {
        *added = node;
        added->cpus = list_of(machine, cpus);
    }
}

void pmm_add_huge_page(struct machine *machine, long long size, long long pool_pages)
{
    papimem_huge_page_t *page =
        append(machine, &machine->huge_pages, &machine->hierarchy.huge_page_count, sizeof *page);

    if (!page)
        return;
    for (; page > machine->huge_pages && page[-1].size > size; page--)
        *page = page[-1];
    *page = (papimem_huge_page_t){.size = size, .pool_pages = pool_pages};
}

static int by_number(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static bool is_among(int cpu, papimem_cpus_t cpus)
{
    return cpus.count > 0 && bsearch(&cpu, cpus.numbers, cpus.count, sizeof cpu, by_number);
}

int pmm_socket_of(const struct machine *machine, int cpu)
{
    for (size_t i = 0; i < machine->hierarchy.socket_count; i++)
        if (is_among(cpu, machine->sockets[i].cpus))
            return (int)i;
    return PAPIMEM_UNKNOWN;
}

static int by_place(const void *left, const void *right)
{
    const papimem_cache_t *one = left;
    const papimem_cache_t *other = right;
    int difference = pmm_listing_order(one->level, one->type) - pmm_listing_order(other->level, other->type);

    return difference ? difference : one->cpus.numbers[0] - other->cpus.numbers[0];
}

static void link_to_instances(const struct machine *machine, struct kind *kind)
{
    for (size_t i = 0; i < machine->hierarchy.instance_count; i++) {
        const papimem_cache_t *instance = &machine->instances[i];
        if (!is_among(kind->first_cpu, instance->cpus))
            continue;

        const papimem_cache_t *cache = pmm_find_cache(&kind->core, instance->level, instance->type);
        if (cache)
            kind->core.caches[cache - kind->core.caches].cpus = instance->cpus;
    }
}

static void publish_kinds(struct machine *machine)
{
    size_t count = machine->hierarchy.kind_count;

    machine->public_kinds = pmm_resize(&machine->failure, NULL, count, sizeof *machine->public_kinds);
    for (size_t i = 0; i < count && machine->public_kinds; i++) {
        struct kind *kind = &machine->kinds[i];
        link_to_instances(machine, kind);
        machine->public_kinds[i] = (papimem_core_kind_t){
            .name = kind->core.name,
            .cpus = list_of(machine, &kind->cpus),
            .caches = kind->core.caches,
            .cache_count = kind->core.cache_count,
            .tlbs = kind->core.tlbs,
            .tlb_count = kind->core.tlb_count,
            .trace_micro_ops = kind->core.trace_micro_ops,
        };
    }
}

/* Instances come in order, so only the latest total can be the one to add to. */
static void add_to_total(papimem_socket_t *socket, papimem_cache_total_t *totals, const papimem_cache_t *instance)
{
    papimem_cache_total_t *total = &totals[socket->total_count ? socket->total_count - 1 : 0];

    if (socket->total_count == 0 || total->level != instance->level || total->type != instance->type) {
        if (socket->total_count == MAX_CACHES)
            return;
        total = &totals[socket->total_count++];
        *total = (papimem_cache_total_t){.level = instance->level, .type = instance->type};
    }
    socket->totals = totals;
    total->instances++;
    total->size = total->size < 0 || instance->size < 0 ? PAPIMEM_UNKNOWN : total->size + instance->size;
}

/* A cache that spans sockets counts in that of its first CPU. */
static void total_sockets(struct machine *machine)
{
    size_t count = machine->hierarchy.socket_count;
    size_t *socket_of = pmm_resize(&machine->failure, NULL, MAX_CPUS, sizeof *socket_of);
    struct cpu_set in_sockets = {0};

    machine->totals = pmm_resize(&machine->failure, NULL, count * MAX_CACHES, sizeof *machine->totals);
    for (size_t i = 0; i < count && socket_of && machine->totals; i++) {
        for (size_t j = 0; j < machine->sockets[i].cpus.count; j++) {
            socket_of[machine->sockets[i].cpus.numbers[j]] = i;
            pmm_include_cpu(&in_sockets, machine->sockets[i].cpus.numbers[j]);
        }
    }
    for (size_t i = 0; i < machine->hierarchy.instance_count && socket_of; i++) {
        int cpu = machine->instances[i].cpus.numbers[0];
        if (pmm_has_cpu(&in_sockets, cpu))
            add_to_total(&machine->sockets[socket_of[cpu]], &machine->totals[socket_of[cpu] * MAX_CACHES],
                         &machine->instances[i]);
    }
    free(socket_of);
}

static void complete_summary(struct machine *machine)
{
    PAPI_hw_info_t *summary = &machine->summary;

    pmm_summarize_core(&machine->reference, &summary->mem_hierarchy);
    if (!summary->totalcpus)
        summary->totalcpus = pmm_count_cpus(&machine->cpus);
    if (!summary->ncpu)
        summary->ncpu = summary->totalcpus / (summary->nnodes > 1 ? summary->nnodes : 1);
    if (!summary->cpu_min_mhz)
        summary->cpu_min_mhz = summary->cpu_max_mhz;
    summary->clock_mhz = summary->cpu_max_mhz;
    summary->mhz = (float)summary->cpu_max_mhz;
}

int pmm_finish_machine(struct machine *machine)
{
    papimem_hierarchy_t *hierarchy = &machine->hierarchy;

    if (!machine->has_reference)
        pmm_add_cpu(machine, PAPIMEM_UNKNOWN, &machine->reference);
    complete_summary(machine);
    if (!wants_lists(machine))
        return pmm_failure_result(&machine->failure);

    if (machine->instances)
        qsort(machine->instances, hierarchy->instance_count, sizeof *machine->instances, by_place);
    publish_kinds(machine);
    total_sockets(machine);
    hierarchy->cpus = list_of(machine, &machine->cpus);
    hierarchy->kinds = machine->public_kinds;
    hierarchy->instances = machine->instances;
    hierarchy->sockets = machine->sockets;
    hierarchy->cores = machine->cores;
    hierarchy->nodes = machine->nodes;
    hierarchy->huge_pages = machine->huge_pages;
    return pmm_failure_result(&machine->failure);
}

static void free_list(papimem_cpus_t cpus)
{
    free((void *)cpus.numbers);
}

void pmm_release_machine(struct machine *machine)
{
    const papimem_hierarchy_t *hierarchy = &machine->hierarchy;

    free_list(hierarchy->cpus);
    for (size_t i = 0; i < hierarchy->kind_count && machine->public_kinds; i++)
        free_list(machine->public_kinds[i].cpus);
    for (size_t i = 0; i < hierarchy->instance_count; i++)
        free_list(machine->instances[i].cpus);
    for (size_t i = 0; i < hierarchy->socket_count; i++)
        free_list(machine->sockets[i].cpus);
    for (size_t i = 0; i < hierarchy->core_count; i++)
        free_list(machine->cores[i]);
    for (size_t i = 0; i < hierarchy->node_count; i++)
        free_list(machine->nodes[i].cpus);
    free(machine->kinds);
    free(machine->public_kinds);
    free(machine->instances);
    free(machine->sockets);
    free(machine->cores);
    free(machine->totals);
    free(machine->nodes);
    free(machine->huge_pages);
}
