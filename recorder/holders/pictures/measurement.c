/* Which ranges of a process are weighed. */
#include "recorder/holders/pictures/measurement.h"

#include <stdlib.h>

#include "papimem.h"

enum { LARGEST_COUNTED_STACK = 64 << 20 };

static size_t add_range(struct measurement *measurement, uint64_t start, uint64_t end, bool is_sparse)
{
    APPEND(measurement->ranges, measurement->range_count,
           ((struct weighed_range){.start = start, .end = end, .is_sparse = is_sparse}));
    return measurement->range_count - 1;
}

static void place_blocks(struct measurement *measurement, struct stack_tally *tallies)
{
    for (size_t i = 1; i < measurement->head.block_count; i++) {
        struct placed_block placed = {.block = measurement->subject->table->blocks[i]};
        const struct table_block *block = &placed.block;

        if (!block->address || block->stack >= measurement->head.stack_count || block->size == 0 ||
            block->address + block->size < block->address || block->weight >= RECORD_NUMBER_LIMIT / 64)
            continue;
        /* A mapping may begin with a guard. */
        placed.area = area_at(&measurement->areas, block->address);
        placed.area = placed.area ? placed.area : area_at(&measurement->areas, block->address + block->size - 1);
        if (!placed.area && !block->is_mapping)
            continue;
        if (placed.area && !block->is_mapping && placed.area->kind == HOLDER_ANONYMOUS)
            placed.area->kind = HOLDER_HEAP;
        struct stack_tally *tally = &tallies[block->stack];
        bool is_large = block->weight >= measurement->spacing;
        if ((block->size >= SMALLEST_WEIGHED_BLOCK || block->is_mapping) && (is_large || tally->due <= 0)) {
            placed.range = add_range(measurement, block->address, block->address + block->size, false);
            tally->due += is_large ? 0 : (double)measurement->spacing;
        }
        if ((block->size >= SMALLEST_WEIGHED_BLOCK || block->is_mapping) && !is_large)
            tally->due -= (double)block->weight;
        APPEND(measurement->blocks, measurement->block_count, placed);
    }
}

static int compare_ranges(const void *left, const void *right)
{
    return COMPARE((*(struct weighed_range *const *)left)->start, (*(struct weighed_range *const *)right)->start);
}

/* An area is weighed only around its large blocks: the difference of two estimates would be mostly their error. */
static void cut_out_large_blocks(struct measurement *measurement)
{
    struct weighed_range **large = NULL, *gaps = NULL;
    size_t count = 0, gap_count = 0;

    for (size_t i = measurement->areas.count; i < measurement->range_count; i++) {
        if (measurement->ranges[i].end - measurement->ranges[i].start >= measurement->spacing)
            APPEND(large, count, &measurement->ranges[i]);
    }
    if (count > 0)
        qsort(large, count, sizeof(struct weighed_range *), compare_ranges);
    for (size_t i = 0; i < count; i++) {
        struct area *area = area_at(&measurement->areas, large[i]->start);
        struct weighed_range *rest = area ? &measurement->ranges[area - measurement->areas.sorted] : NULL;

        if (!rest || area->path || large[i]->start < rest->start || large[i]->end > rest->end)
            continue;
        APPEND(gaps, gap_count,
               ((struct weighed_range){.start = rest->start, .end = large[i]->start, .part_of = area}));
        large[i]->part_of = area;
        rest->start = large[i]->end;
    }
    for (size_t i = 0; i < gap_count; i++)
        APPEND(measurement->ranges, measurement->range_count, gaps[i]);
    free(large);
    free(gaps);
}

static void put_areas_together(struct measurement *measurement)
{
    for (const struct weighed_range *part = measurement->ranges; part < measurement->ranges + measurement->range_count;
         part++) {
        if (part->part_of) {
            measurement->ranges[part->part_of - measurement->areas.sorted].exclusive += part->exclusive;
            measurement->ranges[part->part_of - measurement->areas.sorted].shared += part->shared;
        }
    }
}

/* Without stacks or sharing, the other anonymous memory is what is left of the total, and most jobs have little else.
 * That leaves no check on how much of the files has been written, so there must be few such pages. */
static struct weighed_range *leave_out_anonymous(struct measurement *measurement)
{
    struct weighed_range *left_out = NULL;
    uint64_t in_files = 0;

    for (const struct area *area = measurement->areas.sorted;
         area < measurement->areas.sorted + measurement->areas.count; area++)
        in_files += area->path && area->kind != HOLDER_FILE ? area->end - area->start : 0;
    for (size_t i = 0;
         i < measurement->areas.count && in_files < (uint64_t)measurement->subject->process.anonymous / 64; i++) {
        if (measurement->areas.sorted[i].kind == HOLDER_ANONYMOUS && !measurement->areas.sorted[i].path) {
            left_out = &measurement->ranges[i];
            left_out->end = left_out->start;
        }
    }
    return left_out;
}

static double anonymous_left_over(const struct measurement *measurement)
{
    double rest = (double)measurement->anonymous;

    for (size_t i = 0; i < measurement->areas.count; i++)
        rest -= measurement->areas.sorted[i].kind == HOLDER_FILE ? 0 : measurement->ranges[i].exclusive;
    return rest > 0 ? rest : 0;
}

bool weigh_areas_and_blocks(struct measurement *measurement, struct stack_tally *tallies)
{
    const struct pictured_process *process = &measurement->subject->process;
    papimem_process_t figures = {0};

    for (size_t i = 0; i < measurement->areas.count; i++) {
        const struct area *area = &measurement->areas.sorted[i];

        add_range(measurement, area->start, area->end,
                  area->kind == HOLDER_THREAD_STACKS && area->end - area->start <= LARGEST_COUNTED_STACK);
        measurement->ranges[i].is_file = area->path;
    }
    place_blocks(measurement, tallies);
    cut_out_large_blocks(measurement);
    bool is_read = papimem_get_process(process->pid, PAPIMEM_RESIDENT, &figures) == PAPI_OK;
    measurement->anonymous = greater(figures.anonymous, process->anonymous);
    bool may_share = figures.anonymous - process->anonymous > figures.anonymous / 128;
    struct weighed_range *left_out =
        may_share || measurement->head.stack_count > 0 ? NULL : leave_out_anonymous(measurement);

    is_read = is_read && weigh_ranges(&(struct weighing){process->pid, measurement->ranges, measurement->range_count,
                                                         measurement->spacing, (uint64_t)figures.anonymous, may_share});
    if (is_read) {
        put_areas_together(measurement);
        if (left_out)
            left_out->exclusive = anonymous_left_over(measurement);
    }
    return is_read;
}
