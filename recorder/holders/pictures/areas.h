/* A process's address space, divided by what may hold memory in it. */
#ifndef RECORDER_HOLDERS_PICTURES_AREAS_H
#define RECORDER_HOLDERS_PICTURES_AREAS_H

#include "recorder/holders/pictures/names.h"
#include "substrate/job.h"

struct area {
    uint64_t start;
    uint64_t end;
    enum holder_kind kind; /* of its anonymous pages; HOLDER_FILE if it can have none */
    const char *name;      /* of a static object */
    const char *path;      /* of the file that backs it, or NULL; "" if that is shared memory */
    bool is_named;         /* `name` is a symbol, not the file that the data belongs to */
};

/* Start zeroed. */
struct areas {
    struct area *sorted;
    size_t count;
    struct numbering texts;
    bool has_table; /* shared memory is mapped at `table_address` */
};

/* Leaves out shared memory and hugetlb, which the sampler counts by name. False if the map cannot be read. */
bool find_areas(struct holder_names *names, const struct memory_mounts *mounts, pid_t pid, uint64_t table_address,
                struct areas *areas);

/* NULL if there is none. */
struct area *area_at(const struct areas *areas, uint64_t address);

void free_areas(struct areas *areas);

#endif
