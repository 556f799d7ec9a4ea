/* Each CPU's cache folders in sysfs. A cache is read once, at the first CPU that reaches it. */
#include <stdlib.h>
#include <string.h>

#include "substrate/hardware/discovery.h"

enum { MAX_INDEX = 63, MAX_FIGURE = 1 << 20 };

/* The instances that a CPU is known to share with CPUs that were read before it. */
struct shares {
    int count;
    int instances[MAX_CACHES];
    int level_1_reader; /* the CPU at which the first of its level 1 was read, plus 1 */
    int listed;         /* how many caches its own folders gave, once it has been read */
};

struct new_instance {
    int level;
    int type;
    struct cpu_set cpus;
};

/* The folders of the latest CPU that was read in full. */
struct pattern {
    long long design;
    int end_index;
    size_t count; /* 0 unless each folder gave one cache, with its size */
    struct {
        int index;
        papimem_cache_t cache;
    } folders[MAX_CACHES];
};

struct sharing {
    struct pattern pattern;
    size_t new_count;
    struct new_instance new_instances[MAX_CACHES];
    struct shares of_cpu[];
};

struct reader {
    struct discovery *discovery;
    struct sharing *sharing; /* NULL when only the reference CPU is read */
    int cpu;
    struct core core;
};

static int read_named(const struct folder *index, const char *path, int (*meaning)(const char *))
{
    struct contents word;

    pmm_read(index, path, ONE_LINE, &word);
    int value = meaning(word.bytes);
    pmm_release(&word);
    return value;
}

/* 0 where the kernel does not know, and -1 for a word that no kernel writes. */
static int type_named(const char *text)
{
    int type = pmm_cache_type_named(text);
    return type || !*text || pmm_take_word(&text, "Unknown") ? type : -1;
}

static int allocation_named(const char *text)
{
    return pmm_take_word(&text, "ReadWriteAllocate") ? PAPIMEM_READ_WRITE_ALLOCATE
           : pmm_take_word(&text, "ReadAllocate")    ? PAPIMEM_READ_ALLOCATE
           : pmm_take_word(&text, "WriteAllocate")   ? PAPIMEM_WRITE_ALLOCATE
                                                     : 0;
}

static void read_policies(const struct reader *reader, const struct folder *index, struct cache_facts *cache)
{
    bool is_ia64 = strcmp(reader->discovery->family->architecture, "ia64") == 0;

    cache->write_policy = read_named(index, is_ia64 ? "attributes" : "write_policy", pmm_write_policy_named);
    if (cache->write_policy)
        cache->allocation = read_named(index, "allocation_policy", allocation_named);
}

static void read_geometry(const struct folder *index, struct cache_facts *cache)
{
    cache->size = pmm_read_size(index, "size");
    cache->line_size = pmm_read_figure(index, "coherency_line_size");
    cache->ways = pmm_read_figure(index, "ways_of_associativity");
    if (cache->size > MAX_CACHE_SIZE)
        pmm_reject(index, "size", "is larger than 1 TiB");
    if (cache->line_size > MAX_FIGURE || cache->ways > MAX_FIGURE)
        pmm_reject(index, cache->ways > MAX_FIGURE ? "ways_of_associativity" : "coherency_line_size",
                   "is above 1048576");
    if (cache->ways <= 0 && cache->size > 0 && cache->line_size > 0) {
        long long partitions = pmm_read_figure(index, "physical_line_partition");
        long long entries = cache->size / cache->line_size / (partitions > 0 ? partitions : 1);
        cache->ways = pmm_ways_from_sets(entries, pmm_read_figure(index, "number_of_sets"));
    }
}

/* A set that lacks the CPU itself says nothing: some old kernels leave the map zero. */
static void read_sharers(struct reader *reader, const struct folder *index, const papimem_cache_t *cache)
{
    struct new_instance *instance = &reader->sharing->new_instances[reader->sharing->new_count];

    instance->level = cache->level;
    instance->type = cache->type;
    pmm_read_cpus(index, "shared_cpu_list", "shared_cpu_map", &instance->cpus);
    pmm_intersect_cpus(&instance->cpus, &reader->discovery->online);
    pmm_keep_thread_group(reader->discovery, reader->cpu, cache->level, &instance->cpus);
    reader->sharing->new_count += pmm_has_cpu(&instance->cpus, reader->cpu);
}

/* Gives the cache as the core now has it, or NULL if the folder describes none. */
static const papimem_cache_t *read_index(struct reader *reader, const struct folder *index)
{
    long long level = pmm_read_figure(index, "level");
    struct cache_facts facts = {.type = read_named(index, "type", type_named)};

    if (facts.type < 0)
        pmm_reject(index, "type", "is not Data, Instruction or Unified");
    if (level > MAX_LEVEL)
        pmm_reject(index, "level", "is above 7");
    if (level < 1 || level > MAX_LEVEL || facts.type <= 0 || reader->core.cache_count == MAX_CACHES)
        return NULL;
    facts.level = (int)level;

    const papimem_cache_t *cache = pmm_find_cache(&reader->core, facts.level, facts.type);
    if (cache)
        return cache;
    read_geometry(index, &facts);
    read_policies(reader, index, &facts);
    pmm_add_cache(&reader->core, PAPIMEM_FROM_SYSFS, facts);
    cache = pmm_find_cache(&reader->core, facts.level, facts.type);
    if (cache && reader->sharing)
        read_sharers(reader, index, cache);
    return cache;
}

static void read_in_full(struct reader *reader, const struct folder *caches, struct pattern *pattern)
{
    struct cpu_set numbers;

    pmm_list_numbered(caches, "index", &numbers);
    pattern->count = 0;
    pattern->end_index = pmm_last_cpu(&numbers) + 1;
    if (pattern->end_index > MAX_INDEX + 1)
        pmm_reject(caches, "", "has an index above 63");
    FOR_EACH_CPU (number, &numbers) {
        struct folder index;
        const papimem_cache_t *cache =
            pmm_enter_numbered(caches, "index", number, "", &index) ? read_index(reader, &index) : NULL;
        if (cache && cache->size > 0 && pattern->count < MAX_CACHES) {
            pattern->folders[pattern->count].index = number;
            pattern->folders[pattern->count++].cache = *cache;
        }
        pmm_leave(&index);
    }
    if (pattern->count != (size_t)pmm_count_cpus(&numbers))
        pattern->count = 0;
}

/* Cores of one design whose caches all have the same sizes have the same caches, which spares most of the files. */
static bool read_like_pattern(struct reader *reader, const struct folder *caches, const struct pattern *pattern)
{
    struct core shared = reader->core;
    struct folder index;
    bool alike = !pmm_enter_numbered(caches, "index", pattern->end_index, "", &index);

    pmm_leave(&index);
    for (size_t i = 0; i < pattern->count && alike; i++) {
        const papimem_cache_t *cache = &pattern->folders[i].cache;
        if (pmm_find_cache(&reader->core, cache->level, cache->type))
            continue;
        pmm_enter_numbered(caches, "index", pattern->folders[i].index, "", &index);
        alike = reader->core.cache_count < MAX_CACHES && pmm_read_size(&index, "size") == cache->size;
        if (alike) {
            pmm_merge_cache(&reader->core, cache);
            read_sharers(reader, &index, cache);
        }
        pmm_leave(&index);
    }
    if (!alike) {
        reader->core = shared;
        reader->sharing->new_count = 0;
    }
    return alike;
}

static void read_cache_folders(struct reader *reader)
{
    struct discovery *discovery = reader->discovery;
    struct pattern *pattern = reader->sharing ? &reader->sharing->pattern : &(struct pattern){0};
    long long design =
        reader->sharing && discovery->family->design ? discovery->family->design(discovery, reader->cpu) : 0;
    struct folder caches;

    pmm_enter_numbered(&discovery->cpus, "cpu", reader->cpu, "/cache", &caches);
    if (!design || design != pattern->design || pattern->count == 0 || !read_like_pattern(reader, &caches, pattern))
        read_in_full(reader, &caches, pattern);
    pattern->design = design;
    pmm_leave(&caches);
}

/* Takes the caches that were read at other CPUs. True if that is all of them, as it is for a core's second thread. */
static bool take_shared_caches(struct reader *reader)
{
    const struct shares *shares = &reader->sharing->of_cpu[reader->cpu];

    for (int i = 0; i < shares->count; i++)
        pmm_merge_cache(&reader->core, &reader->discovery->machine->instances[shares->instances[i]]);
    return shares->level_1_reader && shares->count == reader->sharing->of_cpu[shares->level_1_reader - 1].listed;
}

static bool can_join(const struct reader *reader, int cpu, const struct new_instance *instance)
{
    const struct shares *shares = &reader->sharing->of_cpu[cpu];

    for (int i = 0; i < shares->count; i++) {
        const papimem_cache_t *known = &reader->discovery->machine->instances[shares->instances[i]];
        if (known->level == instance->level && known->type == instance->type)
            return false;
    }
    return shares->count < MAX_CACHES;
}

/* Where the CPUs' own lists contradict each other, the one read first stands. */
static void add_instance(struct reader *reader, struct new_instance *instance)
{
    struct machine *machine = reader->discovery->machine;
    const papimem_cache_t *cache = pmm_find_cache(&reader->core, instance->level, instance->type);

    FOR_EACH_CPU (cpu, &instance->cpus)
        if (!can_join(reader, cpu, instance))
            pmm_exclude_cpu(&instance->cpus, cpu);
    if (!cache || !pmm_has_cpu(&instance->cpus, reader->cpu))
        return;
    pmm_add_instance(machine, cache, &instance->cpus);
    if (machine->failure.result != PAPI_OK)
        return;
    FOR_EACH_CPU (cpu, &instance->cpus) {
        struct shares *shares = &reader->sharing->of_cpu[cpu];
        shares->instances[shares->count++] = (int)machine->hierarchy.instance_count - 1;
        if (instance->level == 1 && !shares->level_1_reader)
            shares->level_1_reader = reader->cpu + 1;
    }
}

static void add_cpu(struct discovery *discovery, struct sharing *sharing, int cpu)
{
    struct reader reader = {.discovery = discovery, .sharing = sharing, .cpu = cpu};

    if (sharing ? !take_shared_caches(&reader) : !discovery->x86.caches_hold_for_all)
        read_cache_folders(&reader);
    if (sharing)
        sharing->of_cpu[cpu].listed = (int)reader.core.cache_count;
    if (discovery->family->describe)
        discovery->family->describe(discovery, cpu, &reader.core);
    pmm_add_cpu(discovery->machine, cpu, &reader.core);
    for (; sharing && sharing->new_count > 0; sharing->new_count--)
        add_instance(&reader, &sharing->new_instances[sharing->new_count - 1]);
}

/* A dump of CPUID may hold one CPU of each kind, so it gives the kinds but not the CPUs. */
static void add_sampled_kinds(struct discovery *discovery)
{
    const struct x86_samples *samples = &discovery->x86;

    for (size_t i = 0; i < samples->count; i++)
        pmm_add_cpu(discovery->machine, PAPIMEM_UNKNOWN, i ? &samples->others[i - 1].core : &samples->first.core);
}

void pmm_discover_cpus(struct discovery *discovery)
{
    int reference = discovery->reference_cpu;

    if (reference < 0 && discovery->x86.count > 0) {
        add_sampled_kinds(discovery);
        return;
    }
    if (reference < 0 || discovery->machine->scope == REFERENCE_CPU) {
        add_cpu(discovery, NULL, reference);
        return;
    }

    struct failure *failure = &discovery->machine->failure;
    size_t size = sizeof(struct sharing) + ((size_t)pmm_last_cpu(&discovery->online) + 1) * sizeof(struct shares);
    struct sharing *sharing = pmm_resize(failure, NULL, 1, size);
    if (!sharing)
        return;
    memset(sharing, 0, size);
    add_cpu(discovery, sharing, reference);
    FOR_EACH_CPU (cpu, &discovery->online)
        if (cpu != reference && failure->result == PAPI_OK)
            add_cpu(discovery, sharing, cpu);
    free(sharing);
}
