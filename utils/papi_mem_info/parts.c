#include "utils/papi_mem_info/parts.h"

#include <stdlib.h>
#include <string.h>

#include "utils/cli.h"

/* NOLINTBEGIN(misc-no-recursion): the tree is no deeper than there are types of part and of cache */

struct builder {
    const papimem_hierarchy_t *hierarchy;
    struct drawn_part **parts;
    size_t count;
    struct drawn_part **innermost; /* by CPU, of the parts that are placed so far */
};

static int by_value(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void add_numbers(struct numbers *numbers, const int *more, size_t count)
{
    if (count == 0)
        return;
    bool in_order = numbers->count == 0 || numbers->items[numbers->count - 1] < *more;
    numbers->items = cli_allocated(realloc(numbers->items, (numbers->count + count) * sizeof *more));
    memcpy(numbers->items + numbers->count, more, count * sizeof *more);
    numbers->count += count;
    if (!in_order)
        qsort(numbers->items, numbers->count, sizeof *more, by_value);
}

static struct drawn_part *new_part(enum part_type type, papimem_cpus_t cpus)
{
    struct drawn_part *part = cli_allocated(malloc(sizeof *part));

    *part = (struct drawn_part){.type = type, .copies = 1, .cpus_each = cpus.count};
    add_numbers(&part->cpus, cpus.numbers, cpus.count);
    return part;
}

void free_parts(struct drawn_part *part)
{
    for (struct drawn_part *child = part->first_child, *next; child; child = next) {
        next = child->next;
        free_parts(child);
    }
    free(part->cpus.items);
    free(part->numbers.items);
    free(part);
}

static void adopt(struct drawn_part *parent, struct drawn_part *child)
{
    child->parent = parent;
    child->next = NULL;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

static struct drawn_part *list_part(struct builder *builder, enum part_type type, papimem_cpus_t cpus)
{
    return builder->parts[builder->count++] = new_part(type, cpus);
}

static void list_parts(struct builder *builder)
{
    const papimem_hierarchy_t *hierarchy = builder->hierarchy;

    for (size_t i = 0; i < hierarchy->socket_count; i++)
        add_numbers(&list_part(builder, PART_SOCKET, hierarchy->sockets[i].cpus)->numbers, &(int){(int)i}, 1);
    for (size_t i = 0; i < hierarchy->node_count; i++) {
        const papimem_numa_node_t *node = &hierarchy->nodes[i];
        struct drawn_part *part = list_part(builder, PART_NODE, node->cpus);
        add_numbers(&part->numbers, &node->number, 1);
        part->least_memory = part->most_memory = node->memory_size;
        part->side_cache_size = node->side_cache_size;
    }
    for (size_t i = 0; i < hierarchy->core_count; i++)
        list_part(builder, PART_CORE, hierarchy->cores[i]);
    for (size_t i = 0; i < hierarchy->instance_count; i++)
        list_part(builder, PART_CACHE, hierarchy->instances[i].cpus)->cache = &hierarchy->instances[i];
}

static int place_among_caches(const struct drawn_part *part)
{
    return part->cache ? -2 * part->cache->level + (part->cache->type == PAPI_MH_TYPE_INST) : 0;
}

static int outermost_first(const void *left, const void *right)
{
    const struct drawn_part *one = *(struct drawn_part *const *)left;
    const struct drawn_part *other = *(struct drawn_part *const *)right;

    if (one->cpus_each != other->cpus_each)
        return one->cpus_each > other->cpus_each ? -1 : 1;
    if (one->type != other->type)
        return (int)one->type - (int)other->type;
    if (place_among_caches(one) != place_among_caches(other))
        return place_among_caches(one) - place_among_caches(other);
    return one->cpus_each ? *one->cpus.items - *other->cpus.items : *one->numbers.items - *other->numbers.items;
}

static bool is_within(const struct drawn_part *part, const struct drawn_part *outer)
{
    while (part != outer && part->parent)
        part = part->parent;
    return part == outer;
}

static struct drawn_part *core_around(struct drawn_part *part)
{
    while (part->type != PART_CORE && part->parent)
        part = part->parent;
    return part->type == PART_CORE ? part : NULL;
}

/* A part that cuts across others stands beside them, and so do a core's own caches. Neither holds anything.
 * A core that cuts across others is left out, and its CPUs stand alone. */
static void place(struct builder *builder, struct drawn_part *machine, struct drawn_part *part)
{
    struct drawn_part *parent = part->cpus_each ? builder->innermost[*part->cpus.items] : machine;
    bool holds = true;

    for (size_t i = 0; i < part->cpus.count; i++) {
        holds &= builder->innermost[part->cpus.items[i]] == parent;
        while (parent->parent && !is_within(builder->innermost[part->cpus.items[i]], parent))
            parent = parent->parent;
    }
    if (part->cache && parent->cpus_each == part->cpus_each)
        holds &= !core_around(parent) && part->cache->type != PAPI_MH_TYPE_INST;
    if (!holds && part->type == PART_CORE) {
        free_parts(part);
        return;
    }
    adopt(parent, part);
    for (size_t i = 0; i < part->cpus.count && holds; i++)
        builder->innermost[part->cpus.items[i]] = part;
}

static void set_kind(struct drawn_part *core, const papimem_core_kind_t *kind)
{
    core->kind = kind;
    for (size_t i = 0; i < kind->cache_count; i++) {
        if (kind->caches[i].cpus.count == 0) {
            adopt(core, new_part(PART_CACHE, kind->caches[i].cpus));
            core->last_child->cache = &kind->caches[i];
        }
    }
}

static void add_kind(const struct builder *builder, struct drawn_part *machine, const papimem_core_kind_t *kind)
{
    if (kind->cpus.count == 0) {
        adopt(machine, new_part(PART_CORE, kind->cpus));
        set_kind(machine->last_child, kind);
    }
    for (const int *cpu = kind->cpus.numbers; cpu && cpu < kind->cpus.numbers + kind->cpus.count; cpu++) {
        struct drawn_part *core = core_around(builder->innermost[*cpu]);
        if (!core) {
            core = new_part(PART_CPU, (papimem_cpus_t){cpu, 1});
            adopt(builder->innermost[*cpu], core);
        }
        if (!core->kind)
            set_kind(core, kind);
    }
}

static bool are_caches_alike(const papimem_cache_t *one, const papimem_cache_t *other)
{
    return one->level == other->level && one->type == other->type && one->size == other->size &&
           one->ways == other->ways && one->line_size == other->line_size;
}

/* Nodes of the same modules differ by what the firmware and the kernel keep. */
static bool are_memories_alike(const struct drawn_part *one, const struct drawn_part *other)
{
    long long least = one->least_memory < other->least_memory ? one->least_memory : other->least_memory;
    long long most = one->most_memory > other->most_memory ? one->most_memory : other->most_memory;

    return (least == most || (least > 0 && most - least <= least / 4)) &&
           one->side_cache_size == other->side_cache_size;
}

static struct drawn_part *twin_in(const struct drawn_part *parent, const struct drawn_part *part, bool in_number);

static size_t count_children(const struct drawn_part *part)
{
    size_t count = 0;

    for (const struct drawn_part *child = part->first_child; child; child = child->next)
        count++;
    return count;
}

static bool are_alike(const struct drawn_part *one, const struct drawn_part *other)
{
    if (one->type != other->type || one->cpus_each != other->cpus_each || one->kind != other->kind ||
        (one->cache && !are_caches_alike(one->cache, other->cache)) || !are_memories_alike(one, other) ||
        count_children(one) != count_children(other))
        return false;
    for (const struct drawn_part *child = other->first_child; child; child = child->next)
        if (!twin_in(one, child, true))
            return false;
    return true;
}

static struct drawn_part *twin_in(const struct drawn_part *parent, const struct drawn_part *part, bool in_number)
{
    struct drawn_part *child = parent->first_child;

    while (child && ((in_number && child->copies != part->copies) || !are_alike(child, part)))
        child = child->next;
    return child;
}

static void merge(struct drawn_part *into, const struct drawn_part *twin)
{
    for (const struct drawn_part *child = twin->first_child; child; child = child->next) {
        struct drawn_part *own = twin_in(into, child, true);
        if (own)
            merge(own, child);
    }
    add_numbers(&into->cpus, twin->cpus.items, twin->cpus.count);
    add_numbers(&into->numbers, twin->numbers.items, twin->numbers.count);
    into->least_memory = twin->least_memory < into->least_memory ? twin->least_memory : into->least_memory;
    into->most_memory = twin->most_memory > into->most_memory ? twin->most_memory : into->most_memory;
}

/* Caches that hold nothing come first, from the outermost; then the rest by CPU, and last what has no CPU. */
static int place_in_parent(const struct drawn_part *part)
{
    return part->cache && !part->first_child ? place_among_caches(part)
           : part->cpus.count                ? *part->cpus.items
                                             : INT_MAX;
}

static void insert_in_order(struct drawn_part *parent, struct drawn_part *child)
{
    struct drawn_part **link = &parent->first_child;

    while (*link && place_in_parent(*link) <= place_in_parent(child))
        link = &(*link)->next;
    child->next = *link;
    *link = child;
}

static void fold(struct drawn_part *part)
{
    struct drawn_part *child = part->first_child;

    part->first_child = part->last_child = NULL;
    for (struct drawn_part *next; child; child = next) {
        next = child->next;
        fold(child);

        struct drawn_part *twin = twin_in(part, child, false);
        if (twin) {
            merge(twin, child);
            twin->copies++;
            free_parts(child);
        } else {
            insert_in_order(part, child);
        }
    }
}

struct drawn_part *fold_machine(const papimem_hierarchy_t *hierarchy)
{
    size_t most = hierarchy->socket_count + hierarchy->node_count + hierarchy->core_count + hierarchy->instance_count;
    size_t cpu_limit = hierarchy->cpus.count ? (size_t)hierarchy->cpus.numbers[hierarchy->cpus.count - 1] + 1 : 0;
    struct drawn_part **pointers = cli_allocated(calloc(most + cpu_limit + 1, sizeof(struct drawn_part *)));
    struct builder builder = {hierarchy, pointers, 0, pointers + most};
    struct drawn_part *machine = new_part(PART_MACHINE, hierarchy->cpus);

    for (size_t cpu = 0; cpu < cpu_limit; cpu++)
        builder.innermost[cpu] = machine;
    list_parts(&builder);
    qsort(builder.parts, builder.count, sizeof(struct drawn_part *), outermost_first);
    for (size_t i = 0; i < builder.count; i++)
        place(&builder, machine, builder.parts[i]);
    for (size_t i = 0; i < hierarchy->kind_count; i++)
        add_kind(&builder, machine, &hierarchy->kinds[i]);
    free(pointers);
    fold(machine);
    return machine;
}

/* NOLINTEND(misc-no-recursion) */
