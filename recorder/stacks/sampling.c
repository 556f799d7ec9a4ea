/* Which allocations are sampled.
 *
 * The bytes that a site allocates are cut into stretches, and one byte at random is chosen in each. A block stands
 * for the stretches whose chosen bytes it holds, which estimates any set of blocks without bias, however the lengths
 * change, and a site that keeps all its blocks to within one stretch. A large block stands for itself. */
#include <errno.h>

#include "common/clock.h"
#include "recorder/stacks/blocks.h"
#include "recorder/stacks/process.h"
#include "recorder/stacks/stacks.h"
#include "substrate/linux/kernel.h"

_Thread_local __attribute__((tls_model("initial-exec"))) struct thread_state this_thread;

/* Stretches are from 16 KiB to 2 MiB for the sake of time, and double as the table fills for the sake of room. */
enum { SHORTEST_BITS = 14, MOST_SLOWDOWN = 7, SAMPLES_PER_DOUBLING = 8192, LONGEST_BITS = 29 };

/* A site is sampled about every 33 microseconds at most, and less often if its thread would otherwise spend more than
 * this part of its time on taking samples. Releasing them costs as much again. */
enum { SITE_CLOCK_BITS = 12, SITE_TICKS = 8, MOST_THREAD_SLOWDOWN = 15, TIME_SHARE = 256, MOST_CREDIT = 500000 };

static uint32_t random_below(uint32_t power_of_two)
{
    if (!this_thread.random)
        this_thread.random = (uint64_t)pmm_nanoseconds(CLOCK_MONOTONIC) ^ (uintptr_t)&this_thread;
    this_thread.random = this_thread.random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(this_thread.random >> 32) & (power_of_two - 1);
}

static unsigned shortest_bits(void)
{
    unsigned bits = SHORTEST_BITS + sampled_block_count() / SAMPLES_PER_DOUBLING;
    return bits < LONGEST_BITS ? bits : LONGEST_BITS;
}

/* Gives the bytes from the chosen byte of the present stretch to that of the next. */
static int32_t begin_stretch(struct site *site)
{
    unsigned bits = SHORTEST_BITS + site->slowdown;

    bits = bits > shortest_bits() ? bits : shortest_bits();
    uint32_t chosen = 1 + random_below(1U << bits);
    uint32_t distance = site->rest_of_stretch + chosen;

    site->stretch_bits = (uint8_t)bits;
    site->rest_of_stretch = (1U << bits) - chosen;
    return (int32_t)distance;
}

static size_t site_of(struct call call)
{
    return (size_t)(countdown_of(call) - this_thread.countdowns);
}

/* The bytes that the allocation stands for, which may be none. */
static uint64_t weigh_allocation(size_t size, size_t site_number)
{
    struct site *site = &this_thread.sites[site_number];
    int64_t left =
        site->stretch_bits ? (int64_t)this_thread.countdowns[site_number] + site->after_countdown : begin_stretch(site);
    uint64_t weight = 0;

    if (size >= LARGE_BLOCK && size >> shortest_bits() >= 2)
        weight = size;
    else
        left -= (int64_t)size;
    for (; left <= 0; left += begin_stretch(site))
        weight += 1U << site->stretch_bits;
    this_thread.countdowns[site_number] = left < LARGE_BLOCK ? (size_t)left : LARGE_BLOCK;
    site->after_countdown = (uint32_t)((size_t)left - this_thread.countdowns[site_number]);
    return weight;
}

static void pace_site(struct site *site, long long now)
{
    uint32_t tick = (uint32_t)(now >> SITE_CLOCK_BITS);
    uint32_t ticks = tick - site->sampled_at;
    uint32_t wanted = (uint32_t)SITE_TICKS << this_thread.slowdown;

    if (ticks < wanted / 2 && site->slowdown < MOST_SLOWDOWN)
        site->slowdown++;
    for (; ticks > wanted * 2 && site->slowdown > 0; wanted *= 2)
        site->slowdown--;
    site->sampled_at = tick;
}

static void pace_thread(long long began, long long ended)
{
    struct thread_state *thread = &this_thread;
    long long cost = ended - began;

    /* A sample that took long was preempted, or met a new library. */
    thread->credit += (began - thread->sampled_at) / TIME_SHARE - (cost < MOST_CREDIT / 8 ? cost : MOST_CREDIT / 8);
    thread->sampled_at = ended;
    if (thread->credit < 0) {
        thread->slowdown += thread->slowdown < MOST_THREAD_SLOWDOWN;
        thread->credit = MOST_CREDIT / 4;
    } else if (thread->credit > MOST_CREDIT) {
        thread->credit = thread->slowdown > 0 ? MOST_CREDIT / 2 : MOST_CREDIT;
        thread->slowdown -= thread->slowdown > 0;
    }
}

/* Each new high of the live samples vouches for a few, as some blocks are freed also while a heap grows. */
static bool takes_part_in_growth(void)
{
    enum { VOUCHED_PER_HIGH = 4, MOST_VOUCHED = 256 };
    static unsigned most_samples, vouched;

    if (sampled_block_count() > most_samples) {
        most_samples = sampled_block_count();
        vouched += vouched < MOST_VOUCHED ? VOUCHED_PER_HIGH : 0;
    }
    if (vouched == 0)
        return false;
    vouched--;
    return true;
}

static void sample_block(void *block, size_t size, uint64_t allocated, struct call call)
{
    enum { CHEAP_SAMPLE = 1500 };
    long long began = pmm_nanoseconds(CLOCK_MONOTONIC);
    /* What a larger block is rounded up by is not touched. */
    double overhead = size < SMALLEST_WEIGHED_BLOCK ? (double)footprint_of(block, size) / (double)size : 1;
    struct sample sample = {{(uintptr_t)block, size, (uint64_t)((double)allocated * overhead), stack_of(call), false},
                            allocated};

    lock_tables();
    add_block(&sample);
    bool is_growth = takes_part_in_growth();
    unlock_tables();
    if (size >= LARGE_BLOCK)
        return;

    struct site *site = &this_thread.sites[site_of(call)];
    long long ended = pmm_nanoseconds(CLOCK_MONOTONIC);
    /* Samples that stay are the ones that tell, and there is room for only so many. So the cheap ones are free. */
    if (is_growth && ended - began < CHEAP_SAMPLE) {
        site->slowdown = (uint8_t)(site->slowdown - (site->slowdown > 0));
    } else {
        pace_site(site, began);
        pace_thread(began, ended);
    }
}

void *note_allocation(void *block, size_t size, struct call call)
{
    int saved_errno = errno;

    if (!enter_sampler()) {
        if (is_sampler_off())
            *countdown_of(call) = SIZE_MAX;
        return block;
    }
    uint64_t allocated = weigh_allocation(size, site_of(call));
    if (block && size > 0 && allocated > 0)
        sample_block(block, size, allocated, call);
    leave_sampler(saved_errno);
    return block;
}

struct sample note_release(void *block)
{
    struct sample sample = {0};
    int saved_errno = errno;

    if (block && enter_sampler()) {
        lock_tables();
        sample = remove_block((uintptr_t)block);
        unlock_tables();
        leave_sampler(saved_errno);
    }
    return sample;
}

void undo_release(const struct sample *sample)
{
    int saved_errno = errno;

    if (enter_sampler()) {
        lock_tables();
        add_block(sample);
        unlock_tables();
        leave_sampler(saved_errno);
    }
}

static size_t in_whole_pages(size_t size)
{
    size_t page = (size_t)getpagesize();
    return (size + page - 1) / page * page;
}

void note_mapping(void *start, size_t size, struct call call)
{
    int saved_errno = errno;

    if (!enter_sampler())
        return;
    /* The allocator's first mapping may be what has just started the sampler. */
    if (!is_allocator_code(call.return_address)) {
        size = in_whole_pages(size);
        struct sample sample = {{(uintptr_t)start, size, size, stack_of(call), true}, size};

        lock_tables();
        remove_mappings((uintptr_t)start, size);
        add_block(&sample);
        unlock_tables();
    }
    leave_sampler(saved_errno);
}

bool note_unmapping(void *start, size_t size)
{
    int saved_errno = errno;

    /* The kernel will refuse these. */
    if (in_whole_pages((uintptr_t)start) != (uintptr_t)start || (uintptr_t)start + size <= (uintptr_t)start)
        return false;
    if (!enter_sampler())
        return false;
    lock_tables();
    bool noted = remove_mappings((uintptr_t)start, in_whole_pages(size));
    unlock_tables();
    leave_sampler(saved_errno);
    return noted;
}
