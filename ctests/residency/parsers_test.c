/* The nodes of made-up machines, and the text of kernels that the tests cannot boot. */
#include <stdlib.h>
#include <unistd.h>

#include "ctests/residency/support.h"
#include "substrate/linux/totals.h"

#define NODES "sys/devices/system/node/"

static void parse(int (*parser)(struct lines *, void *), const char *text, void *totals)
{
    char buffer[256];
    struct lines lines = LINES_IN(buffer);

    pmm_lines_begin(&lines, open_text(text));
    assert_int_equal(parser(&lines, totals), PAPI_OK);
    close(lines.descriptor);
}

/* As on POWER9 with GPUs. We run on node 1, which has no memory. */
TEST(nodes_may_have_gaps_no_cpus_or_no_memory)
{
    const char *root = scratch_folder();
    struct node_list list;

    write_file(root, NODES "has_memory", "0,8,255\n");
    assert_int_equal(pmm_list_nodes(root, 0, &list), PAPI_OK);
    assert_true(list.count == 3 && list.nodes[2].node == 255 && list.nodes[0].local == PAPIMEM_UNKNOWN);
    assert_true(pmm_node_index(&list, 8) == 1 && pmm_node_index(&list, 255) == 2 && pmm_node_index(&list, 1) == -1);

    write_file(root, NODES "online", "0-1,8,255\n");
    write_file(root, NODES "node0/cpulist", "8191\n");
    write_file(root, NODES "node1/cpulist", "0-8000\n");
    write_file(root, NODES "node1/distance", "40 10 20 80\n");
    write_file(root, NODES "node8/cpulist", "8190\n");
    write_file(root, NODES "node255/cpulist", "\n");
    assert_int_equal(pmm_list_nodes(root, 0, &list), PAPI_OK);
    assert_true(list.nodes[0].local == 0 && list.nodes[1].local == 1 && list.nodes[2].local == 0);

    write_file(root, NODES "has_memory", "0-256\n");
    assert_int_equal(pmm_list_nodes(root, 0, &list), PAPI_OK);
    assert_int_equal(list.count, PAPIMEM_UNKNOWN);
}

static papimem_mapping_t mapping_at(uint64_t gib)
{
    return (papimem_mapping_t){.start = gib << 30, .end = (gib + 1) << 30};
}

TEST(numa_maps_of_old_and_new_kernels)
{
    struct node_list nodes = {2, {{.node = 0}, {.node = 8}}};
    struct numa_totals totals = {.until = UINT64_MAX, .nodes = &nodes};
    const uint64_t *found[6];

    parse(pmm_parse_numa_totals,
          "40000000 default file=/a\\040N0\\0759\\040huge mapped=5 N0=2 N8=3\n"
          "80000000 bind:8 file=/anon_hugepage\\040(deleted) huge anon=2 N8=2 kernelpagesize_kB=2048\n"
          "c0000000 default file=/anon_hugepage\\040(deleted) huge anon=2 N8=2\n"
          "100000000 default anon=1 N3=1 kernelpagesize_kB=4\n"
          "140000000 default anon=999999 N0=999999 kernelpagesize_kB=4\n",
          &totals);
    for (uint64_t gib = 1; gib < 6; gib++) {
        papimem_mapping_t mapping = mapping_at(gib);
        found[gib] = pmm_find_node_totals(&totals, &mapping);
    }
    assert_true(found[1][0] == (uint64_t)(2 * PAGE) && found[1][1] == (uint64_t)(3 * PAGE));
    assert_true(found[2][0] == 0 && found[2][1] == 4 * MIB);
    /* Of unknown size, on a node that is new, and more than the mapping holds. */
    assert_true(!found[3] && !found[4] && !found[5]);
    free(totals.rows);
}

TEST(smaps_counts_hugetlb_apart_and_a_mapping_that_changed_has_no_totals)
{
    struct smaps_totals totals = {.until = UINT64_MAX};
    papimem_mapping_t first = mapping_at(1);
    papimem_mapping_t second = mapping_at(2);

    parse(pmm_parse_smaps_totals,
          "40000000-80000000 rw-s 00000000 00:0f 7 /Rss: 9 kB\nKernelPageSize: 2048 kB\nRss:  0 kB\nSwapPss: 8 kB\n"
          "Shared_Hugetlb: 2048 kB\nPrivate_Hugetlb: 4096 kB\nVmFlags: rd ht\n"
          "80000000-90000000 rw-p 00000000 00:00 0\nRss: 10 kB\n",
          &totals);
    const struct mapping_totals *found = pmm_find_totals(&totals, &first);
    assert_true(found->hugetlb);
    assert_memory_equal(found->bytes, ((long long[]){6 * MIB, 6 * MIB, 0, 2 * MIB}), sizeof found->bytes);
    assert_null(pmm_find_totals(&totals, &second));
    free(totals.mappings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_may_have_gaps_no_cpus_or_no_memory),
        cmocka_unit_test(numa_maps_of_old_and_new_kernels),
        cmocka_unit_test(smaps_counts_hugetlb_apart_and_a_mapping_that_changed_has_no_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
