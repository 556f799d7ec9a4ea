/* What needs a machine to itself: real cgroup limits and huge pages. `make test-vm` runs these. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <unistd.h>

#include "ctests/support/child.h"
#include "papimem.h"
#include "substrate/linux/kernel.h"

#define CGROUPS "/sys/fs/cgroup"

static const char *outside_guest(void)
{
    return in_guest() ? NULL : "changes the machine's settings, so it runs only in a guest";
}

static papimem_limit_t limit_of(pid_t pid)
{
    papimem_limit_t limit;

    assert_int_equal(papimem_get_limit(pid, &limit), PAPI_OK);
    return limit;
}

static void join_step(void)
{
    write_file(CGROUPS, "job/step/cgroup.procs", "0");
}

static void fill_sibling(void)
{
    write_file(CGROUPS, "job/sibling/cgroup.procs", "0");
    touch_memory(32 * MIB);
}

CHILD_TEST(an_ancestors_limit_binds_and_a_sibling_takes_headroom, outside_guest())
{
    assert_int_equal(limit_of(0).limit, PAPIMEM_UNLIMITED);
    write_file(CGROUPS, "job/memory.max", "128M");
    write_file(CGROUPS, "job/cgroup.subtree_control", "+memory");
    write_file(CGROUPS, "job/step/memory.max", "200M");
    pid_t sibling = start_idle_child(fill_sibling);
    join_step();
    touch_memory(16 * MIB);

    papimem_limit_t limit = limit_of(0);
    assert_int_equal(limit.limit, 128 * MIB);
    assert_in_range(limit.usage, 48 * MIB, 50 * MIB);
    assert_int_equal(limit.headroom, limit.limit - limit.usage);
    assert_int_equal(limit_of(sibling).limit, 128 * MIB);
    stop_child(sibling);
    assert_in_range(limit_of(0).headroom, 110 * MIB, 112 * MIB);
}

CHILD_TEST(a_container_sees_its_limit, outside_guest())
{
    write_file(CGROUPS, "container/memory.max", "96M");
    write_file(CGROUPS, "container/cgroup.procs", "0");
    assert_int_equal(unshare(CLONE_NEWCGROUP | CLONE_NEWNS), 0);
    assert_int_equal(umount(CGROUPS), 0);
    assert_int_equal(limit_of(0).limit, PAPIMEM_UNKNOWN);
    assert_int_equal(mount("cgroup2", CGROUPS, "cgroup2", 0, NULL), 0);
    assert_int_equal(limit_of(0).limit, 96 * MIB);
}

CHILD_TEST(huge_pages_are_counted_apart, outside_guest())
{
    papimem_process_t before;
    papimem_process_t after;

    write_file("/proc/sys/vm", "nr_hugepages", "4");
    char *pages = mmap(NULL, 8 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);
    assert_true(pages != MAP_FAILED);
    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES, &before), PAPI_OK);
    pages[0] = pages[2 * MIB] = pages[4 * MIB] = 1;
    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES, &after), PAPI_OK);
    assert_int_equal(after.hugetlb - before.hugetlb, 6 * MIB);
    assert_true(after.resident - before.resident < MIB);
    munmap(pages, 8 * MIB);
    write_file("/proc/sys/vm", "nr_hugepages", "0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ancestors_limit_binds_and_a_sibling_takes_headroom),
        cmocka_unit_test(a_container_sees_its_limit),
        cmocka_unit_test(huge_pages_are_counted_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
