/* A peak ends when a block is released, often before the recorder can look. So the process itself keeps what each
 * stack held when the resident bytes of all stacks were highest. */
#include "recorder/stacks/blocks.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/clock.h"
#include "recorder/stacks/process.h"
#include "substrate/linux/slots.h"

/* Blocks of one filter bit are in one chain. */
enum { CHAINS = 1 << 14, BITS_PER_CHAIN = FILTER_BITS / CHAINS };

/* Looking at pages takes this part of the time, and that many nanoseconds at once. Little is filled in the pause. */
enum { TIME_SHARE = 256, MOST_CREDIT = 4000000, SHORTEST_PAUSE = 200000 };

_Atomic uint32_t block_filter[FILTER_BITS / 32];

static struct block_indexes {
    uint32_t chains[CHAINS];
    struct block_details {
        struct stack_bytes bytes;
        uint32_t next;           /* in its chain, or among the free entries */
        uint32_t unfilled_place; /* from 1, or 0 once all of it has been seen resident */
    } details[TABLE_BLOCKS];
    uint32_t unfilled[TABLE_BLOCKS];
    uint32_t mappings[TABLE_BLOCKS]; /* by falling address, in which order the kernel hands them out */
} * indexes;

static struct block_totals {
    uint32_t first_free;
    uint32_t unfilled_count;
    uint32_t mapping_count;
    int64_t weight;
    int64_t resident;
    int64_t peak;
} totals;

static atomic_uint live_samples;

/* The mark outlasts exec, so it tells nothing until it has risen. */
static long long inherited_mark;
static long long mark_at_look;

static long long high_water_mark(void)
{
    return pmm_linux_past_peak_bound(&(long long){0});
}

bool prepare_blocks(void)
{
    inherited_mark = high_water_mark();
    indexes = reserve_memory(sizeof *indexes);
    return indexes;
}

unsigned sampled_block_count(void)
{
    return atomic_load_explicit(&live_samples, memory_order_relaxed);
}

static void count_samples(int change)
{
    atomic_store_explicit(&live_samples, sampled_block_count() + (unsigned)change, memory_order_relaxed);
}

static void change_stack(uint32_t number, struct stack_bytes change)
{
    struct table_stack *stack = &own_table->stacks[number];

    if (stack->peak_number != own_table->head.peak_number) {
        stack->at_peak = stack->now;
        stack->peak_number = own_table->head.peak_number;
    }
    stack->now.allocated += change.allocated;
    stack->now.resident += change.resident;
    stack->now.unseen += change.unseen;
    totals.resident += change.resident;
    PUBLISH(stacks[number]);
}

static void stop_looking_at(struct block_details *details)
{
    uint32_t last = indexes->unfilled[--totals.unfilled_count];

    indexes->unfilled[details->unfilled_place - 1] = last;
    indexes->details[last].unfilled_place = details->unfilled_place;
    details->unfilled_place = 0;
}

static double resident_part(const struct table_block *block)
{
    static unsigned char states[16384];
    uintptr_t page = (uintptr_t)getpagesize();
    uintptr_t first = (uintptr_t)block->address / page;
    size_t pages = (size_t)((block->address + block->size - 1) / page - first + 1);
    /* Of a vast reservation, only the front is worth the time. */
    size_t most = 256 * sizeof states + 2 * (size_t)((uint64_t)totals.resident / page);
    size_t resident = 0;

    for (size_t done = 0, count; done < pages && done - resident < most; done += count) {
        count = pages - done < sizeof states ? pages - done : sizeof states;
        if (mincore((void *)((first + done) * page), count * page, states) != 0)
            break;
        memset(states + count, 0, -count % 8);
        for (size_t i = 0; i < count; i += 8) {
            uint64_t eight;
            memcpy(&eight, states + i, sizeof eight);
            resident += (size_t)((eight & 0x0101010101010101) * 0x0101010101010101 >> 56);
        }
    }
    return (double)resident / (double)pages;
}

void look_at_all_blocks(void)
{
    for (uint32_t place = totals.unfilled_count; place-- > 0;) {
        const struct table_block *block = &own_table->blocks[indexes->unfilled[place]];
        struct block_details *details = &indexes->details[indexes->unfilled[place]];
        int64_t resident = (int64_t)(resident_part(block) * (double)block->weight);

        change_stack(block->stack, (struct stack_bytes){0, resident - details->bytes.resident, -details->bytes.unseen});
        details->bytes.resident = resident;
        details->bytes.unseen = 0;
        if ((uint64_t)resident >= block->weight - block->weight / 256)
            stop_looking_at(details);
    }
}

/* Looks if the process has grown since the last look: by a little if there is time, or else by much. True if it
 * did, or if all blocks are full. */
static bool look_before_change(void)
{
    static long long asked_at, looked_at, credit;

    if (totals.unfilled_count == 0 || totals.weight <= totals.peak + totals.peak / 256)
        return totals.unfilled_count == 0;
    long long now = pmm_nanoseconds(CLOCK_MONOTONIC);
    if (now - asked_at < SHORTEST_PAUSE)
        return false;
    asked_at = now;
    long long mark = high_water_mark();
    long long earned = credit + (now - looked_at) / TIME_SHARE;
    bool may_have_grown = mark <= inherited_mark || mark - mark_at_look > mark / 256;
    if (!may_have_grown || (earned < 0 && mark - mark_at_look <= mark / 64))
        return false;

    long long began = pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    look_at_all_blocks();
    credit = (earned < MOST_CREDIT ? earned : MOST_CREDIT) - (pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began);
    looked_at = now;
    mark_at_look = mark;
    return true;
}

static void keep_peak(void)
{
    if (totals.resident <= totals.peak)
        return;
    totals.peak = totals.resident;
    own_table->head.peak_time = pmm_nanoseconds(CLOCK_MONOTONIC);
    own_table->head.peak_number++;
    PUBLISH(head);
}

/* The place of the highest mapping that begins below `address`. */
static uint32_t mapping_below(uint64_t address)
{
    uint32_t low = 0;

    for (uint32_t high = totals.mapping_count; low < high;) {
        uint32_t middle = (low + high) / 2;

        if (own_table->blocks[indexes->mappings[middle]].address >= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t *chain_of(uint64_t address)
{
    return &indexes->chains[filter_bit_of((uintptr_t)address) / BITS_PER_CHAIN];
}

static void set_filter(uint64_t address, bool value)
{
    uint32_t bit = filter_bit_of((uintptr_t)address);
    uint32_t others = atomic_load_explicit(&block_filter[bit / 32], memory_order_relaxed) & ~(1U << bit % 32);

    atomic_store_explicit(&block_filter[bit / 32], others | (uint32_t)value << bit % 32, memory_order_relaxed);
}

static void index_block(uint32_t number)
{
    const struct table_block *block = &own_table->blocks[number];
    struct block_details *details = &indexes->details[number];

    if (block->is_mapping) {
        uint32_t *place = indexes->mappings + mapping_below(block->address);

        memmove(place + 1, place, (size_t)(indexes->mappings + totals.mapping_count++ - place) * sizeof *place);
        *place = number;
    } else {
        details->next = *chain_of(block->address);
        *chain_of(block->address) = number;
        set_filter(block->address, true);
        count_samples(1);
    }
    details->bytes.unseen = block->is_mapping || block->size >= SMALLEST_WEIGHED_BLOCK ? (int64_t)block->weight : 0;
    details->bytes.resident = (int64_t)block->weight - details->bytes.unseen;
    details->unfilled_place = details->bytes.unseen ? ++totals.unfilled_count : 0;
    if (details->unfilled_place)
        indexes->unfilled[details->unfilled_place - 1] = number;
    totals.weight += (int64_t)block->weight;
    change_stack(block->stack, details->bytes);
}

static void count_change(const struct table_block *block)
{
    if (block->size < LARGE_BLOCK)
        return;
    own_table->head.large_changes++;
    PUBLISH(head.large_changes);
}

static void free_entry(uint32_t number)
{
    own_table->blocks[number].address = 0;
    PUBLISH(blocks[number].address);
    indexes->details[number].next = totals.first_free;
    totals.first_free = number;
}

/* It is in no chain and not among the mappings any more. */
static struct sample drop_block(uint32_t number)
{
    struct block_details *details = &indexes->details[number];
    struct sample sample = {own_table->blocks[number], (uint64_t)details->bytes.allocated};

    look_before_change();
    keep_peak();
    if (details->unfilled_place)
        stop_looking_at(details);
    totals.weight -= (int64_t)sample.block.weight;
    change_stack(sample.block.stack,
                 (struct stack_bytes){-details->bytes.allocated, -details->bytes.resident, -details->bytes.unseen});
    free_entry(number);
    count_change(&sample.block);
    return sample;
}

struct sample remove_block(uintptr_t address)
{
    uint32_t found = 0;
    bool shares_bit = false;

    for (uint32_t *link = chain_of(address); *link;) {
        uint64_t other = own_table->blocks[*link].address;

        if (other == address) {
            found = *link;
            *link = indexes->details[found].next;
        } else {
            shares_bit |= filter_bit_of((uintptr_t)other) == filter_bit_of(address);
            link = &indexes->details[*link].next;
        }
    }
    if (!found)
        return (struct sample){0};
    set_filter(address, shares_bit);
    count_samples(-1);
    return drop_block(found);
}

void add_block(const struct sample *sample)
{
    /* One that is there already was released behind our back. */
    if (!sample->block.is_mapping && may_be_sampled((void *)(uintptr_t)sample->block.address))
        remove_block((uintptr_t)sample->block.address);
    /* If the process is killed while it fills this one, it must be known how far it got with the others. That
     * also tells what grew last, however late the recorder comes. */
    if (sample->block.size >= LARGE_BLOCK && look_before_change())
        keep_peak();

    uint32_t number = totals.first_free ? totals.first_free : own_table->head.block_count;
    if (number == TABLE_BLOCKS)
        return;
    totals.first_free = totals.first_free ? indexes->details[number].next : 0;
    indexes->details[number].bytes.allocated = (int64_t)sample->allocated;
    own_table->blocks[number] = sample->block;
    PUBLISH(blocks[number]);
    if (number == own_table->head.block_count) {
        own_table->head.block_count++;
        PUBLISH(head.block_count);
    }
    index_block(number);
    count_change(&sample->block);
}

static void add_mapping_part(uint64_t start, uint64_t end, uint32_t stack)
{
    if (start < end)
        add_block(&(struct sample){{start, end - start, end - start, stack, true}, end - start});
}

bool remove_mappings(uintptr_t start, size_t size)
{
    uint64_t end = (uint64_t)start + size;

    for (bool found = false;; found = true) {
        uint32_t *place = indexes->mappings + mapping_below(end);
        uint32_t number = place < indexes->mappings + totals.mapping_count ? *place : 0;
        struct table_block block = own_table->blocks[number];

        if (!number || block.address + block.size <= start)
            return found;
        memmove(place, place + 1, (size_t)(indexes->mappings + --totals.mapping_count - place) * sizeof *place);
        drop_block(number);
        add_mapping_part(block.address, start, block.stack);
        add_mapping_part(end, block.address + block.size, block.stack);
    }
}

void inherit_blocks(bool was_changing)
{
    totals.peak = mark_at_look = inherited_mark = 0;
    own_table->head.peak_time = 0;
    if (!was_changing)
        return;
    totals = (struct block_totals){0};
    live_samples = 0;
    memset(indexes->chains, 0, sizeof indexes->chains);
    for (uint32_t number = 0; number < own_table->head.stack_count; number++)
        own_table->stacks[number].now = (struct stack_bytes){0};
    for (uint32_t number = 1; number < own_table->head.block_count; number++) {
        if (own_table->blocks[number].address)
            index_block(number);
        else
            free_entry(number);
    }
}
