/* CPU and cache nodes of a device tree, as Linux shows it: a folder to a node, a file of big-endian cells to a
 * property. */
#include <string.h>

#include "common/text.h"
#include "substrate/hardware/discovery.h"

enum { MAX_TREE_NODES = 4096 };

/* On a live machine the one is a link to the other, and a copy may have either. */
static bool enter_tree(const struct discovery *discovery, const char *below, struct folder *folder)
{
    static const char roots[][32] = {"sys/firmware/devicetree/base", "proc/device-tree"};
    char path[sizeof folder->name];

    for (size_t i = 0; i < ROWS(roots); i++) {
        snprintf(path, sizeof path, "%s%s", roots[i], below);
        if (pmm_enter(&discovery->source->root, path, folder))
            return true;
    }
    return false;
}

/* The property PREFIX NAME, of one cell or two; -1 if it is absent. */
static long long read_cells(const struct folder *node, const char *prefix, const char *name)
{
    struct contents property;
    char path[32];
    uint64_t value = 0;

    snprintf(path, sizeof path, "%s%s", prefix, name);
    bool found = pmm_read(node, path, BYTES, &property) && property.size > 0;
    if (found && property.size != 4 && property.size != 8) {
        pmm_reject(node, path, "is not a number of 4 or 8 bytes");
        found = false;
    }
    for (size_t i = 0; i < property.size && found; i++)
        value = value << 8 | (unsigned char)property.bytes[i];
    pmm_release(&property);
    return found && value <= LLONG_MAX ? (long long)value : -1;
}

static bool has_property(const struct folder *node, const char *name)
{
    struct contents property;
    bool found = pmm_read(node, name, BYTES, &property);

    pmm_release(&property);
    return found;
}

static bool add_cache(const struct folder *node, const char *prefix, int level, int type, struct core *core)
{
    struct cache_facts cache = {.level = level, .type = type, .size = read_cells(node, prefix, "cache-size")};

    if (cache.size <= 0)
        return false;
    cache.line_size = read_cells(node, prefix, "cache-line-size");
    if (cache.line_size <= 0)
        cache.line_size = read_cells(node, prefix, "cache-block-size");
    if (cache.line_size > 0)
        cache.ways = pmm_ways_from_sets(cache.size / cache.line_size, read_cells(node, prefix, "cache-sets"));
    pmm_add_cache(core, PAPIMEM_FROM_FIRMWARE, cache);
    return true;
}

/* POWER's firmware describes a unified cache under the names of the data cache. */
static void add_caches(const struct folder *node, int level, struct core *core)
{
    if (add_cache(node, "", level, UNIFIED, core))
        return;
    if (has_property(node, "cache-unified")) {
        add_cache(node, "d-", level, UNIFIED, core);
    } else {
        add_cache(node, "d-", level, DATA, core);
        add_cache(node, "i-", level, INSTRUCTION, core);
    }
}

static bool add_tlb(const struct folder *node, const char *prefix, int level, int type, struct core *core)
{
    long long entries = read_cells(node, prefix, "tlb-size");

    if (entries > 0) {
        long long ways = pmm_ways_from_sets(entries, read_cells(node, prefix, "tlb-sets"));
        pmm_add_tlb(core, PAPIMEM_FROM_FIRMWARE, (struct tlb_facts){TLB(level, type, entries, ways)});
    }
    return entries > 0;
}

/* POWER7 repeats its one TLB under all three names. */
static void add_tlbs(const struct folder *node, int unified_level, struct core *core)
{
    if (has_property(node, "tlb-split") || !add_tlb(node, "", unified_level, UNIFIED, core)) {
        add_tlb(node, "d-", 1, DATA, core);
        add_tlb(node, "i-", 1, INSTRUCTION, core);
    }
}

static void note_handle(struct discovery *discovery, const struct folder *node)
{
    static const char prefixes[][8] = {"", "ibm,", "linux,"};
    long long handle = -1;

    for (size_t i = 0; i < ROWS(prefixes) && handle < 0; i++)
        handle = read_cells(node, prefixes[i], "phandle");
    if (discovery->tree_node_count == MAX_TREE_NODES) {
        pmm_reject(node, "", "the tree has more than 4096 caches");
    } else if (handle >= 0) {
        struct tree_node *entry = &discovery->tree_nodes[discovery->tree_node_count];
        entry->handle = (uint32_t)handle;
        discovery->tree_node_count += pmm_copy_text(entry->path, sizeof entry->path, pmm_source_path(node, "").text);
    }
}

/* Cache nodes sit at the root, in soc or cpus, or inside a CPU's node. */
static void index_node(const struct folder *parent, const char *name, void *context)
{
    bool is_cache = strstr(name, "cache") != NULL;
    bool at_root = !parent->parent->parent;
    bool may_hold_caches = at_root ? strcmp(name, "cpus") == 0 || strcmp(name, "soc") == 0
                                   : strcmp(parent->name, "cpus") == 0 && strchr(name, '@');
    struct folder node;

    if ((!is_cache && !may_hold_caches) || !pmm_enter(parent, name, &node))
        return;
    if (is_cache)
        note_handle(context, &node);
    else
        pmm_list(&node, index_node, context);
    pmm_leave(&node);
}

static bool enter_by_handle(struct discovery *discovery, long long handle, struct folder *node)
{
    const struct folder *root = &discovery->source->root;

    if (!discovery->tree_nodes) {
        discovery->tree_nodes = pmm_resize(discovery->source->failure, NULL, MAX_TREE_NODES, sizeof(struct tree_node));
        if (!discovery->tree_nodes)
            return false;
        enter_tree(discovery, "", node);
        pmm_list(node, index_node, discovery);
        pmm_leave(node);
    }
    for (size_t i = 0; i < discovery->tree_node_count; i++)
        if (discovery->tree_nodes[i].handle == handle)
            return pmm_enter(root, discovery->tree_nodes[i].path, node);
    return false;
}

static long long next_level_handle(const struct folder *node)
{
    long long handle = read_cells(node, "", "next-level-cache");
    return handle >= 0 ? handle : read_cells(node, "", "l2-cache");
}

/* Finding a node by its handle means listing them all, so that is left undone where sysfs has the outer caches. */
static void add_node(struct discovery *discovery, const struct folder *cpu, const struct core *known, int tlb_level,
                     struct core *core)
{
    const papimem_cache_t *level_2 = pmm_find_cache(known, 2, UNIFIED);
    long long handle = level_2 && level_2->size > 0 ? -1 : next_level_handle(cpu);
    uint32_t seen[MAX_LEVEL + 1] = {0};
    struct folder cache;

    add_caches(cpu, 1, core);
    add_tlbs(cpu, tlb_level, core);
    for (int level = 2; level <= MAX_LEVEL && handle >= 0 && enter_by_handle(discovery, handle, &cache); level++) {
        seen[level] = (uint32_t)handle;
        add_caches(&cache, level, core);
        handle = next_level_handle(&cache);
        for (int earlier = 2; earlier <= level && handle >= 0; earlier++) {
            if (seen[earlier] == handle) {
                pmm_reject(&cache, "", "the chain of caches is a loop");
                handle = -1;
            }
        }
        pmm_leave(&cache);
    }
}

void pmm_add_tree_node_of_cpu(struct discovery *discovery, int cpu, struct core *core)
{
    struct folder node;

    if (pmm_enter_numbered(&discovery->cpus, "cpu", cpu, "/of_node", &node))
        add_node(discovery, &node, core, 1, core);
    pmm_leave(&node);
}

struct node_name {
    char text[64];
};

static void keep_first_cpu(const struct folder *cpus, const char *name, void *context)
{
    struct node_name *first = context;

    (void)cpus;
    if (strchr(name, '@') && !strstr(name, "cache") && (!first->text[0] || strcmp(name, first->text) < 0))
        pmm_copy_text(first->text, sizeof first->text, name);
}

/* Enters the folder of CPU nodes, and gives "" if there is none in it. */
static struct node_name find_first_cpu(const struct discovery *discovery, struct folder *cpus)
{
    struct node_name first = {""};

    enter_tree(discovery, "/cpus", cpus);
    pmm_list(cpus, keep_first_cpu, &first);
    return first;
}

void pmm_add_first_tree_node(struct discovery *discovery, const struct core *known, int tlb_level, struct core *core)
{
    struct folder cpus;
    struct folder node;
    struct node_name first = find_first_cpu(discovery, &cpus);

    if (first.text[0] && pmm_enter(&cpus, first.text, &node)) {
        add_node(discovery, &node, known, tlb_level, core);
        pmm_leave(&node);
    }
    pmm_leave(&cpus);
}

bool pmm_tree_is_of_power(const struct discovery *discovery)
{
    struct folder cpus;
    struct node_name first = find_first_cpu(discovery, &cpus);

    pmm_leave(&cpus);
    return strncmp(first.text, "PowerPC,", strlen("PowerPC,")) == 0;
}

static uint32_t cell_at(const struct contents *property, size_t index)
{
    const unsigned char *bytes = (const unsigned char *)property->bytes + 4 * index;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* The cells from `first` on name each group's threads in turn, by numbers that follow each other within the core. */
static bool parse_groups(const struct contents *property, size_t first, uint32_t count, uint32_t size,
                         struct thread_groups *groups)
{
    uint32_t threads = count * size;
    uint32_t lowest = UINT32_MAX;
    unsigned seen = 0;

    for (uint32_t i = 0; i < threads; i++)
        lowest = cell_at(property, first + i) < lowest ? cell_at(property, first + i) : lowest;
    for (uint32_t i = 0; i < threads; i++) {
        uint32_t thread = cell_at(property, first + i) - lowest;
        if (thread >= threads || seen >> thread & 1)
            return false;
        seen |= 1U << thread;
        groups->of_thread[thread] = (int)(i / size);
    }
    groups->threads = (int)threads;
    return true;
}

/* As in Linux's arch/powerpc/kernel/smp.c: records of what is shared (1 for level 1, 2 for levels 2 and 3), the number
 * of groups, the threads in each, and those threads. */
static bool read_thread_groups_in(const struct folder *node, struct thread_groups *by_kind)
{
    struct contents property;
    bool found = pmm_read(node, "ibm,thread-groups", BYTES, &property);
    size_t cells = property.size / 4;
    bool sound = property.size % 4 == 0;

    for (size_t at = 0; at < cells && sound;) {
        uint32_t kind = cell_at(&property, at);
        uint32_t count = at + 2 < cells ? cell_at(&property, at + 1) : 0;
        uint32_t size = count ? cell_at(&property, at + 2) : 0;
        uint64_t threads = (uint64_t)count * size;

        at += 3;
        sound = threads > 0 && threads <= cells - at;
        if (sound && (kind == 1 || kind == 2) && threads <= ROWS(by_kind->of_thread))
            sound = parse_groups(&property, at, count, size, &by_kind[kind - 1]);
        at += (size_t)threads;
    }
    if (!sound)
        pmm_reject(node, "ibm,thread-groups", "is cut short, or does not list each thread of a core once");
    pmm_release(&property);
    return found;
}

/* All cores of a machine are divided alike. */
void pmm_read_thread_groups(struct discovery *discovery)
{
    struct folder cpus;
    struct folder node;

    pmm_enter_numbered(&discovery->cpus, "cpu", discovery->reference_cpu, "/of_node", &node);
    bool found = read_thread_groups_in(&node, discovery->thread_groups);
    pmm_leave(&node);
    if (found)
        return;

    struct node_name first = find_first_cpu(discovery, &cpus);
    if (first.text[0] && pmm_enter(&cpus, first.text, &node))
        read_thread_groups_in(&node, discovery->thread_groups);
    pmm_leave(&node);
    pmm_leave(&cpus);
}

int pmm_tree_mhz(struct discovery *discovery, int cpu)
{
    struct folder node;

    pmm_enter_numbered(&discovery->cpus, "cpu", cpu, "/of_node", &node);
    long long mhz = read_cells(&node, "", "clock-frequency") / 1000000;
    pmm_leave(&node);
    return mhz <= INT_MAX ? (int)mhz : 0;
}
