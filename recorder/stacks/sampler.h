/* The allocation sampler's state in a process, and the calls that the replaced functions make. */
#ifndef RECORDER_STACKS_SAMPLER_H
#define RECORDER_STACKS_SAMPLER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "recorder/stacks/table.h"

/* Every name is hidden unless it replaces one of the system's. */
#pragma GCC visibility push(hidden)

#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))
#define LIKELY(test)   __builtin_expect(test, 1)
/* Keeps the usual path of a replaced function down to a few instructions and a jump. */
#define RARE __attribute__((noinline))

/* Where a replaced function was called from. */
struct call {
    uintptr_t return_address;
    uintptr_t stack_pointer;
};
#define THIS_CALL ((struct call){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

/* The definitions that ours hide. */
extern struct hidden_functions {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    size_t (*malloc_usable_size)(void *);
    void *(*mmap)(void *, size_t, int, int, int, off_t);
    int (*munmap)(void *, size_t);
    void *(*mremap)(void *, size_t, size_t, int, ...);
    int (*dlclose)(void *);
} hidden;

/* Fills `hidden`. False during that, when dlsym asks for memory, which it can do without. */
bool find_hidden_functions(void);
/* Whether the code is in the library that holds malloc, unless that is libc. */
bool is_allocator_code(uintptr_t address);
/* The bytes that a block from malloc takes up. */
size_t footprint_of(void *block, size_t size);

/* A thread counts down the bytes of each place that calls it, so that one busy place does not hide the others. */
enum { SITES = 128, LARGE_BLOCK = 1 << 20 };

extern _Thread_local __attribute__((tls_model("initial-exec"))) struct thread_state {
    size_t countdowns[SITES]; /* at most LARGE_BLOCK, so that one test serves for large blocks too */
    struct site {
        uint32_t after_countdown; /* the further bytes up to the next sample */
        uint32_t rest_of_stretch; /* the bytes that follow the next sample */
        uint32_t sampled_at;      /* in the low bits of a clock */
        uint8_t stretch_bits;     /* 0 before the first */
        uint8_t slowdown;
    } sites[SITES];
    uint64_t random;
    long long sampled_at;
    long long credit; /* nanoseconds that sampling may still take */
    unsigned slowdown;
    bool is_inside; /* so that a signal handler, or a call that we make, passes through */
} this_thread;

/* In bytes, which saves the usual path a shift. */
static inline size_t *countdown_of(struct call call)
{
    size_t offset = (call.return_address * sizeof(size_t) + call.stack_pointer) & (SITES - 1) * sizeof(size_t);
    return (size_t *)(void *)((char *)this_thread.countdowns + offset);
}

/* False if the allocation is to be passed to note_allocation. A thread's first always is. */
static inline bool goes_unsampled(size_t size, struct call call)
{
    size_t *countdown = countdown_of(call);

    if (!LIKELY(*countdown > size))
        return false;
    *countdown -= size;
    return true;
}

/* One bit for the low bits of each sampled block's address. Neighbours share a cache line of it. */
enum { FILTER_BITS = 1 << 21 };
extern _Atomic uint32_t block_filter[FILTER_BITS / 32];

static inline uint32_t filter_bit_of(uintptr_t address)
{
    return (uint32_t)(address >> 4) % FILTER_BITS;
}

static inline bool may_be_sampled(const void *block)
{
    uint32_t bit = filter_bit_of((uintptr_t)block);
    return !LIKELY(!(atomic_load_explicit(&block_filter[bit / 32], memory_order_relaxed) >> bit % 32 & 1));
}

/* A sampled block, and the bytes that were asked for in all those that it stands for. */
struct sample {
    struct table_block block;
    uint64_t allocated;
};

/* These keep errno. `block` is NULL if the allocation failed, and is returned. */
void *note_allocation(void *block, size_t size, struct call call);
/* Comes before the block is released, when no other thread can have its address. Gives its sample, or zeros. */
struct sample note_release(void *block);
void undo_release(const struct sample *sample);

void note_mapping(void *start, size_t size, struct call call);
/* True if some of the range had been noted. */
bool note_unmapping(void *start, size_t size);

#pragma GCC visibility pop

#endif
