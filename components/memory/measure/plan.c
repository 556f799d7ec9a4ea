#include "components/memory/measure/plan.h"

#include <unistd.h>

#include "components/memory/measure/kernels.h"
#include "papimem.h"

/* A guest's claims may be invented, so the curve goes this far whatever they are. */
#define SHORTEST_CURVE (256 * MIB_BYTES)
#define LONGEST_CURVE  (sizeof(void *) > 4 ? 2048 * MIB_BYTES : 512 * MIB_BYTES)
#define COMMON_CACHE   (32 * MIB_BYTES)

enum { COMMON_LINE = 64, TLB_CURVE_PAGES = 16384 };

static long long least(long long left, long long right)
{
    return left < right ? left : right;
}

static long long most(long long left, long long right)
{
    return left > right ? left : right;
}

static bool is_power_of_two(long long number)
{
    return number > 0 && (number & (number - 1)) == 0;
}

/* Of several claims for a level, the largest counts. */
static void claim(struct claims *claims, int level, long long size)
{
    if (level < 1 || level > MAX_STEPS)
        return;
    while (claims->count < (size_t)level)
        claims->sizes[claims->count++] = PAPIMEM_UNKNOWN;
    if (size > 0)
        claims->sizes[level - 1] = most(claims->sizes[level - 1], size);
}

static void read_claims(struct plan *plan, const papimem_core_kind_t *kind)
{
    for (const papimem_cache_t *cache = kind->caches; cache < kind->caches + kind->cache_count; cache++) {
        if (cache->type == PAPI_MH_TYPE_INST)
            continue;
        claim(&plan->caches, cache->level, cache->size);
        plan->last_cache = most(plan->last_cache, cache->size);
        if (cache->level == 1 && cache->line_size > 0)
            plan->claimed_line_size = cache->line_size;
    }
    for (const papimem_tlb_t *tlb = kind->tlbs; tlb < kind->tlbs + kind->tlb_count; tlb++)
        if (tlb->type != PAPI_MH_TYPE_INST && tlb->accesses != PAPIMEM_STORES_ONLY &&
            (!tlb->page_sizes || tlb->page_sizes & plan->page_size))
            claim(&plan->tlbs, tlb->level, tlb->entries * (long long)plan->page_size);
}

static void count_sharers(struct plan *plan, const papimem_hierarchy_t *hierarchy)
{
    for (size_t i = 0; i < hierarchy->instance_count; i++) {
        const papimem_cache_t *cache = &hierarchy->instances[i];
        int sharers = 0;
        if (cache->type == PAPI_MH_TYPE_INST || cache->level < 1 || cache->level > MAX_STEPS)
            continue;
        for (size_t j = 0; j < cache->cpus.count; j++)
            sharers += pmm_has_cpu(&plan->cpus, cache->cpus.numbers[j]);
        plan->sharers[cache->level - 1] = (int)most(plan->sharers[cache->level - 1], sharers);
        plan->all_caches += sharers ? most(cache->size, 0) : 0;
    }
}

void pmm_make_plan(struct plan *plan, const papimem_hierarchy_t *hierarchy, const struct cpu_set *cpus,
                   long long budget)
{
    *plan = (struct plan){
        .cpus = *cpus,
        .cpu_count = pmm_count_cpus(cpus),
        .claimed_line_size = PAPIMEM_UNKNOWN,
        .page_size = (size_t)(hierarchy->page_size > 0 ? hierarchy->page_size : sysconf(_SC_PAGESIZE)),
        .huge_page_size = (size_t)most(hierarchy->transparent_huge_page_size, 0),
        .budget = least(budget, (long long)(SIZE_MAX / 4)),
    };
    read_claims(plan, &hierarchy->kinds[0]);
    count_sharers(plan, hierarchy);

    long long line = plan->claimed_line_size;
    plan->line_size = is_power_of_two(line) && line >= 16 && line <= 512 ? (size_t)line : COMMON_LINE;
    plan->last_cache = plan->last_cache ? plan->last_cache : COMMON_CACHE;
    plan->all_caches = most(plan->all_caches, plan->last_cache);

    long long end = SHORTEST_CURVE;
    while (end < LONGEST_CURVE && !pmm_is_main_memory(end, plan->last_cache))
        end *= 2;
    /* Five leading bits, as the curve's other sizes have. */
    while (end > plan->budget)
        end -= is_power_of_two(end) ? end / 16 : (1LL << (63 - __builtin_clzll((unsigned long long)end))) / 8;
    plan->curve_end = end;
    plan->tlb_curve_end = least(TLB_CURVE_PAGES * (long long)plan->page_size, end);
}

/* `parts` points for each doubling. */
static long long next_size(long long size, int parts)
{
    long long step = (1LL << (63 - __builtin_clzll((unsigned long long)size))) / parts;

    return size / step * step + step;
}

/* The time for a point grows with its size, so they thin out. */
void pmm_plan_cache_curve(const struct plan *plan, struct curve *curve)
{
    curve->count = 0;
    for (long long size = 4 * KIB_BYTES; size < plan->curve_end;) {
        curve->points[curve->count++] = (papimem_curve_point_t){.size = size};
        if (size < 2 * MIB_BYTES)
            size = next_size(size, size < 16 * KIB_BYTES ? 2 : 8);
        else if (size < most(plan->last_cache, COMMON_CACHE) * 3 / 2)
            size = next_size(size, size < 64 * MIB_BYTES ? 4 : 2);
        else
            size = next_size(size, 1);
    }
    curve->points[curve->count++] = (papimem_curve_point_t){.size = plan->curve_end};
}

void pmm_plan_tlb_curve(const struct plan *plan, struct curve *curve)
{
    long long page = (long long)plan->page_size;

    curve->count = 0;
    for (long long pages = 4; pages * page <= plan->tlb_curve_end; pages = next_size(pages, 4))
        curve->points[curve->count++] = (papimem_curve_point_t){.size = pages * page};
}

bool pmm_is_main_memory(long long bytes, long long caches)
{
    return bytes / 4 >= caches;
}

/* What falls to one CPU. A cache whose CPUs are not known is taken as shared by all if it is the last of several. */
static long long share_of(const struct plan *plan, const papimem_measured_level_t *levels, size_t index, bool all_cores)
{
    long long size = levels[index].size.measured > 0 ? levels[index].size.measured : levels[index].size.claimed;
    bool last = index > 0 && levels[index + 1].level == PAPIMEM_MAIN_MEMORY;
    int sharers = plan->sharers[index] ? plan->sharers[index] : last ? plan->cpu_count : 1;

    return most(size, 0) / (all_cores ? sharers : 1);
}

/* Well above the level below and well within this one. Where that leaves no room, as with a victim cache that many
 * cores share, the two together must hold it. */
size_t pmm_sweep_size(const struct plan *plan, const papimem_measured_level_t *levels, size_t index, bool all_cores)
{
    if (levels[index].size.measured <= 0)
        return 0;

    long long share = share_of(plan, levels, index, all_cores);
    long long below = index > 0 ? share_of(plan, levels, index - 1, all_cores) : 0;
    long long size = index > 0 ? most(least(share / 2, below * 6), below * 3 / 2) : share / 2;
    if (size == 0)
        size = share / 2;
    if (size > below + share * 3 / 4 || size > plan->budget / (all_cores ? plan->cpu_count : 1))
        return 0;
    return (size_t)size / KERNEL_BLOCK * KERNEL_BLOCK;
}

size_t pmm_memory_sweep_size(const struct plan *plan)
{
    long long total = least(most(plan->curve_end, 4 * plan->all_caches), plan->budget);

    if (!pmm_is_main_memory(total, plan->all_caches))
        return 0;
    return (size_t)(total / plan->cpu_count) / plan->page_size * plan->page_size;
}
