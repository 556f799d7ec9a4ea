/* Finding steps and judging claims, on recorded curves and on those of modelled machines. */
#include "components/memory/measure/plan.h"
#include "ctests/measure/recorded.h"
#include "ctests/support/test.h"

struct cache_model {
    struct claims caches;
    double latencies[MAX_STEPS + 1];
    bool gradual; /* a cache that is too small still keeps most of what fits, as without LRU */
};

static const struct cache_model desktop = {{{32 * KIB, 256 * KIB, 8 * MIB}, 3}, {1, 3, 11, 70}, false};

static double latency_at(const struct cache_model *model, long long size)
{
    double latency = model->latencies[0];

    for (size_t i = 0; i < model->caches.count; i++) {
        double fits = (double)model->caches.sizes[i] / (double)size;
        if (fits < 1)
            latency += (model->latencies[i + 1] - model->latencies[i]) * (model->gradual ? 1 - fits * fits * fits : 1);
    }
    return latency;
}

static struct curve curve_of(const struct cache_model *model, long long end)
{
    static struct plan plan;
    struct curve curve;

    plan.curve_end = end;
    plan.last_cache = model->caches.count ? model->caches.sizes[model->caches.count - 1] : 0;
    pmm_plan_cache_curve(&plan, &curve);
    for (size_t i = 0; i < curve.count; i++)
        curve.points[i].latency_ns = latency_at(model, curve.points[i].size);
    return curve;
}

static void assert_near(double value, double truth, double tolerance)
{
    if (value < truth * (1 - tolerance) || value > truth * (1 + tolerance))
        fail_msg("%g is not within %g of %g", value, tolerance, truth);
}

/* A letter for each verdict, in the order of their values. */
static const char *verdicts(const struct curve *curve, struct claims claims, bool contended)
{
    static char letters[MAX_STEPS + 1];
    struct steps steps = pmm_find_steps(curve, CACHE_RISE);
    struct finding findings[MAX_STEPS];
    size_t count = pmm_judge_steps(curve, &steps, &claims, contended, findings);

    for (size_t i = 0; i < count; i++)
        letters[i] = "-=<>0?"[findings[i].size.verdict];
    letters[count] = '\0';
    return letters;
}

TEST(recorded_curves_show_their_machine)
{
    for (int index = 0; index < RECORDED_CURVES; index++) {
        struct curve curve = recorded_curve(index);
        struct steps found = pmm_find_steps(&curve, CACHE_RISE);
        assert_int_equal(found.count, 3);
        assert_int_equal(found.steps[0].size, 48 * KIB);
        assert_near((double)found.steps[1].size, MIB, 0.25);
        assert_in_range(found.steps[2].size, 4 * MIB, 32 * MIB);
        /* 4 and 14 cycles. */
        assert_near(found.steps[1].latency_ns / found.steps[0].latency_ns, 3.5, 0.05);
        assert_string_equal(verdicts(&curve, (struct claims){{48 * KIB, MIB, 32 * MIB}, 3}, true), "==?");
    }
}

static struct cache_model random_model(uint64_t *seed)
{
    struct cache_model model = {.caches.count = 1 + (size_t)random_below(seed, 3), .gradual = random_below(seed, 2)};
    long long size = (2 + (long long)random_below(seed, 7)) * 8 * KIB;

    model.latencies[0] = 0.8 + (double)random_below(seed, 30) / 10;
    for (size_t i = 0; i < model.caches.count; i++) {
        model.caches.sizes[i] = size;
        size *= 8 + (long long)random_below(seed, 24);
        model.latencies[i + 1] = model.latencies[i] * (3 + (double)random_below(seed, 30) / 10);
    }
    return model;
}

/* Jitter on every point, and a spike on every eighth or so, but never two in a row. */
static void add_noise(struct curve *curve, uint64_t *seed)
{
    bool spike = false;

    for (size_t i = 0; i < curve->count; i++) {
        spike = !spike && random_below(seed, 8) == 0;
        curve->points[i].latency_ns *= 0.98 + (double)random_below(seed, 8) / 100;
        curve->points[i].latency_ns *= spike ? 1 + (double)random_below(seed, 50) / 10 : 1;
    }
}

TEST(noisy_curves_show_their_model)
{
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        struct cache_model model = random_model(&seed);
        struct curve curve = curve_of(&model, 1024 * MIB);
        add_noise(&curve, &seed);

        struct steps found = pmm_find_steps(&curve, CACHE_RISE);
        assert_int_equal(found.count, model.caches.count);
        for (size_t i = 0; i < found.count; i++) {
            /* A spike at the edge costs one point, and large sizes have few. */
            assert_near((double)found.steps[i].size, (double)model.caches.sizes[i], i < 2 ? 0.25 : 0.4);
            assert_near(found.steps[i].latency_ns, model.latencies[i], 0.1);
        }
    }
}

TEST(a_flat_curve_has_no_step_even_with_a_spike_at_its_end)
{
    struct curve curve = curve_of(&(struct cache_model){.latencies = {5}}, 256 * MIB);

    curve.points[curve.count - 1].latency_ns = 50;
    assert_int_equal(pmm_find_steps(&curve, CACHE_RISE).count, 0);
    assert_string_equal(verdicts(&curve, desktop.caches, false), "000");
    for (curve.count = 0; curve.count < 3; curve.count++)
        assert_string_equal(verdicts(&curve, desktop.caches, false), "---");
}

TEST(claims_are_judged)
{
    struct curve curve = curve_of(&desktop, 256 * MIB);

    assert_string_equal(verdicts(&curve, desktop.caches, false), "===");
    assert_string_equal(verdicts(&curve, (struct claims){{64 * KIB, 512 * KIB, 4 * MIB}, 3}, false), "<<>");
    assert_string_equal(verdicts(&curve, (struct claims){{32 * KIB, 256 * KIB, 8 * MIB, 64 * MIB}, 4}, false), "===0");
    assert_string_equal(verdicts(&curve, (struct claims){{32 * KIB, 256 * KIB}, 2}, false), "==-");
    assert_string_equal(verdicts(&curve, (struct claims){{32 * KIB, -1, 8 * MIB}, 3}, false), "=-=");
    assert_string_equal(verdicts(&curve, (struct claims){{32 * KIB, 8 * MIB}, 2}, false), "==");
    assert_string_equal(verdicts(&curve, (struct claims){{0}, 0}, false), "---");
}

TEST(a_victim_cache_adds_to_the_one_below)
{
    struct curve curve =
        curve_of(&(struct cache_model){{{32 * KIB, MIB, 5 * MIB}, 3}, {1, 4, 20, 90}, false}, 256 * MIB);

    assert_string_equal(verdicts(&curve, (struct claims){{32 * KIB, MIB, 4 * MIB}, 3}, false), "===");
}

TEST(a_gradual_rise_is_no_larger_cache)
{
    struct curve curve = curve_of(&desktop, 256 * MIB);

    for (papimem_curve_point_t *point = curve.points; point < curve.points + curve.count; point++)
        if (point->size > 8 * MIB)
            point->latency_ns = 70 - 59.0 * 8 * MIB / (double)point->size;
    assert_true(pmm_find_steps(&curve, CACHE_RISE).steps[2].size > 21 * MIB / 2);
    assert_string_equal(verdicts(&curve, desktop.caches, false), "===");
}

TEST(what_the_curve_did_not_reach_is_not_judged)
{
    struct curve curve = curve_of(&desktop, 2 * MIB);

    assert_string_equal(verdicts(&curve, desktop.caches, false), "==-");
}

TEST(noise_makes_a_smaller_size_unsure_but_not_a_larger)
{
    struct claims claims = {{32 * KIB, 128 * KIB, 32 * MIB}, 3};
    struct curve curve = curve_of(&desktop, 256 * MIB);

    assert_string_equal(verdicts(&curve, claims, false), "=><");
    assert_string_equal(verdicts(&curve, claims, true), "=>?");
    for (size_t i = 0; i < curve.count; i++)
        curve.points[i].spread = curve.points[i].size > 3 * MIB ? 5 : 0;
    assert_string_equal(verdicts(&curve, claims, false), "=>?");
}

TEST(the_line_size_needs_one_clear_rise)
{
    static const struct {
        double latencies[5];
        long long line_size;
        int verdict; /* against a claim of 64 */
    } cases[] = {
        {{2, 2, 2, 3, 3}, 64, PAPIMEM_AGREES},
        {{2, 9, 2, 2.1, 3}, 128, PAPIMEM_LARGER},
        {{2, 2, 3, 3, 5}, 32, PAPIMEM_SMALLER},
        {{2, 2, 2, 2, 2}, -1, PAPIMEM_NOT_FOUND},
        {{2, 2.2, 2.4, 2.6, 2.8}, -1, PAPIMEM_NOT_FOUND},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct curve curve = {.count = 5};
        for (size_t point = 0; point < curve.count; point++)
            curve.points[point] = (papimem_curve_point_t){8LL << point, cases[i].latencies[point], 0};
        assert_true(pmm_find_line_size(&curve) == cases[i].line_size);
        assert_int_equal(pmm_judge_line_size(&curve, 64).verdict, cases[i].verdict);
        curve.points[1].spread = 0.5;
        assert_int_equal(pmm_judge_line_size(&curve, 64).verdict, i == 0 ? PAPIMEM_AGREES : PAPIMEM_TOO_NOISY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_curves_show_their_machine),
        cmocka_unit_test(noisy_curves_show_their_model),
        cmocka_unit_test(a_flat_curve_has_no_step_even_with_a_spike_at_its_end),
        cmocka_unit_test(claims_are_judged),
        cmocka_unit_test(a_victim_cache_adds_to_the_one_below),
        cmocka_unit_test(a_gradual_rise_is_no_larger_cache),
        cmocka_unit_test(what_the_curve_did_not_reach_is_not_judged),
        cmocka_unit_test(noise_makes_a_smaller_size_unsure_but_not_a_larger),
        cmocka_unit_test(the_line_size_needs_one_clear_rise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
