/* The plan for machines that we do not have. */
#include "components/memory/measure/plan.h"
#include "ctests/support/test.h"

enum { CPUS = 64 };

static struct plan plan;
static papimem_measured_level_t levels[4];

/* 64 cores, each with its own L1 and L2, of which the first `allowed` may be used. The claims are found true. */
static void plan_for(long long l2_size, long long l3_size, size_t l3_cpus, int allowed, long long budget)
{
    static int numbers[CPUS];
    static papimem_cache_t instances[3 * CPUS];
    const long long sizes[] = {48 * KIB, l2_size, l3_size};
    const papimem_tlb_t tlbs[] = {
        {.level = 1, .type = PAPI_MH_TYPE_DATA, .page_sizes = 4096, .entries = 64},
        {.level = 1, .type = PAPI_MH_TYPE_DATA, .page_sizes = 2 * MIB, .entries = 100},
        {.level = 1, .type = PAPI_MH_TYPE_INST, .page_sizes = 4096, .entries = 256},
        {.level = 2, .type = PAPI_MH_TYPE_UNIFIED, .page_sizes = 4096 + 2 * MIB, .entries = 2048},
    };
    papimem_cache_t caches[3];
    papimem_core_kind_t kind = {.caches = caches, .cache_count = 3, .tlbs = tlbs, .tlb_count = 4};
    papimem_hierarchy_t machine = {.kinds = &kind, .kind_count = 1, .instances = instances, .page_size = 4096};
    struct cpu_set cpus = {0};

    for (int cpu = 0; cpu < CPUS; cpu++) {
        numbers[cpu] = cpu;
        pmm_include_cpu(&cpus, cpu < allowed ? cpu : 0);
    }
    for (int level = 1; level <= 3; level++) {
        size_t sharers = level == 3 ? l3_cpus : 1;
        caches[level - 1] =
            (papimem_cache_t){.level = level, .type = PAPI_MH_TYPE_DATA, .size = sizes[level - 1], .line_size = 64};
        levels[level - 1] = (papimem_measured_level_t){.level = level, .size.measured = sizes[level - 1]};
        for (size_t first = 0; first < CPUS; first += sharers) {
            instances[machine.instance_count] = caches[level - 1];
            instances[machine.instance_count++].cpus = (papimem_cpus_t){numbers + first, sharers};
        }
    }
    pmm_make_plan(&plan, &machine, &cpus, budget);
}

TEST(a_tlb_claims_its_entries_for_data_on_base_pages)
{
    plan_for(MIB, 32 * MIB, 8, 1, 1024 * MIB);
    assert_int_equal(plan.tlbs.count, 2);
    assert_int_equal(plan.tlbs.sizes[0], 256 * KIB);
    assert_int_equal(plan.tlbs.sizes[1], 8 * MIB);
}

TEST(all_cores_outgrow_all_their_caches)
{
    plan_for(MIB, 16 * MIB, 8, CPUS, 1000 * MIB);
    assert_true(pmm_memory_sweep_size(&plan) >= 4 * (MIB + 2 * MIB));
    plan_for(MIB, 16 * MIB, 8, CPUS, 300 * MIB);
    assert_int_equal(pmm_memory_sweep_size(&plan), 0);
}

TEST(cores_divide_a_cache_that_they_share)
{
    plan_for(MIB, 32 * MIB, 8, CPUS, 1000 * MIB);
    assert_in_range(pmm_sweep_size(&plan, levels, 2, false), 4 * MIB, 16 * MIB);
    assert_in_range(pmm_sweep_size(&plan, levels, 2, true), 3 * MIB / 2, 3 * MIB);
    assert_int_equal(pmm_sweep_size(&plan, levels, 1, true), pmm_sweep_size(&plan, levels, 1, false));
    /* A share that is smaller than the L2 cannot be told from it. */
    plan_for(2 * MIB, 32 * MIB, CPUS, CPUS, 1000 * MIB);
    assert_int_equal(pmm_sweep_size(&plan, levels, 2, true), 0);
}

TEST(no_size_is_over_the_budget)
{
    uint64_t seed = 1;

    for (int round = 0; round < 300; round++) {
        long long budget = LEAST_BUDGET + (long long)random_below(&seed, 1ULL << random_below(&seed, 36));
        int allowed = 1 + (int)random_below(&seed, CPUS);
        struct curve curve;

        plan_for(128 * KIB << random_below(&seed, 6), 4 * MIB << random_below(&seed, 12),
                 (size_t)1 << random_below(&seed, 7), allowed, budget);
        pmm_plan_cache_curve(&plan, &curve);
        assert_in_range(curve.count, 2, MAX_POINTS);
        for (size_t i = 1; i < curve.count; i++)
            assert_in_range(curve.points[i].size, curve.points[i - 1].size + 1, budget);
        assert_true(plan.curve_end >= 256 * MIB || plan.curve_end > budget * 3 / 4);
        pmm_plan_tlb_curve(&plan, &curve);
        assert_in_range(curve.points[curve.count - 1].size, 1, budget);
        assert_true((long long)pmm_memory_sweep_size(&plan) * allowed <= budget);
        for (size_t level = 0; level < 3; level++)
            assert_true((long long)pmm_sweep_size(&plan, levels, level, true) * allowed <= budget);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tlb_claims_its_entries_for_data_on_base_pages),
        cmocka_unit_test(all_cores_outgrow_all_their_caches),
        cmocka_unit_test(cores_divide_a_cache_that_they_share),
        cmocka_unit_test(no_size_is_over_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
