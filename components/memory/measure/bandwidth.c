/* Bandwidth from one core. */
#include "components/memory/measure/session.h"

enum { LEAST_ROUNDS = 4, ROUNDS = 12 };

bool pmm_times_access(const struct session *session, enum access access, bool main_memory)
{
    return session->kernels->by_access[access] && (main_memory || access != STORES_PAST_CACHES);
}

void pmm_time_streams(const struct session *session, struct stream stream, bool main_memory, struct stream_times *times)
{
    size_t unit = pmm_stream_unit(&stream);
    /* Until the caches hold nothing else: stores are quicker while the lines that they push out are clean. */
    size_t warm_bytes = main_memory ? 2 * (size_t)session->plan.last_cache : 3 * stream.size;

    for (enum access access = LOADS; access < ACCESS_COUNT; access++) {
        if (!pmm_times_access(session, access, main_memory))
            continue;
        stream.kernel = session->kernels->by_access[access];
        pmm_advance_stream(&stream, warm_bytes / unit);
        double time = pmm_time_work(pmm_advance_stream, &stream, main_memory ? 4 : 1 + stream.size / unit);
        pmm_keep_best(&times->by_access[access], time / (double)unit);
    }
}

static struct best_times faster_stores(const struct stream_times *times)
{
    struct best_times past = times->by_access[STORES_PAST_CACHES];

    return past.first > 0 && past.first < times->by_access[STORES].first ? past : times->by_access[STORES];
}

static long long bytes_per_second(struct best_times times)
{
    return times.first > 0 ? (long long)(1e9 / times.first) : PAPIMEM_UNKNOWN;
}

papimem_bandwidth_t pmm_bandwidth_of(const struct stream_times *times)
{
    return (papimem_bandwidth_t){bytes_per_second(times->by_access[LOADS]), bytes_per_second(faster_stores(times))};
}

bool pmm_streams_repeat(const struct stream_times *times)
{
    return pmm_spread(times->by_access[LOADS]) <= SETTLED_SPREAD && pmm_spread(faster_stores(times)) <= SETTLED_SPREAD;
}

static void time_round(struct session *session, void *context)
{
    const struct measure_result *result = session->result;
    struct stream_times *times = context;

    for (size_t i = 0; i < result->shown.level_count; i++) {
        bool main_memory = result->levels[i].level == PAPIMEM_MAIN_MEMORY;
        struct stream stream = {.start = session->arena.start, .size = session->arena.size};
        if (!main_memory)
            stream.size = pmm_sweep_size(&session->plan, result->levels, i, false);
        if (result->levels[i].latency_ns > 0 && stream.size > 0 && stream.size <= session->arena.size)
            pmm_time_streams(session, stream, main_memory, &times[i]);
    }
}

void pmm_measure_one_core(struct session *session)
{
    struct stream_times times[MAX_LEVELS] = {0};

    for (int round = 0; round < ROUNDS && pmm_announce(session, "bandwidth of one core", 0.1 / ROUNDS); round++)
        if (round < LEAST_ROUNDS || pmm_has_time(session))
            pmm_run_on_first(session, time_round, times);
    for (size_t i = 0; i < session->result->shown.level_count; i++) {
        session->result->levels[i].one_core = pmm_bandwidth_of(&times[i]);
        session->result->levels[i].disturbed |= !pmm_streams_repeat(&times[i]);
    }
}
