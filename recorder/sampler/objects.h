/* The objects that a survey has found, and what they add up to. This asks the system nothing. */
#ifndef RECORDER_SAMPLER_OBJECTS_H
#define RECORDER_SAMPLER_OBJECTS_H

#include "recorder/sampler/policy/accounts.h"

/* Pages of an object that one process maps, or has in its page tables. */
struct object_part {
    struct object *object;
    enum part_kind { PART_OPEN, PART_MAPPED, PART_PRESENT } kind;
    uint64_t first_page;
    uint64_t page_count;
};

enum tie {
    TIE_NONE,    /* it may be anybody's, and only its mapped pages count */
    TIE_WRITTEN, /* it counts for as much as the job's writes explain */
    TIE_WHOLE,
};

struct object {
    struct object_id id;
    enum object_class type;
    char *name;
    char *path; /* by which to measure it, or NULL */
    bool is_segment;
    enum tie tie;
    long long bytes;     /* PAPIMEM_UNKNOWN if the kernel does not tell */
    long long explained; /* by writes */
    bool fits_writes;
    bool is_listed;            /* among the changed files of this survey */
    long long older_bytes;     /* that it held before the job */
    long long unsettled_since; /* writes that are yet to be read may show that it held less; or 0 */
    long long own_less_writes; /* the job's part of it then, less all_writes */
    pid_t writer;              /* that had it open for writing, or 0 */
    size_t part_count;         /* that processes hold */

    /* Shared memory keeps its pages when a process ends. These are what such processes were last seen to have. */
    struct object_part *left;
    size_t left_count;
    long long seen_bytes;
    long long mapped_bytes;

    /* For the log. */
    long long series; /* plus 1 */
    long long logged_bytes;
};

/* It starts zeroed. */
struct object_table {
    struct object **objects;
    size_t count;
    void *by_id;
};

struct object *find_object(const struct object_table *table, struct object_id id);
struct object *add_object(struct object_table *table, const struct object_sighting *sighting);

/* For the parts of a process that has ended. */
void remember_parts(const struct object_part *parts, size_t count);
/* Sets each object's seen and mapped bytes from the parts of all processes, an array that it extends and reorders. */
void unite_parts(struct object_table *table, struct object_part **parts, size_t count, long long page_size);
/* What one process maps more than once, in each class. It reorders the parts. */
void find_aliases(struct object_part *parts, size_t count, long long page_size, long long aliased[OBJECT_CLASSES]);

/* What the object adds to the job. */
long long counted_bytes(const struct object *object);
/* Files that may have been written count for no more than `doubtful_writes`. */
void add_up_objects(const struct object_table *table, long long doubtful_writes,
                    struct object_reading readings[OBJECT_CLASSES]);

/* Drops those that nothing ties to the job, once the log shows them as empty. */
void prune_objects(struct object_table *table);
void free_objects(struct object_table *table);

#endif
