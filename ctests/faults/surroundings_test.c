/* A process without /proc or /sys, or with hidepid. Each case has namespaces of its own. */
#include <errno.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support/child.h"
#include "papimem.h"

enum { NOBODY = 65534 };

static bool enter_namespaces(void)
{
    return unshare(CLONE_NEWNS | CLONE_NEWPID | (geteuid() == 0 ? 0 : CLONE_NEWUSER)) == 0 &&
           mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static const char *namespaces_are_unfit(void)
{
    int status = -1;

    if (under_emulator() || under_sanitizer())
        return "an emulator or a sanitizer needs /proc itself";
    pid_t child = fork();
    if (child == 0)
        _exit(!enter_namespaces());
    waitpid(child, &status, 0);
    return status == 0 ? NULL : "namespaces are not allowed here";
}

static void hide(const char *folder)
{
    assert_int_equal(mount("none", folder, "tmpfs", 0, NULL), 0);
}

static int visit(const papimem_mapping_t *mapping, void *context)
{
    (void)mapping, (void)context;
    return 0;
}

static void assert_process_is_refused(pid_t pid, int code)
{
    papimem_process_t process;
    papimem_limit_t limit;
    PAPI_shlib_info_t libraries;

    assert_int_equal(papimem_get_process(pid, PAPIMEM_SIZES, &process), code);
    assert_int_equal(process.resident, PAPIMEM_UNKNOWN);
    assert_int_equal(papimem_get_limit(pid, &limit), code);
    assert_int_equal(limit.limit, PAPIMEM_UNKNOWN);
    assert_int_equal(papimem_get_libraries(pid, &libraries), code);
    assert_int_equal(papimem_walk_mappings(pid, 0, visit, NULL), code);
}

CHILD_TEST(without_proc_figures_are_errors_until_it_is_back, namespaces_are_unfit())
{
    PAPI_dmem_info_t figures;
    int cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);

    assert_true(enter_namespaces());
    hide("/proc");
    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    assert_int_equal(PAPI_get_dmem_info(&figures), PAPI_ESYS);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(figures.resident, PAPI_EINVAL);
    assert_process_is_refused(0, PAPI_ESYS);
    assert_null(PAPI_get_shared_lib_info());
    assert_int_equal(PAPI_get_hardware_info()->totalcpus, cpus);

    assert_int_equal(umount("/proc"), 0);
    assert_int_equal(PAPI_get_dmem_info(&figures), PAPI_OK);
    assert_true(figures.resident > 0);
    assert_true(PAPI_get_shared_lib_info()->count > 0);
    assert_int_equal(PAPI_get_executable_info()->fullname[0], '/');
}

CHILD_TEST(a_process_that_loses_proc_after_init_keeps_its_figures, namespaces_are_unfit())
{
    PAPI_dmem_info_t before;
    PAPI_dmem_info_t after;

    assert_true(enter_namespaces());
    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    hide("/proc");
    assert_int_equal(PAPI_get_dmem_info(&before), PAPI_OK);
    touch_memory(8 * MIB);
    assert_int_equal(PAPI_get_dmem_info(&after), PAPI_OK);
    assert_int_equal(after.size - before.size, 8 * KIB);
    assert_true(PAPI_get_shared_lib_info()->count > 0);
}

CHILD_TEST(without_sys_what_is_left_is_right, namespaces_are_unfit())
{
    const papimem_hierarchy_t *with;
    const papimem_hierarchy_t *without;
    papimem_limit_t limit;

    assert_int_equal(papimem_get_hierarchy(&with), PAPI_OK);
    assert_true(enter_namespaces());
    hide("/sys");
    assert_int_equal(papimem_get_hierarchy(&without), PAPI_OK);
    assert_int_equal(without->summary->totalcpus, with->summary->totalcpus);
    assert_true(without->kinds->cache_count <= with->kinds->cache_count);
    for (size_t i = 0; i < without->kinds->cache_count; i++) {
        long long size = without->kinds->caches[i].size;
        assert_true(size == PAPIMEM_UNKNOWN || size == with->kinds->caches[i].size);
    }
    assert_int_equal(papimem_get_limit(0, &limit), PAPI_OK);
    assert_int_equal(limit.limit, PAPIMEM_UNKNOWN);
    assert_true(limit.node_total > 0);
}

static void look_as_another_user(void)
{
    PAPI_dmem_info_t figures;

    /* That leaves the process not dumpable, so root owns its files. */
    assert_int_equal(setgid(NOBODY), 0);
    assert_int_equal(setuid(NOBODY), 0);
    assert_process_is_refused(getppid(), PAPI_EPERM);
    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    assert_int_equal(PAPI_get_dmem_info(&figures), PAPI_OK);
    assert_true(PAPI_get_shared_lib_info()->count > 0);
}

static void look_at_root(void)
{
    papimem_process_t process;
    papimem_limit_t limit;
    papimem_residency_t residency;

    assert_int_equal(setgid(NOBODY), 0);
    assert_int_equal(setuid(NOBODY), 0);
    assert_int_equal(papimem_get_process(getppid(), PAPIMEM_SIZES | PAPIMEM_PSS | PAPIMEM_FAULTS, &process), PAPI_OK);
    assert_true(process.resident > 0 && process.minor_faults > 0);
    assert_int_equal(process.pss, PAPIMEM_UNKNOWN);
    assert_int_equal(papimem_get_process(getppid(), PAPIMEM_PSS, &process), PAPI_EPERM);
    assert_int_equal(papimem_get_limit(getppid(), &limit), PAPI_OK);
    assert_true(limit.size_limit > 0);
    assert_int_equal(papimem_get_residency(getppid(), 0, UINT64_MAX, 0, &residency), PAPI_EPERM);
}

CHILD_TEST(another_users_process_tells_all_but_its_pages, geteuid() == 0 ? ALWAYS : "needs two users")
{
    in_child(look_at_root);
}

static void mount_with_hidepid(void)
{
    static const char *const levels[] = {"hidepid=1", "hidepid=2"};

    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        assert_int_equal(mount("proc", "/proc", "proc", 0, levels[i]), 0);
        in_child(look_as_another_user);
    }
}

CHILD_TEST(hidepid_denies_others_and_leaves_our_own, geteuid() == 0 ? namespaces_are_unfit() : "needs two users")
{
    assert_true(enter_namespaces());
    /* In the child, which is the first of the new PID namespace, so that the options hold for no other /proc. */
    in_child(mount_with_hidepid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_proc_figures_are_errors_until_it_is_back),
        cmocka_unit_test(a_process_that_loses_proc_after_init_keeps_its_figures),
        cmocka_unit_test(without_sys_what_is_left_is_right),
        cmocka_unit_test(another_users_process_tells_all_but_its_pages),
        cmocka_unit_test(hidepid_denies_others_and_leaves_our_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
