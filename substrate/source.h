/* Where hardware facts come from: this machine or a capture. Discovery cannot tell which.
 * An absent file is no failure. Anything else that goes wrong is put in the record of failure, after which all is
 * absent. */
#ifndef SUBSTRATE_SOURCE_H
#define SUBSTRATE_SOURCE_H

#include "substrate/cpu/cpu_set.h"
#include "substrate/cpu/cpuid.h"
#include "substrate/hardware/failure.h"

/* How much of the machine is wanted. */
enum scope { REFERENCE_CPU, EVERY_CPU };

/* What a process learns other than from files; 0 where it is not known. */
enum fact {
    FACT_PAGE_SIZE,
    FACT_CTR_EL0,
    /* Size and geometry of L1 instruction, L1 data, L2 and L3, as in Linux's auxiliary vector. */
    FACT_FIRST_CACHE,
    FACT_COUNT = FACT_FIRST_CACHE + 8
};

struct folder {
    struct source *source;
    const struct folder *parent;
    int descriptor; /* -1 if the folder is absent, and for this machine's root */
    char name[128];
};

struct source {
    struct failure *failure;
    const char *capture; /* its path without symbolic links; NULL for this machine */
    struct folder root;
    int reference_cpu; /* or PAPIMEM_UNKNOWN for the first that is online */
    long long facts[FACT_COUNT];

    /* Visits enough CPUs to meet each kind of x86 core in the scope, the reference CPU first. */
    void (*visit_cpuid)(struct source *source, enum scope scope, cpuid_visitor_t visit, void *context);
};

/* Fills in the first three members. `capture` is NULL for this machine. pmm_leave(&source->root) closes a capture. */
void pmm_open_source(struct source *source, const char *capture, struct failure *failure);

/* `path` may have several parts. Whatever the result, `folder` can be read from and must be left. */
bool pmm_enter(const struct folder *parent, const char *path, struct folder *folder);
/* Enters PREFIX NUMBER SUFFIX, such as cpu12/cache. */
bool pmm_enter_numbered(const struct folder *parent, const char *prefix, int number, const char *suffix,
                        struct folder *folder);
void pmm_leave(struct folder *folder);

void pmm_list(const struct folder *folder, void (*visit)(const struct folder *, const char *name, void *context),
              void *context);
/* The numbers of the entries that are `prefix` and a number. */
void pmm_list_numbered(const struct folder *folder, const char *prefix, struct cpu_set *numbers);

/* What a file is expected to hold. All but LONG_TEXT may have up to 64 KiB, and that up to 64 MiB. */
enum format { ONE_LINE, SHORT_TEXT, LONG_TEXT, START_OF_TEXT, BYTES };

struct contents {
    char *bytes; /* always terminated; for ONE_LINE, without the line's end */
    size_t size;
    char start[1024];
};

/* False, with "" as the contents, if the file is absent. Release them either way. */
bool pmm_read(const struct folder *folder, const char *path, enum format format, struct contents *contents);
void pmm_release(struct contents *contents);

/* A file of one figure, which may end in K, M or G; -1 if it is absent or empty, or says -1. */
long long pmm_read_figure(const struct folder *folder, const char *path);
/* The same for a figure that always has its unit. */
long long pmm_read_size(const struct folder *folder, const char *path);
/* A set of CPUs from whichever of the two files there is. `mask_path` may be NULL. */
bool pmm_read_cpus(const struct folder *folder, const char *list_path, const char *mask_path, struct cpu_set *cpus);

/* Fails a replay over a file that makes no sense. On a live machine discovery goes on without the file. */
void pmm_reject(const struct folder *folder, const char *path, const char *cause);

/* The path from the root of the source. */
struct source_path {
    char text[384];
};
struct source_path pmm_source_path(const struct folder *folder, const char *path);

/* For the source's own files: a descriptor or -1, and the handling of errno after a failed call. */
int pmm_open_in_source(const struct folder *folder, const char *path, int flags);
void pmm_note_source_error(const struct folder *folder, const char *path);

#endif
