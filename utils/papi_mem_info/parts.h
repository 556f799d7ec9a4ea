/* The machine as a tree of parts, each inside the smallest one that has all its CPUs, with equal parts folded. */
#ifndef UTILS_PAPI_MEM_INFO_PARTS_H
#define UTILS_PAPI_MEM_INFO_PARTS_H

#include <stdbool.h>

#include "papimem.h"

/* Of parts with the same CPUs, the earlier holds the later. PART_CPU stands for a CPU whose core is not known. */
enum part_type { PART_MACHINE, PART_SOCKET, PART_NODE, PART_CORE, PART_CACHE, PART_CPU };

struct numbers {
    int *items; /* ascending */
    size_t count;
};

struct drawn_part {
    enum part_type type;
    int copies;             /* in one copy of its parent */
    size_t cpus_each;       /* 0 if it has none, or they are not known */
    struct numbers cpus;    /* of all copies in the machine */
    struct numbers numbers; /* likewise, of sockets and nodes */

    const papimem_cache_t *cache;
    const papimem_core_kind_t *kind; /* of a core or a CPU */
    long long least_memory;          /* of a node's copies */
    long long most_memory;
    long long side_cache_size;

    struct drawn_part *parent;
    struct drawn_part *first_child;
    struct drawn_part *last_child; /* only until the parts are folded */
    struct drawn_part *next;
};

/* A cache whose sharers are not known is put in each core that reaches it, with 0 as its cpus_each. */
struct drawn_part *fold_machine(const papimem_hierarchy_t *hierarchy);
void free_parts(struct drawn_part *part);

#endif
