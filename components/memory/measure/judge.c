/* Which step is which claimed level, and whether the two agree. */
#include "components/memory/measure/steps.h"
#include "components/memory/measure/timing.h"

static const double TOLERANCE = 0.25;
enum { UNMATCHED = -1 };

static double mismatch(long long measured, long long claimed)
{
    if (claimed <= 0)
        return 2;
    return measured > claimed ? (double)measured / (double)claimed : (double)claimed / (double)measured;
}

/* Pairs the members of two sets, given as bits, in their order. Gives how badly their sizes fit. */
static double pair_up(const struct steps *steps, unsigned step_set, const struct claims *claims, unsigned claim_set,
                      int step_of[MAX_STEPS])
{
    double product = 1;

    for (size_t claim = 0; claim < claims->count; claim++) {
        step_of[claim] = UNMATCHED;
        if (claim_set >> claim & 1) {
            step_of[claim] = __builtin_ctz(step_set);
            step_set &= step_set - 1;
            product *= mismatch(steps->steps[step_of[claim]].size, claims->sizes[claim]);
        }
    }
    return product;
}

/* All of the shorter list is matched, with those of the longer that fit it best. A claim that the curve did not
 * reach half of is left out. */
static void match(const struct steps *steps, const struct claims *claims, long long end, int step_of[MAX_STEPS])
{
    size_t reached = 0;
    unsigned best_steps = 0;
    unsigned best_claims = 0;
    double best = 0;

    while (reached < claims->count && claims->sizes[reached] / 2 <= end)
        reached++;
    int pairs = (int)(steps->count < reached ? steps->count : reached);
    for (unsigned step_set = 0; step_set < 1U << steps->count; step_set++) {
        for (unsigned claim_set = 0; claim_set < 1U << reached; claim_set++) {
            if (__builtin_popcount(step_set) != pairs || __builtin_popcount(claim_set) != pairs)
                continue;
            double fit = pair_up(steps, step_set, claims, claim_set, step_of);
            if (best == 0 || fit < best) {
                best = fit;
                best_steps = step_set;
                best_claims = claim_set;
            }
        }
    }
    pair_up(steps, best_steps, claims, best_claims, step_of);
}

/* `below` is what the lower levels hold, which adds to a cache that keeps only their victims. */
static int verdict_on_step(const struct step *step, long long claimed, long long below, bool contended)
{
    if (claimed <= 0)
        return step->size_repeats ? PAPIMEM_NOT_COMPARED : PAPIMEM_TOO_NOISY;
    /* A cache that evicts at random rises gradually, and is half way up only well past its size. */
    if ((double)step->flat_size > (double)(claimed + below) * (1 + TOLERANCE))
        return PAPIMEM_LARGER;
    if ((double)step->size >= (double)claimed * (1 - TOLERANCE))
        return PAPIMEM_AGREES;
    return contended || !step->size_repeats ? PAPIMEM_TOO_NOISY : PAPIMEM_SMALLER;
}

static int verdict_without_step(const struct curve *curve, long long claimed, long long below, bool contended)
{
    size_t points = 0;
    size_t unsettled = 0;

    if (claimed <= 0 || curve->count == 0 || curve->points[curve->count - 1].size / 2 < claimed)
        return PAPIMEM_NOT_COMPARED;
    for (const papimem_curve_point_t *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->size > below && point->size <= claimed) {
            points++;
            unsettled += point->spread > SETTLED_SPREAD;
        }
    }
    return contended || unsettled * 4 > points ? PAPIMEM_TOO_NOISY : PAPIMEM_NOT_FOUND;
}

static struct finding find(const struct curve *curve, const struct step *step, long long claimed, long long below,
                           bool contended)
{
    int verdict = step ? verdict_on_step(step, claimed, below, contended)
                       : verdict_without_step(curve, claimed, below, contended);

    return (struct finding){{step ? step->size : PAPIMEM_UNKNOWN, claimed, verdict, 0}, step};
}

size_t pmm_judge_steps(const struct curve *curve, const struct steps *steps, const struct claims *claims,
                       bool contended, struct finding findings[MAX_STEPS])
{
    int step_of[MAX_STEPS];
    long long below = 0;
    size_t next_step = 0;
    size_t count = 0;

    match(steps, claims, curve->count ? curve->points[curve->count - 1].size : 0, step_of);
    for (; count < claims->count; count++) {
        const struct step *step = step_of[count] == UNMATCHED ? NULL : &steps->steps[step_of[count]];
        findings[count] = find(curve, step, claims->sizes[count], below, contended);
        below += claims->sizes[count] > 0 ? claims->sizes[count] : 0;
        next_step = step ? (size_t)step_of[count] + 1 : next_step;
    }
    /* Steps that are left over below a claim are no level beyond it. */
    if (count > 0 && !findings[count - 1].step)
        return count;
    for (; next_step < steps->count && count < MAX_STEPS; next_step++)
        findings[count++] = find(curve, &steps->steps[next_step], PAPIMEM_UNKNOWN, below, contended);
    return count;
}

papimem_measured_size_t pmm_judge_line_size(const struct curve *curve, long long claimed)
{
    papimem_measured_size_t line = {pmm_find_line_size(curve), claimed, PAPIMEM_NOT_COMPARED, 0};
    bool repeats = true;

    for (size_t i = 0; i < curve->count; i++)
        repeats &= curve->points[i].spread <= SETTLED_SPREAD / 2;
    if (line.measured > 0 && line.measured == claimed)
        line.verdict = PAPIMEM_AGREES;
    else if (!repeats)
        line.verdict = PAPIMEM_TOO_NOISY;
    else if (claimed > 0 && line.measured > 0)
        line.verdict = line.measured < claimed ? PAPIMEM_SMALLER : PAPIMEM_LARGER;
    else if (claimed > 0)
        line.verdict = PAPIMEM_NOT_FOUND;
    return line;
}
