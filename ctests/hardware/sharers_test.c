/* Lists of the CPUs that share a cache, as old kernels get them wrong. */
#include <string.h>

#include "ctests/hardware/replay.h"

/* For each CPU a digit: in `lists`, the same for those that list each other at level 3; in `ids`, that cache's id. */
static const char *machine_with(int sockets, const char *lists, const char *ids)
{
    const char *root = scratch_folder();
    int count = (int)strlen(lists);

    put_machine(root, (struct shape){sockets, 1, count / sockets, 1});
    for (int cpu = 0; cpu < count; cpu++)
        put_cache(root, cpu, 3,
                  text_of("size=8192K id=%c shared_cpu_list=%d-%d", ids[cpu], (int)(strchr(lists, lists[cpu]) - lists),
                          (int)(strrchr(lists, lists[cpu]) - lists)));
    return root;
}

static const char *level_3_with(int sockets, const char *lists, const char *ids)
{
    return instances_of(replay(machine_with(sockets, lists, ids)), 3);
}

TEST(ids_mend_the_lists_of_a_ryzen)
{
    const papimem_hierarchy_t *hierarchy = replay(machine_with(1, "000000111122", "000000111111"));

    assert_string_equal(instances_of(hierarchy, 3), "8M [0,1,2,3,4,5] 8M [6,7,8,9,10,11]");
    assert_int_equal(hierarchy->sockets->totals[3].instances, 2);
    assert_int_equal(hierarchy->sockets->totals[3].size, 16 * MIB);
    assert_string_equal(level_3_with(1, "000011", "000111"), "8M [0,1,2] 8M [3,4,5]");
    assert_string_equal(level_3_with(1, "001122", "000011"), "8M [0,1,2,3] 8M [4,5]");
}

TEST(ids_that_cannot_be_right_leave_the_lists)
{
    /* Those of an Opteron cut across the lists, and a guest's may begin anew in each socket. */
    assert_string_equal(level_3_with(1, "000111", "000011"), "8M [0,1,2] 8M [3,4,5]");
    assert_string_equal(level_3_with(1, "00011", "01234"), "8M [0,1,2] 8M [3,4]");
    assert_string_equal(level_3_with(2, "0123", "0101"), "8M [0] 8M [1] 8M [2] 8M [3]");

    const char *root = machine_with(1, "0011", "0000");
    put_cache(root, 2, 3, "size=4096K");
    assert_string_equal(instances_of(replay(root), 3), "8M [0,1] 4M [2,3]");
}

TEST(ids_of_inner_levels_join_nothing)
{
    const char *root = machine_with(1, "00", "00");

    put_cache(root, 0, 2, "id=4");
    put_cache(root, 1, 2, "id=4");
    assert_string_equal(instances_of(replay(root), 2), "1M [0] 1M [1]");
}

/* Two cores of eight threads, each of which lists the whole core at every level. */
static const char *power_10(const char *node, const unsigned char *cells, size_t count)
{
    const char *root = scratch_folder();
    unsigned char bytes[128] = {0};

    write_file(root, "proc/cpuinfo", "revision\t: 2.0 (pvr 0080 0200)\n");
    for (int cpu = 0; cpu < 16; cpu++)
        for (int level = 1; level <= 3; level++)
            put_cache(root, cpu, level,
                      text_of("level=%d type=%s size=%dM shared_cpu_list=%d-%d", level, level == 1 ? "Data" : "Unified",
                              level, cpu / 8 * 8, cpu / 8 * 8 + 7));
    for (size_t i = 0; i < count; i++)
        bytes[4 * i + 3] = cells[i];
    put_bytes(root, text_of("%s/ibm,thread-groups", node), bytes, 4 * count);
    return root;
}

TEST(thread_groups_halve_a_power_core)
{
    static const unsigned char cells[] = {1, 2, 4, 16, 18, 20, 22, 17, 19, 21, 23,
                                          2, 2, 4, 16, 18, 20, 22, 17, 19, 21, 23};
    const papimem_hierarchy_t *hierarchy = replay(power_10(CPUS "/cpu0/of_node", cells, sizeof cells));

    assert_string_equal(instances_of(hierarchy, 3), "3M [0,2,4,6] 3M [1,3,5,7] 3M [8,10,12,14] 3M [9,11,13,15]");
    for (size_t i = 0; i < hierarchy->kinds->cache_count; i++)
        if (hierarchy->kinds->caches[i].type != PAPI_MH_TYPE_INST)
            assert_string_equal(cpus_of(hierarchy->kinds->caches[i].cpus), "0,2,4,6");

    /* POWER9 halves only its first level. */
    hierarchy = replay(power_10("proc/device-tree/cpus/PowerPC,POWER9@10", cells, sizeof cells / 2));
    assert_string_equal(cpus_of(hierarchy->kinds->caches[0].cpus), "0,2,4,6");
    assert_string_equal(instances_of(hierarchy, 2), "2M [0,1,2,3,4,5,6,7] 2M [8,9,10,11,12,13,14,15]");

    for (size_t count = 1; count < sizeof cells / 2; count += 3)
        assert_string_equal(
            refusal(power_10(CPUS "/cpu0/of_node", cells, count)),
            CPUS "/cpu0/of_node/ibm,thread-groups: is cut short, or does not list each thread of a core once");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_mend_the_lists_of_a_ryzen),
        cmocka_unit_test(ids_that_cannot_be_right_leave_the_lists),
        cmocka_unit_test(ids_of_inner_levels_join_nothing),
        cmocka_unit_test(thread_groups_halve_a_power_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
