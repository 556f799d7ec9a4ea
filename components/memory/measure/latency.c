/* The stages that follow chains: the caches' curve, the TLBs' and the line size. */
#include "components/memory/measure/session.h"

/* Sizes up to this are cheap, and get several rounds for each one that the larger get. */
#define SMALL_SIZE (6 * MIB_BYTES)

enum { LEAST_ROUNDS = 2, MOST_ROUNDS = 5, SMALL_ROUNDS = 3, TLB_ROUNDS = 6, LINE_ROUNDS = 6 };
enum { PLACE_UNIT = 2 * MIB_BYTES };

struct timed_curve {
    struct curve *curve;
    struct best_times times[MAX_POINTS];
    size_t turns[MAX_POINTS];
};

static void keep_point(struct timed_curve *timed, size_t index, double latency)
{
    pmm_keep_best(&timed->times[index], latency);
    timed->curve->points[index].latency_ns = timed->times[index].first;
    timed->curve->points[index].spread = pmm_spread(timed->times[index]);
}

static void time_point(const struct session *session, struct timed_curve *timed, size_t index)
{
    long long size = timed->curve->points[index].size;
    struct walk walk = pmm_line_walk(&session->arena, &session->plan, size);
    bool beyond_caches = size >= 128 * MIB_BYTES && pmm_is_main_memory(size, session->plan.last_cache);

    /* Each turn is on other pages, since some fall unevenly into a cache's sets and make it seem smaller. */
    size_t room = ((size_t)size + PLACE_UNIT - 1) / PLACE_UNIT * PLACE_UNIT;
    if (room <= session->arena.size)
        walk.start += timed->turns[index]++ % (session->arena.size / room) * room;
    keep_point(timed, index, pmm_time_walk(&walk, beyond_caches ? 0 : 1));
}

/* Large sizes are timed until they repeat. Rounds of the small ones go between them, to lie far apart in time. */
static void time_cache_round(struct session *session, void *context)
{
    struct timed_curve *timed = context;
    const struct curve *curve = timed->curve;
    size_t small = 0;

    while (small < curve->count && curve->points[small].size <= SMALL_SIZE)
        small++;
    for (size_t part = 0; part < SMALL_ROUNDS; part++) {
        for (size_t i = 0; i < small; i++)
            time_point(session, timed, i);
        for (size_t i = small + part; i < curve->count; i += SMALL_ROUNDS)
            if (timed->times[i].second == 0 || curve->points[i].spread > SETTLED_SPREAD / 2)
                time_point(session, timed, i);
    }
}

static void fill_area(struct session *session, void *area)
{
    pmm_fill_area(area, &session->plan);
}

static papimem_measured_level_t unknown_level(int number)
{
    papimem_measured_level_t level = {.level = number, .latency_ns = PAPIMEM_UNKNOWN};

    level.size = UNKNOWN_SIZE;
    level.one_core = level.all_cores = UNKNOWN_BANDWIDTH;
    return level;
}

static void find_levels(struct session *session)
{
    struct measure_result *result = session->result;
    struct steps steps = pmm_find_steps(&result->curve, CACHE_RISE);
    struct finding findings[MAX_STEPS];
    size_t count =
        pmm_judge_steps(&result->curve, &steps, &session->plan.caches, pmm_was_contended(session->share), findings);

    for (size_t i = 0; i < count; i++) {
        result->levels[i] = unknown_level((int)i + 1);
        result->levels[i].size = findings[i].size;
        if (findings[i].step) {
            result->levels[i].latency_ns = findings[i].step->latency_ns;
            result->levels[i].disturbed = !findings[i].step->latency_repeats;
        }
    }

    const papimem_curve_point_t *end = &result->curve.points[result->curve.count - 1];
    result->levels[count] = unknown_level(PAPIMEM_MAIN_MEMORY);
    if (pmm_is_main_memory(end->size, session->plan.last_cache)) {
        result->levels[count].latency_ns = end->latency_ns;
        result->levels[count].disturbed = end->spread > SETTLED_SPREAD;
    }
    result->shown.level_count = count + 1;
}

void pmm_measure_latencies(struct session *session)
{
    struct timed_curve timed = {.curve = &session->result->curve};

    if (!pmm_announce(session, "latency", 0.15) ||
        !pmm_take_area(session, &session->arena, session->plan.curve_end, true))
        return;
    pmm_run_on_first(session, fill_area, &session->arena);
    pmm_locate_area(&session->arena, PAPIMEM_UNKNOWN);
    session->result->shown.huge_pages = session->arena.huge;

    pmm_plan_cache_curve(&session->plan, timed.curve);
    session->share = (struct cpu_share){0};
    for (int round = 0; round < MOST_ROUNDS && pmm_announce(session, "latency", 0.45 / MOST_ROUNDS); round++)
        if (round < LEAST_ROUNDS || pmm_has_time(session))
            pmm_run_on_first(session, time_cache_round, &timed);
    if (session->failure.result == PAPI_OK)
        find_levels(session);
}

struct tlb_walks {
    struct timed_area area;
    struct timed_curve spread; /* one line in each page */
    struct timed_curve packed; /* as many lines, side by side */
};

static void time_tlb_rounds(struct session *session, void *context)
{
    const struct plan *plan = &session->plan;
    struct tlb_walks *walks = context;

    for (int round = 0; round < TLB_ROUNDS; round++) {
        for (size_t i = 0; i < walks->spread.curve->count; i++) {
            size_t pages = (size_t)walks->spread.curve->points[i].size / plan->page_size;
            struct walk packed = {.start = walks->area.start, .count = pages, .stride = plan->line_size};
            struct walk spread = packed;
            spread.stride = plan->page_size;
            spread.stagger = plan->line_size;
            keep_point(&walks->spread, i, pmm_time_walk(&spread, 1));
            keep_point(&walks->packed, i, pmm_time_walk(&packed, 1));
        }
    }
}

/* Leaves the latency that the walk would have if all its lines were in the first cache. */
static void subtract_cache_misses(struct curve *spread, const struct curve *packed)
{
    double hit = packed->points[0].latency_ns;

    for (size_t i = 0; i < spread->count; i++) {
        papimem_curve_point_t *point = &spread->points[i];
        double excess = point->latency_ns - packed->points[i].latency_ns;
        double latency = hit + (excess > 0 ? excess : 0);
        point->spread *= point->latency_ns / latency;
        point->latency_ns = latency;
    }
}

static void find_tlbs(struct session *session, const struct curve *curve)
{
    const struct claims *claims = &session->plan.tlbs;
    struct steps steps = pmm_find_steps(curve, TLB_RISE);
    struct finding findings[MAX_STEPS];
    size_t count = pmm_judge_steps(curve, &steps, claims, pmm_was_contended(session->share), findings);

    /* Later steps are the page tables leaving one cache after another. */
    size_t most = claims->count > 2 ? claims->count : 2;
    session->result->shown.tlb_count = count < most ? count : most;
    for (size_t i = 0; i < session->result->shown.tlb_count; i++) {
        const struct step *step = findings[i].step;
        session->result->tlbs[i] = (papimem_measured_tlb_t){
            .level = (int)i + 1,
            .reach = findings[i].size,
            .miss_ns = step ? step->next_latency_ns - step->latency_ns : PAPIMEM_UNKNOWN,
        };
    }
}

void pmm_measure_tlbs(struct session *session)
{
    struct curve spread;
    struct curve packed;
    struct tlb_walks walks = {.spread.curve = &spread, .packed.curve = &packed};

    if (!pmm_announce(session, "TLBs", 0.1) || !pmm_take_area(session, &walks.area, session->plan.tlb_curve_end, false))
        return;
    pmm_plan_tlb_curve(&session->plan, &spread);
    packed = spread;
    pmm_run_on_first(session, fill_area, &walks.area);
    session->share = (struct cpu_share){0};
    pmm_run_on_first(session, time_tlb_rounds, &walks);
    pmm_unmap_area(&walks.area);
    if (session->failure.result == PAPI_OK && spread.count > 0) {
        subtract_cache_misses(&spread, &packed);
        find_tlbs(session, &spread);
    }
}

struct line_walks {
    struct timed_area area;
    struct timed_curve timed;
};

static void time_line_rounds(struct session *session, void *context)
{
    struct line_walks *walks = context;
    struct walk walk = {
        .start = walks->area.start, .count = walks->area.size / sizeof(void *), .stride = sizeof(void *)};

    (void)session;
    for (int round = 0; round < LINE_ROUNDS; round++) {
        for (size_t i = 0; i < walks->timed.curve->count; i++) {
            walk.partner = (size_t)walks->timed.curve->points[i].size;
            keep_point(&walks->timed, i, pmm_time_walk(&walk, 1));
        }
    }
}

void pmm_measure_line_size(struct session *session)
{
    struct plan *plan = &session->plan;
    struct curve curve = {.count = 0};
    struct line_walks walks = {.timed.curve = &curve};
    /* The walk misses the first cache and mostly hits the second, since further out lines are fetched in pairs. */
    long long size = plan->caches.sizes[0] > 64 * KIB_BYTES ? LEAST_BUDGET : LEAST_BUDGET / 2;

    if (!pmm_announce(session, "line size", 0.02) || !pmm_take_area(session, &walks.area, size, false))
        return;
    for (long long distance = 8; distance <= 512; distance *= 2)
        curve.points[curve.count++].size = distance;
    pmm_run_on_first(session, time_line_rounds, &walks);
    pmm_unmap_area(&walks.area);

    papimem_measured_size_t line = pmm_judge_line_size(&curve, plan->claimed_line_size);
    session->result->shown.line_size = line;
    /* A walk that stopped twice in a line would hit more often than it should. */
    if (line.verdict != PAPIMEM_TOO_NOISY && line.measured > (long long)plan->line_size)
        plan->line_size = (size_t)line.measured;
}
