/* Corrections to the lists of CPUs that share a cache, which old kernels get wrong on some chips. */
#include <stdlib.h>

#include "substrate/hardware/discovery.h"

enum { OUTER_LEVEL = 3 };

void pmm_keep_thread_group(const struct discovery *discovery, int cpu, int level, struct cpu_set *sharers)
{
    const struct thread_groups *groups = &discovery->thread_groups[level > 1];

    if (groups->threads == 0 || level > OUTER_LEVEL)
        return;

    /* Linux gives a core's threads consecutive numbers, online or not, in the order of the firmware's. */
    int first = cpu - cpu % groups->threads;
    for (int thread = 0; thread < groups->threads; thread++)
        if (groups->of_thread[thread] != groups->of_thread[cpu - first])
            pmm_exclude_cpu(sharers, first + thread);
}

/* What one CPU says of its level 3. Ids need be unique only within a socket. */
struct sharer {
    long long id;
    int socket;
    int cpu;
    size_t instance; /* by the lists */
};

/* -1 if the kernel gives none. */
static long long read_id(const struct discovery *discovery, int cpu)
{
    struct folder caches;
    struct cpu_set numbers;
    long long id = -1;

    pmm_enter_numbered(&discovery->cpus, "cpu", cpu, "/cache", &caches);
    pmm_list_numbered(&caches, "index", &numbers);
    for (int number; id < 0 && (number = pmm_last_cpu(&numbers)) >= 0; pmm_exclude_cpu(&numbers, number)) {
        struct folder index;
        pmm_enter_numbered(&caches, "index", number, "", &index);
        if (pmm_read_figure(&index, "level") == OUTER_LEVEL)
            id = pmm_read_figure(&index, "id");
        pmm_leave(&index);
    }
    pmm_leave(&caches);
    return id;
}

static int by_id(const void *left, const void *right)
{
    const struct sharer *one = left;
    const struct sharer *other = right;

    return one->socket != other->socket ? one->socket - other->socket : (one->id > other->id) - (one->id < other->id);
}

static bool is_outer(const papimem_cache_t *instance)
{
    return instance->level == OUTER_LEVEL && instance->type == UNIFIED;
}

/* Sorted by id, from the first `most` CPUs of each instance. Gives their count, or 0 if one of them has no id. */
static size_t read_members(const struct discovery *discovery, size_t most, struct sharer *members)
{
    const struct machine *machine = discovery->machine;
    size_t count = 0;

    for (size_t i = 0; i < machine->hierarchy.instance_count; i++) {
        papimem_cpus_t cpus = machine->instances[i].cpus;
        for (size_t j = 0; is_outer(&machine->instances[i]) && j < cpus.count && j < most; j++) {
            int cpu = cpus.numbers[j];
            members[count] = (struct sharer){read_id(discovery, cpu), pmm_socket_of(machine, cpu), cpu, i};
            if (members[count++].id < 0)
                return 0;
        }
    }
    qsort(members, count, sizeof *members, by_id);
    return count;
}

static size_t group_size(const struct sharer *first, const struct sharer *end)
{
    size_t size = 1;

    while (first + size < end && by_id(first, first + size) == 0)
        size++;
    return size;
}

static size_t count_groups(const struct sharer *members, size_t count)
{
    size_t groups = 0;

    for (size_t i = 0; i < count; i += group_size(members + i, members + count))
        groups++;
    return groups;
}

/* An id is a part of the APIC number, which cuts across the caches on Opterons with six or twelve cores. So ids stand
 * only if they join whole lists, or divide the CPUs evenly; and never if they join caches of two sizes. */
static bool ids_hold(const struct machine *machine, const struct sharer *members, size_t count)
{
    bool join_whole_lists = true;
    bool even = true;

    for (size_t first = 0, size = 0; first < count; first += size) {
        size_t earlier_size = size;
        size = group_size(members + first, members + count);
        even &= first == 0 || size == earlier_size;
        for (const struct sharer *member = members + first; member < members + first + size; member++) {
            const papimem_cache_t *listed = &machine->instances[member->instance];
            size_t in_group = 0;

            if (listed->size != machine->instances[members[first].instance].size)
                return false;
            for (size_t i = first; i < first + size; i++)
                in_group += members[i].instance == member->instance;
            join_whole_lists &= in_group == listed->cpus.count;
        }
    }
    return join_whole_lists || even;
}

static void regroup(struct machine *machine, const struct sharer *members, size_t count)
{
    size_t listed_count = machine->hierarchy.instance_count;

    for (size_t i = 0; i < count;) {
        papimem_cache_t cache = machine->instances[members[i].instance];
        struct cpu_set cpus = {0};

        for (size_t end = i + group_size(members + i, members + count); i < end; i++)
            pmm_include_cpu(&cpus, members[i].cpu);
        pmm_add_instance(machine, &cache, &cpus);
    }
    while (listed_count-- > 0)
        if (is_outer(&machine->instances[listed_count]))
            pmm_remove_instance(machine, listed_count);
}

/* On AMD, old kernels work the lists out as if APIC numbers had no gaps; a Ryzen with three cores to a cache has them.
 * The inner levels are left alone: on Intel's hybrid chips, unlike cores give their own caches the same id. */
void pmm_regroup_by_id(const struct discovery *discovery)
{
    struct machine *machine = discovery->machine;
    size_t instances = 0;
    size_t fewest = MAX_CPUS;
    size_t most = 0;

    for (size_t i = 0; i < machine->hierarchy.instance_count; i++) {
        size_t sharers = machine->instances[i].cpus.count;
        if (is_outer(&machine->instances[i])) {
            instances++;
            fewest = sharers < fewest ? sharers : fewest;
            most = sharers > most ? sharers : most;
        }
    }
    if (instances < 2 || instances <= machine->hierarchy.socket_count)
        return;

    struct sharer *members = pmm_resize(&machine->failure, NULL, MAX_CPUS, sizeof *members);
    if (!members)
        return;
    /* Equal lists with an id each are sound, and then one CPU of each is all that is read. */
    size_t count = read_members(discovery, 1, members);
    if (count > 0 && (fewest < most || count_groups(members, count) < count)) {
        count = read_members(discovery, MAX_CPUS, members);
        if (count > 0 && count_groups(members, count) <= instances && ids_hold(machine, members, count))
            regroup(machine, members, count);
    }
    free(members);
}
