/* Threads that call at once, and threads that end. */
#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/process/truth.h"

enum { THREADS = 8 };

static int rounds = 500;
static long long least_resident;

static void *read_often(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        PAPI_dmem_info_t figures = dmem();
        assert_in_range(figures.resident, least_resident, figures.size);
        assert_true(figures.peak >= figures.size && figures.pte > 0 && figures.stack > 0);
    }
    return unused;
}

static void read_from_many_threads(void)
{
    pthread_t threads[THREADS];

    least_resident = dmem().resident + GROWTH / KIB - slack_kib();
    touch_memory(GROWTH);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_often, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

CHILD_TEST(many_at_once, ALWAYS)
{
    int descriptors = count_descriptors();

    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    read_from_many_threads();
    /* Of the descriptors that they kept, the program closes some. */
    for (int descriptor = 3; descriptor < 32; descriptor += 2) {
        if (fcntl(descriptor, F_GETFD) == FD_CLOEXEC)
            close(descriptor);
    }
    read_from_many_threads();
    assert_true(count_descriptors() <= descriptors + 15);
    PAPI_shutdown();
    assert_int_equal(count_descriptors(), descriptors);
}

CHILD_TEST(many_at_once_with_no_descriptor_to_spare, ALWAYS)
{
    static const gid_t groups[2000];

    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    exhaust_descriptors();
    read_from_many_threads();
    /* With these, which only root may set, status takes several reads. */
    rounds = 50;
    if (setgroups(sizeof groups / sizeof *groups, groups) == 0)
        read_from_many_threads();
}

static void *init_and_end(void *unused)
{
    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    assert_sees_growth();
    return unused;
}

static void run_thread(void *(*body)(void *))
{
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, body, NULL), 0);
    pthread_join(thread, NULL);
}

CHILD_TEST(the_thread_that_called_init_ends, unless_sanitized("shadow memory grows too"))
{
    run_thread(init_and_end);
    assert_sees_growth();
}

static void *outlive_main(void *unused)
{
    papimem_process_t process;
    papimem_limit_t limit;
    char target[8];

    while (readlink("/proc/self/exe", target, sizeof target) > 0)
        usleep(1000);
    run_thread(init_and_end);
    assert_sees_growth();
    assert_int_equal(papimem_get_process(0, PAPIMEM_PSS, &process), PAPI_OK);
    assert_true(process.pss > 0);
    assert_int_equal(papimem_get_limit(0, &limit), PAPI_OK);
    assert_true(limit.node_available > 0 && limit.headroom != 0);
    assert_int_equal(PAPI_get_shared_lib_info()->map[0].name[0], '/');
    (void)unused;
    end_child();
}

CHILD_TEST(the_main_thread_ends, native_and_plain("they keep the main thread"))
{
    pthread_t thread;

    init_and_end(NULL);
    assert_int_equal(pthread_create(&thread, NULL, outlive_main, NULL), 0);
    /* In a forked child, musl's pthread_exit leaves its thread list locked. */
    syscall(SYS_exit, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_at_once),
        cmocka_unit_test(many_at_once_with_no_descriptor_to_spare),
        cmocka_unit_test(the_thread_that_called_init_ends),
        cmocka_unit_test(the_main_thread_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
