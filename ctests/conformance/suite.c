#include "ctests/conformance/suite.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct abilities systems[] = {
    {"linux", .peak = true, .reservations = true, .bss = true, .whole_map = true, .inodes = true,
     .other_processes = true, .placement = true, .capture = true},
    /* Its peak is left out, as no manual that we have gives the unit. */
    {"aix", .other_processes = true, .placement = true},
    {"solaris", .reservations = true, .bss = true, .whole_map = true, .inodes = true, .other_processes = true,
     .placement = true, .capture = true},
    {"linux-bgq", .peak = true, .bss = true},
};

struct abilities abilities(void)
{
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        if (strcmp(systems[i].name, pmm_substrate.name) == 0)
            return systems[i];
    }
    fail_msg("%s has no row", pmm_substrate.name);
    abort();
}

bool sees_the_emulator(void)
{
    return under_emulator() && strcmp(pmm_substrate.name, "linux") == 0;
}

size_t pages(size_t count)
{
    return count * (size_t)sysconf(_SC_PAGESIZE);
}

char *map_pages(size_t count, int protection)
{
    char *memory = mmap(NULL, pages(count), protection, MAP_PRIVATE | MAP_ANON, -1, 0);

    assert_true(memory != MAP_FAILED);
    return memory;
}

int read_process(pid_t pid, unsigned groups, papimem_process_t *process)
{
    memset(process, 0xff, sizeof *process);
    return pmm_substrate.process(pid, groups, process);
}

int read_limit(pid_t pid, papimem_limit_t *limit)
{
    memset(limit, 0xff, sizeof *limit);
    return pmm_substrate.limit(pid, limit);
}

void *load_library(const char **path)
{
    static char real[PATH_MAX];

    *path = realpath(built("ctests/maps/library.so"), real);
    assert_non_null(*path);
    void *library = dlopen(*path, RTLD_NOW);
    assert_non_null(library);
    return library;
}

pid_t start_twin(void)
{
    return start_idle_child(NULL);
}

static void write_figures(FILE *stream, int level, int type, int size, int ways)
{
    fprintf(stream, " L%d%c %d/", level, "?IDU"[PAPI_MH_CACHE_TYPE(type) & 3], size);
    fprintf(stream, ways == PAPIMEM_FULLY_ASSOCIATIVE ? "full" : "%d", ways);
}

struct geometry geometry(const PAPI_hw_info_t *summary)
{
    struct geometry written;
    const PAPI_mh_level_t *levels = summary->mem_hierarchy.level;
    FILE *stream = fmemopen(written.text, sizeof written.text, "w");

    assert_non_null(stream);
    fputs("caches", stream);
    for (int level = 0; level < summary->mem_hierarchy.levels; level++) {
        for (int slot = 0; slot < PAPI_MH_MAX_LEVELS && levels[level].cache[slot].type; slot++) {
            const PAPI_mh_cache_info_t *cache = &levels[level].cache[slot];
            write_figures(stream, level + 1, cache->type, cache->size / 1024, cache->associativity);
            fprintf(stream, "/%d", cache->line_size);
        }
    }
    fputs("; TLBs", stream);
    for (int level = 0; level < summary->mem_hierarchy.levels; level++) {
        const PAPI_mh_tlb_info_t *tlbs = levels[level].tlb;
        for (int slot = 0; slot < PAPI_MH_MAX_LEVELS && tlbs[slot].type; slot++)
            if (tlbs[slot].page_size == tlbs[0].page_size)
                write_figures(stream, level + 1, tlbs[slot].type, tlbs[slot].num_entries, tlbs[slot].associativity);
    }
    fclose(stream);
    return written;
}

const PAPI_hw_info_t *hardware_info(void)
{
    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    assert_non_null(PAPI_get_hardware_info());
    return PAPI_get_hardware_info();
}

const papimem_hierarchy_t *live_hierarchy(void)
{
    const papimem_hierarchy_t *hierarchy;

    assert_int_equal(papimem_get_hierarchy(&hierarchy), PAPI_OK);
    return hierarchy;
}

void assert_geometry(const char *expected)
{
    const papimem_hierarchy_t *hierarchy = live_hierarchy();

    assert_string_equal(geometry(hierarchy->summary).text, expected);
    papimem_free_hierarchy(hierarchy);
}
