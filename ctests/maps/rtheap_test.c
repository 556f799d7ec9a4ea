/* Dyninst's names and return values. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctests/maps/support.h"
#include "rtheap.h"

static dyninstmm_t entries[DYNINST_MAP_ENTRIES + 1];

CHILD_TEST(the_map_fills_the_callers_entries_and_no_more, unless_sanitized("their own mappings come and go"))
{
    dyninstmm_t *map = entries;
    char *pages = reserve_pages(4000);
    unsigned count = 0;
    unsigned before = 0;
    size_t made = 0;

    /* A shared mapping merges with nothing, so each adds one. */
    for (; DYNINSTgetMemoryMap(&count, &map) == 1; made += count < 1000 ? 20 : 1) {
        before = count;
        for (size_t i = made; i < made + (count < 1000 ? 20 : 1); i++)
            assert_true(mmap(pages + i * page_size(), 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
                        MAP_FAILED);
    }
    assert_int_equal(before, DYNINST_MAP_ENTRIES);
    assert_int_equal(DYNINSTgetMemoryMap(&count, &map), 0);
    assert_true(count == DYNINST_MAP_ENTRIES && map == entries && entries[DYNINST_MAP_ENTRIES].pr_size == 0);
    while (map->pr_vaddr != (Address)pages + page_size())
        assert_true(++map < entries + count);
    assert_int_equal(map->pr_size, page_size());
}

CHILD_TEST(an_error_leaves_the_count, ALWAYS)
{
    dyninstmm_t *map = NULL;
    unsigned count = 7;

    assert_int_equal(DYNINSTgetMemoryMap(&count, &map), -1);
    map = entries;
    exhaust_descriptors();
    assert_int_equal(DYNINSTgetMemoryMap(&count, &map), -1);
    assert_int_equal(count, 7);
}

CHILD_TEST(blocks_come_and_go_with_dyninsts_values, ALWAYS)
{
    char *low = reserve_pages(3) + page_size();
    char *high = low + page_size();
    papimem_mapping_t mapping;

    assert_null(DYNINSTos_malloc(4, low, high));
    munmap(low, page_size());
    assert_ptr_equal(DYNINSTos_malloc(6, low, high), (void *)-1);
    assert_null(DYNINSTos_malloc(SIZE_MAX - 3, low, high));
    assert_null(DYNINSTos_malloc(4, high, low));
    assert_null(DYNINSTos_malloc(4, NULL, (void *)DYNINSTheap_loAddr));

    assert_ptr_equal(DYNINSTos_malloc(page_size(), low, high), low);
    assert_int_equal(papimem_find_mapping(0, (uintptr_t)low, &mapping, NULL, 0), PAPI_OK);
    assert_int_equal(mapping.flags, PAPIMEM_READ | PAPIMEM_WRITE | PAPIMEM_EXECUTE);
    assert_int_equal(DYNINSTos_free(low + 4), 0);
    low[4] = 1;
    assert_int_equal(DYNINSTos_free(low), 0);
    assert_int_equal(papimem_find_mapping(0, (uintptr_t)low, &mapping, NULL, 0), PAPI_ENOEVNT);
    assert_int_equal(DYNINSTos_free(low), 0);
}

CHILD_TEST(no_block_reads_as_a_failure_in_32_bits, sizeof(void *) < 8 ? "there is no such address" : NULL)
{
    const uint64_t span = 4096 * MIB;
    char *pages = reserve_pages((size_t)(2 * span / page_size()));
    char *boundary = pages + (span - (uintptr_t)pages % span);

    munmap(boundary, 2 * page_size());
    assert_ptr_equal(DYNINSTos_malloc(4, boundary, boundary + 2 * page_size()), boundary + page_size());
}

TEST(the_helpers_give_zeroed_memory)
{
    int descriptor = DYNINSTheap_mmapFdOpen();
    char *memory = mmap(NULL, 1, PROT_READ, DYNINSTheap_mmapFlags, descriptor, 0);

    assert_true(memory != MAP_FAILED && *memory == 0);
    assert_int_equal(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
    DYNINSTheap_mmapFdClose(descriptor);
    assert_int_equal(fcntl(descriptor, F_GETFD), -1);
    assert_false(DYNINSTheap_useMalloc(NULL, memory));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_fills_the_callers_entries_and_no_more),
        cmocka_unit_test(an_error_leaves_the_count),
        cmocka_unit_test(blocks_come_and_go_with_dyninsts_values),
        cmocka_unit_test(no_block_reads_as_a_failure_in_32_bits),
        cmocka_unit_test(the_helpers_give_zeroed_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
