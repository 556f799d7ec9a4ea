/* papimem_measure as a guest in a process, and its record. Nothing here depends on what the timings are. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "components/memory/measure/record.h"
#include "components/memory/measure/session.h"
#include "ctests/support/test.h"

struct watcher {
    pthread_t caller;
    cpu_set_t affinity;
    double done;
    int calls;
    int stop_at;
};

static const papimem_measurement_t *measured;
static struct watcher watcher;
static int threads_left = INT_MAX;

__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *context)
{
    return threads_left-- > 0 ? __real_pthread_create(thread, attributes, run, context) : EAGAIN;
}

static void assert_affinity_unchanged(void)
{
    cpu_set_t affinity;

    assert_int_equal(sched_getaffinity(0, sizeof affinity, &affinity), 0);
    assert_true(CPU_EQUAL(&affinity, &watcher.affinity));
}

static int watch(const char *stage, double done, void *context)
{
    assert_ptr_equal(context, &watcher);
    assert_true(*stage && done >= watcher.done && done <= 1 && pthread_equal(pthread_self(), watcher.caller));
    assert_affinity_unchanged();
    watcher.done = done;
    return ++watcher.calls == watcher.stop_at;
}

static int measure_watched(int stop_at, const papimem_measurement_t **measurement)
{
    papimem_measure_options_t options = {.max_bytes = LEAST_BUDGET, .progress = watch, .context = &watcher};

    watcher = (struct watcher){.caller = pthread_self(), .stop_at = stop_at};
    assert_int_equal(sched_getaffinity(0, sizeof watcher.affinity, &watcher.affinity), 0);
    int result = papimem_measure(&options, measurement, NULL);
    assert_affinity_unchanged();
    return result;
}

/* On the last CPU alone, which is not the default. */
static int measure_once(void **state)
{
    cpu_set_t allowed;
    cpu_set_t last;
    size_t cpu = CPU_SETSIZE - 1;

    (void)state;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    while (!CPU_ISSET(cpu, &allowed))
        cpu--;
    CPU_ZERO(&last);
    CPU_SET(cpu, &last);
    assert_int_equal(sched_setaffinity(0, sizeof last, &last), 0);
    assert_int_equal(measure_watched(0, &measured), PAPI_OK);
    return sched_setaffinity(0, sizeof allowed, &allowed);
}

static int free_measured(void **state)
{
    (void)state;
    papimem_free_measurement(measured);
    return 0;
}

TEST(it_keeps_to_its_cpus_and_its_memory)
{
    sigset_t blocked;

    assert_true(watcher.done == 1);
    assert_int_equal(measured->cpu_count, 1);
    assert_true(CPU_ISSET((size_t)measured->cpu, &watcher.affinity));
    assert_in_range(measured->footprint, 1, LEAST_BUDGET);
    assert_int_equal(measured->curve[measured->curve_count - 1].size, LEAST_BUDGET);
    assert_true(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGTERM));
}

TEST(memory_that_it_did_not_reach_is_unknown)
{
    const papimem_measured_level_t *memory = &measured->levels[measured->level_count - 1];

    skip_if(measured->level_count > 1 && memory[-1].size.claimed > 0 && memory[-1].size.claimed <= LEAST_BUDGET / 4,
            "this machine's caches are tiny");
    assert_int_equal(memory->level, PAPIMEM_MAIN_MEMORY);
    assert_true(memory->latency_ns == PAPIMEM_UNKNOWN && memory->one_core.read == PAPIMEM_UNKNOWN);
    assert_true(memory->all_cores.write == PAPIMEM_UNKNOWN);
}

TEST(the_caller_can_stop_it)
{
    for (int stop_at = 1; stop_at <= 3; stop_at += 2) {
        const papimem_measurement_t *stopped = measured;
        assert_int_equal(measure_watched(stop_at, &stopped), PAPI_ENOTRUN);
        assert_null(stopped);
        assert_int_equal(watcher.calls, stop_at);
    }
}

TEST(bad_arguments_are_refused)
{
    const papimem_measurement_t *none;
    papimem_error_t error;

    assert_int_equal(papimem_measure(NULL, NULL, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_measure(&(papimem_measure_options_t){.max_bytes = -1}, &none, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_measure(&(papimem_measure_options_t){.max_bytes = 4096}, &none, &error), PAPI_ENOMEM);
    assert_string_equal(error.text, "it needs 512 KiB of memory, and may take only 4 KiB");
    assert_int_equal(papimem_capture_measurement(NULL, measured, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_capture_measurement("/nonexistent", measured, NULL), PAPI_ESYS);
    assert_int_equal(papimem_replay_measurement(scratch_folder(), &none, NULL), PAPI_ENOEVNT);
    papimem_free_measurement(NULL);
}

TEST(a_thread_that_cannot_start_is_an_error)
{
    const papimem_measurement_t *none;
    papimem_error_t error;

    for (int threads = 0; threads <= 2; threads += 2) {
        threads_left = threads;
        assert_int_equal(papimem_measure(&(papimem_measure_options_t){.max_bytes = LEAST_BUDGET}, &none, &error),
                         PAPI_ESYS);
        assert_int_equal(errno, EAGAIN);
        assert_non_null(strstr(error.text, "starting a thread"));
    }
    threads_left = INT_MAX;
}

/* With a level that is given, as an emulator shows none. One node takes the arena, and two make each CPU map its own.
 */
static papimem_bandwidth_t all_cores_bandwidth(const struct cpu_set *cpus, size_t nodes, int threads)
{
    static struct session session;
    papimem_hierarchy_t machine = {.kinds = &(papimem_core_kind_t){0}, .kind_count = 1, .node_count = nodes};

    session = (struct session){.hierarchy = &machine, .kernels = pmm_usable_kernels()};
    session.result = pmm_begin_result(&session.failure);
    pmm_make_plan(&session.plan, &machine, cpus, LEAST_BUDGET);
    assert_true(pmm_take_area(&session, &session.arena, LEAST_BUDGET, true));
    session.result->levels[0] = (papimem_measured_level_t){.level = 1, .size.measured = 32 * KIB, .latency_ns = 1};
    session.result->shown.level_count = 2;
    pmm_measure_one_core(&session);
    threads_left = threads;
    pmm_measure_all_cores(&session);
    threads_left = INT_MAX;
    pmm_unmap_area(&session.arena);

    const papimem_measurement_t *result = pmm_finish_result(session.result, &session.failure);
    assert_non_null(result);
    assert_true(result->levels[0].one_core.read > 0 && result->levels[0].one_core.write > 0);
    assert_true(result->levels[1].all_cores.read == PAPIMEM_UNKNOWN);
    papimem_bandwidth_t bandwidth = result->levels[0].all_cores;
    papimem_free_measurement(result);
    return bandwidth;
}

TEST(all_cores_take_part_or_the_figure_is_unknown)
{
    struct cpu_set cpus = {0};
    cpu_set_t allowed;

    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    for (size_t cpu = 0; cpu < CPU_SETSIZE && pmm_count_cpus(&cpus) < 3; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            pmm_include_cpu(&cpus, (long long)cpu);
    skip_if(pmm_count_cpus(&cpus) < 2, "needs two CPUs");
    for (size_t nodes = 1; nodes <= 2; nodes++) {
        papimem_bandwidth_t bandwidth = all_cores_bandwidth(&cpus, nodes, INT_MAX);
        assert_true(bandwidth.read > 0 && bandwidth.write > 0);
        assert_true(all_cores_bandwidth(&cpus, nodes, 1).read == PAPIMEM_UNKNOWN);
    }
}

static char *text_of(const papimem_measurement_t *measurement)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    pmm_write_measurement(stream, measurement);
    assert_int_equal(fclose(stream), 0);
    return text;
}

TEST(a_capture_gives_it_back)
{
    const char *folder = scratch_folder();
    const papimem_measurement_t *replayed;

    assert_int_equal(papimem_capture_measurement(folder, measured, NULL), PAPI_OK);
    assert_int_equal(papimem_replay_measurement(folder, &replayed, NULL), PAPI_OK);
    assert_string_equal(replayed->kernel, measured->kernel);
    assert_true(replayed->noisy == measured->noisy && replayed->curve_count == measured->curve_count);
    for (size_t i = 0; i < measured->curve_count; i++) {
        double difference = replayed->curve[i].latency_ns - measured->curve[i].latency_ns;
        assert_true(replayed->curve[i].size == measured->curve[i].size && difference < 0.001 && difference > -0.001);
    }
    papimem_free_measurement(replayed);
}

TEST(a_damaged_record_is_refused_or_makes_sense)
{
    char *whole = text_of(measured);
    size_t size = strlen(whole);
    uint64_t seed = 1;

    for (int round = 0; round < 500; round++) {
        struct failure failure = {0};
        char *text = strdup(whole);
        size_t place = (size_t)random_below(&seed, round % 2 ? 600 : size - 1);
        text[place] = "\0\n 09=-:x"[random_below(&seed, 9)];

        const papimem_measurement_t *parsed = pmm_parse_measurement(text, &failure);
        assert_int_equal(failure.result, parsed ? PAPI_OK : PAPI_EINVAL);
        assert_true(!parsed || (text[place] && parsed->levels[parsed->level_count - 1].level == PAPIMEM_MAIN_MEMORY));
        for (size_t i = 1; parsed && i < parsed->curve_count; i++)
            assert_true(parsed->curve[i].size > parsed->curve[i - 1].size && parsed->curve[i].latency_ns > 0);
        papimem_free_measurement(parsed);
        free(text);
    }
    free(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_to_its_cpus_and_its_memory),
        cmocka_unit_test(memory_that_it_did_not_reach_is_unknown),
        cmocka_unit_test(the_caller_can_stop_it),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_thread_that_cannot_start_is_an_error),
        cmocka_unit_test(all_cores_take_part_or_the_figure_is_unknown),
        cmocka_unit_test(a_capture_gives_it_back),
        cmocka_unit_test(a_damaged_record_is_refused_or_makes_sense),
    };
    return cmocka_run_group_tests(tests, measure_once, free_measured);
}
