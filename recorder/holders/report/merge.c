/* Joins the holders of a node's processes, and makes them add up to its peak. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/holders/report/process.h"

/* A holder in the making. */
struct merged {
    struct holder holder;
    size_t named;          /* its place among those by name */
    long long shared;      /* of a file, the most that one process shares with others */
    long long before_last; /* its bytes before the last tenth */
    long long at_half_time;
    long long of_this_process;
};

struct merged_list {
    struct numbering keys;
    struct merged *items;
    size_t *touched; /* by the process that is being added */
    size_t touched_count;
};

struct merger {
    struct pictures *pictures;
    struct merged_list by_stack, by_name;
};

static size_t place_in(struct merged_list *list, const struct holder *holder, const char *name, size_t depth,
                       bool *is_new)
{
    long long *key = cli_allocated(calloc(2 + 3 * depth, sizeof *key));

    key[0] = holder->kind;
    key[1] = (long long)(uintptr_t)name;
    for (size_t i = 0; i < depth; i++) {
        key[2 + 3 * i] = (long long)(uintptr_t)holder->stack[i].function;
        key[3 + 3 * i] = (long long)(uintptr_t)holder->stack[i].file;
        key[4 + 3 * i] = holder->stack[i].line;
    }
    size_t place = number_of(&list->keys, key, (2 + 3 * depth) * sizeof *key, is_new);
    free(key);
    if (*is_new)
        APPEND(list->items, (size_t){place}, (struct merged){.holder = *holder});
    return place;
}

/* Takes over the holder's name and stack. */
static size_t place_of(struct merger *merger, struct holder holder)
{
    const char *name = kept_text(&merger->pictures->texts, holder.name);
    bool is_new;

    holder.allocated = holder.least = holder.most = holder.most_pid = holder.most_rank = RECORD_NONE;
    holder.grew_last = holder.grew_late = RECORD_NONE;
    size_t place = place_in(&merger->by_stack, &holder, name, holder.depth, &is_new);
    if (is_new) {
        merger->by_stack.items[place].named = place_in(&merger->by_name, &holder, name, 0, &is_new);
    } else {
        free(holder.name);
        free(holder.stack);
    }
    return place;
}

static struct merged *merged_of(struct merger *merger, struct pictured_file *file, size_t number)
{
    struct recorded_holder *recorded = &file->holders[number];

    if (!recorded->merged) {
        struct holder holder = {0};

        describe_holder(merger->pictures, file, recorded, &holder);
        recorded->merged = 1 + place_of(merger, holder);
    }
    return &merger->by_stack.items[recorded->merged - 1];
}

static void add_named(struct merger *merger, enum holder_kind kind, const char *name, long long bytes)
{
    if (bytes <= 0)
        return;
    size_t place = place_of(
        merger, (struct holder){.kind = kind, .name = cli_allocated(strdup(name ? name : name_of_kind(kind)))});
    merger->by_stack.items[place].holder.bytes += bytes;
}

static void touch(struct merged_list *list, size_t place, long long bytes)
{
    if (list->items[place].of_this_process == 0 && bytes > 0)
        APPEND(list->touched, list->touched_count, place);
    list->items[place].of_this_process = add_bytes(list->items[place].of_this_process, bytes);
}

static void widen_spreads(struct merged_list *list, const struct process_at_peak *process)
{
    for (; list->touched_count > 0; list->touched_count--) {
        struct merged *merged = &list->items[list->touched[list->touched_count - 1]];
        struct holder *holder = &merged->holder;

        holder->least =
            holder->process_count++ ? lesser(holder->least, merged->of_this_process) : merged->of_this_process;
        if (merged->of_this_process > holder->most) {
            holder->most = merged->of_this_process;
            holder->most_pid = process->pid;
            holder->most_rank = process->rank;
        }
        merged->of_this_process = 0;
    }
}

static void add_process(struct merger *merger, const struct pictured_at_peak *pictured, long long peak_time,
                        long long last_tenth)
{
    struct process_holdings held = holdings_at_peak(pictured, peak_time);
    struct process_holdings before = holdings_at_time(pictured, last_tenth);
    struct process_holdings halfway = holdings_at_time(pictured, peak_time / 2);

    for (size_t i = 0; i < held.count; i++) {
        const struct held_bytes *bytes = &held.holdings[i].bytes;
        struct merged *merged = merged_of(merger, pictured->file, held.holdings[i].holder);
        struct holder *holder = &merged->holder;
        long long shared = holder->kind == HOLDER_FILE ? bytes->shared : 0;

        holder->bytes = add_bytes(holder->bytes, bytes->resident - shared);
        merged->shared = greater(merged->shared, shared);
        holder->estimated = add_bytes(holder->estimated, held.holdings[i].estimated);
        if (bytes->allocated >= 0)
            holder->allocated = add_bytes(positive(holder->allocated), bytes->allocated);
        /* A worker that has inherited a block may count next to nothing of it. */
        if (holder->kind != HOLDER_FILE && bytes->resident >= lesser(bytes->allocated / 16, 2 << 20)) {
            touch(&merger->by_stack, (size_t)(merged - merger->by_stack.items), bytes->resident);
            touch(&merger->by_name, merged->named, bytes->resident);
        }
    }
    widen_spreads(&merger->by_stack, &pictured->process);
    widen_spreads(&merger->by_name, &pictured->process);
    for (size_t i = 0; i < before.count; i++) {
        struct merged *merged = merged_of(merger, pictured->file, before.holdings[i].holder);
        merged->before_last = add_bytes(merged->before_last, before.holdings[i].bytes.resident);
    }
    for (size_t i = 0; i < halfway.count; i++) {
        struct merged *merged = merged_of(merger, pictured->file, halfway.holdings[i].holder);
        merged->at_half_time = add_bytes(merged->at_half_time, halfway.holdings[i].bytes.resident);
    }
    free(held.holdings);
    free(before.holdings);
    free(halfway.holdings);
}

/* For a job that was too brief for a picture. */
static bool command_lacked_sampler(struct pictures *pictures)
{
    const struct picture_history *history = pictures->file_count > 0 ? history_of(pictures->files, 0) : NULL;

    return history && history->count > 0 && history->pictures[history->count - 1].type == PICTURE_WITHOUT_SAMPLER;
}

static void add_processes(struct merger *merger, const struct node_at_peak *node, struct peak_holders *result)
{
    struct pictured_at_peak *pictured = cli_allocated(calloc(node->process_count + 1, sizeof *pictured));
    size_t most_holders = 1;

    for (size_t i = 0; i < merger->pictures->file_count; i++)
        most_holders = (size_t)greater((long long)most_holders, (long long)merger->pictures->files[i].holder_count);
    struct held_bytes *scratch = cli_allocated(calloc(most_holders, sizeof *scratch));
    size_t count = choose_pictures(merger->pictures, node, scratch, pictured);
    for (size_t i = 0; i < count; i++) {
        enum picture_type type = pictured[i].history->pictures[pictured[i].chosen].type;
        result->with_stacks += type >= PICTURE_WITH_STACKS;
        result->without_stacks += type == PICTURE_WITHOUT_SAMPLER;
    }
    if (count == 0)
        result->without_stacks = command_lacked_sampler(merger->pictures);
    long long last_tenth = start_of_last_tenth(pictured, count);
    for (size_t i = 0; i < count; i++)
        add_process(merger, &pictured[i], node->time, last_tenth);
    for (size_t i = 0; i < merger->by_stack.keys.count; i++) {
        struct merged *merged = &merger->by_stack.items[i];

        if (merged->holder.kind != HOLDER_FILE && last_tenth != RECORD_NONE)
            merged->holder.grew_last = positive(merged->holder.bytes - merged->before_last);
        if (merged->holder.kind != HOLDER_FILE && node->time != RECORD_NONE)
            merged->holder.grew_late = positive(merged->holder.bytes - merged->at_half_time);
    }
    free(scratch);
    free(pictured);
}

/* Shrinks the files, or all the others, to fit. Gives what they then hold. */
static long long fit_holders(struct merger *merger, bool files, long long most)
{
    struct merged_list *list = &merger->by_stack;
    long long exclusive = 0, shared = 0, total = 0;

    for (size_t i = 0; i < list->keys.count; i++) {
        if ((list->items[i].holder.kind == HOLDER_FILE) == files) {
            exclusive = add_bytes(exclusive, list->items[i].holder.bytes);
            shared = add_bytes(shared, list->items[i].shared);
        }
    }
    for (size_t i = 0; i < list->keys.count; i++) {
        struct holder *holder = &list->items[i].holder;

        if ((holder->kind == HOLDER_FILE) != files)
            continue;
        holder->bytes =
            scaled(holder->bytes, most, exclusive) + scaled(list->items[i].shared, positive(most - exclusive), shared);
        holder->bytes = lesser(holder->bytes, most - total);
        holder->estimated = lesser(holder->estimated, holder->bytes);
        total += holder->bytes;
    }
    return total;
}

static void add_up_to_peak(struct merger *merger, const struct node_at_peak *node)
{
    long long left = node->peak, measured = 0;

    for (size_t i = 0; i < node->measured_count; i++)
        measured = add_bytes(measured, positive(node->measured[i].bytes));
    left -= lesser(measured, left);
    left -= fit_holders(merger, false, node->anonymous >= 0 ? lesser(node->anonymous, left) : left);
    long long files = node->files >= 0 ? lesser(node->files, left) : left;
    long long named_files = fit_holders(merger, true, files);
    if (node->files >= 0)
        add_named(merger, HOLDER_FILE, NULL, files - named_files);
    left += lesser(measured, node->peak) - (node->files >= 0 ? files : named_files);
    for (size_t i = 0; i < node->measured_count; i++) {
        long long bytes = lesser(positive(node->measured[i].bytes), left);

        add_named(merger, node->measured[i].kind, node->measured[i].name, bytes);
        left -= bytes;
    }
    /* A byte for each holder is lost in rounding. */
    if (left <= (long long)merger->by_stack.keys.count && merger->by_stack.keys.count > 0)
        merger->by_stack.items->holder.bytes += left;
    else
        add_named(merger, HOLDER_UNEXPLAINED, node->anonymous >= 0 ? "unexplained anonymous memory" : NULL, left);
}

static void add_known(long long *sum, long long bytes)
{
    if (bytes >= 0)
        *sum = add_bytes(positive(*sum), bytes);
}

static int compare_holders(const void *left, const void *right)
{
    const struct holder *one = left, *other = right;
    return one->bytes != other->bytes ? COMPARE(other->bytes, one->bytes) : strcmp(one->name, other->name);
}

/* Lists those that hold something, and ends the list. */
static struct holder *list_holders(struct merged_list *list, size_t *count)
{
    struct holder *holders = cli_allocated(calloc(list->keys.count + 1, sizeof *holders));

    for (size_t i = 0; i < list->keys.count; i++) {
        if (list->items[i].holder.bytes > 0)
            holders[(*count)++] = list->items[i].holder;
    }
    qsort(holders, *count, sizeof *holders, compare_holders);
    free(list->items);
    free(list->touched);
    free_numbering(&list->keys);
    return holders;
}

static void total_by_name(struct merger *merger)
{
    for (size_t i = 0; i < merger->by_stack.keys.count; i++) {
        struct merged *merged = &merger->by_stack.items[i];
        struct holder *part = &merged->holder, *whole = &merger->by_name.items[merged->named].holder;

        if (part->bytes == 0) {
            free(part->name);
            free(part->stack);
            continue;
        }
        whole->name = part->name;
        whole->stack = part->stack;
        whole->depth = part->depth;
        whole->bytes += part->bytes;
        whole->estimated += part->estimated;
        add_known(&whole->allocated, part->allocated);
        add_known(&whole->grew_last, part->grew_last);
        add_known(&whole->grew_late, part->grew_late);
    }
}

struct peak_holders find_peak_holders(struct pictures *pictures, const struct node_at_peak *node)
{
    struct merger merger = {.pictures = pictures ? pictures : cli_allocated(calloc(1, sizeof *pictures))};
    struct peak_holders result = {.peak = node->peak, .owned = merger.pictures};

    if (node->peak > 0) {
        add_processes(&merger, node, &result);
        add_up_to_peak(&merger, node);
    }
    total_by_name(&merger);
    result.holders = list_holders(&merger.by_stack, &result.count);
    result.by_name = list_holders(&merger.by_name, &result.name_count);
    return result;
}

struct holder *holders_by_name(const struct peak_holders *holders, size_t *count)
{
    struct holder *copy = cli_allocated(calloc(holders->name_count + 1, sizeof *copy));

    for (*count = 0; *count < holders->name_count; ++*count)
        copy[*count] = holders->by_name[*count];
    return copy;
}

void free_peak_holders(struct peak_holders *holders)
{
    for (size_t i = 0; i < holders->count; i++) {
        free(holders->holders[i].name);
        free(holders->holders[i].stack);
    }
    free(holders->holders);
    free(holders->by_name);
    free_pictures(holders->owned);
    *holders = (struct peak_holders){0};
}
