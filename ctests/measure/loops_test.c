/* The timed loops do the work that their time is divided by. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "components/memory/measure/kernels.h"
#include "components/memory/measure/walk.h"
#include "ctests/support/test.h"

enum { PAGE = 4096, LINE = 64 };

/* Links the walk in a new buffer, checks that it is one cycle through all slots, and gives the stops' offsets. */
static size_t *follow(struct walk walk)
{
    size_t *offsets = calloc(walk.count, sizeof *offsets);
    bool *seen = calloc(walk.count, sizeof *seen);

    walk.start = malloc(walk.count * walk.stride);
    if (!offsets || !seen || !walk.start)
        abort();
    char *first = pmm_link_walk(&walk);
    char *stop = first;
    for (size_t i = 0; i < walk.count; i++, stop = *(char **)stop) {
        offsets[i] = (size_t)(stop - walk.start);
        assert_true(offsets[i] / walk.stride < walk.count && !seen[offsets[i] / walk.stride]);
        seen[offsets[i] / walk.stride] = true;
    }
    assert_ptr_equal(stop, first);

    void *position = first;
    pmm_follow_links(&position, 24);
    assert_ptr_equal(position, walk.start + offsets[24 % walk.count]);
    free(walk.start);
    free(seen);
    return offsets;
}

TEST(a_walk_is_one_cycle_through_all_slots)
{
    uint64_t seed = 1;

    for (size_t round = 1; round <= 60; round++) {
        size_t count = round <= 20 ? round : 1 + (size_t)random_below(&seed, 10000);
        free(follow((struct walk){.count = count, .stride = LINE, .page_slots = round % 2 ? PAGE / LINE : 0}));
    }
}

TEST(a_walk_has_no_stride_to_prefetch)
{
    enum { COUNT = 20000 };

    for (size_t page_slots = 0; page_slots <= PAGE / LINE; page_slots += PAGE / LINE) {
        size_t *offsets = follow((struct walk){.count = COUNT, .stride = LINE, .page_slots = page_slots});
        int guessable = 0;
        for (size_t i = 2; i < COUNT; i++)
            guessable += offsets[i] - offsets[i - 1] == offsets[i - 1] - offsets[i - 2] ||
                         offsets[i] - offsets[i - 1] + 2 * LINE <= 4 * LINE;
        assert_in_range(guessable, 0, COUNT / 100);
        free(offsets);
    }
}

/* Against a model of a TLB with 48 entries, which are replaced in turn. */
static size_t tlb_misses(size_t page_slots, size_t count)
{
    size_t *offsets = follow((struct walk){.count = count, .stride = LINE, .page_slots = page_slots});
    size_t entries[48] = {0};
    size_t misses = 0;

    for (size_t i = 0; i < count; i++) {
        size_t entry = 0;
        while (entry < 48 && entries[entry] != offsets[i] / PAGE + 1)
            entry++;
        if (entry == 48)
            entries[misses++ % 48] = offsets[i] / PAGE + 1;
    }
    free(offsets);
    return misses;
}

TEST(a_walk_on_base_pages_seldom_misses_the_tlb)
{
    enum { COUNT = 40000 };

    assert_in_range(tlb_misses(0, COUNT), COUNT * 8 / 10, COUNT);
    assert_in_range(tlb_misses(PAGE / LINE, COUNT), 0, COUNT / 8);
}

TEST(a_walk_over_pages_fills_all_sets_alike)
{
    size_t *offsets = follow((struct walk){.count = 256, .stride = PAGE, .stagger = LINE});
    int in_set[PAGE / LINE] = {0};

    for (size_t i = 0; i < 256; i++)
        assert_in_range(++in_set[offsets[i] % PAGE / LINE], 1, 4);
    free(offsets);
}

TEST(a_walk_in_pairs_keeps_their_distance)
{
    for (size_t partner = 8; partner <= 512; partner *= 2) {
        size_t *offsets = follow((struct walk){.count = 2048, .stride = sizeof(void *), .partner = partner});
        int upwards = 0;
        for (size_t i = 0; i < 2048; i += 2) {
            assert_int_equal(offsets[i] ^ offsets[i + 1], partner);
            upwards += offsets[i] < offsets[i + 1];
        }
        assert_in_range(upwards, 400, 624);
        free(offsets);
    }
}

static size_t words_written(const char *start, size_t size)
{
    size_t count = 0;

    for (size_t offset = 0; offset < size; offset += 8)
        count += memcmp(start + offset, &(uint64_t){0}, 8) != 0;
    return count;
}

/* The range ends at a page that may not be touched. */
TEST(each_kernel_covers_its_range_and_no_more)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = 3 * KERNEL_BLOCK;
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct kernels *kernels = pmm_usable_kernels();

    assert_true(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    for (; kernels->name; kernels++) {
        for (enum access access = LOADS; access < ACCESS_COUNT && kernels->by_access[access]; access++) {
            memset(pages, 0, page);
            kernels->by_access[access](pages + page - size, size, 2);
            assert_int_equal(words_written(pages, page - size), 0);
            assert_int_equal(words_written(pages + page - size, size), access == LOADS ? 0 : size / 8);
        }
    }
    assert_string_equal(kernels[-1].name, "C");
    munmap(pages, 2 * page);
}

TEST(the_widest_kernel_is_that_of_the_cpu)
{
#if defined(__x86_64__) || defined(__i386__)
    const char *widest = __builtin_cpu_supports("avx512f") ? "AVX-512"
                         : __builtin_cpu_supports("avx2")  ? "AVX2"
                         : __builtin_cpu_supports("sse2")  ? "SSE2"
                                                           : "C";
#elif defined(__ARM_NEON)
    const char *widest = "NEON";
#else
    const char *widest = "C";
#endif
    assert_string_equal(pmm_usable_kernels()->name, widest);
}

static const char *swept_end;
static size_t swept_bytes;

static void count_sweep(char *start, size_t size, size_t passes)
{
    assert_true(start + size <= swept_end);
    swept_bytes += size * passes;
}

TEST(a_stream_moves_as_many_bytes_as_it_counts)
{
    static char buffer[7 * MIB];

    for (size_t size = KERNEL_BLOCK; size <= sizeof buffer; size = size * 2 + KERNEL_BLOCK * 3 * (size > MIB)) {
        struct stream stream = {count_sweep, buffer, size, 0};
        swept_end = buffer + size;
        swept_bytes = 0;
        pmm_advance_stream(&stream, 11);
        assert_int_equal(swept_bytes, 11 * pmm_stream_unit(&stream));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_is_one_cycle_through_all_slots),
        cmocka_unit_test(a_walk_has_no_stride_to_prefetch),
        cmocka_unit_test(a_walk_on_base_pages_seldom_misses_the_tlb),
        cmocka_unit_test(a_walk_over_pages_fills_all_sets_alike),
        cmocka_unit_test(a_walk_in_pairs_keeps_their_distance),
        cmocka_unit_test(each_kernel_covers_its_range_and_no_more),
        cmocka_unit_test(the_widest_kernel_is_that_of_the_cpu),
        cmocka_unit_test(a_stream_moves_as_many_bytes_as_it_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
