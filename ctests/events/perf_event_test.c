/* The kernel's counters. The hardware cases need a PMU, which the arm64 guest of `make test-vm` has. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ctests/events/helpers.h"

enum { DESCRIPTORS = 1024, NOBODY = 65534 };

TEST(one_set_mixes_components_in_the_order_of_adding)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::TASK-CLOCK", "memory:::pagesize", "perf_event:::PAGE-FAULTS", "memory:::minor_faults");
    long long values[4];
    long long began = PAPI_get_real_nsec();

    assert_ok(PAPI_start(set));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, values));
    assert_in_range(values[0], PAGES, PAPI_get_real_nsec() - began);
    assert_int_equal(values[1], getpagesize());
    assert_faults(values[2]);
    assert_faults(values[3]);
}

TEST(counts_begin_again_at_start_reset_and_accum)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS");
    long long faults;
    long long sum = 0;

    for (int turn = 0; turn < 2; turn++) {
        touch_pages(PAGES);
        assert_ok(PAPI_start(set));
        touch_pages(PAGES);
        assert_ok(turn ? PAPI_reset(set) : PAPI_accum(set, &sum));
        touch_pages(PAGES);
        assert_ok(PAPI_stop(set, &faults));
        assert_faults(faults);
    }
    assert_faults(sum);
}

TEST(context_switches_are_counted_though_they_happen_in_the_kernel)
{
    needs_event("perf::CONTEXT-SWITCHES");
    int set = SET_OF("perf::CONTEXT-SWITCHES");
    long long switches;

    assert_ok(PAPI_start(set));
    for (int nap = 0; nap < 5; nap++)
        usleep(2000);
    assert_ok(PAPI_stop(set, &switches));
    assert_true(switches >= 3);
}

static int count_anew(int set)
{
    long long faults = 0;
    int result = PAPI_start(set);

    touch_pages(PAGES);
    return result != PAPI_OK || PAPI_stop(set, &faults) != PAPI_OK || faults < PAGES;
}

static void *count_in_thread(void *set)
{
    return count_anew(*(int *)set) ? set : NULL;
}

TEST(a_set_counts_the_thread_that_starts_it)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS");
    pthread_t thread;
    void *failed;

    pthread_create(&thread, NULL, count_in_thread, &set);
    pthread_join(thread, &failed);
    assert_null(failed);
    assert_int_equal(count_anew(set), 0);
}

static int take_over(int set)
{
    long long faults;
    int failed = PAPI_read(set, &faults) != PAPI_ECLOST || PAPI_stop(set, NULL) != PAPI_ECLOST || count_anew(set);

    PAPI_shutdown();
    return failed;
}

TEST(a_forked_child_neither_reads_nor_stops_the_parents_counters)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS");
    long long faults;

    assert_ok(PAPI_start(set));
    assert_int_equal(in_forked_child(take_over, set), 0);
    assert_ok(PAPI_reset(set));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, &faults));
    assert_faults(faults);
}

static int close_all_and_recover(int set)
{
    long long faults;
    int ends[2];
    char byte;

    if (PAPI_start(set) != PAPI_OK)
        return 1;
    for (int descriptor = 3; descriptor < DESCRIPTORS; descriptor++)
        close(descriptor);
    if (pipe2(ends, O_NONBLOCK) != 0 || write(ends[1], "x", 1) != 1 || PAPI_read(set, &faults) != PAPI_ECLOST)
        return 2;
    if (PAPI_stop(set, NULL) != PAPI_ECLOST || count_anew(set))
        return 3;
    for (int descriptor = ends[1] + 1; descriptor < DESCRIPTORS; descriptor++)
        dup2(ends[1], descriptor);
    PAPI_shutdown();
    for (int descriptor = ends[1]; descriptor < DESCRIPTORS; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            return 4;
    }
    return read(ends[0], &byte, 1) != 1;
}

TEST(closed_descriptors_are_an_error_and_their_successors_are_left_alone)
{
    needs_event("perf::PAGE-FAULTS");
    assert_int_equal(in_forked_child(close_all_and_recover, SET_OF("perf::PAGE-FAULTS")), 0);
}

/* The pipe blocks once it is empty, so a read of it would end in the alarm. */
static int reuse_every_number(int set)
{
    long long faults;
    int ends[2];
    char byte;

    alarm(60);
    if (pipe(ends) != 0 || write(ends[1], "x", 1) != 1 || count_anew(set) || PAPI_start(set) != PAPI_OK)
        return 1;
    for (int descriptor = 3; descriptor < DESCRIPTORS; descriptor++) {
        if (descriptor != ends[1])
            dup2(ends[0], descriptor);
    }
    if (PAPI_read(set, &faults) != PAPI_ECLOST || PAPI_reset(set) != PAPI_ECLOST || read(ends[0], &byte, 1) != 1)
        return 2;
    return PAPI_read(set, &faults) != PAPI_ECLOST || PAPI_stop(set, &faults) != PAPI_ECLOST;
}

TEST(a_descriptor_that_was_reused_is_not_read)
{
    needs_event("perf::PAGE-FAULTS");
    assert_int_equal(in_forked_child(reuse_every_number, SET_OF("perf::PAGE-FAULTS")), 0);
}

TEST(the_modifiers_of_the_kernels_interface_are_taken)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS:period=1", "perf::PAGE-FAULTS:freq=100", "perf::PAGE-FAULTS:excl=1",
                     "perf::PAGE-FAULTS:pinned=1", "perf::PAGE-FAULTS:u=1:k=0");
    long long faults[5];

    assert_int_equal(PAPI_add_named_event(set, "perf::PAGE-FAULTS:nothing=1"), PAPI_EATTR);
    assert_ok(PAPI_start(set));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, faults));
    for (int i = 0; i < 5; i++)
        assert_faults(faults[i]);
}

static void touch_pages_on(int cpu)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    assert_int_equal(sched_setaffinity(0, sizeof only, &only), 0);
    touch_pages(PAGES);
}

TEST(an_event_that_names_a_cpu_counts_only_there)
{
    needs_event("perf::PAGE-FAULTS");
    cpu_set_t allowed;
    char name[64];
    int here = sched_getcpu();
    long long faults;

    sched_getaffinity(0, sizeof allowed, &allowed);
    snprintf(name, sizeof name, "perf::PAGE-FAULTS:cpu=%d", here);
    int set = SET_OF(name);
    assert_int_equal(PAPI_add_named_event(set, "perf::TASK-CLOCK"), PAPI_ECNFLCT);
    assert_int_equal(PAPI_query_named_event("perf::PAGE-FAULTS:cpu=99999"), PAPI_ENOEVNT);
    assert_ok(PAPI_start(set));
    for (int cpu = 0, others = 0; cpu < CPU_SETSIZE; cpu++) {
        if (cpu == here || (CPU_ISSET(cpu, &allowed) && others++ < 8))
            touch_pages_on(cpu);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
    assert_ok(PAPI_stop(set, &faults));
    assert_faults(faults);
}

TEST(what_cannot_be_counted_is_refused_with_a_reason)
{
    int set = SET_OF(NULL);

    assert_int_equal(PAPI_add_event(set, PAPI_FP_OPS), PAPI_ENOEVNT);
    assert_non_null(strstr(last_complaint(), "name a native event"));
    if (PAPI_num_hwctrs() == 0) {
        assert_true(PAPI_add_event(set, PAPI_TOT_CYC) < 0);
        assert_non_null(strstr(last_complaint(), ": "));
    }
    assert_int_equal(PAPI_num_events(set), 0);
}

TEST(an_absent_event_is_not_taken_for_a_full_group)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS");

    for (int index = 0; index < PAPI_END_idx; index++) {
        int code = PAPI_PRESET_MASK | index;
        assert_int_equal(PAPI_add_event(set, code), PAPI_query_event(code));
        PAPI_remove_event(set, code);
    }
    assert_int_equal(count_anew(set), 0);
}

TEST(a_set_holds_64_events)
{
    needs_event("perf::PAGE-FAULTS");
    char name[PAPI_HUGE_STR_LEN] = "perf::PAGE-FAULTS";
    int set = SET_OF(NULL);
    long long faults[64];

    for (int i = 0; i < 64; i++) {
        assert_ok(PAPI_add_named_event(set, name));
        snprintf(name + strlen(name), 5, ":u=1");
    }
    assert_int_equal(PAPI_add_named_event(set, "memory:::size"), PAPI_ECNFLCT);
    assert_ok(PAPI_start(set));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, faults));
    assert_faults(faults[0]);
    assert_int_equal(faults[63], faults[0]);
}

static int add_as_nobody(int set)
{
    if (geteuid() == 0 && setuid(NOBODY) != 0)
        return 2;
    return PAPI_add_named_event(set, "perf::CONTEXT-SWITCHES") != PAPI_EPERM;
}

TEST(what_perf_event_paranoid_forbids_is_refused)
{
    needs_event("perf::PAGE-FAULTS");
    FILE *setting = fopen("/proc/sys/kernel/perf_event_paranoid", "r");
    int level = fgetc(setting);

    fclose(setting);
    skip_if(level < '2', "this kernel lets everyone count in the kernel");
    assert_int_equal(in_forked_child(add_as_nobody, SET_OF(NULL)), 0);
}

static long long count_loop(int set, long turns)
{
    long long values[2];
    int codes[2];

    assert_ok(PAPI_start(set));
#if defined __aarch64__
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#elif defined __x86_64__
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
    skip_if(turns, "no loop of known length for this CPU");
#endif
    assert_ok(PAPI_stop(set, values));
    assert_ok(PAPI_list_events(set, codes, &(int){2}));
    return values[PAPI_get_event_component(codes[0]) != 0];
}

TEST(hardware_counts_the_instructions_of_a_known_loop)
{
    needs_event("PAPI_TOT_INS");
    int sets[] = {SET_OF("PAPI_TOT_INS"), SET_OF("PAPI_TOT_INS", "PAPI_TOT_CYC"),
                  SET_OF("memory:::peak", "PAPI_TOT_INS")};

    for (int i = 0; i < 3; i++) {
        assert_in_range(count_loop(sets[i], 1000000), 2000000, 2005000);
        assert_in_range(count_loop(sets[i], 3000000) - count_loop(sets[i], 1000000), 4000000 - 100, 4000000 + 100);
    }
}

TEST(hardware_is_reached_by_native_name_and_in_the_kernels_domain)
{
    needs_event("perf::INSTRUCTIONS:k=1");
    long long in_user = count_loop(SET_OF("perf::INSTRUCTIONS"), 1000);

    assert_in_range(in_user, 2000, 7000);
    assert_ok(PAPI_set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL));
    assert_true(count_loop(SET_OF("PAPI_TOT_INS"), 1000) > in_user + 100);
    assert_true(count_loop(SET_OF("perf::INSTRUCTIONS"), 1000) > in_user + 100);
}

TEST(hardware_events_beyond_the_counters_are_refused)
{
    needs_event("perf::CYCLES");
    char name[PAPI_HUGE_STR_LEN] = "perf::CYCLES";
    int counters = PAPI_num_hwctrs();
    int set = SET_OF(NULL);
    long long cycles[64];

    assert_in_range(counters, 1, 63);
    for (int i = 0; i <= counters; i++) {
        snprintf(name + strlen(name), 5, ":u=1");
        assert_int_equal(PAPI_add_named_event(set, name), i < counters ? PAPI_OK : PAPI_ECNFLCT);
    }
    int rival = SET_OF("PAPI_TOT_CYC");
    assert_ok(PAPI_start(set));
    assert_int_equal(PAPI_start(rival), PAPI_ECNFLCT);
    assert_ok(PAPI_stop(set, cycles));
    assert_true(cycles[counters - 1] > 0);
    assert_ok(PAPI_start(rival));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INITIALIZED(one_set_mixes_components_in_the_order_of_adding),
        INITIALIZED(counts_begin_again_at_start_reset_and_accum),
        INITIALIZED(context_switches_are_counted_though_they_happen_in_the_kernel),
        INITIALIZED(a_set_counts_the_thread_that_starts_it),
        INITIALIZED(a_forked_child_neither_reads_nor_stops_the_parents_counters),
        INITIALIZED(closed_descriptors_are_an_error_and_their_successors_are_left_alone),
        INITIALIZED(a_descriptor_that_was_reused_is_not_read),
        INITIALIZED(the_modifiers_of_the_kernels_interface_are_taken),
        INITIALIZED(an_event_that_names_a_cpu_counts_only_there),
        INITIALIZED(what_cannot_be_counted_is_refused_with_a_reason),
        INITIALIZED(an_absent_event_is_not_taken_for_a_full_group),
        INITIALIZED(a_set_holds_64_events),
        INITIALIZED(what_perf_event_paranoid_forbids_is_refused),
        INITIALIZED(hardware_counts_the_instructions_of_a_known_loop),
        INITIALIZED(hardware_is_reached_by_native_name_and_in_the_kernels_domain),
        INITIALIZED(hardware_events_beyond_the_counters_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
