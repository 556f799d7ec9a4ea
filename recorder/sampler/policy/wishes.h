/* What to read next, and when. Being right comes first: a reading that may show a new peak is held back only once
 * such readings have come to nothing, and then for a time in proportion to their cost. */
#ifndef RECORDER_SAMPLER_POLICY_WISHES_H
#define RECORDER_SAMPLER_POLICY_WISHES_H

#include "recorder/sampler/policy/accounts.h"

enum wish { WISH_NONE, WISH_ROUTINE, WISH_URGENT };

/* One kind of costly reading. */
struct look {
    enum wish wish; /* that the last one was for */
    long long time;
    long long cost;
    unsigned misses[WISH_URGENT + 1]; /* how many in a row changed nothing that matters */
    unsigned free_looks;              /* that may yet be made without waiting */
    long long held, needed, bound;    /* before it */
};

/* Work that takes 1 part in `share` of the time, and may run `allowance` ahead of that. */
struct budget {
    long long share;
    long long allowance;
    long long paid_until;
};

struct pace {
    long long interval; /* between ticks, for a job that is still */
    bool is_fixed;      /* the user chose it */
    struct look sharing;
    struct look survey;
    unsigned climbs; /* ticks that found the job growing below its peak, since that last rose */
    unsigned rises;  /* ticks in a row that found a new peak */
    bool is_active;  /* some process has run since the last survey */

    long long last_tick;
    long long last_held;
    long long last_peak;
    long long moved_at;
    long long tick_cost;
    struct budget ticks;

    struct budget pictures;
    long long pictured;     /* what the job held at the last */
    long long picture_step; /* it must have grown by 1 part in this many for the next */
    bool is_picture_stale;  /* another would tell more, whatever the job holds */
    struct budget placing;
};

struct pace begin_pace(long long interval, bool is_fixed, bool with_stacks, long long now);
void spend(struct budget *budget, long long now, long long cost);

/* Each sets the look's wish. After the reading and an update, call end_look. */
bool wants_sharing(struct pace *pace, const struct accounts *job, long long now);
/* `has_lost_objects`: the last survey is known to be out of date. */
bool wants_survey(struct pace *pace, const struct accounts *job, bool has_lost_objects, long long now);
/* Shared memory rose while the last tick surveyed, so another tick is wanted though nothing else may move. */
bool is_survey_behind(const struct pace *pace, const struct accounts *job);
void end_look(struct look *look, const struct accounts *job, long long now, long long cost);

/* After conclude_tick. `cost` is the CPU time of the tick without its looks. `was_moving` is job->is_moving from
 * before it was concluded. Returns when to read all processes again. */
long long plan_next_tick(struct pace *pace, const struct accounts *job, bool was_moving, long long now, long long cost);

/* After that: whether to picture what holds the memory, and whether to look on which NUMA nodes it lies. */
bool wants_picture(struct pace *pace, const struct accounts *job, bool is_near_limit, long long now);
bool wants_placing(const struct pace *pace, const struct accounts *job, long long now);

/* The earliest time for a tick that something outside asks for, such as a process's end. */
long long earliest_tick(const struct pace *pace);

#endif
