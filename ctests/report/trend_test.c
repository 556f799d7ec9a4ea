/* Trends in seeded series whose shape is known by construction, each plain and thinned as a long run is. */
#include <stdlib.h>

#include "ctests/support/test.h"
#include "recorder/analysis/trend.h"

#define SECOND 1000000LL

/* A few teeth, each as high as all the growth, can hide it. No other case may be missed, and none may raise an alarm.
 */
enum { MOST_MISSES = 3 };
/* Emulated floating point is slow. */
#define CASES (under_emulator() || in_guest() ? 20 : 300)

/* Times are parts of the run, and sizes parts of the base. */
struct model {
    long long duration;
    int samples;
    double base;
    double noise;
    double ramp_until; /* a straight warm-up */
    double settling;   /* the time constant of one that nears its level ever more slowly */
    double leak;       /* over the whole run */
    double leak_from;
    int steps; /* the leak comes in so many; 0 for evenly */
    double teeth;
    double tooth_height;
    double tooth_growth;
    bool teeth_vary;
    double spike_at;
    double teardown_from;
};

static uint64_t seed;

static double between(double least, double most)
{
    return least + (most - least) * (double)random_below(&seed, 1000000) / 1000000;
}

static bool one_in(uint64_t count)
{
    return random_below(&seed, count) == 0;
}

/* e^-x, near enough, without libm. */
static double decay(double x)
{
    double value = 1 / (1 + x / 256);

    for (int i = 0; i < 8; i++)
        value *= value;
    return value;
}

static struct model any_plateau(void)
{
    static const long long seconds[] = {5, 60, 3600, 86400};

    return (struct model){
        .duration = seconds[random_below(&seed, 4)] * SECOND,
        .samples = (int)between(200, 1500),
        .base = between(100, 20000) * MIB,
        .noise = one_in(2) ? 0 : between(0, 0.02),
        .ramp_until = between(0, 0.3),
        .spike_at = one_in(3) ? between(0.05, 0.6) : 2,
        .teardown_from = one_in(2) ? between(0.96, 1) : 2,
    };
}

static double leaked_by(const struct model *model, double at)
{
    if (model->steps)
        at = (double)(int)(at * model->steps) / model->steps;
    return at > model->leak_from ? model->leak * (at - model->leak_from) : 0;
}

static struct trend trend_of(const struct model *model)
{
    size_t limit = one_in(3) ? 256 : SIZE_MAX;
    struct series series = {0};
    double phase = between(0, 1);
    double variation = 1;
    int tooth = 0;

    for (int i = 0; i < model->samples; i++) {
        double at = (double)i / model->samples;
        double cycles = at * model->teeth + phase;
        double size = at < model->ramp_until ? at / model->ramp_until : 1;

        if (model->teeth_vary && (int)cycles != tooth)
            variation = between(0.5, 1.5);
        tooth = (int)cycles;
        size *= model->settling > 0 ? 1 - decay(at / model->settling) : 1;
        size += (cycles - tooth) * (model->tooth_height * variation + model->tooth_growth * at);
        size += leaked_by(model, at) + between(0, model->noise);
        size += i == (int)(model->spike_at * model->samples) ? 0.5 : 0;
        size *= at > model->teardown_from ? (1 - at) / (1 - model->teardown_from) : 1;
        add_point(&series,
                  (struct point){(long long)(at * (double)model->duration), (long long)(size * model->base), NULL},
                  limit);
    }
    struct trend trend = find_trend(&series, (struct span){0, model->duration});
    free(series.points);
    return trend;
}

/* `rise` is over the whole run. */
static bool finds_growth(const struct model *model, double rise, double tolerance)
{
    struct trend trend = trend_of(model);
    double found = trend.bytes_per_second * (double)model->duration / SECOND / model->base;

    return trend.shape == SHAPE_GROWING && found >= rise * (1 - tolerance) && found <= rise * (1 + tolerance);
}

static void expect_shape(const struct model *model, enum shape shape)
{
    assert_int_equal(trend_of(model).shape, shape);
}

static void expect_no_growth(const struct model *model)
{
    assert_int_not_equal(trend_of(model).shape, SHAPE_GROWING);
}

TEST(a_leak_is_found_with_its_rate)
{
    seed = 1;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.leak = between(0.2, 5);
        assert_true(finds_growth(&model, model.leak, 0.1));
    }
}

TEST(a_leak_that_begins_late_is_found)
{
    seed = 2;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.duration *= 2;
        model.leak = between(2, 5);
        model.leak_from = between(0.2, 0.65);
        assert_true(finds_growth(&model, model.leak, 0.1));
    }
}

TEST(a_leak_in_steps_is_found)
{
    seed = 3;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.leak = between(0.5, 5);
        model.steps = (int)between(12, 60);
        assert_true(finds_growth(&model, model.leak, 0.2));
    }
}

TEST(a_leak_is_found_under_teeth)
{
    unsigned found = 0;

    seed = 4;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.leak = between(0.5, 3);
        model.teeth = between(12, 40);
        model.tooth_height = between(0.2, 1);
        found += finds_growth(&model, model.leak, 0.2);
    }
    assert_in_range(found, CASES - MOST_MISSES, CASES);
}

TEST(teeth_that_grow_are_growth)
{
    unsigned found = 0;

    seed = 5;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.samples = 1500;
        model.spike_at = 2;
        model.teeth = between(12, 40);
        model.tooth_height = between(0.2, 1);
        model.tooth_growth = between(1, 3);
        found += finds_growth(&model, model.tooth_growth, 0.2);
    }
    assert_in_range(found, CASES - MOST_MISSES, CASES);
}

TEST(a_straight_warm_up_ends_in_a_plateau)
{
    seed = 6;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.ramp_until = between(0, 0.65);
        expect_shape(&model, SHAPE_PLATEAU);
        model.ramp_until = between(0.65, 0.85);
        expect_no_growth(&model);
    }
}

TEST(a_warm_up_that_slows_down_is_no_growth)
{
    seed = 7;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.ramp_until = 0;
        model.settling = between(0.02, 0.4);
        expect_no_growth(&model);
    }
}

TEST(a_sawtooth_is_no_growth)
{
    seed = 8;
    for (int i = 0; i < CASES; i++) {
        struct model model = any_plateau();

        model.tooth_height = between(0.8, 4);
        model.teeth_vary = one_in(2);
        model.teeth = between(6, 40);
        expect_shape(&model, SHAPE_SAWTOOTH);
        model.teeth_vary = false;
        model.teeth = between(2, 6);
        expect_no_growth(&model);
    }
}

TEST(too_little_tells_nothing)
{
    struct model model = {
        .duration = SECOND, .samples = 20, .base = 100 * MIB, .leak = 5, .spike_at = 2, .teardown_from = 2};

    expect_shape(&model, SHAPE_UNKNOWN);
    model.duration = 1000 * SECOND;
    model.leak = 0.02;
    expect_shape(&model, SHAPE_PLATEAU);
    assert_int_equal(find_trend(&(struct series){0}, (struct span){0, 10 * SECOND}).shape, SHAPE_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leak_is_found_with_its_rate),
        cmocka_unit_test(a_leak_that_begins_late_is_found),
        cmocka_unit_test(a_leak_in_steps_is_found),
        cmocka_unit_test(a_leak_is_found_under_teeth),
        cmocka_unit_test(teeth_that_grow_are_growth),
        cmocka_unit_test(a_straight_warm_up_ends_in_a_plateau),
        cmocka_unit_test(a_warm_up_that_slows_down_is_no_growth),
        cmocka_unit_test(a_sawtooth_is_no_growth),
        cmocka_unit_test(too_little_tells_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
