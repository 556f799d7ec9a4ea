#include "recorder/holders/pictures/weigh.h"

#include <stdlib.h>
#include <unistd.h>

#include "papimem.h"
#include "recorder/holders/lines.h"

/* Asking about a window costs as much as counting CHEAP_PAGES more. */
enum { WINDOW_PAGES = 4, CHEAP_PAGES = 64, WINDOWS_PER_RANGE = 512, MOST_WINDOWS = 8192 };

struct window_plan {
    uint64_t page;
    papimem_range_t *windows;
    struct window_use {
        struct weighed_range *range;
        double scale;
    } * uses;
    size_t count;
};

static void add_window(struct window_plan *plan, struct weighed_range *range, papimem_range_t window, double scale)
{
    APPEND(plan->windows, (size_t){plan->count}, window);
    APPEND(plan->uses, plan->count, ((struct window_use){range, scale}));
}

static void plan_part(struct window_plan *plan, struct weighed_range *range, uint64_t start, uint64_t end,
                      uint64_t spacing)
{
    uint64_t window = WINDOW_PAGES * plan->page;
    uint64_t count = (end - start + spacing - 1) / spacing;

    if (start >= end)
        return;
    count = count < WINDOWS_PER_RANGE ? count : WINDOWS_PER_RANGE;
    if ((end - start) / count / window * window <= CHEAP_PAGES * plan->page) {
        /* A whole mapping might be looked up in smaps, for which the kernel walks all the others too. */
        add_window(plan, range, (papimem_range_t){start, end - (end - start > 1)}, 1);
        return;
    }
    for (; count > 0; count--) {
        uint64_t length = count > 1 ? (end - start) / window / count * window : end - start;
        uint64_t first = start + (uint64_t)(drand48() * (double)(uint64_t)(length / window)) * window;

        add_window(plan, range, (papimem_range_t){first, first + window}, (double)length / (double)window);
        start += length;
    }
}

static int take_window(size_t index, const papimem_residency_t *residency, void *context)
{
    const struct window_use *use = &((const struct window_plan *)context)->uses[index];
    long long resident = positive(residency->resident);
    long long shared = lesser(positive(residency->shared), resident);

    use->range->exclusive += (double)(resident - shared + positive(residency->swapped)) * use->scale;
    use->range->shared += (double)shared * use->scale;
    return 0;
}

static bool weigh_some(const struct weighing *weighing, bool files, unsigned options)
{
    struct window_plan plan = {.page = (uint64_t)getpagesize()};
    uint64_t resident = weighing->resident;
    bool fits = false;

    for (uint64_t spacing = weighing->spacing; !fits; spacing *= 2) {
        plan.count = 0;
        for (struct weighed_range *range = weighing->ranges; range < weighing->ranges + weighing->count; range++) {
            /* What is larger than the process is a reservation, and those fill from the front. */
            uint64_t front_end = range->end - range->start > 2 * resident ? range->start + resident : range->end;

            if (range->is_file != files)
                continue;
            plan_part(&plan, range, range->start, front_end, range->is_sparse ? plan.page : spacing);
            plan_part(&plan, range, front_end, range->end, range->is_sparse ? plan.page : 8 * spacing);
        }
        fits = plan.count <= MOST_WINDOWS + 2 * weighing->count || spacing > UINT64_MAX / 32;
    }
    int result = papimem_walk_residency(weighing->pid, plan.windows, plan.count, options, take_window, &plan);
    free(plan.windows);
    free(plan.uses);
    return result == PAPI_OK;
}

/* What is swapped out of a file on a network is in smaps alone. */
bool weigh_ranges(const struct weighing *weighing)
{
    return weigh_some(weighing, false, PAPIMEM_WITH_SWAPPED | (weighing->may_share ? PAPIMEM_WITH_SHARED : 0)) &&
           weigh_some(weighing, true, PAPIMEM_WITH_SHARED);
}
