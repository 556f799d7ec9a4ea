/* Fortran: the calls of papimem.h. They are reached through the module, whose optional arguments arrive as NULL. */
#include <stdint.h>

#include "framework/fortran/fortran.h"
#include "papimem.h"

enum { MOST_CACHES = 16, MOST_TLBS = 32 };

/* The module's papimem_hierarchy_t. */
struct flat_hierarchy {
    long long memory_size, page_size, transparent_huge_page_size;
    int cpu_count, kind_count, socket_count, node_count, cache_count, tlb_count;
    struct flat_cache {
        long long size;
        int level, type, line_size, ways, cpu_count, source;
    } caches[MOST_CACHES];
    struct flat_tlb {
        unsigned long long page_sizes;
        int level, type, entries, ways, source, reserved;
    } tlbs[MOST_TLBS];
};

static void give(int *check, int result)
{
    if (check)
        *check = result;
}

FORTRAN(papimemf_region_begin, PAPIMEMF_REGION_BEGIN, const char *name, int *check, text_length_t length)
{
    give(check, papimem_region_begin(pmm_from_fortran(name, length).text));
}

FORTRAN(papimemf_region_end, PAPIMEMF_REGION_END, const char *name, int *check, text_length_t length)
{
    give(check, papimem_region_end(pmm_from_fortran(name, length).text));
}

FORTRAN(papimemf_get_process, PAPIMEMF_GET_PROCESS, papimem_process_t *process, int *check, const unsigned *groups,
        const int *pid)
{
    give(check, papimem_get_process(pid ? *pid : 0, groups ? *groups : PAPIMEM_FAULTS | PAPIMEM_SIZES, process));
}

FORTRAN(papimemf_get_limit, PAPIMEMF_GET_LIMIT, papimem_limit_t *limit, int *check, const int *pid)
{
    give(check, papimem_get_limit(pid ? *pid : 0, limit));
}

FORTRAN(papimemf_get_residency, PAPIMEMF_GET_RESIDENCY, void *const *start, const long long *bytes,
        papimem_residency_t *residency, int *check, const unsigned *options)
{
    uint64_t first = (uintptr_t)*start;

    give(check, *bytes < 0 ? PAPI_EINVAL
                           : papimem_get_residency(0, first, first + (uint64_t)*bytes,
                                                   options ? *options : PAPIMEM_WITH_ALL, residency));
}

static int count_or_unknown(size_t count)
{
    return count > 0 ? (int)count : PAPIMEM_UNKNOWN;
}

static int flatten(const papimem_hierarchy_t *hierarchy, struct flat_hierarchy *flat)
{
    const papimem_core_kind_t *kind = hierarchy->kinds;

    if (kind->cache_count > MOST_CACHES || kind->tlb_count > MOST_TLBS)
        return PAPI_EBUF;
    *flat = (struct flat_hierarchy){
        .memory_size = hierarchy->memory_size,
        .page_size = hierarchy->page_size,
        .transparent_huge_page_size = hierarchy->transparent_huge_page_size,
        .cpu_count = count_or_unknown(hierarchy->cpus.count),
        .kind_count = (int)hierarchy->kind_count,
        .socket_count = count_or_unknown(hierarchy->socket_count),
        .node_count = count_or_unknown(hierarchy->node_count),
    };
    for (const papimem_cache_t *cache = kind->caches; flat->cache_count < (int)kind->cache_count; cache++) {
        flat->caches[flat->cache_count++] = (struct flat_cache){
            cache->size,  cache->level, cache->type, cache->line_size, cache->ways, count_or_unknown(cache->cpus.count),
            cache->source};
    }
    for (const papimem_tlb_t *tlb = kind->tlbs; flat->tlb_count < (int)kind->tlb_count; tlb++)
        flat->tlbs[flat->tlb_count++] =
            (struct flat_tlb){tlb->page_sizes, tlb->level, tlb->type, tlb->entries, tlb->ways, tlb->source, 0};
    return PAPI_OK;
}

FORTRAN(papimemf_get_hierarchy, PAPIMEMF_GET_HIERARCHY, struct flat_hierarchy *flat, int *check)
{
    const papimem_hierarchy_t *hierarchy;
    int result = papimem_get_hierarchy(&hierarchy);

    *flat = (struct flat_hierarchy){PAPIMEM_UNKNOWN,
                                    PAPIMEM_UNKNOWN,
                                    PAPIMEM_UNKNOWN,
                                    PAPIMEM_UNKNOWN,
                                    PAPIMEM_UNKNOWN,
                                    PAPIMEM_UNKNOWN,
                                    .node_count = PAPIMEM_UNKNOWN};
    if (result == PAPI_OK) {
        result = flatten(hierarchy, flat);
        papimem_free_hierarchy(hierarchy);
    }
    give(check, result);
}
