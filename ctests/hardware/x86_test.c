/* CPUID registers, written here from the layouts in the makers' manuals, and what they must decode to. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/hardware/replay.h"

#define INTEL   "GenuineIntel"
#define AMD     "AuthenticAMD"
#define CENTAUR "CentaurHauls"
#define X(leaf) (0x80000000 + (leaf))

#define IN_A_GUEST(maker, last)                                                               \
    {1, 0, 0xb00f21, 0, 1U << 31},                                                            \
    {                                                                                         \
        0x40000000, 0, 0x40000000 + (last), word(maker), word(&(maker)[4]), word(&(maker)[8]) \
    }
/* For leaves 4 and 0x8000001D, with lines of 64 bytes. */
#define LISTED(level, type, kib, ways) (type) | (level) << 5, ((ways)-1U) << 22 | 63, (kib)*16 / (ways)-1

struct leaf {
    uint32_t leaf, subleaf, eax, ebx, ecx, edx;
};

static uint32_t word(const char *text)
{
    return (uint32_t)(text[0] | text[1] << 8 | text[2] << 16 | text[3] << 24);
}

static void print_leaf(FILE *dump, struct leaf leaf)
{
    fprintf(dump, "   0x%08x 0x%02x: eax=0x%08x ebx=0x%08x ecx=0x%08x edx=0x%08x\n", leaf.leaf, leaf.subleaf, leaf.eax,
            leaf.ebx, leaf.ecx, leaf.edx);
}

/* A CPU that has all leaves, unless the list, which ends with leaf 0 and wins, says otherwise. */
static const char *dump_of(const char *maker, uint32_t signature, const struct leaf *leaves)
{
    const char *root = scratch_folder();
    FILE *dump = fopen(text_of("%s/cpuid.txt", root), "w");

    for (; leaves->leaf; leaves++)
        print_leaf(dump, *leaves);
    print_leaf(dump, (struct leaf){0, 0, 0x20, word(maker), word(maker + 8), word(maker + 4)});
    print_leaf(dump, (struct leaf){1, 0, signature, 0, 0, 0});
    print_leaf(dump, (struct leaf){X(0), 0, X(0x21), 0, 0, 0});
    fclose(dump);
    return root;
}
#define DUMP(maker, signature, ...) dump_of(maker, signature, (const struct leaf[]){__VA_ARGS__, {0}})
#define CORE(...)                   replay(DUMP(__VA_ARGS__))->kinds

TEST(a_zen_5_guest_has_one_die_and_scaled_tlbs)
{
    const papimem_hierarchy_t *hierarchy = replay(copy_fixture("zen-5-guest"));
    const PAPI_hw_info_t *summary = hierarchy->summary;

    assert_geometry(hierarchy->kinds, "1d 48K/12/64, 1i 32K/8/64, 2u 1M/16/64, 3u 32M/16/64",
                    "1d 96/full 4K, 1d 96/full 2M, 1i 64/full 4K, 1i 64/full 2M, "
                    "2d 4096/8 4K, 2d 4096/4 2M, 2i 2048/4 4K, 2i 2048/2 2M");
    assert_string_equal(text_of("%s %d %s %d/%d/%d %d %s", summary->vendor_string, summary->vendor,
                                summary->model_string, summary->cpuid_family, summary->cpuid_model,
                                summary->cpuid_stepping, summary->virtualized, summary->virtual_vendor_string),
                        "AuthenticAMD 2 AMD EPYC 26/2/1 1 KVM");
    assert_int_equal(hierarchy->cpus.count, 0);

    const PAPI_mh_level_t *levels = summary->mem_hierarchy.level;
    assert_int_equal(summary->mem_hierarchy.levels, 3);
    assert_memory_equal(levels[2].cache, (&(PAPI_mh_cache_info_t){PAPI_MH_TYPE_UNIFIED, 32 << 20, 64, 524288, 16}),
                        sizeof(PAPI_mh_cache_info_t));
    assert_memory_equal(
        levels[0].tlb,
        ((PAPI_mh_tlb_info_t[]){{PAPI_MH_TYPE_DATA, 96, 4096, SHRT_MAX}, {PAPI_MH_TYPE_INST, 64, 4096, SHRT_MAX}}),
        2 * sizeof(PAPI_mh_tlb_info_t));
}

TEST(the_multiplier_follows_its_bit_and_starts_with_zen_5)
{
    struct leaf small = {X(6), 0, 0, 0x60804040, 0, 0};
    struct leaf large = {X(6), 0, 0, 0x62000000, 0, 0};
    struct leaf gigabyte = {X(0x19), 0, 0xf0400000, 0x40200000, 0, 0};

    assert_geometry(CORE(AMD, 0xa10f11, small, gigabyte), "", "1d 64/full 1G, 2d 128/8 4K, 2d 32/4 1G, 2i 64/4 4K");
    assert_geometry(CORE(AMD, 0xb00f21, small, gigabyte), "", "1d 64/full 1G, 2d 4096/8 4K, 2d ?/4 1G, 2i 2048/4 4K");
    assert_geometry(CORE(AMD, 0xb00f21, large), "", "2d 512/8 4K");
    assert_geometry(CORE(AMD, 0xb00f21, large, {X(0x21), 0, 1 << 14}), "", "2d 16384/8 4K");
}

TEST(amd_without_the_list_of_caches)
{
    struct leaf level_1 = {X(5), 0, 0, 0, 0x40020140, 0x40020140};
    struct leaf outer = {X(6), 0, 0, 0, 0x02008140, 0x0060d140};
    struct leaf listed = {X(0x1d), 0, LISTED(1, 1, 16, 4), 0};

    assert_geometry(CORE(AMD, 0x100f80, level_1, outer, listed),
                    "1d 64K/2/64, 1i 64K/2/64, 2u 512K/16/64, 3u 12M/96/64", "");
    /* The package's total is two dies on Magny-Cours, and an unknown number on Zen. */
    assert_geometry(CORE(AMD, 0x100f91, outer), "2u 512K/16/64, 3u 6M/48/64", "");
    assert_geometry(CORE("HygonGenuine", 0x900f01, {X(6), 0, 0, 0, 0x02006140, 0x02009140}), "2u 512K/8/64, 3u ?/?/64",
                    "");
    /* A list that was cut is completed. */
    assert_geometry(CORE(AMD, 0x600f12, level_1, outer, listed, {X(1), 0, 0, 0, 1 << 22}),
                    "1d 16K/4/64, 1i 64K/2/64, 2u 512K/16/64, 3u 12M/96/64", "");
    assert_geometry(CORE(AMD, 0x100f80, level_1, outer, {X(0), 0, X(5)}), "1d 64K/2/64, 1i 64K/2/64", "");
}

TEST(errata_of_old_chips_are_corrected)
{
    struct leaf one_kib = {X(6), 0, 0, 0, 0x00018140, 0};

    assert_geometry(CORE(AMD, 0x630, one_kib), "2u 64K/16/64", "");
    assert_geometry(CORE(AMD, 0x641, one_kib), "2u 256K/16/64", "");
    assert_geometry(CORE(CENTAUR, 0x691, {X(6), 0, 0, 0, 0x00418120}), "2u 64K/16/32", "");
    assert_geometry(CORE(CENTAUR, 0x678, {X(6), 0, 0, 0, 0x40040120}), "2u 64K/4/32", "");
    assert_geometry(CORE("CyrixInstead", 0x540, {2, 0, 0x7001, 0, 0, 0x80}), "1u 16K/4/16", "1u 32/4 4K");
}

TEST(zhaoxin_mixes_both_layouts)
{
    assert_geometry(CORE("  Shanghai  ", 0x107b5, {4, 0, LISTED(1, 1, 32, 8)}, {4, 1, LISTED(2, 3, 4096, 16)},
                         {X(5), 0, 0, 0x06600660, 0x40040140}, {2, 0, 0x0301}),
                    "1d 32K/8/64, 2u 4M/16/64", "1d 96/6 4K, 1i 96/6 4K");
    assert_geometry(CORE(CENTAUR, 0x6f2, {2, 0, 0x2c0301}), "1d 32K/8/64", "1d 64/4 4K");
}

TEST(a_hybrid_chip_has_two_kinds)
{
    const papimem_hierarchy_t *hierarchy = replay(copy_fixture("intel-hybrid"));

    assert_int_equal(hierarchy->kind_count, 2);
    assert_string_equal(hierarchy->kinds[0].name, "performance");
    assert_geometry(&hierarchy->kinds[0], "1d 48K/12/64, 1i 32K/8/64, 2u 2M/16/64, 3u 36M/12/64",
                    "1l 64/4 4K, 1s 16/full 4K+2M+4M+1G, 1i 256/8 4K, 2u 1024/8 4K+2M+4M, 2u 1024/8 4K+1G");
    assert_string_equal(hierarchy->kinds[1].name, "efficiency");
    assert_geometry(&hierarchy->kinds[1], "1d 32K/8/64, 1i 64K/8/64, 2u 4M/16/64, 3u 36M/12/64",
                    "1d 48/full 4K, 1i 64/full 4K, 2u 2048/4 4K+2M");
    assert_int_equal(hierarchy->summary->cpu_max_mhz, 5400);
    assert_int_equal(hierarchy->summary->mem_hierarchy.level[0].tlb[0].num_entries, 64);
    assert_int_equal(hierarchy->summary->mem_hierarchy.level[1].tlb[0].num_entries, 2048);
}

TEST(a_cpu_that_the_dump_lacks_is_matched_by_its_caches)
{
    static const char *const sizes[][3] = {{"48K", "32K", "2048K"}, {"32K", "64K", "4096K"}, {"32K", "64K", "2048K"}};
    static const int kinds[] = {0, 0, 1, 1, 2};
    const char *root = copy_fixture("intel-hybrid");

    for (int cpu = 0; cpu < 5; cpu++) {
        put_cache(root, cpu, 0, text_of("level=1 type=Data size=%s", sizes[kinds[cpu]][0]));
        put_cache(root, cpu, 1, text_of("level=1 type=Instruction size=%s", sizes[kinds[cpu]][1]));
        put_cache(root, cpu, 2, text_of("level=2 type=Unified size=%s", sizes[kinds[cpu]][2]));
        put_cache(root, cpu, 3, "level=3 type=Unified size=36864K");
    }

    const papimem_hierarchy_t *hierarchy = replay(root);
    assert_int_equal(hierarchy->kind_count, 3);
    assert_string_equal(cpus_of(hierarchy->kinds[0].cpus), "0,1");
    assert_string_equal(cpus_of(hierarchy->kinds[1].cpus), "2,3");
    assert_int_equal(hierarchy->kinds[1].caches[0].size_source, PAPIMEM_FROM_SYSFS);
    assert_int_equal(hierarchy->kinds[1].caches[0].ways_source, PAPIMEM_FROM_CPUID);
    assert_geometry(&hierarchy->kinds[2], "1d 32K/?/?, 1i 64K/?/?, 2u 2M/?/?, 3u 36M/?/?", "");
}

TEST(an_unnumbered_dump_of_a_small_core_is_not_given_to_a_large_one)
{
    const char *root = copy_fixture("intel-hybrid");
    char *small_core = strdup(strstr(read_text(root, "cpuid.txt"), "CPU 2:"));

    memset(small_core + 3, ' ', 3);
    small_core[3] = ':';
    write_file(root, "cpuid.txt", small_core);
    free(small_core);
    put_cache(root, 0, 0, "level=1 type=Data size=48K");
    assert_geometry(&replay(root)->kinds[0], "1d 48K/?/?", "");
}

TEST(the_trace_cache_is_no_instruction_cache)
{
    const papimem_hierarchy_t *hierarchy = replay(copy_fixture("pentium-4"));

    assert_geometry(hierarchy->kinds, "1d 8K/4/64, 2u 512K/8/64", "1d 64/full 4K+4M, 1i 128/full 4K+2M+4M");
    assert_int_equal(hierarchy->kinds->trace_micro_ops, 12288);
    assert_int_equal(hierarchy->summary->mem_hierarchy.level[0].cache[1].type, PAPI_MH_TYPE_TRACE);
    assert_string_equal(hierarchy->summary->model_string, "Example NetBurst CPU");
}

TEST(the_rules_of_leaf_2)
{
    /* Neither the low byte of EAX nor a register with its top bit set holds descriptors. */
    assert_geometry(CORE(INTEL, 0x6f2, {2, 0, 0x01, 0x8000002c, 0x63}), "", "1d 32/4 2M+4M, 1d 4/4 1G");
    assert_geometry(CORE(INTEL, 0x6f6, {2, 0, 0x49b45701}), "2u 4M/16/64", "1d 16/4 4K, 2d 256/4 4K");
    assert_geometry(CORE(INTEL, 0xf66, {2, 0, 0x4901}), "3u 4M/16/64", "");
    assert_geometry(CORE(INTEL, 0x6f6, {2, 0, 0x4d0301}, {4, 0, LISTED(2, 3, 4096, 16)}), "2u 4M/16/64", "1d 64/4 4K");
}

TEST(sunny_cove_has_more_than_8_entries_for_small_pages)
{
    struct leaf listed = {0x18, 0, 0, 0x00080007, 1, 0x122};

    assert_geometry(CORE(INTEL, 0x606a6, listed), "", "1i 128/8 4K, 1i 8/full 2M+4M");
    assert_geometry(CORE(INTEL, 0x806f8, listed), "", "1i 8/full 4K+2M+4M");
}

TEST(what_a_hypervisor_hides_stays_unknown)
{
    assert_geometry(CORE(INTEL, 0x606a6, {2, 0, 0xfeff01}), "", "");
    assert_geometry(CORE(INTEL, 0x606a6, {4, 0, 0x21}, {X(6), 0, 0, 0, 0x01007040}), "1d ?/?/?, 2u 256K/?/64", "");
    assert_geometry(CORE(INTEL, 0x606a6, {4, 0, 0x221, 15 << 22 | 63, 0}), "1d 1K/full/64", "");
}

TEST(hypervisors_give_their_version_and_clock)
{
    static const char kvm[12] = "KVMKVMKVM";

    assert_string_equal(
        replay(DUMP(AMD, 0, IN_A_GUEST("XenVMMXenVMM", 1), {0x40000001, 0, 0x40011}))->summary->virtual_vendor_version,
        "4.17");
    assert_string_equal(replay(DUMP(AMD, 0, IN_A_GUEST("Microsoft Hv", 6), {0x40000002, 0, 0, 0xa0000}))
                            ->summary->virtual_vendor_version,
                        "10.0");
    assert_int_equal(replay(DUMP(AMD, 0, IN_A_GUEST(kvm, 0x10), {0x40000010, 0, 2596000}))->summary->cpu_max_mhz, 2596);
}

TEST(registers_that_no_cpu_has_are_refused)
{
    struct leaf endless[70] = {0};

    for (uint32_t i = 0; i < 69; i++)
        endless[i] = (struct leaf){4, i, LISTED(1, 1, 32, 8), 0};
    assert_string_equal(refusal(dump_of(INTEL, 0x6f2, endless)), "cpuid.txt: the list of caches has no end");
    assert_string_equal(refusal(DUMP(INTEL, 0x6f2, {0x18, 0, UINT32_MAX})), "cpuid.txt: the list of TLBs has no end");
    assert_string_equal(refusal(DUMP(INTEL, 0x6f2, {4, 0, 0x21, UINT32_MAX, UINT32_MAX})),
                        "cpuid.txt: a cache is larger than 1 TiB");
    assert_string_equal(refusal(DUMP(INTEL, 0x6f2, {4, 0, 0x21, 62, 7})),
                        "cpuid.txt: a cache's line size is not a power of two");
    assert_string_equal(refusal(DUMP("Genuine\033[2Jx", 0x6f2, {2})),
                        "cpuid.txt: the maker's name in leaf 0 is not text");
}

/* As in "0x2c: L1 data cache: 32K, 8-way, 64 byte lines" and "0x03: data TLB: 4K pages, 4-way, 64 entries". */
static bool agrees_with_the_tool(uint32_t descriptor, const char *said)
{
    const papimem_core_kind_t *kind = CORE(INTEL, 0x6f2, {2, 0, 1, descriptor});

    if (strstr(said, " lines")) {
        const papimem_cache_t *cache = kind->caches;
        assert_int_equal(kind->cache_count, 1);
        assert_non_null(strstr(said, text_of("L%d ", cache->level)));
        assert_non_null(strstr(said, cache->size < MIB ? text_of(" %lldK", cache->size / KIB)
                                                       : text_of(" %gM", (double)cache->size / MIB)));
        assert_non_null(strstr(said, text_of(" %d-way", cache->ways)));
        assert_true(strstr(said, text_of(" %d byte", cache->line_size)) ||
                    strstr(said, text_of(" %d-byte", cache->line_size)));
    } else if (strstr(said, " entries")) {
        assert_true(kind->tlb_count > 0);
        assert_non_null(strstr(said, text_of("%d entries", kind->tlbs->entries)));
    }
    return kind->cache_count + kind->tlb_count > 0;
}

TEST(descriptors_are_those_of_the_cpuid_tool)
{
    const char *path = text_of("%s/all", scratch_folder());
    FILE *dump = fopen(path, "w");
    char line[256];
    int compared = 0;

    skip_if(under_emulator(), "runs this machine's cpuid");
    for (uint32_t descriptor = 1; descriptor < 256; descriptor++) {
        fprintf(dump, "CPU %u:\n", descriptor);
        print_leaf(dump, (struct leaf){0, 0, 2, word(INTEL), word(&INTEL[8]), word(&INTEL[4])});
        print_leaf(dump, (struct leaf){1, 0, 0x6f2, 0, 0, 0});
        print_leaf(dump, (struct leaf){2, 0, 1, descriptor, 0, 0});
    }
    fclose(dump);

    FILE *tool = popen(text_of("cpuid -f %s", path), "r"); /* NOLINT(cert-env33-c) */
    while (fgets(line, sizeof line, tool))
        if (strncmp(line, "      0x", 8) == 0)
            compared += agrees_with_the_tool((uint32_t)strtoul(line, NULL, 16), line);
    skip_if(pclose(tool) != 0, "needs the cpuid tool");
    assert_true(compared >= 120);
}

TEST(hypervisors_go_by_their_names)
{
    static const char names[][2][13] = {{"KVMKVMKVM", "KVM"},
                                        {"Microsoft Hv", "Hyper-V"},
                                        {"VMwareVMware", "VMware"},
                                        {"XenVMMXenVMM", "Xen"},
                                        {"bhyve bhyve ", "bhyve"},
                                        {" lrpepyh  vr", "Parallels"},
                                        {"Somebody new", "Somebody new"}};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(replay(DUMP(AMD, 0, IN_A_GUEST(names[i][0], 0)))->summary->virtual_vendor_string,
                            names[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zen_5_guest_has_one_die_and_scaled_tlbs),
        cmocka_unit_test(the_multiplier_follows_its_bit_and_starts_with_zen_5),
        cmocka_unit_test(amd_without_the_list_of_caches),
        cmocka_unit_test(errata_of_old_chips_are_corrected),
        cmocka_unit_test(zhaoxin_mixes_both_layouts),
        cmocka_unit_test(a_hybrid_chip_has_two_kinds),
        cmocka_unit_test(a_cpu_that_the_dump_lacks_is_matched_by_its_caches),
        cmocka_unit_test(an_unnumbered_dump_of_a_small_core_is_not_given_to_a_large_one),
        cmocka_unit_test(the_trace_cache_is_no_instruction_cache),
        cmocka_unit_test(the_rules_of_leaf_2),
        cmocka_unit_test(sunny_cove_has_more_than_8_entries_for_small_pages),
        cmocka_unit_test(what_a_hypervisor_hides_stays_unknown),
        cmocka_unit_test(hypervisors_give_their_version_and_clock),
        cmocka_unit_test(registers_that_no_cpu_has_are_refused),
        cmocka_unit_test(descriptors_are_those_of_the_cpuid_tool),
        cmocka_unit_test(hypervisors_go_by_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
