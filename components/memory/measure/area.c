#include "components/memory/measure/area.h"

#include <stdint.h>
#include <sys/mman.h>

#include "papimem.h"
#include "substrate/measure.h"

bool pmm_map_area(struct timed_area *area, const struct plan *plan, size_t size, bool huge)
{
    bool fits_huge = huge && plan->huge_page_size > 0 && plan->huge_page_size <= size / 2;
    size_t slack = fits_huge ? plan->huge_page_size : 0;
    char *mapping = mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

    *area = (struct timed_area){0};
    if (mapping == MAP_FAILED)
        return false;
    char *start = mapping + (slack ? (slack - (uintptr_t)mapping % slack) % slack : 0);
    *area = (struct timed_area){.start = start, .size = size, .mapping = mapping, .mapping_size = size + slack};
    pmm_prefer_pages(start, size, fits_huge);
    return true;
}

/* In random order, since some TLBs join neighbouring pages into one entry if they are neighbours in memory too. */
void pmm_fill_area(struct timed_area *area, const struct plan *plan)
{
    pmm_link_walk(&(struct walk){.start = area->start,
                                 .count = (area->size + plan->page_size - 1) / plan->page_size,
                                 .stride = plan->page_size});
}

static bool is_nearly_all(const struct timed_area *area, long long bytes)
{
    return bytes >= (long long)(area->size - area->size / 16);
}

bool pmm_locate_area(struct timed_area *area, int node)
{
    unsigned options = PAPIMEM_WITH_HUGE | (node >= 0 ? PAPIMEM_WITH_NODES : 0);
    uintptr_t start = (uintptr_t)area->start;
    papimem_residency_t residency;

    if (papimem_get_residency(0, start, (uint64_t)start + area->size, options, &residency) != PAPI_OK)
        return false;
    area->huge = is_nearly_all(area, residency.huge);
    for (int i = 0; i < residency.node_count; i++)
        if (residency.nodes[i].node == node)
            return is_nearly_all(area, residency.nodes[i].bytes);
    return false;
}

void pmm_unmap_area(struct timed_area *area)
{
    if (area->mapping)
        munmap(area->mapping, area->mapping_size);
    *area = (struct timed_area){0};
}

struct walk pmm_line_walk(const struct timed_area *area, const struct plan *plan, long long size)
{
    return (struct walk){.start = area->start,
                         .count = (size_t)size / plan->line_size,
                         .stride = plan->line_size,
                         .page_slots = area->huge ? 0 : plan->page_size / plan->line_size};
}
