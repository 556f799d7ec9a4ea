/* What held a node's peak, from the pictures in its recordings. Sizes are bytes, and RECORD_NONE is unknown. */
#ifndef RECORDER_HOLDERS_PEAK_HOLDERS_H
#define RECORDER_HOLDERS_PEAK_HOLDERS_H

#include <stdbool.h>
#include <stdio.h>

#include "common/json.h"
#include "recorder/format/recording.h"

/* Recordings hold these numbers, so new kinds go last. */
enum holder_kind {
    HOLDER_UNEXPLAINED,
    HOLDER_ALLOCATION, /* by a call stack */
    HOLDER_ALLOCATOR,  /* kept by malloc, and in no block */
    HOLDER_HEAP,
    HOLDER_ANONYMOUS,
    HOLDER_THREAD_STACKS,
    HOLDER_STATIC,
    HOLDER_FILE,
    HOLDER_SHARED, /* a segment, a memfd or a tmpfs file */
    HOLDER_HUGETLB,
    HOLDER_PAGE_TABLES,
    HOLDER_KERNEL,
    HOLDER_KINDS
};

struct source_frame {
    const char *function; /* "module+0xOFFSET" where the file is stripped */
    const char *file;     /* or NULL */
    long long line;
};

struct holder {
    char *name; /* "build_cells (mesh.cpp:18) < main". Stacks that differ further out share a name. */
    enum holder_kind kind;
    long long bytes;
    long long estimated;        /* the part of bytes that came after the last picture, and is inferred */
    long long allocated;        /* what was asked for, touched or not */
    struct source_frame *stack; /* innermost first, from the first frame in the program's own code */
    size_t depth;

    /* The spread over the processes that hold some of it. */
    size_t process_count;
    long long least;
    long long most;
    long long most_pid;
    long long most_rank;

    long long grew_last; /* during the last tenth of the rise to the peak */
    long long grew_late; /* since half the time to the peak */
};

struct peak_holders {
    struct holder *holders; /* largest first; they add up to the peak */
    size_t count;
    struct holder *by_name; /* the same, with one for each name */
    size_t name_count;
    long long peak;
    size_t with_stacks;     /* processes that had the allocation sampler */
    size_t without_stacks;  /* and those that could not load it, although it was asked for */
    struct pictures *owned; /* what the texts belong to */
};

/* Reading. A node's `pictures` starts as NULL, and `number` counts its recordings from 0. */

struct pictures;

bool is_holder_record(const struct record *record);

/* `origin` is the run's time at the file's time 0. Returns NULL, or what is wrong with the record. */
const char *read_holder_record(struct pictures **pictures, size_t number, long long origin,
                               const struct record *record);

struct process_at_peak {
    size_t file;
    long long number; /* in that file */
    long long pid;
    long long rank;
    long long anonymous; /* its part of node_at_peak.anonymous; unknown for all if the peak has no owner */
};

/* What the sampler measured by name: each shared segment, hugetlb, page tables. */
struct measured_holder {
    enum holder_kind kind;
    const char *name;
    long long bytes;
};

struct node_at_peak {
    long long peak;
    long long time;
    long long anonymous; /* resident or swapped */
    long long files;
    const struct measured_holder *measured;
    size_t measured_count;
    const struct process_at_peak *processes;
    size_t process_count;
};

/* Takes over `pictures`. Without any, as in a recording of version 1.0, there are only the measured holders. */
struct peak_holders find_peak_holders(struct pictures *pictures, const struct node_at_peak *node);
void free_pictures(struct pictures *pictures);
void free_peak_holders(struct peak_holders *holders);

/* Views. */

/* "allocation", "static" and so on, as in the JSON. */
const char *holder_kind_word(enum holder_kind kind);

/* One holder for each name, largest first. Free the array alone. */
struct holder *holders_by_name(const struct peak_holders *holders, size_t *count);

/* "held by" and the largest few, each line after `prefix`. For a job that was `killed`, also what grew last. */
void print_holders_summary(FILE *stream, const char *prefix, const struct peak_holders *holders, bool killed);
void print_holders_table(FILE *stream, const struct peak_holders *holders, bool all);
/* The member "peak_holders" of a node's object, and one element of it. */
void put_holder_json(struct json *json, const struct holder *holder);
void put_holders_json(struct json *json, const struct peak_holders *holders);
/* Lines of "outer;inner BYTES". `root` is put before each stack, unless it is NULL. */
void write_folded_holders(FILE *stream, const char *root, const struct peak_holders *holders);

#endif
