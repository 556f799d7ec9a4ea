/* Which CPUs there are, what they share, and the memory behind them. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ctests/hardware/replay.h"
#include "substrate/cpu/cpu_set.h"

static const char *machine_of(struct shape shape)
{
    const char *root = scratch_folder();

    put_machine(root, shape);
    return root;
}

/* Threads, cores, sockets, nodes, CPUs in a node, and CPUs. Init takes short cuts, and must agree. */
static const char *counts_of(const char *root)
{
    PAPI_hw_info_t quick = replay_as_init(root);

    assert_memory_equal(&quick, replay(root)->summary, sizeof quick);
    return text_of("%d %d %d %d %d %d", quick.threads, quick.cores, quick.sockets, quick.nnodes, quick.ncpu,
                   quick.totalcpus);
}

static void remove_file(const char *root, const char *path)
{
    assert_int_equal(unlink(text_of("%s/%s", root, path)), 0);
}

TEST(generated_machines_are_counted_right)
{
    uint64_t seed = 1;

    for (int round = 0; round < 6; round++) {
        struct shape shape = {1 + (int)random_below(&seed, 3), 1 + (int)random_below(&seed, 2),
                              1 + (int)random_below(&seed, 3), 1 + round % 2};
        int cores = shape.dies * shape.cores;
        const char *root = machine_of(shape);

        assert_string_equal(counts_of(root),
                            text_of("%d %d %d %d %d %d", shape.threads, cores, shape.sockets, shape.sockets,
                                    cores * shape.threads, shape.sockets * cores * shape.threads));

        const papimem_hierarchy_t *hierarchy = replay(root);
        const papimem_socket_t *last = &hierarchy->sockets[shape.sockets - 1];
        assert_int_equal(hierarchy->kind_count, 1);
        assert_int_equal(hierarchy->core_count, shape.sockets * cores);
        assert_string_equal(cpus_of(hierarchy->cores[0]), cpus_of(hierarchy->kinds->caches[0].cpus));
        assert_int_equal(hierarchy->instance_count, shape.sockets * (3 * cores + shape.dies));
        assert_int_equal(hierarchy->kinds->caches[3].size, 32 * MIB);
        assert_int_equal(hierarchy->kinds->caches[3].cpus.count, shape.cores * shape.threads);
        assert_int_equal(last->totals[0].size, cores * 48 * KIB);
        assert_int_equal(last->totals[3].instances, shape.dies);
        assert_string_equal(cpus_of(hierarchy->nodes[shape.sockets - 1].cpus), cpus_of(last->cpus));
    }
}

TEST(offline_cpus_leave_gaps_and_cpu0_may_be_one)
{
    const char *root = machine_of((struct shape){1, 2, 3, 2});

    put_values(root, CPUS, "online=0-7,10-11");
    assert_string_equal(counts_of(root), "2 6 1 1 10 10");
    put_values(root, CPUS, "online=1,3,7,11");
    assert_string_equal(counts_of(root), "2 3 1 1 4 4");
    assert_int_equal(replay(root)->reference_cpu, 1);
    assert_string_equal(instances_of(replay(root), 3), "32M [1,7] 32M [3,11]");
}

TEST(a_guest_is_counted_by_cpuinfo_only_where_that_settles_it)
{
    static const struct {
        struct shape shape;
        const char *online;
        int siblings, cores;
        const char *counts;
    } guests[] = {
        {{1, 1, 2, 2}, "0-3", 4, 2, "2 2 1 1 4 4"},
        {{1, 1, 2, 2}, "0-1,3", 3, 2, "1 2 1 1 3 3"},
        {{2, 1, 2, 1}, "0-3", 2, 2, "1 2 2 2 2 4"},
    };

    for (size_t i = 0; i < sizeof guests / sizeof *guests; i++) {
        const char *root = copy_fixture("zen-5-guest");
        put_machine(root, guests[i].shape);
        put_values(root, CPUS, text_of("online=%s", guests[i].online));
        write_file(root, "proc/cpuinfo",
                   text_of("siblings\t: %d\ncpu cores\t: %d\n", guests[i].siblings, guests[i].cores));
        assert_string_equal(counts_of(root), guests[i].counts);
    }
}

TEST(an_old_kernel_has_masks_and_no_list_of_online_cpus)
{
    const char *root = scratch_folder();

    put_values(root, CPUS "/cpu0", "online=0");
    put_values(root, CPUS "/cpu1", "crash_notes=0");
    put_values(root, CPUS "/cpufreq", "boost=1");
    for (int cpu = 33; cpu <= 64; cpu += 31) {
        put_cache(root, cpu, 0, "level=2 type=Unified size=512K shared_cpu_map=1,00000002,00000000");
        put_cache(root, cpu, 1, "level=1 type=Data size=8K shared_cpu_map=00000000");
    }

    const papimem_hierarchy_t *hierarchy = replay(root);
    assert_int_equal(hierarchy->reference_cpu, 33);
    assert_string_equal(instances_of(hierarchy, 2), "512K [33,64]");
    assert_string_equal(instances_of(hierarchy, 1), "");
    assert_int_equal(hierarchy->node_count, 1);
}

TEST(dies_may_differ_in_level_3)
{
    const char *root = machine_of((struct shape){1, 2, 2, 1});

    put_cache(root, 2, 3, "size=98304K ways_of_associativity=24");

    const papimem_hierarchy_t *hierarchy = replay(root);
    assert_string_equal(instances_of(hierarchy, 3), "32M [0,1] 96M [2,3]");
    assert_int_equal(hierarchy->sockets->totals[3].size, 128 * MIB);
    assert_int_equal(hierarchy->summary->mem_hierarchy.level[2].cache[0].size, 32 * MIB);
    assert_int_equal(hierarchy->kind_count, 2);
    assert_string_equal(caches_of(&hierarchy->kinds[1]), "1d 48K/12/64, 1i 32K/8/64, 2u 1M/16/64, 3u 96M/24/64");
    assert_string_equal(cpus_of(hierarchy->kinds[1].caches[3].cpus), "2,3");
}

TEST(a_core_with_another_cache_or_design_is_read_in_full)
{
    const char *root = machine_of((struct shape){1, 1, 3, 1});

    put_cache(root, 2, 4, "level=4 type=Unified size=131072K");
    assert_int_equal(replay(root)->kinds[1].cache_count, 5);

    put_cache(root, 1, 0, "ways_of_associativity=3");
    for (int cpu = 0; cpu < 3; cpu++)
        put_values(root, text_of(CPUS "/cpu%d/regs/identification", cpu), text_of("midr_el1=0x610f0%d20", 2 + cpu));
    assert_int_equal(replay(root)->kinds[1].caches[0].ways, 3);
}

TEST(folders_come_in_any_order_and_any_file_may_be_missing)
{
    const char *root = scratch_folder();

    put_cache(root, 0, 0, "level=3 type=Unified size=0K ways_of_associativity=0");
    put_cache(root, 0, 1,
              "level=1 type=Instruction size=32K coherency_line_size=64 number_of_sets=32 physical_line_partition=2");
    put_cache(root, 0, 2, "level=1 type=Data size=48K ways_of_associativity=-1");
    put_cache(root, 0, 3, "level=1 type=Data size=64K");
    put_cache(root, 0, 4, "type=Unified size=64K");
    put_cache(root, 0, 5, "level=4 type=Unknown size=64K");
    put_cache(root, 0, 10, "level=2 type=Unified size= coherency_line_size=48");
    assert_geometry(replay(root)->kinds, "1d 48K/?/?, 1i 32K/8/64, 2u ?/?/?, 3u ?/?/?", "");
    assert_string_equal(counts_of(root), "0 0 0 1 1 1");
}

TEST(lists_that_contradict_each_other_put_no_cpu_in_two_instances)
{
    const char *root = machine_of((struct shape){1, 2, 2, 1});

    put_cache(root, 2, 3, "shared_cpu_list=1-3");
    assert_string_equal(instances_of(replay(root), 3), "32M [0,1] 32M [2,3]");
}

TEST(nodes_pages_and_clocks)
{
    const char *root = machine_of((struct shape){2, 1, 1, 1});

    write_file(root, "proc/meminfo",
               "MemTotal:        4194304 kB\nHugePages_Total:       3\nHugepagesize:      16384 kB\n");
    write_file(root, NODES "/node8/meminfo", "\nNode 8 MemTotal:       8388608 kB\n");
    put_values(root, NODES, "has_cpu=0-1 node8/memory_side_cache/index1/size=1073741824");
    remove_file(root, NODES "/online");
    remove_file(root, NODES "/node1/cpulist");
    put_values(root, CPUS "/cpu0/cpufreq", "cpuinfo_max_freq=3700000 cpuinfo_min_freq=400000");
    assert_string_equal(counts_of(root), "1 1 2 3 1 2");

    const papimem_hierarchy_t *hierarchy = replay(root);
    assert_string_equal(cpus_of(hierarchy->nodes[1].cpus), "1");
    assert_int_equal(hierarchy->nodes[2].number, 8);
    assert_int_equal(hierarchy->nodes[2].cpus.count, 0);
    assert_int_equal(hierarchy->nodes[2].memory_size, 8192 * MIB);
    assert_int_equal(hierarchy->nodes[2].side_cache_size, 1024 * MIB);
    assert_int_equal(hierarchy->memory_size, 4096 * MIB);
    assert_int_equal(hierarchy->huge_pages[0].size, 16 * MIB);
    assert_int_equal(hierarchy->summary->cpu_min_mhz, 400);
    assert_int_equal(hierarchy->summary->clock_mhz, 3700);

    put_values(root, "sys/kernel/mm/hugepages",
               "hugepages-1048576kB/nr_hugepages=2 hugepages-64kB/nr_hugepages=0 hugepages-2048kB/nr_hugepages=7");
    hierarchy = replay(root);
    assert_int_equal(hierarchy->huge_page_count, 3);
    assert_int_equal(hierarchy->huge_pages[0].size, 64 * KIB);
    assert_int_equal(hierarchy->huge_pages[1].pool_pages, 7);
    assert_int_equal(hierarchy->huge_pages[2].size, 1024 * MIB);
}

TEST(a_list_and_a_mask_give_the_same_set)
{
    uint64_t seed = 2;

    for (int round = 0; round < 100; round++) {
        struct cpu_set wanted = {0};
        struct cpu_set parsed;
        char text[4096];
        int length = 0;

        for (int range = 0; range < 4; range++) {
            int first = (int)random_below(&seed, MAX_CPUS - 199);
            int last = first + (int)random_below(&seed, 200);
            length += sprintf(text + length, "%s%d-%d", range ? "," : "", first, last);
            while (first <= last)
                pmm_include_cpu(&wanted, first++);
        }
        assert_true(pmm_parse_cpu_list(text, &parsed));
        assert_memory_equal(&parsed, &wanted, sizeof parsed);

        length = 0;
        for (int word = MAX_CPUS / 32 - 1; word >= 0; word--)
            length +=
                sprintf(text + length, "%08x%s", (unsigned)(wanted.words[word / 2] >> word % 2 * 32), word ? "," : "");
        assert_true(pmm_parse_cpu_mask(text, &parsed));
        assert_memory_equal(&parsed, &wanted, sizeof parsed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_machines_are_counted_right),
        cmocka_unit_test(offline_cpus_leave_gaps_and_cpu0_may_be_one),
        cmocka_unit_test(a_guest_is_counted_by_cpuinfo_only_where_that_settles_it),
        cmocka_unit_test(an_old_kernel_has_masks_and_no_list_of_online_cpus),
        cmocka_unit_test(dies_may_differ_in_level_3),
        cmocka_unit_test(a_core_with_another_cache_or_design_is_read_in_full),
        cmocka_unit_test(folders_come_in_any_order_and_any_file_may_be_missing),
        cmocka_unit_test(lists_that_contradict_each_other_put_no_cpu_in_two_instances),
        cmocka_unit_test(nodes_pages_and_clocks),
        cmocka_unit_test(a_list_and_a_mask_give_the_same_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
