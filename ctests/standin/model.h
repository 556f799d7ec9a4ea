/* The process as a stand-in sees it: the objects that are really loaded, the brk heap, the main stack, and what
 * the program has mapped with mmap. For one thread at a time. */
#ifndef CTESTS_STANDIN_MODEL_H
#define CTESTS_STANDIN_MODEL_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The function of this machine's libc that a stand-in's function of the same name hides. */
#define HOST(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { MOST_REGIONS = 8192, MODEL_STACK_SIZE = 256 * 1024, MODEL_MINOR_FAULTS = 7001, MODEL_MAJOR_FAULTS = 13 };

enum region_kind { PROGRAM, LIBRARY, HEAP, STACK, MAPPED };

struct region {
    uintptr_t start; /* of a loaded segment, not rounded to pages */
    uintptr_t end;
    uint64_t offset;
    int protection;
    enum region_kind kind;
    const char *path; /* NULL if anonymous */
};

struct model {
    pid_t pid;
    bool zombie;
    size_t count;
    struct region regions[MOST_REGIONS]; /* by address */
};

/* The caller as it is now, or a child as it was at the last fork. NULL for any other process. */
const struct model *model_of(pid_t pid);

/* The first region of a kind, or an empty one. */
struct region region_of_kind(const struct model *model, enum region_kind kind);

uintptr_t page_start(const struct region *region);
uintptr_t page_end(const struct region *region);

/* Writable regions are wholly resident, and readable ones in their first half, so that no two totals are alike. */
size_t resident_bytes(const struct region *region);

/* The region whose pages hold the address, or NULL. */
const struct region *region_at(const struct model *model, uint64_t address);

bool is_text(const struct region *region);

/* The MA_ flags of AIX and Solaris for its protection. */
unsigned access_flags(const struct region *region);

/* A stand-in may define it, to turn the system's arguments of mmap into this machine's. */
void standin_adapt_mmap(void **address, int *flags);

/* True, with errno set, if the conformance suite wants this system call to fail. */
bool standin_call_fails(void);

#endif
