/* Limits on made-up hosts: each case writes the /proc and cgroup files of one set-up. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "ctests/support/child.h"
#include "substrate/linux/slots.h"

#define V1_MOUNT  "40 36 0:36 / /cg/memory rw shared:1 - cgroup cgroup rw,cpu,memory\n"
#define V2_MOUNT  "46 36 0:42 / /cg rw - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_NONE   9223372036854771712LL
#define AVAILABLE (8000 * KIB)

static const char *host;

static void make_host(const char *cgroup, const char *mounts)
{
    host = scratch_folder();
    write_file(host, "proc/meminfo", "MemTotal:  9000 kB\nMemFree:  10 kB\nMemAvailable:  8000 kB\n");
    write_file(host, "proc/thread-self/cgroup", cgroup);
    write_file(host, "proc/thread-self/mountinfo", mounts);
}

static void put(const char *folder, const char *name, const char *key, long long number)
{
    char path[256];
    char text[128];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    snprintf(text, sizeof text, number == PAPIMEM_UNLIMITED ? "max\n" : "%s%lld\n", key, number);
    write_file(host, path, text);
}

static void make_v2(const char *folder, long long limit, long long usage, long long inactive)
{
    put(folder, "memory.max", "", limit);
    put(folder, "memory.current", "", usage);
    put(folder, "memory.stat", "anon 1\nfile 99999\nslab_unreclaimable 9\ninactive_file ", inactive);
}

static void make_v1(const char *folder, long long limit, long long usage, long long inherited)
{
    put(folder, "memory.limit_in_bytes", "", limit);
    put(folder, "memory.usage_in_bytes", "", usage + 50);
    put(folder, "memory.stat", "inactive_file 7\ntotal_inactive_file 50\nhierarchical_memory_limit ", inherited);
}

static papimem_limit_t assert_limit(long long limit, long long usage, long long headroom)
{
    papimem_limit_t got;

    memset(&got, 0xff, sizeof got);
    assert_int_equal(pmm_linux_limit_below(host, 0, &got), PAPI_OK);
    assert_int_equal(got.limit, limit);
    assert_int_equal(got.usage, usage);
    assert_int_equal(got.headroom, headroom);
    assert_int_equal(got.node_total, 9000 * KIB);
    return got;
}

TEST(v2_with_the_limit_on_a_slurm_job)
{
    make_host("0::/slurmstepd.scope/job_1/step_0/user/task_0\n", "1 1 8:1 / / rw - ext4 /dev/sda rw\n" V2_MOUNT);
    make_v2("cg/slurmstepd.scope/job_1", 1000, 700, 100);
    make_v2("cg/slurmstepd.scope/job_1/step_0/user/task_0", PAPIMEM_UNLIMITED, 200, 0);
    assert_limit(1000, 600, 400);
}

TEST(v1_wins_on_a_hybrid_host)
{
    make_host("5:cpuset:/x\n4:cpu,memory:/slurm/job_1/task_0\n1:name=memory:/y\n0::/z\n",
              V2_MOUNT "39 36 0:35 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n" V1_MOUNT);
    make_v2("cg/z", 5, 1, 0);
    make_v1("cg/memory", V1_NONE, 5000, V1_NONE);
    make_v1("cg/memory/slurm/job_1", 1000, 300, 1000);
    make_v1("cg/memory/slurm/job_1/task_0", V1_NONE, 100, 1000);
    assert_limit(1000, 300, 700);
}

TEST(v1_ancestor_that_leaves_its_children_out)
{
    make_host("4:memory:/a/b\n", V1_MOUNT);
    make_v1("cg/memory/a", 1000, 300, 1000);
    put("cg/memory/a", "memory.use_hierarchy", "", 0);
    make_v1("cg/memory/a/b", V1_NONE, 100, V1_NONE);
    assert_limit(PAPIMEM_UNLIMITED, 100, AVAILABLE);
}

TEST(v1_container_whose_pod_has_the_limit)
{
    make_host("4:memory:/pod/box\n", "40 36 0:36 /pod/box /cg/memory ro - cgroup cgroup rw,memory\n");
    make_v1("cg/memory", V1_NONE, 100, 900);
    assert_limit(900, 100, 800);
}

TEST(v2_container_in_its_own_namespace)
{
    make_host("0::/\n", V2_MOUNT);
    make_v2("cg", 1000, 1200, 100);
    assert_limit(1000, 1100, 0);
}

TEST(all_that_the_kernel_would_reclaim_is_left_out)
{
    make_host("0::/job\n", V2_MOUNT);
    make_v2("cg/job", 1000, 900, 0);
    write_file(host, "cg/job/memory.stat",
               "anon 5\nfile 700\nshmem 90\ninactive_file 10\nactive_file 600\nslab_reclaimable 200\nslab 250\n");
    assert_limit(1000, 90, 910);
    write_file(host, "cg/job/memory.stat", "file_dirty 30\nfile_writeback 20\ninactive_file 10\nactive_file 800\n");
    assert_limit(1000, 90, 860);

    make_host("4:memory:/job\n", V1_MOUNT);
    make_v1("cg/memory/job", 1000, 850, 1000);
    write_file(host, "cg/memory/job/memory.stat",
               "active_file 1\nhierarchical_memory_limit 1000\ntotal_inactive_file 10\ntotal_active_file 600\n");
    assert_limit(1000, 290, 710);
}

TEST(v1_counts_swapped_pages_against_its_second_limit)
{
    make_host("4:memory:/job\n", V1_MOUNT);
    make_v1("cg/memory/job", 1000, 250, 1000);
    write_file(host, "cg/memory/job/memory.stat",
               "hierarchical_memory_limit 1000\nhierarchical_memsw_limit 1100\ntotal_swap 500\n");
    assert_limit(1000, 300, 300);
}

TEST(v1_without_a_limit_on_a_32_bit_kernel)
{
    for (long long page = 4 * KIB; page <= 64 * KIB; page *= 4) {
        make_host("4:memory:/a\n", V1_MOUNT);
        make_v1("cg/memory/a", INT_MAX * page, 100, INT_MAX * page);
        assert_limit(PAPIMEM_UNLIMITED, 100, AVAILABLE);
        make_v1("cg/memory", 1000, 300, 1000);
        make_v1("cg/memory/a", INT_MAX * page, 100, 1000);
        assert_limit(1000, 300, 700);
    }
    make_v1("cg/memory/a", 8 * MIB * MIB, 100, 8 * MIB * MIB);
    make_v1("cg/memory", V1_NONE, 300, V1_NONE);
    assert_limit(8 * MIB * MIB, 100, AVAILABLE);
}

TEST(memory_high_bounds_the_headroom_and_is_not_the_limit)
{
    make_host("0::/job/task/without_controller\n", V2_MOUNT);
    write_file(host, "cg/job/task/without_controller/cgroup.events", "");
    make_v2("cg/job", PAPIMEM_UNLIMITED, 300, 0);
    make_v2("cg/job/task", PAPIMEM_UNLIMITED, 100, 0);
    put("cg/job", "memory.high", "", 800);
    assert_int_equal(assert_limit(PAPIMEM_UNLIMITED, 100, 500).throttle_limit, 800);
    make_v2("cg/job/task", 1000, 100, 0);
    assert_limit(1000, 100, 500);
}

TEST(v2_ancestors_out_of_sight_may_have_a_limit)
{
    make_host("0::/job/task\n", "46 36 0:42 /job/task /cg rw - cgroup2 cgroup2 rw\n");
    make_v2("cg", PAPIMEM_UNLIMITED, 100, 0);
    assert_limit(PAPIMEM_UNKNOWN, 100, PAPIMEM_UNKNOWN);

    make_host("0::/\n", V2_MOUNT);
    write_file(host, "cg/cgroup.controllers", "memory\n");
    assert_limit(PAPIMEM_UNLIMITED, PAPIMEM_UNKNOWN, AVAILABLE);
    write_file(host, "cg/cgroup.events", "populated 1\n");
    make_v2("cg", PAPIMEM_UNLIMITED, 100, 0);
    assert_limit(PAPIMEM_UNKNOWN, 100, PAPIMEM_UNKNOWN);
}

TEST(a_node_that_never_overcommits_has_a_bound_of_its_own)
{
    make_host("3:cpuset:/\n", "");
    write_file(host, "proc/meminfo",
               "MemTotal: 9000 kB\nMemAvailable: 8000 kB\nCommitLimit: 4500 kB\nCommitted_AS: 500 kB\n");
    put("proc/sys/vm", "admin_reserve_kbytes", "", 8);
    put("proc/sys/vm", "user_reserve_kbytes", "", 2);
    put("proc/sys/vm", "overcommit_memory", "", 0);
    assert_limit(PAPIMEM_UNLIMITED, PAPIMEM_UNKNOWN, AVAILABLE);
    put("proc/sys/vm", "overcommit_memory", "", 2);
    assert_limit(PAPIMEM_UNLIMITED, PAPIMEM_UNKNOWN, 3990 * KIB);
}

TEST(the_mount_that_shows_most_is_taken)
{
    make_host("0::/a b/c:d\n", "7 1 0:42 /a /other rw - cgroup2 none rw\n"
                               "8 1 0:42 /a\\040b/c:d /narrow rw - cgroup2 none rw\n"
                               "9 1 0:42 / /covered rw - cgroup2 none rw\n"
                               "10 1 0:42 /a\\040b /my\\040cg rw - cgroup2 none rw\n");
    make_v2("narrow", PAPIMEM_UNLIMITED, 10, 0);
    make_v2("my cg/c:d", PAPIMEM_UNLIMITED, 10, 0);
    make_v2("my cg", 500, 20, 0);
    assert_limit(500, 20, 480);
}

TEST(a_cgroup_out_of_sight_is_unknown)
{
    make_host("0::/../other\n", V2_MOUNT);
    make_v2("cg", 1000, 1, 0);
    make_v2("other", 1000, 1, 0);
    assert_limit(PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN);
    make_host("4:memory:/a\n", V2_MOUNT);
    assert_limit(PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN);
}

TEST(without_a_memory_controller_the_node_is_the_bound)
{
    make_host("3:cpuset:/\n", "");
    assert_limit(PAPIMEM_UNLIMITED, PAPIMEM_UNKNOWN, AVAILABLE);
    write_file(host, "proc/meminfo", "MemTotal:  9000 kB\n");
    assert_limit(PAPIMEM_UNLIMITED, PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN);
}

TEST(headroom_is_the_least_over_any_ancestry)
{
    static const char *const folders[] = {"cg/a/b/c/d", "cg/a/b/c", "cg/a/b", "cg/a"};
    uint64_t seed = 2;

    make_host("0::/a/b/c/d\n", V2_MOUNT);
    for (int round = 0; round < 100; round++) {
        long long lowest = PAPIMEM_UNLIMITED;
        long long its_usage = 0;
        long long headroom = AVAILABLE;
        long long usage = 0;

        for (int i = 0; i < 4; i++) {
            long long limit =
                random_below(&seed, 2) ? PAPIMEM_UNLIMITED : (long long)random_below(&seed, 2 * AVAILABLE);
            usage += (long long)random_below(&seed, AVAILABLE / 8);
            make_v2(folders[i], limit, usage + 99, 99);
            its_usage = i == 0 || limit < lowest ? usage : its_usage;
            lowest = limit < lowest ? limit : lowest;
            headroom = limit - usage < headroom ? limit - usage : headroom;
        }
        assert_limit(lowest, its_usage, headroom > 0 ? headroom : 0);
    }
}

static const char *without_own_headroom(void)
{
    papimem_limit_t limit;

    if (papimem_get_limit(0, &limit) == PAPI_OK && limit.headroom == PAPIMEM_UNKNOWN)
        return "a container hides the limit";
    return native_and_plain("they have resource limits of their own");
}

static bool can_map(long long size)
{
    void *memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return memory != MAP_FAILED && munmap(memory, (size_t)size) == 0;
}

static void assert_resource_limit_binds(int resource)
{
    papimem_process_t process;
    papimem_limit_t own;
    papimem_limit_t of_child;
    struct rlimit before;

    assert_int_equal(papimem_get_limit(0, &own), PAPI_OK);
    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES, &process), PAPI_OK);
    assert_int_equal(getrlimit(resource, &before), 0);
    long long bound = (resource == RLIMIT_AS ? process.size : process.heap) + 32 * MIB;
    assert_int_equal(setrlimit(resource, &(struct rlimit){(rlim_t)bound, before.rlim_max}), 0);
    pid_t child = start_idle_child(NULL);
    assert_int_equal(papimem_get_limit(0, &own), PAPI_OK);
    assert_int_equal(resource == RLIMIT_AS ? own.size_limit : own.heap_limit, bound);
    assert_true(can_map(own.headroom) && !can_map(own.headroom + getpagesize()));

    assert_int_equal(setrlimit(resource, &before), 0);
    assert_int_equal(papimem_get_limit(child, &of_child), PAPI_OK);
    assert_in_range(of_child.headroom, own.headroom - MIB, own.headroom + MIB);
    stop_child(child);
}

CHILD_TEST(ulimit_v_and_d_bound_the_headroom_to_the_page, without_own_headroom())
{
    assert_resource_limit_binds(RLIMIT_AS);
    assert_resource_limit_binds(RLIMIT_DATA);
}

CHILD_TEST(the_program_may_close_and_reuse_the_files_of_the_limit, ALWAYS)
{
    papimem_limit_t before;
    papimem_limit_t after;
    int file = open_text("MemTotal: 1 kB\n");

    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    assert_int_equal(papimem_get_limit(0, &before), PAPI_OK);
    for (int descriptor = 3; descriptor < 40; descriptor++)
        assert_int_equal(dup2(file, descriptor), descriptor);
    int descriptors = count_descriptors();
    assert_int_equal(papimem_get_limit(0, &after), PAPI_OK);
    assert_true(after.limit == before.limit && after.node_total == before.node_total);
    PAPI_shutdown();
    assert_int_equal(count_descriptors(), descriptors);
}

TEST(this_machine_agrees_with_sysinfo)
{
    papimem_limit_t limit;
    struct sysinfo node;

    assert_int_equal(papimem_get_limit(0, &limit), PAPI_OK);
    assert_int_equal(sysinfo(&node), 0);
    /* A 32-bit program gets no more than 4 GiB of an emulator's answer. */
    assert_true(limit.node_total == (long long)node.totalram * node.mem_unit || under_emulator());
    assert_in_range(limit.node_available, 1, limit.node_total);
    assert_true(limit.headroom <= limit.node_available);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v2_with_the_limit_on_a_slurm_job),
        cmocka_unit_test(v1_wins_on_a_hybrid_host),
        cmocka_unit_test(v1_ancestor_that_leaves_its_children_out),
        cmocka_unit_test(v1_container_whose_pod_has_the_limit),
        cmocka_unit_test(v2_container_in_its_own_namespace),
        cmocka_unit_test(all_that_the_kernel_would_reclaim_is_left_out),
        cmocka_unit_test(v1_counts_swapped_pages_against_its_second_limit),
        cmocka_unit_test(v1_without_a_limit_on_a_32_bit_kernel),
        cmocka_unit_test(memory_high_bounds_the_headroom_and_is_not_the_limit),
        cmocka_unit_test(v2_ancestors_out_of_sight_may_have_a_limit),
        cmocka_unit_test(a_node_that_never_overcommits_has_a_bound_of_its_own),
        cmocka_unit_test(the_mount_that_shows_most_is_taken),
        cmocka_unit_test(a_cgroup_out_of_sight_is_unknown),
        cmocka_unit_test(without_a_memory_controller_the_node_is_the_bound),
        cmocka_unit_test(headroom_is_the_least_over_any_ancestry),
        cmocka_unit_test(ulimit_v_and_d_bound_the_headroom_to_the_page),
        cmocka_unit_test(the_program_may_close_and_reuse_the_files_of_the_limit),
        cmocka_unit_test(this_machine_agrees_with_sysinfo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
