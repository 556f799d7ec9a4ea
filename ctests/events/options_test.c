/* PAPI_set_opt and PAPI_write. */
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/events/helpers.h"

#define set_option(option, ...) PAPI_set_opt(option, &(PAPI_option_t){__VA_ARGS__})

static int state_of(int set)
{
    int state;

    assert_ok(PAPI_state(set, &state));
    return state;
}

TEST(counts_go_on_from_what_is_written_and_levels_stay)
{
    int set = SET_OF("memory:::pagesize", "memory:::minor_faults");
    long long values[2];

    assert_int_equal(PAPI_write(set, NULL), PAPI_EINVAL);
    assert_ok(PAPI_start(set));
    touch_pages(PAGES);
    assert_ok(PAPI_write(set, (long long[]){5, 1000000}));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, values));
    assert_int_equal(values[0], getpagesize());
    assert_true(values[1] >= 1000000 + (pages_are_emulated() ? 0 : PAGES));

    assert_ok(PAPI_write(set, (long long[]){5, 7}));
    assert_ok(PAPI_read(set, values));
    assert_int_equal(values[0], getpagesize());
    assert_int_equal(values[1], 7);

    assert_ok(PAPI_start(set));
    assert_ok(PAPI_write(set, (long long[]){5, 1000000}));
    assert_ok(PAPI_reset(set));
    assert_ok(PAPI_stop(set, values));
    assert_in_range(values[1], 0, PAGES);
}

static int heard;

static int hear(int code)
{
    return heard = code;
}

TEST(a_debug_handler_hears_of_failures_in_place_of_the_level)
{
    PAPI_option_t answer;

    assert_int_equal(set_option(PAPI_DEBUG, .debug = {3, hear}), PAPI_EINVAL);
    assert_ok(set_option(PAPI_DEBUG, .debug = {PAPI_VERB_ESTOP, hear}));
    assert_int_equal(PAPI_start(99), PAPI_ENOEVST);
    assert_int_equal(heard, PAPI_ENOEVST);
    assert_ok(PAPI_get_opt(PAPI_DEBUG, &answer));
    assert_true(answer.debug.level == PAPI_VERB_ESTOP && answer.debug.handler == hear);
    assert_ok(set_option(PAPI_DEBUG, .debug = {PAPI_QUIET, NULL}));
}

TEST(what_no_component_can_do_is_refused)
{
    int set = SET_OF("memory:::size");
    int memory = PAPI_get_component_index("memory");

    assert_int_equal(set_option(PAPI_MULTIPLEX, .multiplex = {.eventset = set}), PAPI_EINVAL);
    assert_int_equal(set_option(PAPI_INHERIT, .inherit = {set, PAPI_INHERIT_ALL}), PAPI_ECMP);
    assert_int_equal(set_option(PAPI_CPU_ATTACH, .cpu = {set, 0}), PAPI_ECMP);
    assert_int_equal(set_option(PAPI_DOMAIN, .domain = {0, set, PAPI_DOM_OTHER}), PAPI_EINVAL_DOM);
    assert_int_equal(set_option(PAPI_GRANUL, .granularity = {0, set, PAPI_GRN_SYS}), PAPI_EINVAL);
    assert_ok(set_option(PAPI_GRANUL, .granularity = {0, set, PAPI_GRN_PROC}));
    assert_int_equal(set_option(PAPI_DEFGRN, .defgranularity = {memory, 0, PAPI_GRN_THR}), PAPI_EINVAL);
    assert_ok(PAPI_set_cmp_granularity(PAPI_GRN_PROC, memory));
    assert_int_equal(PAPI_attach(99, 1), PAPI_ENOEVST);
    assert_int_equal(PAPI_attach(SET_OF(NULL), 1), PAPI_ENOCMP);
    assert_int_equal(PAPI_detach(set), PAPI_EINVAL);
    assert_int_equal(state_of(set), PAPI_STOPPED);
    assert_ok(PAPI_start(set));
    assert_int_equal(PAPI_attach(set, 1), PAPI_EISRUN);
}

static long long count_own_pages(int set)
{
    long long faults;

    assert_ok(PAPI_start(set));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, &faults));
    return faults;
}

TEST(a_set_has_a_domain_of_its_own)
{
    needs_event("perf::PAGE-FAULTS:k=1");
    int set = SET_OF("perf::PAGE-FAULTS");
    PAPI_option_t answer = {.domain.eventset = set};

    assert_ok(set_option(PAPI_DOMAIN, .domain = {0, set, PAPI_DOM_KERNEL}));
    assert_ok(PAPI_get_opt(PAPI_DOMAIN, &answer));
    assert_int_equal(answer.domain.domain, PAPI_DOM_KERNEL);
    assert_in_range(count_own_pages(set), 0, 20);
    assert_faults(count_own_pages(SET_OF("perf::PAGE-FAULTS")));

    assert_ok(set_option(PAPI_DEFDOM, .defdomain = {.domain = PAPI_DOM_KERNEL}));
    assert_in_range(count_own_pages(SET_OF("perf::PAGE-FAULTS")), 0, 20);
}

static int touch_in_child(int pages)
{
    touch_pages(pages);
    return 0;
}

TEST(children_are_counted_where_they_inherit)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS");
    long long faults;

    for (int inherit = 1; inherit >= 0; inherit--) {
        assert_ok(set_option(PAPI_INHERIT, .inherit = {set, inherit}));
        assert_ok(PAPI_start(set));
        assert_int_equal(in_forked_child(touch_in_child, 4 * PAGES), 0);
        assert_ok(PAPI_stop(set, &faults));
        assert_int_equal(faults >= 4 * PAGES, inherit);
    }
}

/* Counts a child that touches PAGES pages while the caller touches five times as many. */
static void count_child(int set, long long *before, long long *after)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        raise(SIGSTOP);
        touch_pages(PAGES);
        raise(SIGSTOP);
        _exit(0);
    }
    waitpid(child, &status, WUNTRACED);
    int results[] = {PAPI_attach(set, (unsigned long)child), 0, 0, 0};
    results[1] = PAPI_start(set);
    results[2] = PAPI_read(set, before);
    touch_pages(5 * PAGES);
    kill(child, SIGCONT);
    waitpid(child, &status, WUNTRACED);
    results[3] = PAPI_stop(set, after);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    for (int i = 0; i < 4; i++)
        assert_ok(results[i]);
    assert_int_equal(state_of(set), PAPI_STOPPED | PAPI_ATTACHED);
    assert_ok(PAPI_detach(set));
    assert_int_equal(PAPI_attach(set, (unsigned long)child), PAPI_ESYS);
    assert_int_equal(state_of(set), PAPI_STOPPED);
}

TEST(an_attached_set_counts_the_other_thread)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS");
    long long before;
    long long after;

    count_child(set, &before, &after);
    assert_int_equal(before, 0);
    assert_in_range(after, PAGES, under_sanitizer() ? 5 * PAGES : PAGES + 100);
    assert_faults(count_own_pages(set));
}

TEST(an_attached_set_describes_the_other_process)
{
    skip_if(under_emulator(), "the emulator's own memory would be in the figures");
    int set = SET_OF("memory:::size", "memory:::minor_faults");
    long long before[2];
    long long after[2];

    count_child(set, before, after);
    assert_in_range((after[0] - before[0]) / getpagesize(), PAGES, under_sanitizer() ? 5 * PAGES - 1 : PAGES + 100);
    assert_int_equal(before[1], 0);
    assert_in_range(after[1], PAGES, under_sanitizer() ? 5 * PAGES - 1 : PAGES + 100);
}

TEST(a_set_on_a_cpu_counts_all_that_runs_there)
{
    needs_event("perf::PAGE-FAULTS");
    int set = SET_OF("perf::PAGE-FAULTS");
    unsigned cpu = (unsigned)sched_getcpu();
    cpu_set_t allowed;
    cpu_set_t only;
    long long faults;

    int result = set_option(PAPI_CPU_ATTACH, .cpu = {set, cpu});
    skip_if(result == PAPI_EPERM, "this user may not count a whole CPU");
    assert_ok(result);
    assert_int_equal(set_option(PAPI_CPU_ATTACH, .cpu = {set, 99999}), PAPI_EINVAL);
    assert_int_equal(PAPI_attach(set, 1), PAPI_ECMP);
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
    assert_ok(PAPI_start(set));
    in_forked_child(touch_in_child, 4 * PAGES);
    sched_setaffinity(0, sizeof allowed, &allowed);
    assert_int_equal(state_of(set), PAPI_RUNNING | PAPI_CPU_ATTACHED);
    assert_ok(PAPI_stop(set, &faults));
    assert_true(faults >= 4 * PAGES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INITIALIZED(counts_go_on_from_what_is_written_and_levels_stay),
        INITIALIZED(a_debug_handler_hears_of_failures_in_place_of_the_level),
        INITIALIZED(what_no_component_can_do_is_refused),
        INITIALIZED(a_set_has_a_domain_of_its_own),
        INITIALIZED(children_are_counted_where_they_inherit),
        INITIALIZED(an_attached_set_counts_the_other_thread),
        INITIALIZED(an_attached_set_describes_the_other_process),
        INITIALIZED(a_set_on_a_cpu_counts_all_that_runs_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
