/* What is particular to CNK: one fixed region, a map file that never shrinks, and one kind of node. */
#include <hwi/include/bqc/A2_inlines.h>
#include <sys/mman.h>

#include "ctests/conformance/suite.h"
#include "ctests/standin/linux-bgq/system.h"
#include "ctests/standin/model.h"

TEST(the_region_is_the_limit)
{
    papimem_limit_t before;
    papimem_limit_t grown;
    papimem_process_t process;

    assert_int_equal(papimem_get_limit(0, &before), PAPI_OK);
    char *memory = touch_memory(MIB);
    assert_int_equal(papimem_get_limit(0, &grown), PAPI_OK);
    munmap(memory, MIB);
    assert_int_equal(before.limit, REGION_SIZE);
    assert_int_equal(grown.limit, REGION_SIZE);
    assert_int_equal(grown.usage - before.usage, MIB);
    assert_int_equal(before.headroom - grown.headroom, MIB);
    assert_int_equal(before.node_total, NODE_MIB * MIB);
    assert_int_equal(before.node_available, PAPIMEM_UNKNOWN);

    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES, &process), PAPI_OK);
    assert_int_equal(process.stack, MODEL_STACK_SIZE);
    assert_int_equal(process.high_water_mark, process.resident + MIB);
}

static int count(const papimem_mapping_t *mapping, void *total)
{
    (void)mapping;
    ++*(int *)total;
    return 0;
}

static int count_mappings(void)
{
    int total = 0;

    assert_int_equal(papimem_walk_mappings(0, PAPIMEM_WITH_NAMES, count, &total), PAPI_OK);
    return total;
}

TEST(the_tail_of_a_longer_map_is_passed_over)
{
    const char *path;
    int before = count_mappings();
    void *library = load_library(&path);

    assert_true(count_mappings() > before);
    dlclose(library);
    assert_int_equal(count_mappings(), before);
}

TEST(the_node_has_sixteen_a2_cores)
{
    const PAPI_hw_info_t *summary = hardware_info();
    const papimem_hierarchy_t *hierarchy = live_hierarchy();
    const papimem_cache_t *caches = hierarchy->kinds->caches;

    assert_string_equal(geometry(summary).text,
                        "caches L1D 16/8/64 L1I 16/4/64 L2U 32768/16/128; TLBs L1D 32/0 L1I 16/0 L2U 512/4");
    assert_string_equal(summary->model_string, "A2");
    assert_int_equal(summary->cpu_max_mhz, 1600);
    assert_true(summary->totalcpus == 64 && summary->sockets == 1 && summary->cores == 16 && summary->threads == 4);
    assert_true(caches[0].cpus.count == 4 && caches[2].cpus.count == 64);
    assert_int_equal(hierarchy->instance_count, 2 * 16 + 1);
    assert_int_equal(hierarchy->nodes->memory_size, NODE_MIB * MIB);
    papimem_free_hierarchy(hierarchy);
}

TEST(the_timers_follow_the_time_base)
{
    assert_int_equal(hardware_info()->cpu_max_mhz, NODE_MHZ);
    uint64_t before = GetTimeBase();
    long long microseconds[] = {PAPI_get_real_usec(), PAPI_get_real_nsec() / 1000, PAPI_get_virt_usec(),
                                PAPI_get_virt_cyc() / NODE_MHZ};
    uint64_t after = GetTimeBase();

    for (size_t i = 0; i < sizeof microseconds / sizeof *microseconds; i++)
        assert_in_range(microseconds[i], before / NODE_MHZ, after / NODE_MHZ);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_region_is_the_limit),
        cmocka_unit_test(the_tail_of_a_longer_map_is_passed_over),
        cmocka_unit_test(the_node_has_sixteen_a2_cores),
        cmocka_unit_test(the_timers_follow_the_time_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
