/* The porting contract: all that papimem asks of an operating system.
 *
 * A port is substrate/<os>-memory.c, which defines pmm_substrate, and substrate/<os>/build.mk.
 * Slots return PAPI_OK or a PAPI_E* code, with errno set for PAPI_ESYS and PAPI_EPERM. A slot that the
 * system has no source for returns PAPI_ENOSUPP. A pid of 0 is the caller. Sizes are bytes.
 * Every slot may be called from any thread, and before attach or after detach. */
#ifndef SUBSTRATE_SUBSTRATE_H
#define SUBSTRATE_SUBSTRATE_H

#include <stdbool.h>

#include "papimem.h"

/* One pass over an address map, in address order and without overlap. */
struct map_walk {
    uint64_t from; /* mappings that end at or below it are skipped; the visitor may raise it */
    bool with_names;
    papimem_visitor_t visit;
    void *context;
    uint64_t visited_end; /* starts as 0; for pmm_visit_mapping */
};

/* One pass over ranges, which may be empty, unaligned, overlapping, out of order, or beyond the address space. */
struct residency_walk {
    const papimem_range_t *ranges;
    size_t count;
    unsigned options;               /* PAPIMEM_WITH_* */
    papimem_residency_t *residency; /* for the range at hand; its figures and node_count arrive as PAPIMEM_UNKNOWN */
    /* Works out `remote`, hands the residency on and makes it unknown again. False once the caller has had enough. */
    bool (*report)(struct residency_walk *walk, size_t index);
};

/* Tells one state of the loader from another. */
struct loader_stamp {
    bool known; /* when false, a list is never taken to be current */
    unsigned long long adds;
    unsigned long long removes;
};

struct library_list {
    PAPI_shlib_info_t info; /* by address, without the executable; info.map is from malloc, or NULL if empty */
    struct loader_stamp stamp;
};

struct machine; /* substrate/hardware/machine.h */
struct capture; /* substrate/hardware/capture.h */

struct substrate {
    const char *name;

    /* Takes and gives back what makes later calls cheap and sure, such as descriptors. */
    void (*attach)(void);
    void (*detach)(void);

    /* Non-zero, and different in a forked child from what it was in the parent. Signal-safe. */
    unsigned (*process_epoch)(void);

    /* Describes as much as machine->scope asks for. For REFERENCE_CPU it is part of init, and must be quick. */
    int (*hardware)(struct machine *machine);
    /* Writes the files from which a replay gives the same as `hardware`. */
    int (*capture)(struct capture *capture);

    /* Sets at least those figures of `groups` that the system has; all arrive as PAPIMEM_UNKNOWN.
     * Signal-safe, within 3 KiB of stack. */
    int (*process)(pid_t pid, unsigned groups, papimem_process_t *process);

    /* Sets the fields that the system has; all arrive as PAPIMEM_UNKNOWN. */
    int (*limit)(pid_t pid, papimem_limit_t *limit);

    /* Sets fullname and the ranges of a zeroed record. */
    int (*executable)(PAPI_exe_info_t *executable);

    /* Must be cheap: it runs on every PAPI_get_shared_lib_info. */
    struct loader_stamp (*loader_stamp)(void);
    /* `earlier` is NULL or an older list of the same process, whose names may be reused. */
    int (*libraries)(pid_t pid, const struct library_list *earlier, struct library_list *list);

    /* Signal-safe. */
    int (*mappings)(pid_t pid, struct map_walk *walk);

    /* May be NULL. For each range in turn, sets at least those figures of the options that the system has, and
     * reports. It must not fault a page in. */
    int (*residency)(pid_t pid, struct residency_walk *walk);

    /* Maps zeroed private memory inside [low, high), never over a live mapping; munmap releases it.
     * All three are multiples of the page size. PAPI_ENOMEM if no gap fits. Must not call malloc. */
    int (*place)(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block);

    /* Both are NULL on a system without papi_mem_run. The first maps zeroed memory that the caller's recorders can
     * read, also after its death, and fails if it has none. It must not wait for them. */
    int (*share_with_recorders)(size_t size, void **memory);
    int (*thread_id)(void);

    /* May be NULL. Far cheaper than the caller's high-water mark, which is at most this or the resident size.
     * It also counts the calling thread's page faults. */
    long long (*past_peak_bound)(long long *thread_faults);
};

extern const struct substrate pmm_substrate;

#endif
