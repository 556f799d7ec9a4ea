/* Blocks placed inside a range. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ctests/maps/support.h"
#include "substrate/maps/gaps.h"

#define READ_WRITE (PAPIMEM_READ | PAPIMEM_WRITE)
#define GIB        (1024 * MIB)

static const char not_the_kernels_stack[] = "the stack and the lowest addresses are not the kernel's there";

static char *place(size_t size, uintptr_t low, uintptr_t high)
{
    void *block = NULL;
    int result = papimem_alloc_within(size, low, high, READ_WRITE, &block);

    assert_int_equal(result, block ? PAPI_OK : PAPI_ENOMEM);
    assert_true(!block || ((uintptr_t)block >= low && (uintptr_t)block + size <= high));
    return block;
}

static int answer(void)
{
    return 42;
}

/* Machine code that jumps to `target` by its distance, or nothing on other CPUs. */
static size_t write_jump(unsigned char *code, uintptr_t target)
{
    uint32_t distance = (uint32_t)(target - (uintptr_t)code);
#if defined(__x86_64__) || defined(__i386__)
    distance -= 5;
    code[0] = 0xe9;
    memcpy(code + 1, &distance, 4);
    return 5;
#elif defined(__aarch64__)
    memcpy(code, &(uint32_t){0x14000000 | (distance >> 2 & 0x3ffffff)}, 4);
    return 4;
#else
    (void)distance;
    return 0;
#endif
}

int main(void);

TEST(code_near_main_is_within_a_relative_jump)
{
#ifdef __x86_64__
    const uintptr_t reach = 2 * GIB - MIB;
#else
    const uintptr_t reach = 127 * MIB;
#endif
    uintptr_t home = (uintptr_t)main;
    unsigned char *blocks[2];

    for (int i = 0; i < 2; i++)
        assert_int_equal(papimem_alloc_within(16, home > reach ? home - reach : 0, home + reach,
                                              READ_WRITE | PAPIMEM_EXECUTE, (void **)&blocks[i]),
                         PAPI_OK);
    /* Into the second block by one relative jump, and from there into the program by another. */
    skip_if(write_jump(blocks[0], (uintptr_t)blocks[1]) == 0, "the test has no jump for this CPU");
    write_jump(blocks[1], (uintptr_t)answer);
    for (int i = 0; i < 2; i++)
        __builtin___clear_cache((char *)blocks[i], (char *)blocks[i] + 16);
    assert_int_equal(((int (*)(void))blocks[0])(), 42);
}

enum { MODEL_PAGES = 64 };

static int first_fit(const bool *taken, int low, int high, int count)
{
    for (int page = low, run = 0; page < high; page++) {
        run = taken[page] ? 0 : run + 1;
        if (run == count)
            return page + 1 - count;
    }
    return -1;
}

CHILD_TEST(takes_the_first_gap_that_fits, unless_sanitized("their own mappings fall into the gaps"))
{
    size_t page = page_size();
    char *pages = reserve_pages(MODEL_PAGES);
    uint64_t seed = 4;

    for (int round = 0; round < (under_emulator() ? 30 : 400); round++) {
        bool taken[MODEL_PAGES];

        assert_ptr_equal(
            mmap(pages, MODEL_PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
            pages);
        memset(pages, 1, MODEL_PAGES * page);
        for (size_t i = 0; i < MODEL_PAGES; i++) {
            if (!(taken[i] = random_below(&seed, 3) == 0))
                munmap(pages + i * page, page);
        }
        int low = (int)random_below(&seed, MODEL_PAGES);
        int high = low + (int)random_below(&seed, MODEL_PAGES + 1 - (uint64_t)low);
        int count = 1 + (int)random_below(&seed, 6);
        int fit = first_fit(taken, low, high, count);

        /* The bounds need not be whole pages. */
        char *block = place((size_t)count * page - random_below(&seed, page),
                            (uintptr_t)(pages + (size_t)low * page) - random_below(&seed, page),
                            (uintptr_t)(pages + (size_t)high * page) + random_below(&seed, page));
        assert_ptr_equal(block, fit < 0 ? NULL : pages + (size_t)fit * page);
        assert_true(!block || (block[(size_t)count * page - 1] == 0 && papimem_free(block) == PAPI_OK));
        for (size_t i = 0; i < MODEL_PAGES; i++)
            assert_true(taken[i] ? pages[i * page] == 1
                                 : msync(pages + i * page, page, MS_ASYNC) != 0 || under_emulator());
    }
}

CHILD_TEST(finds_the_one_gap_among_many_mappings, native_and_plain("their own mappings fall into the gaps"))
{
    enum { PAGES = 2000 };
    char *pages = map_separate_pages(PAGES);
    uint64_t seed = 5;

    for (int round = 0; round < 50; round++) {
        char *gap = pages + random_below(&seed, PAGES) * page_size();
        munmap(gap, page_size());
        assert_ptr_equal(place(1, (uintptr_t)pages, (uintptr_t)pages + PAGES * page_size()), gap);
        assert_null(place(1, (uintptr_t)pages, (uintptr_t)pages + PAGES * page_size()));
    }
}

TEST(has_the_permissions_asked_for)
{
    for (unsigned permissions = 0; permissions < 8; permissions++) {
        papimem_mapping_t mapping;
        void *block;

        assert_int_equal(papimem_alloc_within(1, 0, UINTPTR_MAX, permissions, &block), PAPI_OK);
        assert_int_equal(papimem_find_mapping(0, (uintptr_t)block, &mapping, NULL, 0), PAPI_OK);
        assert_int_equal(mapping.flags, permissions);
        assert_int_equal(papimem_free(block), PAPI_OK);
        assert_int_equal(papimem_find_mapping(0, (uintptr_t)block, &mapping, NULL, 0), PAPI_ENOEVNT);
    }
}

static char *stolen;

/* Shows the map as it was before another thread took the lowest gap. */
static int walk_then_steal(pid_t pid, struct map_walk *walk)
{
    papimem_mapping_t first = {.start = (uintptr_t)stolen - page_size(), .end = (uintptr_t)stolen};
    papimem_mapping_t second = {.start = first.end + 2 * page_size(), .end = first.end + 3 * page_size()};

    if (msync(stolen, page_size(), MS_ASYNC) == 0)
        return pmm_substrate.mappings(pid, walk);
    *(char *)mmap(stolen, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) = 1;
    assert_true(pmm_visit_mapping(walk, &first));
    pmm_visit_mapping(walk, &second);
    return PAPI_OK;
}

CHILD_TEST(looks_again_when_the_gap_is_taken_and_the_flag_only_a_hint,
           native_and_plain("they place hints their own way"))
{
    char *pages = reserve_pages(4);
    struct placement placement = {
        .size = page_size(),
        .low = (uintptr_t)pages,
        .high = (uintptr_t)pages + 4 * page_size(),
        .mmap_flags = MAP_PRIVATE | MAP_ANONYMOUS,
        .mappings = walk_then_steal,
        .stack_floor = UINTPTR_MAX,
        .stack_address = UINTPTR_MAX,
    };
    void *block;

    stolen = pages + page_size();
    munmap(stolen, 2 * page_size());
    assert_int_equal(pmm_place_in_gap(&placement, &block), PAPI_OK);
    assert_ptr_equal(block, stolen + page_size());
    assert_int_equal(*stolen, 1);
}

CHILD_TEST(stays_above_the_lowest_address, native_and_plain(not_the_kernels_stack))
{
    FILE *setting = fopen("/proc/sys/vm/mmap_min_addr", "r");
    char text[32];

    assert_non_null(fgets(text, sizeof text, setting));
    fclose(setting);
    uintptr_t lowest = strtoul(text, NULL, 10);
    assert_null(place(1, 0, lowest));
    assert_true((uintptr_t)place(1, 0, MIB) >= lowest + !lowest);
}

CHILD_TEST(leaves_the_stack_room_to_grow, native_and_plain(not_the_kernels_stack))
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);

    assert_int_equal(setrlimit(RLIMIT_STACK, &(struct rlimit){8 * MIB, 8 * MIB}), 0);
    assert_null(place(1, here - 8 * MIB, here));
    assert_non_null(place(1, here - 11 * MIB, here));
    while (place(1, here - 11 * MIB, here))
        continue;
    volatile char *deep = __builtin_alloca(7 * MIB);
    deep[0] = 1;
}

CHILD_TEST(an_unlimited_stack_does_not_claim_gaps_that_it_cannot_reach, native_and_plain(not_the_kernels_stack))
{
    struct rlimit limit;
    char *pages = reserve_pages(3);

    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_STACK, &limit);
    munmap(pages + page_size(), page_size());
    assert_non_null(place(1, (uintptr_t)pages, (uintptr_t)pages + 3 * page_size()));
}

enum { THREADS = 4, BLOCKS = 400 };
static uintptr_t arena;

static void *fill_and_free(void *mark)
{
    char *blocks[BLOCKS];
    int count = under_emulator() ? BLOCKS / 20 : BLOCKS;

    for (int i = 0; i < count; i++) {
        assert_non_null(blocks[i] = place(1, arena, arena + GIB / 4));
        assert_int_equal(*blocks[i], 0);
        *blocks[i] = *(char *)mark;
    }
    for (int i = 0; i < count; i++)
        assert_true(*blocks[i] == *(char *)mark && papimem_free(blocks[i]) == PAPI_OK);
    return NULL;
}

CHILD_TEST(threads_never_get_the_same_block, ALWAYS)
{
    static char marks[THREADS] = {1, 2, 3, 4};
    pthread_t threads[THREADS];

    arena = (uintptr_t)reserve_pages(GIB / 2 / page_size());
    munmap((void *)arena, GIB / 2);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, fill_and_free, &marks[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

CHILD_TEST(the_register_grows, ALWAYS)
{
    static char *blocks[3000];

    arena = (uintptr_t)reserve_pages(20000);
    munmap((void *)arena, 20000 * page_size());
    for (size_t i = 0; i < 3000; i++)
        assert_non_null(blocks[i] = place(1, arena + i * page_size(), UINTPTR_MAX));
    for (size_t i = 0; i < 3000; i++)
        assert_int_equal(papimem_free(blocks[i]), PAPI_OK);
}

TEST(bad_requests_change_nothing)
{
    char *live = place(2 * page_size(), (uintptr_t)main, UINTPTR_MAX);
    void *block = live;

    assert_int_equal(papimem_alloc_within(0, 0, UINTPTR_MAX, 0, &block), PAPI_EINVAL);
    assert_int_equal(papimem_alloc_within(SIZE_MAX, 0, UINTPTR_MAX, 0, &block), PAPI_EINVAL);
    assert_int_equal(papimem_alloc_within(1, 2, 1, 0, &block), PAPI_EINVAL);
    assert_int_equal(papimem_alloc_within(1, 0, UINTPTR_MAX, 8, &block), PAPI_EINVAL);
    assert_int_equal(papimem_alloc_within(1, 0, UINTPTR_MAX, 0, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_alloc_within(SIZE_MAX - MIB, 0, UINTPTR_MAX, 0, &block), PAPI_ENOMEM);
    assert_int_equal(papimem_alloc_within(1, UINTPTR_MAX, UINTPTR_MAX, 0, &block), PAPI_ENOMEM);
    assert_int_equal(papimem_alloc_within(1, (uintptr_t)live, (uintptr_t)live + page_size(), 0, &block), PAPI_ENOMEM);
    assert_ptr_equal(block, live);

    assert_int_equal(papimem_free(NULL), PAPI_EINVAL);
    assert_int_equal(papimem_free(live + page_size()), PAPI_EINVAL);
    live[page_size()] = 1;
    assert_int_equal(papimem_free(live), PAPI_OK);
    assert_int_equal(papimem_free(live), PAPI_EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_near_main_is_within_a_relative_jump),
        cmocka_unit_test(takes_the_first_gap_that_fits),
        cmocka_unit_test(finds_the_one_gap_among_many_mappings),
        cmocka_unit_test(has_the_permissions_asked_for),
        cmocka_unit_test(looks_again_when_the_gap_is_taken_and_the_flag_only_a_hint),
        cmocka_unit_test(stays_above_the_lowest_address),
        cmocka_unit_test(leaves_the_stack_room_to_grow),
        cmocka_unit_test(an_unlimited_stack_does_not_claim_gaps_that_it_cannot_reach),
        cmocka_unit_test(threads_never_get_the_same_block),
        cmocka_unit_test(the_register_grows),
        cmocka_unit_test(bad_requests_change_nothing),
    };
    return run_both_ways(tests);
}
