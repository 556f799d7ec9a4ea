#include "components/memory/measure/timing.h"

#include <stdlib.h>

#include "common/clock.h"

enum { SAMPLES = 5, SHORTEST_SAMPLE_NS = 20000, CLOCK_TICKS_PER_SAMPLE = 100, MOST_DOUBLINGS = 10 };

void pmm_keep_best(struct best_times *best, double time)
{
    if (best->first == 0 || time < best->first)
        *best = (struct best_times){time, best->first};
    else if (best->second == 0 || time < best->second)
        best->second = time;
}

double pmm_spread(struct best_times best)
{
    return best.second > 0 ? best.second / best.first - 1 : 0;
}

long long pmm_now(void)
{
    return pmm_nanoseconds(CLOCK_MONOTONIC);
}

/* The least difference that the clock shows: its resolution, or the cost of reading it. */
static long long clock_tick(void)
{
    long long least = 0;
    long long last = pmm_now();

    for (int ticks = 0, reads = 0; ticks < 3 && reads < 1000000; reads++) {
        long long now = pmm_now();
        if (now > last && (ticks++ == 0 || now - last < least))
            least = now - last;
        last = now;
    }
    return least;
}

long long pmm_shortest_sample(void)
{
    long long wanted = clock_tick() * CLOCK_TICKS_PER_SAMPLE;

    return wanted > SHORTEST_SAMPLE_NS ? wanted : SHORTEST_SAMPLE_NS;
}

double pmm_time_sample(timed_work_t work, void *state, size_t count)
{
    long long began = pmm_now();

    work(state, count);
    long long time = pmm_now() - began;
    return (double)(time > 0 ? time : 1) / (double)count;
}

size_t pmm_sample_size(timed_work_t work, void *state, size_t least)
{
    double wanted = (double)pmm_shortest_sample();
    size_t count = least;

    /* Twice in a row, since an interruption makes any count look long enough. */
    for (int long_enough = 0; long_enough < 2 && count >> MOST_DOUBLINGS < least;) {
        long_enough = pmm_time_sample(work, state, count) * (double)count >= wanted ? long_enough + 1 : 0;
        count *= long_enough ? 1 : 2;
    }
    return count;
}

static int by_time(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

void pmm_sort_times(double *times, size_t count)
{
    qsort(times, count, sizeof *times, by_time);
}

double pmm_time_work(timed_work_t work, void *state, size_t count)
{
    double times[SAMPLES];

    count = pmm_sample_size(work, state, count);
    for (int sample = 0; sample < SAMPLES; sample++)
        times[sample] = pmm_time_sample(work, state, count);
    pmm_sort_times(times, SAMPLES);
    return times[SAMPLES / 2];
}

void pmm_begin_share(struct cpu_share *share)
{
    share->ran -= pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    share->passed -= pmm_now();
}

void pmm_end_share(struct cpu_share *share)
{
    share->passed += pmm_now();
    share->ran += pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

/* A system without that clock gives 0. */
bool pmm_was_contended(struct cpu_share share)
{
    return share.ran > 0 && share.ran < share.passed / 10 * 9;
}
