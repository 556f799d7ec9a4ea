/* Reads the allocation sampler's table, which its process goes on changing and may have overwritten. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "recorder/holders/pictures/picture.h"

enum { DEEPEST_STACK = 256, WORTH_A_PICTURE = 1 << 20 };

struct table_head head_of_table(const struct subject *subject)
{
    const struct stack_table *table = subject->table;

    if (!table || memcmp(table->magic, STACK_TABLE_MAGIC, sizeof table->magic) != 0)
        return (struct table_head){0};
    struct table_head head = *(const volatile struct table_head *)&table->head;
    atomic_thread_fence(memory_order_acquire);
    bool is_sound = head.module_count <= TABLE_MODULES && head.frame_count <= TABLE_FRAMES &&
                    head.stack_count <= TABLE_STACKS && head.block_count <= TABLE_BLOCKS;
    return is_sound ? head : (struct table_head){0};
}

static long long *known_number(struct renumbering *renumbering, uint32_t number)
{
    while (renumbering->count <= number)
        APPEND(renumbering->numbers, renumbering->count, 0);
    return &renumbering->numbers[number];
}

static long long recorded_module(struct holder_names *names, struct subject *subject, uint32_t number)
{
    if (number == 0 || number >= TABLE_MODULES)
        return RECORD_NONE;
    long long *known = known_number(&subject->modules, number);
    if (!*known) {
        struct table_module module = subject->table->modules[number];

        module.path[sizeof module.path - 1] = '\0';
        *known = 1 + module_number(names, subject->process.pid,
                                   &(struct module_identity){module.inode, module.size, module.modified, module.path});
    }
    return *known - 1;
}

static long long recorded_frame(struct holder_names *names, struct subject *subject, uint32_t number)
{
    uint32_t unknown[DEEPEST_STACK];
    size_t count = 0;
    long long frame = RECORD_NONE;

    for (; number > 0 && number < TABLE_FRAMES && count < DEEPEST_STACK;
         number = subject->table->frames[number].caller) {
        frame = *known_number(&subject->frames, number) - 1;
        if (frame != RECORD_NONE)
            break;
        unknown[count++] = number;
    }
    while (count-- > 0) {
        struct table_frame entry = subject->table->frames[unknown[count]];

        frame = frame_number(names, frame, recorded_module(names, subject, entry.module), entry.offset);
        *known_number(&subject->frames, unknown[count]) = frame + 1;
    }
    return frame;
}

static long long sound_bytes(int64_t bytes)
{
    return bytes > 0 && bytes < RECORD_NUMBER_LIMIT / TABLE_STACKS * 512 ? bytes : 0;
}

void add_stack_holdings(struct holder_names *names, struct subject *subject, const struct stack_bytes *bytes,
                        size_t count, struct picture *picture)
{
    struct holding small = {0};
    long long total = 0;

    for (size_t i = 0; i < count; i++)
        total += sound_bytes(bytes[i].resident);
    for (size_t i = 0; i < count; i++) {
        struct holding holding = {.resident = sound_bytes(bytes[i].resident),
                                  .allocated = sound_bytes(bytes[i].allocated),
                                  .unseen = sound_bytes(bytes[i].unseen)};

        if (i == 0 || greater(holding.resident, holding.allocated) < smallest_holding(total)) {
            small.resident += holding.resident;
            small.allocated += holding.allocated;
            small.unseen += holding.unseen;
            continue;
        }
        long long frame = recorded_frame(names, subject, subject->table->stacks[i].frame);
        holding.holder = holder_number(names, HOLDER_ALLOCATION, NULL, frame);
        add_holding(picture, holding);
    }
    if (small.allocated > 0) {
        small.holder = holder_number(names, HOLDER_ALLOCATION, NULL, RECORD_NONE);
        add_holding(picture, small);
    }
}

/* The process looks at its pages only now and then, so the recorder may have seen more of them filled. */
static void keep_what_was_measured(const struct picture *measured, struct picture *picture, size_t first_stack)
{
    for (size_t i = first_stack; i < picture->count; i++) {
        struct holding *holding = &picture->holdings[i];

        for (size_t j = 0; j < measured->count && holding->resident < holding->allocated; j++) {
            const struct holding *earlier = &measured->holdings[j];

            if (earlier->holder == holding->holder &&
                earlier->allocated <= holding->allocated + holding->allocated / 64)
                holding->resident = greater(holding->resident, earlier->resident);
        }
    }
}

bool derive_picture(struct holder_names *names, struct subject *subject, enum picture_type type,
                    struct picture *picture)
{
    struct table_head head = head_of_table(subject);
    bool at_peak = type == PICTURE_OF_OWN_PEAK;
    long long allocated = 0, allocated_before = 0;

    if (head.stack_count == 0 || (at_peak && (!head.peak_time || head.peak_number == subject->written_peak)))
        return false;
    struct stack_bytes *bytes = cli_allocated(calloc(head.stack_count, sizeof *bytes));
    for (size_t i = 0; i < head.stack_count; i++) {
        struct table_stack stack = subject->table->stacks[i];

        /* A later number is that of a peak which has come while we read. */
        bytes[i] = at_peak && stack.peak_number >= head.peak_number ? stack.at_peak : stack.now;
        bytes[i].unseen = at_peak ? 0 : bytes[i].unseen;
        allocated += sound_bytes(bytes[i].allocated);
    }
    subject->written_peak = at_peak ? head.peak_number : subject->written_peak;
    for (size_t i = 0; i < subject->written.count; i++) {
        if (kind_of_holder(names, subject->written.holdings[i].holder) == HOLDER_ALLOCATION)
            allocated_before += subject->written.holdings[i].allocated;
        else
            add_holding(picture, subject->written.holdings[i]);
    }
    size_t first_stack = picture->count;
    bool is_news = allocated >= WORTH_A_PICTURE && (at_peak || allocated >= allocated_before - allocated_before / 8);
    if (is_news)
        add_stack_holdings(names, subject, bytes, head.stack_count, picture);
    if (!at_peak)
        keep_what_was_measured(&subject->written, picture, first_stack);
    free(bytes);
    return is_news;
}

void release_table(struct subject *subject)
{
    if (subject->table)
        munmap((void *)subject->table, subject->table_size);
    free(subject->frames.numbers);
    free(subject->modules.numbers);
    subject->frames = subject->modules = (struct renumbering){0};
    subject->table = NULL;
    subject->written_peak = 0;
}
