/* Memory events in event sets, against what the test itself does to its memory. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ctests/events/helpers.h"

enum { SLACK = 1024 /* pages of the kernel's batched counts, and of a sanitizer's shadow */ };

#define needs_exact_figures() skip_if(under_emulator() || under_sanitizer(), "the figures include another's memory")

static long long minor_faults(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

TEST(sizes_are_levels_in_bytes_and_faults_count_from_start)
{
    needs_exact_figures();
    int set = SET_OF("memory:::resident", "memory:::minor_faults", "memory:::size", "memory:::pagesize");
    long long page = getpagesize();
    long long before[4];
    long long after[4];

    touch_pages(PAGES);
    long long faults = minor_faults();
    assert_ok(PAPI_start(set));
    assert_ok(PAPI_read(set, before));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, after));
    assert_true(before[0] > (PAGES - SLACK) * page);
    assert_in_range(after[0] - before[0], (PAGES - SLACK) * page, (PAGES + SLACK) * page);
    assert_in_range(after[1], PAGES, minor_faults() - faults);
    assert_int_equal(after[2] - before[2], PAGES * page);
    assert_int_equal(after[3], page);
}

static long long status_bytes(const char *key)
{
    char text[8192] = "";
    /* fopen would allocate, and so change the figures. */
    int file = open("/proc/self/status", O_RDONLY);
    long long kib = -1;

    assert_true(read(file, text, sizeof text - 1) > 0);
    close(file);
    assert_non_null(strstr(text, key));
    sscanf(strstr(text, key) + strlen(key), "%lld", &kib); /* NOLINT(cert-err34-c) */
    return kib * KIB;
}

TEST(each_event_is_the_figure_of_its_name)
{
    static const char *const pairs[][2] = {
        {"peak", "VmPeak:"},          {"size", "VmSize:"},   {"resident", "VmRSS:"},    {"high_water_mark", "VmHWM:"},
        {"text", "VmExe:"},           {"library", "VmLib:"}, {"heap", "VmData:"},       {"locked", "VmLck:"},
        {"stack", "VmStk:"},          {"pte", "VmPTE:"},     {"anonymous", "RssAnon:"}, {"swap", "VmSwap:"},
        {"hugetlb", "HugetlbPages:"}, {"pinned", "VmPin:"},  {"shared", "RssFile:"}};
    static char locked[8 * KIB];

    needs_exact_figures();
    assert_int_equal(mlock(locked, sizeof locked), 0);
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        char name[64];
        long long value;

        snprintf(name, sizeof name, "memory:::%s", pairs[i][0]);
        int set = SET_OF(name);
        assert_ok(PAPI_start(set));
        long long before = status_bytes(pairs[i][1]);
        assert_ok(PAPI_stop(set, &value));
        /* Resident figures may lag by the kernel's batches; the others are exact. */
        long long slack = strstr(pairs[i][1], "Rss") || strstr(pairs[i][1], "RSS") || strstr(name, "high")
                              ? MIB / 4 + resident_lag()
                              : 0;
        assert_in_range(value + slack, before, status_bytes(pairs[i][1]) + 2 * slack);
    }
}

TEST(limit_headroom_and_pss_come_from_their_own_sources)
{
    skip_if(pages_are_emulated(), "resident is in the wrong unit");
    long long values[4];
    long long sums[4] = {0};
    papimem_limit_t limit;

    assert_ok(papimem_get_limit(0, &limit));
    skip_if(limit.limit == PAPIMEM_UNKNOWN || limit.headroom == PAPIMEM_UNKNOWN, "this container hides the limit");
    int set = SET_OF("memory:::limit", "memory:::headroom", "memory:::pss", "memory:::resident");
    assert_ok(PAPI_start(set));
    assert_ok(PAPI_read(set, values));
    assert_int_equal(values[0], limit.limit);
    assert_in_range(values[1], 1, limit.node_total);
    assert_in_range(values[2], 1, values[3] + SLACK * 4 * KIB);

    assert_ok(PAPI_accum(set, sums));
    assert_ok(PAPI_accum(set, sums));
    assert_int_equal(sums[0], limit.limit == PAPIMEM_UNLIMITED ? PAPIMEM_UNLIMITED : 2 * limit.limit);
}

TEST(reset_and_accum_restart_counts_and_leave_levels)
{
    int set = SET_OF("memory:::minor_faults", "memory:::pagesize");
    long long values[2];
    long long sums[2] = {1000000, 0};

    assert_ok(PAPI_start(set));
    touch_pages(PAGES);
    assert_ok(PAPI_accum(set, sums));
    assert_in_range(sums[0] - 1000000, PAGES, 4 * PAGES);
    assert_ok(PAPI_read(set, values));
    assert_in_range(values[0], 0, SLACK);
    touch_pages(PAGES);
    assert_ok(PAPI_reset(set));
    assert_ok(PAPI_read(set, values));
    assert_in_range(values[0], 0, SLACK);
    assert_int_equal(values[1], getpagesize());
}

TEST(a_stopped_set_keeps_its_last_values)
{
    int set = SET_OF("memory:::minor_faults", "memory:::resident");
    long long at_stop[2];
    long long later[2];

    assert_ok(PAPI_read(set, later));
    assert_true(later[0] == 0 && later[1] == PAPIMEM_UNKNOWN);
    assert_ok(PAPI_start(set));
    touch_pages(10);
    assert_ok(PAPI_stop(set, at_stop));
    touch_pages(PAGES);
    assert_ok(PAPI_read(set, later));
    assert_memory_equal(at_stop, later, sizeof later);
    assert_ok(PAPI_reset(set));
    assert_ok(PAPI_read(set, later));
    assert_true(later[0] == 0 && later[1] == at_stop[1]);
}

static int count_own_faults(int set)
{
    long long faults;

    touch_pages(100);
    return PAPI_read(set, &faults) != PAPI_OK || faults < 100 || faults > minor_faults();
}

TEST(a_forked_child_counts_its_own_faults)
{
    int set = SET_OF("memory:::minor_faults");

    touch_pages(PAGES);
    assert_ok(PAPI_start(set));
    assert_int_equal(in_forked_child(count_own_faults, set), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INITIALIZED(sizes_are_levels_in_bytes_and_faults_count_from_start),
        INITIALIZED(each_event_is_the_figure_of_its_name),
        INITIALIZED(limit_headroom_and_pss_come_from_their_own_sources),
        INITIALIZED(reset_and_accum_restart_counts_and_leave_levels),
        INITIALIZED(a_stopped_set_keeps_its_last_values),
        INITIALIZED(a_forked_child_counts_its_own_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
