#include "recorder/analysis/changes.h"

#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "recorder/analysis/phrases.h"

/* One region or holder of one run. Those with equal keys are the same thing. */
struct entry {
    int kind;
    const char *key;
    const char *name;
    bool is_after;
    struct compared_size size;
};

struct entries {
    struct entry *items;
    size_t count;
};

bool is_known(const struct change *change)
{
    return change->before.bytes != RECORD_NONE && change->after.bytes != RECORD_NONE;
}

long long bytes_gained(const struct change *change)
{
    return is_known(change) ? change->after.bytes - change->before.bytes : 0;
}

static int by_key(const struct entry *a, const struct entry *b)
{
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : strcmp(a->key, b->key);
}

/* Of the entries with one key, the last is the later run's largest, and gives the name. */
static int by_key_and_size(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = by_key(a, b);

    order = order ? order : COMPARE(a->is_after, b->is_after);
    order = order ? order : COMPARE(a->size.bytes, b->size.bytes);
    return order ? order : strcmp(a->name, b->name);
}

static int by_change(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = COMPARE(llabs(bytes_gained(b)), llabs(bytes_gained(a)));

    order = order ? order : COMPARE(b->after.bytes, a->after.bytes);
    return order ? order : strcmp(a->name, b->name);
}

/* Frees the entries. */
static struct changes pair_up(struct entries entries)
{
    struct changes changes = {0};

    if (entries.count == 0)
        return changes;
    changes.items = cli_allocated(calloc(entries.count, sizeof *changes.items));
    qsort(entries.items, entries.count, sizeof *entries.items, by_key_and_size);
    for (const struct entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        if (entry == entries.items || by_key(entry - 1, entry) != 0)
            changes.items[changes.count++] = (struct change){.before.is_absent = true, .after.is_absent = true};
        struct change *change = &changes.items[changes.count - 1];
        struct compared_size *size = entry->is_after ? &change->after : &change->before;

        *size = (struct compared_size){size->bytes + entry->size.bytes, entry->size.is_bound, false};
        change->name = entry->name;
    }
    free(entries.items);
    qsort(changes.items, changes.count, sizeof *changes.items, by_change);
    return changes;
}

static void add_regions(struct entries *entries, const struct run *run, bool is_after)
{
    for (size_t i = 0; i < run->name_count; i++) {
        const struct name *name = run->names[i];
        const struct region *region = &name->largest->regions[name->region];
        struct entry entry = {0, name->text, name->text, is_after, {region->peak, !region->exact, false}};

        APPEND(entries->items, entries->count, entry);
    }
}

/* An edit moves the lines in an allocation's name, so it is matched by its function. */
static void add_holders(struct entries *entries, const struct peak_holders *all, bool is_after)
{
    for (const struct holder *holder = all->holders; holder < all->holders + all->count; holder++) {
        const char *key = holder->depth > 0 ? holder->stack->function : holder->name;
        struct entry entry = {(int)holder->kind, key, holder->name, is_after, {.bytes = holder->bytes}};

        APPEND(entries->items, entries->count, entry);
    }
}

static bool knows_holders(const struct run *run)
{
    const struct peak_holders *all = &run->nodes->peak_holders;
    return all->count > 1 || (all->count == 1 && all->holders->kind != HOLDER_UNEXPLAINED);
}

static struct compared_size peak_of(const struct run *run)
{
    return (struct compared_size){run->nodes->peak.value, is_lower_bound(run->nodes), false};
}

static struct compared_size need_of(const struct run *run)
{
    const struct node *node = neediest_node(run);
    return (struct compared_size){node->needed, need_is_lower_bound(run, node), false};
}

struct comparison compare_runs(const struct run *before, const struct run *after)
{
    struct entries regions = {0};
    struct entries holders = {0};

    add_regions(&regions, before, false);
    add_regions(&regions, after, true);
    if (knows_holders(before) && knows_holders(after)) {
        add_holders(&holders, &before->nodes->peak_holders, false);
        add_holders(&holders, &after->nodes->peak_holders, true);
    }
    return (struct comparison){
        .peak = {"peak", peak_of(before), peak_of(after)},
        .need = {"needed", need_of(before), need_of(after)},
        .regions = pair_up(regions),
        .holders = pair_up(holders),
    };
}

void free_comparison(struct comparison *comparison)
{
    free(comparison->regions.items);
    free(comparison->holders.items);
}
