/* Loops that only load or only store, as wide as the CPU can. */
#ifndef COMPONENTS_MEMORY_MEASURE_KERNELS_H
#define COMPONENTS_MEMORY_MEASURE_KERNELS_H

#include <stddef.h>

/* Starts and sizes are multiples of this. */
#define KERNEL_BLOCK 512

enum access { LOADS, STORES, STORES_PAST_CACHES, ACCESS_COUNT };

typedef void (*kernel_t)(char *start, size_t size, size_t passes);

struct kernels {
    const char *name;
    kernel_t by_access[ACCESS_COUNT]; /* the last is NULL where the CPU has no such stores */
};

/* All that this CPU can run, widest first, ended by a NULL name. */
const struct kernels *pmm_usable_kernels(void);

/* Sweeps a buffer again and again. */
struct stream {
    kernel_t kernel;
    char *start;
    size_t size;
    size_t offset;
};

/* A timed_work_t for a struct stream. A unit is one of these many bytes. */
size_t pmm_stream_unit(const struct stream *stream);
void pmm_advance_stream(void *state, size_t units);

#endif
