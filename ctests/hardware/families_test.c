/* Every family but x86, and how its sources merge. */
#include <string.h>

#include "ctests/hardware/replay.h"

#define TREE "proc/device-tree"

static const char *with_cpuinfo(const char *text)
{
    const char *root = scratch_folder();

    write_file(root, "proc/cpuinfo", text);
    return root;
}

static const char *power_with(unsigned version)
{
    return with_cpuinfo(
        text_of("processor\t: 0\ncpu\t\t: Some chip, altivec supported\nrevision\t: 2.1 (pvr %04x 0201)\n"
                "platform\t: pSeries\n",
                version));
}

static const papimem_core_kind_t *arm_core(unsigned implementer, unsigned part)
{
    const char *root = scratch_folder();

    put_values(root, CPUS "/cpu0/regs/identification", text_of("midr_el1=0x00000000%02x0f%03x1", implementer, part));
    return replay(root)->kinds;
}

TEST(arm_cores_are_told_apart_and_only_fixed_sizes_are_given)
{
    const papimem_hierarchy_t *hierarchy = replay(copy_fixture("arm-big-little"));
    const PAPI_hw_info_t *summary = hierarchy->summary;

    assert_string_equal(hierarchy->architecture, "arm");
    assert_int_equal(hierarchy->kind_count, 2);
    assert_string_equal(cpus_of(hierarchy->kinds[0].cpus), "0,1");
    assert_geometry(&hierarchy->kinds[0], "1d ?/4/64, 1i ?/2/64", "1d 10/full, 1i 10/full, 2u 512/4");
    assert_geometry(&hierarchy->kinds[1], "1d 32K/2/64, 1i 48K/3/64", "1d 32/full, 1i 48/full, 2u 1024/4");
    assert_string_equal(text_of("%s %s %d/%#x/%d", summary->vendor_string, summary->model_string, summary->cpuid_family,
                                (unsigned)summary->cpuid_model, summary->cpuid_stepping),
                        "ARM_ARM Cortex-A53 8/0xd03/1");
    assert_int_equal(summary->mem_hierarchy.level[0].cache[0].size, 0);
}

TEST(the_arm_table_is_keyed_by_both_ids)
{
    assert_geometry(arm_core(0x41, 0xd40), "1d 64K/4/64, 1i 64K/4/64", "");
    assert_geometry(arm_core(0x48, 0xd40), "", "");
    assert_string_equal(arm_core(0x48, 0xd40)->name, "implementer 0x48 part 0xd40");
    assert_string_equal(arm_core(0x41, 0xd05)->name, "Cortex-A55");
    assert_string_equal(arm_core(0x61, 0x022)->name, "Icestorm-M1");
    assert_string_equal(arm_core(0x61, 0x039)->name, "Avalanche-M2-Max");
    assert_geometry(arm_core(0x41, 0xc0f), "1d 32K/2/64, 1i 32K/2/64", "1l 32/full, 1s 32/full, 1i 32/full, 2u 512/4");
    assert_geometry(arm_core(0x41, 0xd0c), "1d 64K/4/64, 1i 64K/4/64", "1d 48/full, 1i 48/full, 2u 1280/5");
    assert_geometry(arm_core(0x46, 0x001), "1d 64K/4/256, 1i 64K/4/256, 2u 8M/16/256",
                    "1d 16/full, 1i 16/full, 2d 1024/4, 2i 1024/4");
    assert_geometry(arm_core(0x42, 0x516), "1d 32K/8/?, 1i 32K/8/?, 2u 256K/8/?", "2u 2048/?");
}

TEST(arm_merges_sysfs_the_tree_the_table_and_ctr_el0)
{
    const char *root = copy_fixture("arm-big-little");

    put_cache(root, 0, 0, "level=1 type=Data size=16K write_policy=WriteBack allocation_policy=ReadWriteAllocate");
    put_cache(root, 0, 1, "level=2 type=Unified");
    put_values(root, CPUS "/cpu0/acpi_cppc", "nominal_freq=0");
    put_cells(root, CPUS "/cpu0/of_node",
              "d-cache-size=32768 d-cache-line-size=128 d-cache-sets=16 i-cache-size=32768 "
              "next-level-cache=7 clock-frequency=1200000000");
    put_cells(root, TREE "/cpus/cpu@0/l2-cache",
              "phandle=7 cache-size=524288 cache-line-size=64 cache-sets=512 next-level-cache=9");
    put_cells(root, TREE "/soc/l3-cache", "linux,phandle=9 cache-size=2097152 cache-block-size=128");

    const papimem_hierarchy_t *hierarchy = replay(root);
    const papimem_cache_t *caches = hierarchy->kinds->caches;
    /* The tree disagrees on the size of the first, so it has no say in the rest of it. */
    assert_string_equal(caches_of(hierarchy->kinds), "1d 16K/4/64, 1i 32K/2/64, 2u 512K/16/64, 3u 2M/?/128");
    assert_int_equal(caches[0].size_source, PAPIMEM_FROM_SYSFS);
    assert_int_equal(caches[0].ways_source, PAPIMEM_FROM_TABLE);
    assert_int_equal(caches[2].size_source, PAPIMEM_FROM_FIRMWARE);
    assert_int_equal(hierarchy->summary->mem_hierarchy.level[0].cache[0].type,
                     PAPI_MH_TYPE_DATA | PAPI_MH_TYPE_WB | PAPI_MH_TYPE_RW_ALLOC);
    assert_int_equal(hierarchy->summary->cpu_max_mhz, 1200);

    root = scratch_folder();
    put_values(root, CPUS "/cpu0/regs/identification", "midr_el1=0x00000000610f0220");
    write_file(root, "papimem.txt", text_of("format: 1\nctr_el0: %u\n", 0x8445c003));
    assert_geometry(replay(root)->kinds, "1d ?/?/128, 1i ?/?/32", "");
}

TEST(a_tree_without_links_counts_only_where_all_cores_are_alike)
{
    const char *alike = copy_fixture("arm32-old-kernel");
    const char *unlike = copy_fixture("arm-big-little");

    put_cells(alike, "sys/firmware/devicetree/base/cpus/cpu@f00", "d-cache-size=32768");
    put_cells(unlike, TREE "/cpus/cpu@0", "d-cache-size=32768");
    assert_geometry(replay(alike)->kinds, "1d 32K/4/64, 1i ?/2/32", "1d 10/full, 1i 10/full, 2u 256/2");
    assert_string_equal(cpus_of(replay(alike)->kinds->cpus), "0,1");
    assert_string_equal(caches_of(replay(unlike)->kinds), "1d ?/4/64, 1i ?/2/64");
}

TEST(opal_has_the_ways_where_the_sets_belong)
{
    const char *root = copy_fixture("power9-opal");

    put_cache(root, 0, 0,
              "level=1 type=Data size=32K coherency_line_size=128 number_of_sets=8 ways_of_associativity=32");
    put_cache(root, 0, 2, "level=2 type=Unified size=512K number_of_sets=8");
    put_cache(root, 0, 3, "level=3 type=Unified size=10240K number_of_sets=8");

    const papimem_hierarchy_t *hierarchy = replay(root);
    assert_geometry(hierarchy->kinds, "1d 32K/8/128, 1i 32K/8/128, 2u 512K/8/128, 3u 10M/20/128",
                    "1d 64/full, 1i 64/full, 2u 1024/4");
    assert_int_equal(hierarchy->kinds->caches[0].ways_source, PAPIMEM_FROM_TABLE);
    assert_string_equal(hierarchy->summary->model_string, "POWER9");
    assert_int_equal(hierarchy->summary->cpu_max_mhz, 3800);
    assert_false(hierarchy->summary->virtualized);
}

TEST(the_power_table_has_each_version)
{
    static const struct {
        unsigned version;
        const char *caches;
    } chips[] = {
        {0x39, "1d 32K/2/128, 1i 64K/1/128, 2u 512K/8/128"},
        {0x3b, "1d 32K/4/128, 1i 64K/2/128, 2u 1920K/10/128, 3u 36M/12/256"},
        {0x3e, "1d 64K/8/128, 1i 64K/4/128, 2u 4M/8/128, 3u 32M/16/128"},
        {0x3f, "1d 32K/8/128, 1i 32K/4/128, 2u 256K/8/128, 3u 4M/8/128"},
        {0x4a, "1d 32K/8/128, 1i 32K/4/128, 2u 256K/8/128, 3u ?/8/128"},
        {0x4d, "1d 64K/8/128, 1i 32K/8/128, 2u 512K/8/128, 3u 8M/8/128"},
        {0x82, "1d 32K/8/128, 1i 48K/6/128, 2u 1M/8/128, 3u 4M/16/128"},
        {0x70, ""},
    };

    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++)
        assert_string_equal(caches_of(replay(power_with(chips[i].version))->kinds), chips[i].caches);
    assert_string_equal(replay(power_with(0x8024))->summary->vendor_string, "Freescale");
    assert_true(replay(power_with(0x4e))->summary->virtualized);
}

TEST(power_reads_the_tree_and_the_auxiliary_vector)
{
    const char *root = power_with(0x3f);

    put_cells(root, TREE "/cpus/PowerPC,POWER7@0",
              "d-cache-size=32768 d-cache-line-size=128 d-cache-sets=32 l2-cache=5 "
              "tlb-size=512 tlb-sets=128 d-tlb-size=512 d-tlb-sets=128 i-tlb-size=512 i-tlb-sets=128");
    put_cells(root, TREE "/cpus/l2-cache@2005",
              "ibm,phandle=5 cache-unified d-cache-size=262144 d-cache-line-size=128 d-cache-sets=256");
    assert_geometry(replay(root)->kinds, "1d 32K/8/128, 1i 32K/4/128, 2u 256K/8/128", "1d 64/full, 1i 64/2, 2u 512/4");
    assert_int_equal(replay(root)->kinds->tlbs[2].source, PAPIMEM_FROM_FIRMWARE);

    /* An SMT8 core has twice the table's level 2. */
    root = power_with(0x80);
    write_file(root, "papimem.txt", "format: 1\nauxv_l2_size: 2097152\nauxv_l2_geometry: 524416\n");
    assert_string_equal(caches_of(replay(root)->kinds), "1d 32K/8/128, 1i 48K/6/128, 2u 2M/8/128");

    root = scratch_folder();
    put_cells(root, TREE "/cpus/PowerPC,G4@0",
              "tlb-split tlb-size=256 d-tlb-size=128 d-tlb-sets=64 i-tlb-size=128 i-tlb-sets=1");
    assert_geometry(replay(root)->kinds, "", "1d 128/2, 1i 128/full");
}

static void put_sparc_caches(const char *root, int data, int instruction, int outer)
{
    for (int cpu = 2; cpu <= 3; cpu++)
        put_values(root, text_of(CPUS "/cpu%d", cpu),
                   text_of("l1_dcache_size=%d l1_dcache_line_size=32 l1_icache_size=%d l1_icache_line_size=32 "
                           "l2_cache_size=%d l2_cache_line_size=64",
                           data << 10, instruction << 10, outer << 10));
}

TEST(sparc_has_its_own_files_and_the_kernel_s_defaults_are_not_believed)
{
    const char *root = copy_fixture("sparc-no-cpu0");

    assert_string_equal(cpus_of(replay(root)->cpus), "2,3");
    assert_int_equal(replay(root)->summary->cpu_max_mhz, 1000);
    put_sparc_caches(root, 64, 32, 2048);
    assert_geometry(replay(root)->kinds, "1d 64K/4/32, 1i 32K/4/32, 2u 2M/?/64", "1d 16/?, 1i 16/?");
    put_sparc_caches(root, 16, 16, 4096);
    assert_string_equal(caches_of(replay(root)->kinds), "1d 64K/4/32, 1i 32K/4/32, 2u 1M/4/64");
    write_file(root, "proc/cpuinfo", "cpu\t\t: TI UltraSparc II  (BlackBird)\ntype\t\t: sun4u\n");
    assert_string_equal(caches_of(replay(root)->kinds), "1d 16K/1/32, 1i 16K/2/32, 2u 4M/1/64");
    write_file(root, "proc/cpuinfo", "");
    assert_string_equal(caches_of(replay(root)->kinds), "1d 16K/?/32, 1i 16K/?/32, 2u 4M/?/64");

    assert_geometry(replay(with_cpuinfo("cpu\t\t: UltraSparc T2 (Niagara2)\ntype\t\t: sun4v\n"))->kinds,
                    "1d 8K/4/16, 1i 16K/8/32, 2u 4M/16/64", "1d 128/full 8K+64K+4M+256M, 1i 64/full 8K+64K+4M+256M");
}

TEST(prtconf_is_read_node_by_node)
{
    const char *root = copy_fixture("solaris-sun4u");
    const papimem_hierarchy_t *hierarchy = replay(root);

    assert_string_equal(cpus_of(hierarchy->cpus), "6,10");
    assert_geometry(&hierarchy->kinds[0], "1d 16K/1/32, 1i 16K/2/32, 2u 4M/1/64", "1d 64/?, 1i 64/?");
    assert_int_equal(hierarchy->kinds[1].caches[2].size, 8 * MIB);
    assert_int_equal(hierarchy->memory_size, 2048 * MIB);
    assert_int_equal(hierarchy->summary->cpu_max_mhz, 400);

    /* Lines of one way, an integer that looks like text, and text in hex. */
    write_file(root, "prtconf.txt",
               "Node 0xf0\n dcache-nlines: 00000080\n dcache-line-size: 00000020\n"
               " dcache-associativity: 00000004\n clock-frequency: 'Yh/'\n compatible: 54492c58.00000000\n "
               "device_type: 'cpu'\n");
    hierarchy = replay(root);
    assert_geometry(hierarchy->kinds, "1d 16K/4/32", "");
    assert_string_equal(hierarchy->summary->model_string, "X");
    assert_int_equal(hierarchy->summary->cpu_max_mhz, 1500);
}

TEST(ia64_reads_the_firmware_s_records)
{
    const char *root = copy_fixture("ia64");
    const papimem_hierarchy_t *hierarchy = replay(root);

    assert_geometry(hierarchy->kinds, "1d 16K/4/64, 1i 16K/full/64, 2d 256K/8/128, 2i 1M/8/128, 3u 12M/12/128",
                    "1d 32/full 4K, 1i 32/full 4K, 2u 128/4 4K+1M+4G");
    assert_int_equal(hierarchy->kinds->caches[0].write_policy, PAPIMEM_WRITE_THROUGH);
    assert_int_equal(hierarchy->kinds->caches[1].write_policy, 0);
    assert_string_equal(hierarchy->summary->model_string, "Example Itanium");
    write_file(root, "proc/cpuinfo", "");
    assert_int_equal(replay(root)->kinds->cache_count, 5);

    root = with_cpuinfo("processor  : 0\narch       : IA-64\n");
    put_cache(root, 0, 0,
              "level=1 type=Data size=16K coherency_line_size=64 ways_of_associativity=0 number_of_sets=1 "
              "attributes=WriteBack");
    assert_geometry(replay(root)->kinds, "1d 16K/full/64", "");
    assert_int_equal(replay(root)->kinds->caches[0].write_policy, PAPIMEM_WRITE_BACK);
}

TEST(s390_has_its_shared_levels_in_cpuinfo)
{
    const char *root = copy_fixture("s390");

    put_cache(root, 0, 0, "level=1 type=Data size=128K");

    const papimem_hierarchy_t *hierarchy = replay(root);
    assert_geometry(hierarchy->kinds,
                    "1d 128K/8/256, 1i 128K/8/256, 2d 4M/8/256, 2i 2M/8/256, 3u 128M/32/256, 4u 672M/42/256", "");
    assert_string_equal(hierarchy->summary->model_string, "3906");
    assert_int_equal(hierarchy->summary->cpu_max_mhz, 5208);
    assert_int_equal(hierarchy->summary->mem_hierarchy.levels, 4);
}

TEST(riscv_has_the_auxiliary_vector)
{
    const papimem_hierarchy_t *hierarchy = replay(copy_fixture("riscv"));

    assert_geometry(hierarchy->kinds, "1d 16K/full/64, 1i 32K/8/64", "");
    assert_string_equal(hierarchy->architecture, "riscv");
    assert_int_equal(hierarchy->page_size, 4096);
}

TEST(any_other_family_has_sysfs_or_nothing)
{
    const char *root =
        with_cpuinfo("system type\t: generic-loongson-machine\nModel Name\t: Example\nISA\t: loongarch64\n");

    put_cache(root, 0, 0, "level=2 type=Unified size=256K coherency_line_size=64 number_of_sets=256");
    assert_string_equal(replay(root)->architecture, "loongarch");
    write_file(root, "proc/cpuinfo", "cpu model\t: MIPS 24Kc\n");
    assert_string_equal(replay(root)->architecture, "");
    assert_geometry(replay(root)->kinds, "2u 256K/16/64", "");
    assert_geometry(replay(with_cpuinfo("cpu\t\t\t: Alpha\n"))->kinds, "", "");
}

TEST(x86_without_a_dump_takes_nothing_from_this_machine)
{
    const papimem_hierarchy_t *hierarchy =
        replay(with_cpuinfo("processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 85\nmodel name\t: "
                            "Example\ncpuid level\t: 22\n"));

    assert_geometry(hierarchy->kinds, "", "");
    assert_int_equal(hierarchy->summary->vendor, PAPI_VENDOR_INTEL);
    assert_int_equal(hierarchy->summary->cpuid_model, 85);
    assert_int_equal(hierarchy->page_size, PAPIMEM_UNKNOWN);
    assert_int_equal(hierarchy->memory_size, PAPIMEM_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arm_cores_are_told_apart_and_only_fixed_sizes_are_given),
        cmocka_unit_test(the_arm_table_is_keyed_by_both_ids),
        cmocka_unit_test(arm_merges_sysfs_the_tree_the_table_and_ctr_el0),
        cmocka_unit_test(a_tree_without_links_counts_only_where_all_cores_are_alike),
        cmocka_unit_test(opal_has_the_ways_where_the_sets_belong),
        cmocka_unit_test(the_power_table_has_each_version),
        cmocka_unit_test(power_reads_the_tree_and_the_auxiliary_vector),
        cmocka_unit_test(sparc_has_its_own_files_and_the_kernel_s_defaults_are_not_believed),
        cmocka_unit_test(prtconf_is_read_node_by_node),
        cmocka_unit_test(ia64_reads_the_firmware_s_records),
        cmocka_unit_test(s390_has_its_shared_levels_in_cpuinfo),
        cmocka_unit_test(riscv_has_the_auxiliary_vector),
        cmocka_unit_test(any_other_family_has_sysfs_or_nothing),
        cmocka_unit_test(x86_without_a_dump_takes_nothing_from_this_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
