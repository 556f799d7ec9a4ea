/* The order of a walk is computed, not drawn. So a lap can be made with independent loads, which leaves the caches as
 * following the chain would, in a tenth of the time. Only short stretches of the chain are then followed and timed. */
#include "components/memory/measure/walk.h"

#include <stdbool.h>
#include <stdint.h>

#include "components/memory/measure/timing.h"

enum {
    BATCH = 256,
    WINDOW_PAGE_BITS = 5, /* 32 pages fit the first TLB of nearly every core */
    VISIT_BITS = 3,       /* a visit to a page takes an eighth of its lines: more would wake its prefetcher */
    STRETCHES = 16,
    STRETCHES_DROPPED = 2, /* at either end */
    STRETCH_LINKS_NS = 20, /* a guess, which only sets a stretch's length */
};

/* Places in the order are counted up to a power of two; those that name no slot are passed over. */
struct order {
    const struct walk *walk;
    unsigned bits;
    unsigned window_bits; /* 0 without windows */
    size_t place;
};

static unsigned bits_for(size_t count)
{
    unsigned bits = 0;

    while (((size_t)1 << bits) < count)
        bits++;
    return bits;
}

static struct order order_of(const struct walk *walk)
{
    struct order order = {.walk = walk, .bits = bits_for(walk->count)};
    unsigned window_bits = bits_for(walk->page_slots) + WINDOW_PAGE_BITS;

    order.window_bits = walk->page_slots && window_bits < order.bits ? window_bits : 0;
    return order;
}

/* A permutation of the numbers of that many bits: multiplying by an odd number and folding can both be undone. */
static inline uint32_t scramble(uint32_t number, unsigned bits)
{
    uint32_t mask = (1U << bits) - 1;
    unsigned half = bits / 2 + 1;

    number = (number * 0x9e3779b1U + 0x7f4a7c15U) & mask;
    number = ((number ^ number >> half) * 0x85ebca6bU) & mask;
    number = ((number ^ number >> half) * 0xc2b2ae35U) & mask;
    return number ^ number >> half;
}

/* From the top, a place's bits are the visit, the window, and the stop within that visit. */
static inline uint32_t slot_in_window(const struct order *order, uint32_t place)
{
    unsigned stop_bits = order->window_bits - VISIT_BITS;
    uint32_t visit = place >> (order->bits - VISIT_BITS);
    uint32_t window = scramble(place >> stop_bits, order->bits - order->window_bits);
    uint32_t stop = visit << stop_bits | (place & ((1U << stop_bits) - 1));

    return window << order->window_bits | scramble(stop + window, order->window_bits);
}

/* Moves a pair's own bit to the partner's place, and has chance decide which of the two comes first. */
static uint32_t slot_in_pair(const struct order *order, uint32_t place)
{
    uint32_t partner = (uint32_t)(order->walk->partner / order->walk->stride);
    uint32_t pair = scramble(place >> 1, order->bits > 0 ? order->bits - 1 : 0);
    uint32_t side = (place ^ scramble(place >> 1, 16)) & 1;

    return (pair & ~(partner - 1)) << 1 | side * partner | (pair & (partner - 1));
}

/* The next stops before place `end`. Passing over takes no branch, which would be mispredicted half the time. */
static size_t next_stops(struct order *order, size_t end, char *stops[BATCH])
{
    const struct walk walk = *order->walk;
    size_t count = 0;
    size_t place = order->place;

    for (end = end < place + BATCH ? end : place + BATCH; place < end; place++) {
        size_t slot = walk.partner         ? slot_in_pair(order, (uint32_t)place)
                      : order->window_bits ? slot_in_window(order, (uint32_t)place)
                                           : scramble((uint32_t)place, order->bits);
        size_t inside = walk.stagger ? (slot + slot / (walk.stride / walk.stagger)) * walk.stagger % walk.stride : 0;
        stops[count] = (char *)((uintptr_t)walk.start + slot * walk.stride + inside);
        count += slot < walk.count;
    }
    order->place = place;
    return count;
}

void *pmm_link_walk(const struct walk *walk)
{
    struct order order = order_of(walk);
    size_t end = (size_t)1 << order.bits;
    char *stops[BATCH];
    void *first = NULL;
    void **last = &first;

    while (order.place < end) {
        size_t count = next_stops(&order, end, stops);
        for (size_t i = 0; i < count; i++)
            last = *last = stops[i];
    }
    *last = first;
    return first;
}

void pmm_follow_links(void *position, size_t count)
{
    void *link = *(void **)position;

    for (; count >= 8; count -= 8)
        link = ********(void *********)link;
    *(void *volatile *)position = link;
}

static void touch_stops(struct order *order, size_t end)
{
    char *stops[BATCH];

    while (order->place < end) {
        size_t count = next_stops(order, end, stops);
        for (size_t i = 0; i < count; i++)
            (void)*(volatile char *)stops[i];
    }
}

static void *next_stop(struct order order)
{
    char *stops[BATCH];

    while (next_stops(&order, order.place + 1, stops) == 0)
        order.place &= ((size_t)1 << order.bits) - 1;
    return stops[0];
}

/* A cache that is too small may keep one part of the lap and miss all the rest, so stretches all round it count. */
static double time_stretches(const struct walk *walk, size_t links)
{
    struct order order = order_of(walk);
    size_t places = ((size_t)1 << order.bits) / STRETCHES;
    double times[STRETCHES];
    double sum = 0;

    for (size_t stretch = 0; stretch < STRETCHES; stretch++) {
        void *position = next_stop(order);
        times[stretch] = pmm_time_sample(pmm_follow_links, &position, links);
        touch_stops(&order, (stretch + 1) * places);
    }
    pmm_sort_times(times, STRETCHES);
    for (size_t stretch = STRETCHES_DROPPED; stretch < STRETCHES - STRETCHES_DROPPED; stretch++)
        sum += times[stretch];
    return sum / (STRETCHES - 2 * STRETCHES_DROPPED);
}

double pmm_time_walk(const struct walk *walk, int warm_laps)
{
    size_t links = (size_t)(pmm_shortest_sample() / STRETCH_LINKS_NS) / 8 * 8;
    void *position = pmm_link_walk(walk);

    for (int lap = 0; lap < warm_laps; lap++) {
        struct order order = order_of(walk);
        touch_stops(&order, (size_t)1 << order.bits);
    }
    if (warm_laps > 0 && walk->count / STRETCHES >= 4 * links)
        return time_stretches(walk, links);
    return pmm_time_work(pmm_follow_links, &position, 2 * links);
}
