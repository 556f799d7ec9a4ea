/* Memory to time. */
#ifndef COMPONENTS_MEMORY_MEASURE_AREA_H
#define COMPONENTS_MEMORY_MEASURE_AREA_H

#include "components/memory/measure/plan.h"
#include "components/memory/measure/walk.h"

struct timed_area {
    char *start; /* NULL while it is not mapped */
    size_t size;
    bool huge; /* nearly all of it is known to be on huge pages */
    void *mapping;
    size_t mapping_size;
};

/* Maps it without touching it. False with errno set. */
bool pmm_map_area(struct timed_area *area, const struct plan *plan, size_t size, bool huge);
/* Takes its pages, from the calling thread's node unless another was preferred. */
void pmm_fill_area(struct timed_area *area, const struct plan *plan);
/* Sets `huge`, and tells whether nearly all of it is known to be on that node. */
bool pmm_locate_area(struct timed_area *area, int node);
void pmm_unmap_area(struct timed_area *area);

/* Over each line of its first `size` bytes. */
struct walk pmm_line_walk(const struct timed_area *area, const struct plan *plan, long long size);

#endif
