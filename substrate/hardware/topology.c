/* Threads, cores and sockets, counted among the online CPUs. */
#include "substrate/hardware/discovery.h"

enum grouping { BY_CORE, BY_SOCKET };

/* The CPUs of `among` that are in one core or socket with `cpu`. Gives their count, or 0 if sysfs does not say. */
static int read_group_in(const struct folder *topology, int cpu, enum grouping grouping, const struct cpu_set *among,
                         struct cpu_set *group)
{
    if (grouping == BY_CORE)
        pmm_read_cpus(topology, "thread_siblings_list", "thread_siblings", group);
    else
        pmm_read_cpus(topology, "core_siblings_list", "core_siblings", group);
    pmm_intersect_cpus(group, among);
    return pmm_has_cpu(group, cpu) ? pmm_count_cpus(group) : 0;
}

static int read_group(const struct discovery *discovery, int cpu, enum grouping grouping, const struct cpu_set *among,
                      struct cpu_set *group)
{
    struct folder topology;

    pmm_enter_numbered(&discovery->cpus, "cpu", cpu, "/topology", &topology);
    int count = read_group_in(&topology, cpu, grouping, among, group);
    pmm_leave(&topology);
    return count;
}

/* Also adds each core to the machine, if that keeps lists. */
static int count_each_group(const struct discovery *discovery, enum grouping grouping, const struct cpu_set *among)
{
    struct cpu_set rest = *among;
    struct cpu_set group;
    int count = 0;

    FOR_EACH_CPU (cpu, &rest) {
        if (!read_group(discovery, cpu, grouping, &rest, &group))
            return 0;
        if (grouping == BY_CORE)
            pmm_add_core(discovery->machine, &group);
        pmm_subtract_cpus(&rest, &group);
        count++;
    }
    return count;
}

/* Init must not read a file for each core. Groups differ in size only where CPUs are offline, on hybrid x86 chips, and
 * where other families show clusters or a partition's shares as sockets. */
static bool are_equal_by_design(const struct discovery *discovery, enum grouping grouping)
{
    struct cpu_set present;

    return !discovery->x86.hybrid && (grouping == BY_CORE || discovery->x86.count > 0) &&
           pmm_read_cpus(&discovery->cpus, "present", NULL, &present) &&
           pmm_count_cpus(&present) == pmm_count_cpus(&discovery->online);
}

/* `known` is one of the groups. */
static int count_groups(const struct discovery *discovery, enum grouping grouping, const struct cpu_set *among,
                        const struct cpu_set *known)
{
    struct cpu_set rest = *among;
    struct cpu_set far_group;
    int total = pmm_count_cpus(among);
    int size = pmm_count_cpus(known);

    if (size == total)
        return 1;
    if (size + 1 == total)
        return 2;
    if (grouping == BY_CORE && size == 1 && pmm_read_figure(&discovery->cpus, "smt/active") == 0)
        return total;
    pmm_subtract_cpus(&rest, known);
    if (size > 0 && total % size == 0 && are_equal_by_design(discovery, grouping) &&
        read_group(discovery, pmm_last_cpu(&rest), grouping, &rest, &far_group) == size)
        return total / size;

    int others = count_each_group(discovery, grouping, &rest);
    return others ? others + 1 : 0;
}

/* Also takes the summary's counts from them. */
static void add_sockets(const struct discovery *discovery)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    struct cpu_set rest = discovery->online;
    struct cpu_set socket;

    FOR_EACH_CPU (cpu, &rest) {
        if (!read_group(discovery, cpu, BY_SOCKET, &rest, &socket))
            continue;

        int cores = count_each_group(discovery, BY_CORE, &socket);
        pmm_add_socket(discovery->machine, &socket, cores);
        pmm_subtract_cpus(&rest, &socket);
        summary->sockets++;
        if (pmm_has_cpu(&socket, discovery->reference_cpu))
            summary->cores = cores;
    }
}

/* An x86 guest has read the start of /proc/cpuinfo already, and with one socket of equal cores that says all. */
static bool count_by_cpuinfo(struct discovery *discovery)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;

    if (discovery->x86.count == 0 || !discovery->has_read_cpuinfo ||
        pmm_cpuinfo_figure(discovery, "siblings") != summary->totalcpus)
        return false;

    int cores = pmm_cpuinfo_figure(discovery, "cpu cores");
    if (cores == 0 || (summary->totalcpus != cores && summary->totalcpus != 2 * cores))
        return false;
    summary->sockets = 1;
    summary->cores = cores;
    summary->threads = summary->totalcpus / cores;
    return true;
}

void pmm_discover_topology(struct discovery *discovery)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    struct cpu_set core;
    struct cpu_set socket;
    struct folder topology;
    int cpu = discovery->reference_cpu;

    summary->totalcpus = pmm_count_cpus(&discovery->online);
    if (discovery->machine->scope == REFERENCE_CPU && count_by_cpuinfo(discovery))
        return;
    pmm_enter_numbered(&discovery->cpus, "cpu", cpu, "/topology", &topology);
    summary->threads = read_group_in(&topology, cpu, BY_CORE, &discovery->online, &core);
    if (discovery->machine->scope == EVERY_CPU) {
        add_sockets(discovery);
    } else if (read_group_in(&topology, cpu, BY_SOCKET, &discovery->online, &socket)) {
        summary->sockets = count_groups(discovery, BY_SOCKET, &discovery->online, &socket);
        pmm_intersect_cpus(&core, &socket);
        summary->cores = summary->threads ? count_groups(discovery, BY_CORE, &socket, &core) : 0;
    }
    pmm_leave(&topology);
}
