/* Captures that were pasted, cut, blown up or made up. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctests/hardware/replay.h"

#define INDEX CPUS "/cpu0/cache/index0"

#define ZEN_CACHES "1d 48K/12/64, 1i 32K/8/64, 2u 1M/16/64, 3u 32M/16/64"

static const char *one_cpu(void)
{
    const char *root = scratch_folder();

    put_cache(root, 0, 0, "level=1 type=Data size=32K coherency_line_size=64");
    return root;
}

static const char *refusal_with(const char *path, const char *text)
{
    const char *root = one_cpu();

    write_file(root, path, text);
    return refusal(root);
}

static const char *clean_dump(void)
{
    return text_of("%s", read_text("ctests/hardware/fixtures/zen-5-guest", "cpuid.txt"));
}

struct pasting {
    const char *above, *line_start, *line_end;
    bool upper_case;
};

static void paste(const char *root, const char *lines, struct pasting how)
{
    FILE *file = fopen(text_of("%s/cpuid.txt", root), "w");

    fprintf(file, "%s%s", how.above, how.line_start);
    for (; *lines; lines++) {
        if (*lines == '\n')
            fprintf(file, "%s%s", how.line_end, how.line_start);
        else
            fputc(how.upper_case ? toupper(*lines) : *lines, file);
    }
    fclose(file);
}

TEST(a_pasted_dump_reads_like_a_clean_one)
{
    static const struct pasting pastings[] = {
        {"CPU 0:\r\n", "", "\r\n", false},
        {"CPU 0:\r", "", "\r", false},
        {"CPU 0:\n", "", "\n", true},
        {"\n\nCPU 0:\n\n", "", "  \n\n", false},
        {"user@host:~$ cpuid -1 -r\nCPU:\n", "", "\n", false},
        {"Here is my CPU:\n```\n", "\t", "\n", false},
        {"\xef\xbb\xbf"
         "CPU 0:\n",
         "\xc2\xa0", "\n", false},
        {"> CPU 0:\n", "> ", "\n", false},
    };
    const char *root = copy_fixture("zen-5-guest");
    PAPI_hw_info_t clean = *replay(root)->summary;

    for (size_t i = 0; i < sizeof pastings / sizeof *pastings; i++) {
        paste(root, strchr(clean_dump(), '\n') + 1, pastings[i]);
        assert_memory_equal(replay(root)->summary, &clean, sizeof clean);
    }
}

TEST(a_dump_that_is_cut_anywhere_is_refused_or_invents_nothing)
{
    const char *root = scratch_folder();
    size_t size = strlen(clean_dump());

    for (size_t length = 0; length < size; length += length < 200 ? 1 : 7) {
        const char *dump = clean_dump();
        const papimem_hierarchy_t *hierarchy;
        papimem_error_t error;

        put_bytes(root, "cpuid.txt", dump, length);
        if (papimem_replay_hierarchy(root, &hierarchy, &error) != PAPI_OK) {
            assert_memory_equal(error.text, "cpuid.txt", 9);
            continue;
        }
        /* Only a cut between lines goes unnoticed. */
        assert_true(dump[length] == '\n' || dump[length - 1] == '\n');
        for (size_t i = 0; i < hierarchy->kinds->cache_count; i++) {
            papimem_core_kind_t one = {.caches = &hierarchy->kinds->caches[i], .cache_count = 1};
            assert_non_null(strstr(ZEN_CACHES ", 3u ?/?/64", caches_of(&one)));
        }
        papimem_free_hierarchy(hierarchy);
    }
}

TEST(a_bad_dump_is_refused_with_its_line)
{
    const char *root = scratch_folder();

    assert_string_equal(refusal_with("cpuid.txt", "CPU 0:\n   vendor_id = \"AuthenticAMD\"\n"),
                        "cpuid.txt: has no registers; it should be the output of `cpuid -r`");
    assert_string_equal(refusal_with("cpuid.txt", "CPU 0:\n\n 0x00000000 0x00: eax=0x0000001g\n"),
                        "cpuid.txt, line 3: cut short, or not in the format of `cpuid -r`");
    assert_string_equal(refusal_with("cpuid.txt", text_of("CPU 1:\n%s", clean_dump())),
                        "cpuid.txt, line 1: this CPU lacks leaf 0 or leaf 1 in the format of `cpuid -r`");
    assert_string_equal(refusal_with("cpuid.txt", text_of("%sCPU 0:\n", clean_dump())),
                        "cpuid.txt, line 17: this CPU is listed twice");
    assert_string_equal(refusal_with("cpuid.txt", text_of("%sCPU 8192:\n", clean_dump())),
                        "cpuid.txt, line 17: the CPU's number is past the limit of 8191");

    put_bytes(root, "cpuid.txt",
              "\xff\xfe"
              "C\0P\0U\0",
              8);
    assert_string_equal(refusal(root), "cpuid.txt: is not plain text; if it is UTF-16, save it as UTF-8");

    FILE *file = fopen(text_of("%s/cpuid.txt", root), "w");
    for (int i = 0; i <= 1024; i++)
        fprintf(file, "0x00000004 0x%02x: eax=0x00000121 ebx=0x01c0003f ecx=0x0000003f edx=0x00000000\n", i);
    fclose(file);
    assert_string_equal(refusal(root), "cpuid.txt, line 1025: one CPU has more than 1024 leaves");
}

TEST(what_is_no_capture_is_refused)
{
    const char *root = scratch_folder();
    const papimem_hierarchy_t *hierarchy;

    assert_string_equal(refusal(text_of("%s/missing", root)), strerror(ENOENT));
    assert_memory_equal(refusal(root), "not a capture", 13);
    write_file(root, "proc/cpuinfo", "Dear diary\n");
    assert_memory_equal(refusal(root), "not a capture", 13);
    assert_string_equal(refusal(text_of("%s/proc/cpuinfo", root)), strerror(ENOTDIR));
    assert_string_equal(refusal_with("unfinished/cpuid.txt", ""),
                        "unfinished: the capture was interrupted; make it again");
    assert_string_equal(refusal_with("papimem.txt", "format: 2\n"),
                        "papimem.txt: has a later format than this release reads");
    assert_int_equal(papimem_replay_hierarchy(NULL, &hierarchy, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_get_hierarchy(NULL), PAPI_EINVAL);
}

TEST(nonsense_is_refused_by_file)
{
    static const char *const cases[][3] = {
        {INDEX "/size", "lots\n", "does not hold a number"},
        {INDEX "/size", "99999999999999999999K\n", "does not hold a number"},
        {INDEX "/size", "1024", "lacks its unit, as in 32K, so it may be cut short"},
        {INDEX "/size", "2000G\n", "is larger than 1 TiB"},
        {INDEX "/level", "8\n", "is above 7"},
        {INDEX "/type", "Dat", "is not Data, Instruction or Unified"},
        {INDEX "/ways_of_associativity", "99999999\n", "is above 1048576"},
        {INDEX "/shared_cpu_map", "fffffffff\n", "is not a set of numbers from 0 to 8191"},
        {CPUS "/online", "0-\n", "is not a set of numbers from 0 to 8191"},
        {CPUS "/online", "0-4000000000\n", "is not a set of numbers from 0 to 8191"},
        {CPUS "/cpu8192", "", "the number is past the limit of 8191"},
        {CPUS "/cpu0/of_node/d-cache-size", "32768", "is not a number of 4 or 8 bytes"},
        {"prtconf.txt", "Node 0xf0\n", "has no CPU node; it should be the output of `prtconf -pv` on SPARC"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *message = refusal_with(cases[i][0], cases[i][1]);
        assert_string_equal(message, text_of("%s: %s", cases[i][0], cases[i][2]));
    }
    assert_string_equal(refusal_with(CPUS "/cpu0/cache/index64/level", "1\n"),
                        CPUS "/cpu0/cache: has an index above 63");
    assert_string_equal(refusal_with("prtconf.txt", "Node 0xf0\n device_type: 'cpu'\n ecache-size: 0040"),
                        "prtconf.txt, line 3: the value is cut short or malformed");
}

TEST(huge_files_are_refused_unread)
{
    const char *root = one_cpu();

    assert_int_equal(truncate(text_of("%s/" INDEX "/size", root), 64 * KIB + 1), 0);
    assert_string_equal(refusal(root), INDEX "/size: is larger than the limit of 64 KiB");
    write_file(root, "cpuid.txt", "");
    assert_int_equal(truncate(text_of("%s/cpuid.txt", root), 1LL << 40), 0);
    assert_string_equal(refusal(root), "cpuid.txt: is larger than the limit of 64 MiB");
}

TEST(a_fifo_or_a_folder_is_no_file)
{
    const char *root = one_cpu();

    assert_int_equal(mkfifo(text_of("%s/" CPUS "/cpu0/online", root), 0600), 0);
    assert_string_equal(refusal(root), CPUS "/cpu0/online: is not a regular file");
    assert_string_equal(refusal_with("cpuid.txt/inside", ""), "cpuid.txt: is not a regular file");
}

TEST(links_are_followed_only_inside_the_capture)
{
    const char *root = one_cpu();

    assert_int_equal(symlink("cpu0", text_of("%s/" CPUS "/cpu1", root)), 0);
    assert_string_equal(cpus_of(replay(root)->kinds->cpus), "0,1");

    assert_int_equal(symlink(copy_fixture("s390"), text_of("%s/proc", root)), 0);
    assert_int_equal(symlink("cpu2", text_of("%s/" CPUS "/cpu2", root)), 0);
    assert_string_equal(refusal(root), text_of(CPUS "/cpu2: %s", strerror(ELOOP)));

    root = one_cpu();
    assert_int_equal(symlink(text_of("%s/proc", copy_fixture("s390")), text_of("%s/proc", root)), 0);
    assert_string_equal(refusal(root), "proc/cpuinfo: is a link that leads out of the capture");
}

TEST(a_chain_of_caches_may_not_loop)
{
    const char *root = one_cpu();

    put_cells(root, CPUS "/cpu0/of_node", "next-level-cache=1");
    put_cells(root, "proc/device-tree/l2-cache", "phandle=1 cache-size=65536 next-level-cache=1");
    assert_string_equal(refusal(root), "proc/device-tree/l2-cache: the chain of caches is a loop");
}

TEST(kinds_of_core_have_a_limit)
{
    const char *root = scratch_folder();

    for (int cpu = 0; cpu <= 64; cpu++)
        put_cache(root, cpu, 0, text_of("level=1 type=Data size=%dK", cpu + 1));
    assert_string_equal(refusal(root), "there are more than 64 kinds of core");
}

TEST(a_cut_in_a_later_cpu_names_its_line)
{
    static const char *const tails[] = {" ", "   ", "C", "CPU", "CPU 1"};

    for (size_t i = 0; i < sizeof tails / sizeof *tails; i++)
        assert_string_equal(refusal_with("cpuid.txt", text_of("%s%s", clean_dump(), tails[i])),
                            "cpuid.txt, line 17: cut short, or not in the format of `cpuid -r`");

    const char *dump = clean_dump();
    const char *answers = strchr(dump, '\n');
    int basic_length = (int)(strstr(answers, "   0x40000000") - answers);
    assert_string_equal(refusal_with("cpuid.txt", text_of("%sCPU 1:%.*s", dump, basic_length, answers)),
                        "cpuid.txt, line 19: cut short: the last CPU lacks the extended leaves of the one before");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pasted_dump_reads_like_a_clean_one),
        cmocka_unit_test(a_dump_that_is_cut_anywhere_is_refused_or_invents_nothing),
        cmocka_unit_test(a_bad_dump_is_refused_with_its_line),
        cmocka_unit_test(what_is_no_capture_is_refused),
        cmocka_unit_test(nonsense_is_refused_by_file),
        cmocka_unit_test(huge_files_are_refused_unread),
        cmocka_unit_test(a_fifo_or_a_folder_is_no_file),
        cmocka_unit_test(links_are_followed_only_inside_the_capture),
        cmocka_unit_test(a_chain_of_caches_may_not_loop),
        cmocka_unit_test(kinds_of_core_have_a_limit),
        cmocka_unit_test(a_cut_in_a_later_cpu_names_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
