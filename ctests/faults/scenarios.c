#include "ctests/faults/scenarios.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctests/faults/injector.h"
#include "ctests/support/test.h"
#include "papimem.h"
#include "rtheap.h"

#define TRY(call)              \
    do {                       \
        int result_ = (call);  \
        if (result_ < PAPI_OK) \
            return result_;    \
    } while (0)
/* For the calls that answer with a pointer. */
#define TRY_RECORD(record) TRY((record) ? PAPI_OK : PAPI_EMISC)

pid_t other_process;
const char *work_folder;
const char *captured_folder;

__attribute__((format(printf, 2, 3))) static void say(struct answer *answer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    answer->length +=
        (size_t)vsnprintf(answer->text + answer->length, sizeof answer->text - answer->length, format, arguments);
    va_end(arguments);
    assert_true(answer->length < sizeof answer->text);
}

/* Sizes move, so of those the answer has only whether they are known and plausible. */
static void say_plausible(struct answer *answer, const long long *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        say(answer, "%c", figures[i] < 0 ? '?' : figures[i] == 0 ? '0' : figures[i] < 100 ? 's' : 'L');
}

static int dmem(struct answer *answer)
{
    PAPI_dmem_info_t figures;

    TRY(PAPI_get_dmem_info(&figures));
    say(answer, "%lld %lld %lld %lld ", figures.text, figures.library, figures.locked, figures.pagesize);
    say_plausible(answer, (long long[]){figures.peak, figures.size, figures.resident, figures.heap, figures.pte * 64},
                  5);
    return PAPI_OK;
}

static int figures_of(pid_t pid, struct answer *answer)
{
    papimem_process_t process;

    TRY(papimem_get_process(pid, PAPIMEM_RESIDENT, &process));
    say_plausible(answer, (long long[]){process.size, process.resident, process.anonymous}, 3);
    TRY(papimem_get_process(pid, PAPIMEM_SIZES | PAPIMEM_PSS | PAPIMEM_FAULTS, &process));
    say(answer, " %lld %lld %lld %d ", process.text, process.library, process.hugetlb, process.minor_faults > 0);
    say_plausible(answer, (long long[]){process.size, process.resident, process.pte}, 3);
    /* When it is denied, it is unknown. */
    assert_true(process.pss > 0 || (pid != 0 && process.pss == PAPIMEM_UNKNOWN));
    return PAPI_OK;
}

static int limit_of(pid_t pid, struct answer *answer)
{
    papimem_limit_t limit;

    TRY(papimem_get_limit(pid, &limit));
    say(answer, "%lld %lld ", limit.limit, limit.node_total);
    say_plausible(answer, (long long[]){limit.usage, limit.headroom, limit.node_available}, 3);
    return PAPI_OK;
}

static int say_range(size_t index, const papimem_residency_t *residency, void *answer)
{
    say(answer, "%zu: %lld %lld %lld %lld %lld %d\n", index, residency->mapped, residency->resident, residency->huge,
        residency->swapped, residency->shared, residency->node_count);
    return 0;
}

static int residency_of(pid_t pid, struct answer *answer)
{
    static _Alignas(65536) char untouched[65536];
    papimem_range_t ranges[] = {{(uintptr_t)untouched + 1, (uintptr_t)untouched + sizeof untouched}, {0, 1}};
    papimem_residency_t whole;

    TRY(papimem_walk_residency(pid, ranges, 2, PAPIMEM_WITH_ALL, say_range, answer));
    TRY(papimem_get_residency(pid, 0, UINT64_MAX, PAPIMEM_WITH_ALL, &whole));
    say_plausible(answer, (long long[]){whole.mapped, whole.resident, whole.shared, whole.node_count}, 4);
    TRY(papimem_get_residency(pid, 1, UINT64_MAX, PAPIMEM_WITH_ALL, &whole));
    say_plausible(answer, (long long[]){whole.mapped, whole.resident, whole.shared}, 3);
    return PAPI_OK;
}

static void say_objects(struct answer *answer, const PAPI_address_map_t *objects, int count)
{
    for (const PAPI_address_map_t *object = objects; object < objects + count; object++)
        say(answer, "%s %p %p %p %p\n", object->name, object->text_start, object->text_end, object->data_start,
            object->bss_end);
}

static int libraries_of(pid_t pid, struct answer *answer)
{
    PAPI_shlib_info_t libraries;

    TRY(papimem_get_libraries(pid, &libraries));
    say_objects(answer, libraries.map, libraries.count);
    papimem_free_libraries(&libraries);
    return PAPI_OK;
}

static int say_if_file(const papimem_mapping_t *mapping, void *answer)
{
    if (mapping->inode)
        say(answer, "%" PRIx64 "-%" PRIx64 " %x %s\n", mapping->start, mapping->end, mapping->flags, mapping->name);
    return 0;
}

static int map_of(pid_t pid, struct answer *answer)
{
    papimem_mapping_t mapping;
    char name[PATH_MAX];

    TRY(papimem_walk_mappings(pid, PAPIMEM_WITH_NAMES, say_if_file, answer));
    int result = papimem_find_mapping(pid, (uintptr_t)map_of, &mapping, name, sizeof name);
    assert_int_not_equal(result, PAPI_ENOEVNT);
    TRY(result);
    return say_if_file(&mapping, answer);
}

#define OF_BOTH_PROCESSES(what)                      \
    static int own_##what(struct answer *answer)     \
    {                                                \
        return what##_of(0, answer);                 \
    }                                                \
    static int foreign_##what(struct answer *answer) \
    {                                                \
        return what##_of(other_process, answer);     \
    }
OF_BOTH_PROCESSES(figures)
OF_BOTH_PROCESSES(limit)
OF_BOTH_PROCESSES(libraries)
OF_BOTH_PROCESSES(map)
OF_BOTH_PROCESSES(residency)

/* One fact to a line, and none for what is unknown. */
static void say_facts(struct answer *answer, const char *subject, int number, const long long *figures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (figures[i] > 0)
            say(answer, "%s %d, figure %zu: %lld\n", subject, number, i, figures[i]);
    }
}
#define SAY_FACTS(answer, subject, number, ...) \
    say_facts(answer, subject, number, (long long[]){__VA_ARGS__}, sizeof(long long[]){__VA_ARGS__} / sizeof(long long))

static void say_hardware(struct answer *answer, const PAPI_hw_info_t *hardware)
{
    SAY_FACTS(answer, "machine", 0, hardware->vendor, hardware->totalcpus, hardware->sockets, hardware->cores,
              hardware->threads, hardware->nnodes);
    for (int level = 0; level < hardware->mem_hierarchy.levels; level++) {
        const PAPI_mh_level_t *slots = &hardware->mem_hierarchy.level[level];
        for (int slot = 0; slot < 2; slot++)
            SAY_FACTS(answer, "cache of type", 10 * level + PAPI_MH_CACHE_TYPE(slots->cache[slot].type),
                      slots->cache[slot].size, slots->cache[slot].line_size, slots->cache[slot].associativity);
        SAY_FACTS(answer, "TLBs", level, slots->tlb[0].num_entries, slots->tlb[1].num_entries);
    }
}

static int records(struct answer *answer)
{
    TRY(PAPI_library_init(PAPI_VER_CURRENT));
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    TRY_RECORD(hardware);
    say_hardware(answer, hardware);
    const PAPI_exe_info_t *executable = PAPI_get_executable_info();
    TRY_RECORD(executable);
    say(answer, "%s ", executable->fullname);
    say_objects(answer, &executable->address_info, 1);
    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();
    TRY_RECORD(libraries);
    say_objects(answer, libraries->map, libraries->count);
    return PAPI_OK;
}

static int say_hierarchy(struct answer *answer, const papimem_hierarchy_t *hierarchy)
{
    say_hardware(answer, hierarchy->summary);
    SAY_FACTS(answer, "memory", 0, hierarchy->memory_size, hierarchy->page_size, hierarchy->transparent_huge_page_size);
    for (const papimem_cache_t *cache = hierarchy->instances; cache < hierarchy->instances + hierarchy->instance_count;
         cache++)
        SAY_FACTS(answer, "instance", (cache->cpus.numbers[0] * 10 + cache->level) * 10 + cache->type, cache->size,
                  cache->ways, (long long)cache->cpus.count);
    for (size_t i = 0; i < hierarchy->node_count; i++)
        SAY_FACTS(answer, "node", hierarchy->nodes[i].number, hierarchy->nodes[i].memory_size,
                  (long long)hierarchy->nodes[i].cpus.count);
    for (size_t i = 0; i < hierarchy->huge_page_count; i++)
        SAY_FACTS(answer, "huge page", 0, hierarchy->huge_pages[i].size);
    papimem_free_hierarchy(hierarchy);
    return PAPI_OK;
}

static int hierarchy(struct answer *answer)
{
    const papimem_hierarchy_t *live;

    TRY(papimem_get_hierarchy(&live));
    return say_hierarchy(answer, live);
}

static int replay_of(const char *folder, struct answer *answer)
{
    const papimem_hierarchy_t *replayed;

    TRY(papimem_replay_hierarchy(folder, &replayed, NULL));
    return say_hierarchy(answer, replayed);
}

static int replay(struct answer *answer)
{
    return replay_of(captured_folder, answer);
}

static int capture(struct answer *answer)
{
    static int captures;
    char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%s/%d-%d", work_folder, getpid(), captures++);
    int result = papimem_capture_hierarchy(folder, NULL);
    disarm();
    assert_true(result == PAPI_OK || access(folder, F_OK) != 0);
    TRY(result);
    assert_int_equal(replay_of(folder, answer), PAPI_OK);
    remove_tree(folder);
    return PAPI_OK;
}

/* papimem_measure itself starts threads, so its own tests cover its failures. */
static int measurement(struct answer *answer)
{
    static const papimem_measured_level_t memory = {
        .size = {-1, -1, 0, 0}, .latency_ns = 90, .one_core = {1, 1}, .all_cores = {1, 1}};
    static const papimem_measured_path_t path = {.latency_ns = 90, .one_core = {1, 1}};
    static const papimem_curve_point_t point = {4096, 1, 0};
    static const papimem_measurement_t stored = {.cpu_count = 1,
                                                 .kernel = "C",
                                                 .levels = &memory,
                                                 .level_count = 1,
                                                 .line_size = {64, 64, 1, 0},
                                                 .paths = &path,
                                                 .path_count = 1,
                                                 .curve = &point,
                                                 .curve_count = 1};
    const papimem_measurement_t *replayed;

    TRY(papimem_capture_measurement(work_folder, &stored, NULL));
    TRY(papimem_replay_measurement(work_folder, &replayed, NULL));
    say(answer, "%zu %zu %g", replayed->path_count, replayed->curve_count, replayed->levels[0].latency_ns);
    papimem_free_measurement(replayed);
    return PAPI_OK;
}

/* The one gap in the range is its last page. */
static int placement(struct answer *answer)
{
    size_t page = (size_t)getpagesize();
    char *range = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *block = NULL;

    TRY_RECORD(range != MAP_FAILED);
    TRY(munmap(range + 2 * page, page));
    int result = papimem_alloc_within(page, (uintptr_t)range, (uintptr_t)range + 3 * page, PAPIMEM_READ, &block);
    if (result == PAPI_OK) {
        say(answer, "%td %d", (char *)block - range, *(char *)block);
        result = papimem_free(block);
        assert_true(result == PAPI_OK || papimem_free(block) == PAPI_OK);
    }
    disarm();
    assert_int_not_equal(msync(range + 2 * page, page, MS_ASYNC), 0);
    return result;
}

static int runtime_heap(struct answer *answer)
{
    static dyninstmm_t entries[DYNINST_MAP_ENTRIES];
    dyninstmm_t *map = entries;
    unsigned count = 0;

    TRY(DYNINSTgetMemoryMap(&count, &map));
    say(answer, "%lx %d", entries[0].pr_vaddr, entries[count - 1].pr_vaddr > (Address)&answer);
    char *block = DYNINSTos_malloc(4096, (void *)(1UL << 24), (void *)(1UL << 25));
    TRY_RECORD(block);
    say(answer, " %d", block[0]);
    int result = DYNINSTos_free(block);
    assert_true(result == 0 || DYNINSTos_free(block) == 0);
    return result;
}

static int count_in(int set, const char *name, struct answer *answer)
{
    long long values[8] = {0};

    TRY(PAPI_add_named_event(set, "memory:::resident"));
    TRY(PAPI_add_named_event(set, name));
    TRY(PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = set, .domain = PAPI_DOM_USER}}));
    TRY(PAPI_start(set));
    TRY(PAPI_read(set, values));
    say_plausible(answer, values, 1);
    TRY(PAPI_accum(set, values));
    TRY(PAPI_write(set, values));
    TRY(PAPI_reset(set));
    TRY(PAPI_stop(set, values));
    say(answer, " %d %d", values[0] > 0, values[1] >= 0);
    TRY(PAPI_remove_named_event(set, "memory:::resident"));
    say(answer, " %d", PAPI_num_events(set));
    TRY(PAPI_cleanup_eventset(set));
    return PAPI_destroy_eventset(&set);
}

/* A set that an error leaves behind is PAPI_shutdown's to free. */
static int count_event(const char *name, struct answer *answer)
{
    int set = PAPI_NULL;

    TRY(PAPI_library_init(PAPI_VER_CURRENT));
    TRY(PAPI_create_eventset(&set));
    int result = count_in(set, name, answer);
    disarm();
    PAPI_stop(set, NULL);
    return result;
}

static int memory_events(struct answer *answer)
{
    return count_event("memory:::huge", answer);
}

static int kernel_events(struct answer *answer)
{
    return count_event("perf::PAGE-FAULTS", answer);
}

static int event_queries(struct answer *answer)
{
    PAPI_event_info_t info;
    int code = PAPI_NATIVE_MASK;

    TRY(PAPI_library_init(PAPI_VER_CURRENT));
    TRY(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, PAPI_get_component_index("memory")));
    TRY(PAPI_get_event_info(code, &info));
    say(answer, "%s %s", info.symbol, info.units);
    return PAPI_query_named_event("memory:::pss");
}

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

static int threads(struct answer *answer)
{
    void *kept = NULL;
    int count = 0;

    TRY(PAPI_library_init(PAPI_VER_CURRENT));
    TRY(PAPI_thread_init(thread_id));
    TRY(PAPI_register_thread());
    TRY(PAPI_set_thr_specific(PAPI_USR1_TLS, answer));
    TRY(PAPI_get_thr_specific(PAPI_USR1_TLS, &kept));
    TRY(PAPI_list_threads(NULL, &count));
    say(answer, "%d %d", kept == answer, count);
    return PAPI_unregister_thread();
}

static int regions(struct answer *answer)
{
    TRY(PAPI_hl_region_begin("outer"));
    int result = PAPI_hl_read("outer");
    int ended = PAPI_hl_region_end("outer");
    TRY(result);
    TRY(ended);
    say(answer, "%d", PAPI_hl_region_end("outer"));
    return PAPI_hl_stop();
}

const struct scenario own_scenarios[] = {
    {"dmem", dmem, false},
    {"figures", own_figures, false},
    {"limit", own_limit, false},
    {"libraries", own_libraries, false},
    {"map", own_map, false},
    {"residency", own_residency, false},
    {"records", records, true},
    {"hierarchy", hierarchy, true},
    {"replay", replay, false},
    {"capture", capture, true},
    {"measurement", measurement, false},
    {"placement", placement, false},
    {"runtime heap", runtime_heap, false},
    {"memory events", memory_events, false},
    {"kernel events", kernel_events, false},
    {"event queries", event_queries, false},
    {"threads", threads, false},
    {"regions", regions, false},
    {0},
};

const struct scenario foreign_scenarios[] = {
    {"figures of another process", foreign_figures, false},     {"limit of another process", foreign_limit, false},
    {"libraries of another process", foreign_libraries, false}, {"map of another process", foreign_map, false},
    {"residency of another process", foreign_residency, false}, {0},
};
