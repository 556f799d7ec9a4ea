/* Random walks: chains of pointers in an order that no prefetcher can follow. */
#ifndef COMPONENTS_MEMORY_MEASURE_WALK_H
#define COMPONENTS_MEMORY_MEASURE_WALK_H

#include <stddef.h>

/* A walk stops once in each of `count` slots, which lie `stride` bytes apart. */
struct walk {
    char *start;
    size_t count;
    size_t stride;
    /* If not 0, the stops lie this much further into each next slot, so that they fall into all sets of a cache. */
    size_t stagger;
    /* If not 0, the slots in a page. The walk then keeps to a few pages at a time, which hides the TLB's misses. */
    size_t page_slots;
    /* If not 0, each stop is followed by the one whose offset differs in this bit; `count` is a power of two. */
    size_t partner;
};

/* Writes the chain, and gives its first link. */
void *pmm_link_walk(const struct walk *walk);

/* A timed_work_t: follows `count` links, a multiple of 8. `position` is a void **, which it moves along. */
void pmm_follow_links(void *position, size_t count);

/* Links the walk and gives the nanoseconds for one link. A walk that is larger than any cache needs no laps before. */
double pmm_time_walk(const struct walk *walk, int warm_laps);

#endif
