#include "recorder/sampler/policy/wishes.h"

#include <stdlib.h>

#include "common/bounds.h"

/* After a look, wait this many times its cost; twice as long after each that came to nothing, up to the most. */
enum { URGENT_WAIT = 1, MOST_URGENT_WAIT = 200, ROUTINE_WAIT = 16, MOST_ROUTINE_WAIT = 1000, MOST_DOUBLINGS = 10 };
/* While the job still moves, a look is soon out of date, and is made only for this much more. */
enum { MOVING_DIVISOR = 4, IDLE_SURVEY_GAP = 1000000, FREE_SURVEYS = 12, FREE_LAZY_LOOKS = 4 };

/* Ticks take 1 part in so many of the time, but for those that find a new peak, and may be so far ahead of that. */
enum { MOVING_SHARE = 200, STILL_SHARE = 500, SETTLING_SHARE = 50, ALLOWANCE = 24000 };
enum { SHORTEST_INTERVAL = 1000, STILLNESS_DIVISOR = 6, STEP_DIVISOR = 32, LEAST_STEP = 2 << 20, FREE_CLIMBS = 48 };
enum { STEADY_RISES = 3 };

enum { LEAST_PICTURED = 4 << 20, SETTLED_STEP = 32, FREE_STEP = 5, TIME_TO_SETTLE = 5000, SETTLED_ALLOWANCE = 4 };

struct pace begin_pace(long long interval, bool is_fixed, bool with_stacks, long long now)
{
    return (struct pace){
        .interval = interval,
        .is_fixed = is_fixed,
        .sharing.free_looks = FREE_LAZY_LOOKS,
        .survey = {.time = now, .free_looks = FREE_SURVEYS},
        .last_tick = now,
        .moved_at = now,
        .ticks = {.share = MOVING_SHARE, .allowance = ALLOWANCE},
        .pictures = {.share = with_stacks ? 100 : 500, .allowance = with_stacks ? 50000 : 5000},
        .picture_step = with_stacks ? 16 : 8,
        .placing = {.share = 1000, .allowance = 20000},
    };
}

void spend(struct budget *budget, long long now, long long cost)
{
    budget->paid_until = greater(budget->paid_until, now) + cost * budget->share;
}

static long long affordable_from(const struct budget *budget, long long allowances)
{
    return budget->paid_until - allowances * budget->allowance * budget->share;
}

static bool is_due(const struct look *look, enum wish wish, long long now)
{
    unsigned doublings = look->misses[wish] < MOST_DOUBLINGS ? look->misses[wish] : MOST_DOUBLINGS;
    long long wait = wish == WISH_URGENT ? lesser((long long)URGENT_WAIT << doublings, MOST_URGENT_WAIT)
                                         : lesser((long long)ROUTINE_WAIT << doublings, MOST_ROUTINE_WAIT);

    return now >= look->time + wait * look->cost;
}

static bool begin_look(struct look *look, const struct accounts *job, enum wish wish, long long now)
{
    if (wish == WISH_URGENT && !is_due(look, wish, now))
        wish = WISH_ROUTINE;
    if (wish == WISH_NONE || !is_due(look, wish, now))
        return false;
    look->wish = wish;
    look->held = job->held;
    look->needed = job->needed;
    look->bound = present_bound(job) - job->unproven;
    return true;
}

static bool begin_free_look(struct look *look, const struct accounts *job)
{
    if (look->free_looks == 0)
        return false;
    look->free_looks--;
    return begin_look(look, job, WISH_URGENT, LLONG_MAX);
}

/* By how much the peak or the need would rise if the job held that much more. */
static long long gain(const struct accounts *job, long long more)
{
    return lesser(more, more + greater(job->held - job->peak, job->needed - job->peak_needed));
}

static long long worth_a_look(const struct accounts *job)
{
    return job->is_moving ? greater(tolerance(job), job->held / MOVING_DIVISOR) : tolerance(job);
}

bool wants_sharing(struct pace *pace, const struct accounts *job, long long now)
{
    long long lazy = job->held - job->kinds[KIND_FILES] - job->needed;
    /* Whether the pages that the node has freed lazily are the job's decides if the need has risen. */
    long long need_in_doubt = job->needed + (job->frees_lazily ? job->lazy_movement : 0);
    bool is_need_in_doubt = job->lazy_movement > tolerance(job) && need_in_doubt > job->peak_needed;
    enum wish wish = WISH_NONE;

    /* Until the job is known to free so, this tick would count those pages as needed. */
    if (is_need_in_doubt && !job->frees_lazily && begin_free_look(&pace->sharing, job))
        return true;
    if (gain(job, job->unproven) > tolerance(job) || job->needed + lazy > job->peak_needed + tolerance(job) ||
        job->open.highest > job->at_most + 2 * tolerance(job))
        wish = job->unproven > 0 || lazy > 0 ? WISH_ROUTINE : WISH_NONE;
    /* A busy neighbour may have freed as much as the job has copied. */
    long long likely = job->others_move && !job->is_moving ? job->unproven : lesser(job->unproven, job->wider_movement);
    if (gain(job, likely) > worth_a_look(job) || is_need_in_doubt)
        wish = WISH_URGENT;
    return begin_look(&pace->sharing, job, wish, now);
}

bool wants_survey(struct pace *pace, const struct accounts *job, bool has_lost_objects, long long now)
{
    long long range = present_bound(job) - job->unproven - job->held;
    long long moved = greater(job->shared_movement, -job->shared_movement);
    enum wish wish = WISH_NONE;

    /* What is gone must not count towards a peak, whatever that costs. */
    if (has_lost_objects && gain(job, tolerance(job)) > 0)
        return begin_look(&pace->survey, job, WISH_URGENT, LLONG_MAX);
    /* A writer that is seen with its file open settles whose the files are. It may not stay for long. */
    if (job->has_new_writes && job->unexplained_writes > tolerance(job) && begin_free_look(&pace->survey, job))
        return true;
    if (!pace->is_active && !job->has_new_writes)
        return false;
    if (has_lost_objects || gain(job, range) > tolerance(job) || now > pace->survey.time + IDLE_SURVEY_GAP)
        wish = WISH_ROUTINE;
    if (moved > tolerance(job) || (job->has_new_writes && job->unexplained_writes > tolerance(job) / 2) ||
        gain(job, range) > worth_a_look(job) ||
        (range > tolerance(job) && job->held + range > job->at_most + greater(range / 2, 2 * tolerance(job))))
        wish = WISH_URGENT;
    return begin_look(&pace->survey, job, wish, now);
}

bool is_survey_behind(const struct pace *pace, const struct accounts *job)
{
    return pace->is_active && job->shared_movement > tolerance(job);
}

void end_look(struct look *look, const struct accounts *job, long long now, long long cost)
{
    bool has_raised = greater(job->held - look->held, job->needed - look->needed) > tolerance(job) && gain(job, 1) > 0;
    bool has_narrowed =
        look->bound - (present_bound(job) - job->unproven) > tolerance(job) && look->bound > job->at_most;
    bool has_lowered_need = look->needed - job->needed > tolerance(job) && look->needed > job->peak_needed;

    if (has_raised || has_narrowed || has_lowered_need)
        look->misses[WISH_URGENT] = look->misses[WISH_ROUTINE] = 0;
    else if (job->held - look->held <= tolerance(job))
        look->misses[look->wish]++;
    look->time = now;
    look->cost = cost;
}

long long earliest_tick(const struct pace *pace)
{
    return greater(pace->last_tick + SHORTEST_INTERVAL, affordable_from(&pace->ticks, 1));
}

/* A moving job is read each time that it may have moved by a step, and a still one ever less often. */
long long plan_next_tick(struct pace *pace, const struct accounts *job, bool was_moving, long long now, long long cost)
{
    long long change = greater(llabs(job->held - pace->last_held), job->turnover);
    long long step = greater(job->peak / STEP_DIVISOR, LEAST_STEP);
    long long elapsed = now - pace->last_tick;
    long long recent = lesser(elapsed, 8LL * SHORTEST_INTERVAL);
    long long least_rise = step / 4 * recent / (8LL * SHORTEST_INTERVAL);
    bool is_rising = job->peak - pace->last_peak > least_rise;

    pace->rises = is_rising ? pace->rises + 1 : 0;
    /* A job that climbs back may pass its peak, so its first ticks are free too. One that churns uses them up. */
    pace->climbs = job->peak - pace->last_peak > step / 4 ? 0 : pace->climbs;
    if (!is_rising && job->held - pace->last_held > least_rise && 3 * job->held > job->peak &&
        pace->climbs < FREE_CLIMBS) {
        pace->climbs++;
        is_rising = true;
    }
    if (!is_rising)
        spend(&pace->ticks, now, cost);
    if (change > step / 4 || (was_moving && job->unproven > step))
        pace->moved_at = now;
    /* One slow tick must not slow the next. */
    pace->tick_cost = pace->tick_cost == 0 || cost < pace->tick_cost ? cost : (3 * pace->tick_cost + cost) / 4;
    pace->last_tick = now;
    pace->last_held = job->held;
    pace->last_peak = job->peak;
    if (pace->is_fixed)
        return now + pace->interval;

    long long still = greater(pace->interval, pace->tick_cost * STILL_SHARE);
    long long interval = greater((now - pace->moved_at) / STILLNESS_DIVISOR, pace->tick_cost * SETTLING_SHARE);
    /* The change may all have come at the end of a long wait, unless the peak has been rising tick after tick. */
    if (change > step / 4)
        interval = (long long)((double)(pace->rises > STEADY_RISES ? elapsed : recent) * (double)step / (double)change);
    interval = lesser(greater(interval, greater(SHORTEST_INTERVAL, 4 * pace->tick_cost)), still);
    return is_rising ? now + interval : greater(now + interval, lesser(earliest_tick(pace), now + still));
}

/* A killed job leaves only its last picture, so they are taken as it rises, and once more where it stops. Those
 * that it has far outgrown the last for are few, and are taken whatever they cost. */
bool wants_picture(struct pace *pace, const struct accounts *job, bool is_near_limit, long long now)
{
    bool is_last_chance = is_near_limit || now - pace->moved_at > TIME_TO_SETTLE;
    long long step = is_last_chance
                         ? pace->pictured / (8 * pace->picture_step)
                         : greater(pace->pictured / pace->picture_step, 8LL * LEAST_PICTURED / pace->picture_step);

    long long growth = job->held - pace->pictured;
    /* Filling that much takes a process ten times as long as its picture does. */
    bool is_earned = growth / (4LL * LEAST_PICTURED) >= (long long)job->count;
    bool is_free = is_earned || (is_last_chance && growth > pace->pictured / FREE_STEP);

    if (job->held < LEAST_PICTURED || job->held < job->peak - job->peak / SETTLED_STEP ||
        (growth < step && !pace->is_picture_stale) ||
        (!is_free && now < affordable_from(&pace->pictures, is_last_chance ? SETTLED_ALLOWANCE : 1)))
        return false;
    pace->pictured = job->held;
    pace->is_picture_stale = false;
    return true;
}

bool wants_placing(const struct pace *pace, const struct accounts *job, long long now)
{
    return now - pace->moved_at > TIME_TO_SETTLE && 2 * job->held > job->peak &&
           now >= affordable_from(&pace->placing, 1);
}
