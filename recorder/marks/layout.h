/* The marks: shared memory in which a process keeps its regions for a recorder to read, also after its death.
 * The layout is the same for 32-bit and 64-bit programs. Times are CLOCK_MONOTONIC nanoseconds, sizes bytes. */
#ifndef RECORDER_MARKS_LAYOUT_H
#define RECORDER_MARKS_LAYOUT_H

#include <stdatomic.h>
#include <stdint.h>

#define MARKS_MAGIC 0x326b72616d6d6d70ULL
#define NO_MARK     (-1)

enum { MARKED_REGIONS = 4096, MARKED_THREADS = 1024, MARK_NAME_SIZE = 1024, MARK_NAMES_SIZE = 512 * 1024 };

struct marked_process {
    int64_t high_water_mark; /* the highest that any mark has read: the kernel's own can slip back */
    int32_t rise_region;     /* the innermost region of the thread that raised it */
    int32_t rise_is_sure;    /* that thread's page faults explain the rise */
    int32_t padding;
    int32_t innermost; /* of the thread that marked last, or else the latest that is open */

    /* Of the children that it had waited for by its first mark: their page faults, and the highest of their peaks. */
    int64_t child_faults;
    int64_t child_peak;
    /* The peak of the command that `papi_mem_run --region` ran, or 0. */
    int64_t command_peak;
};

/* All calls of one name, by all threads. It is open from when one thread enters it until none is inside. */
struct marked_region {
    uint32_t name; /* an offset into names */
    uint16_t padding;
    uint16_t is_inherited; /* it is open only because the parent was inside it at the fork */
    int64_t depth;
    int64_t calls;
    int64_t closings;
    int64_t time_open; /* up to the last closing */
    int64_t opened_at;
    int64_t mark_at_opening; /* the process's high-water mark then */
    int64_t last_begin;      /* the last span that has closed */
    int64_t last_end;
    int64_t peak;     /* the highest figure that its marks have seen */
    int64_t risen_to; /* the highest high-water mark that was reached inside it, or 0 */
    int64_t ceiling;  /* the high-water mark at its last closing, which no call so far can have passed */
    int64_t resident_at_opening;
    int64_t gained; /* resident at closing less that at opening, summed over all but the first, which sets things up */
};

/* A version is odd while what it covers is being written. */
struct marks {
    uint64_t magic;
    atomic_uint version; /* covers everything */
    atomic_uint region_count;
    atomic_uint thread_count;
    uint32_t names_used;
    struct marked_process process;
    struct marked_thread {
        atomic_int id; /* 0 where the place is free */
        atomic_int innermost;
    } threads[MARKED_THREADS];
    struct marked_slot {
        atomic_uint version;
        uint32_t padding;
        struct marked_region region;
    } slots[MARKED_REGIONS];
    char names[MARK_NAMES_SIZE];
};

_Static_assert(sizeof(struct marks) == 72 + 8 * MARKED_THREADS + 120 * MARKED_REGIONS + MARK_NAMES_SIZE,
               "one layout on every ABI");

#endif
