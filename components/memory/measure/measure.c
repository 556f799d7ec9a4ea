/* papimem_measure: what it may use, and the order of its stages. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "components/cancellation.h"
#include "components/memory/measure/session.h"
#include "substrate/measure.h"

static void fail_to_read(struct failure *failure, int result, const char *what)
{
    bool has_errno = result == PAPI_ESYS || result == PAPI_EPERM || result == PAPI_ENOMEM;

    pmm_fail(failure, result, what, has_errno ? strerror(errno) : "the system gives no answer");
}

static long long less_if_known(long long room, long long limit, long long used)
{
    return limit >= 0 && used >= 0 && limit - used < room ? (limit > used ? limit - used : 0) : room;
}

/* Where the headroom is unknown, as in a container that hides its limit, the other bounds still hold. */
static long long known_room(const papimem_limit_t *limit)
{
    papimem_process_t process;
    long long room = less_if_known(less_if_known(LLONG_MAX, limit->headroom, 0), limit->node_available, 0);

    if (limit->headroom < 0 && papimem_get_process(0, PAPIMEM_SIZES, &process) == PAPI_OK) {
        room = less_if_known(room, limit->size_limit, process.size);
        room = less_if_known(room, limit->heap_limit, process.heap);
    }
    return less_if_known(room, limit->headroom < 0 ? limit->throttle_limit : PAPIMEM_UNKNOWN, limit->usage);
}

/* Half of the headroom, as the rest of the program goes on allocating meanwhile. */
static long long find_budget(struct session *session)
{
    long long budget = session->options.max_bytes > 0 ? session->options.max_bytes : LLONG_MAX;
    papimem_limit_t limit;
    int result = papimem_get_limit(0, &limit);
    char cause[128];

    if (result == PAPI_OK)
        budget = less_if_known(budget, known_room(&limit) / 2, 0);
    else if (result != PAPI_ENOSUPP)
        fail_to_read(&session->failure, result, "reading the headroom");
    if (budget < LEAST_BUDGET) {
        snprintf(cause, sizeof cause, "it needs %lld KiB of memory, and may take only %lld KiB",
                 LEAST_BUDGET / KIB_BYTES, budget / KIB_BYTES);
        errno = ENOMEM;
        pmm_fail(&session->failure, PAPI_ENOMEM, "", cause);
    }
    return budget;
}

static bool prepare(struct session *session)
{
    struct cpu_set cpus;
    int result = papimem_get_hierarchy(&session->hierarchy);

    if (result != PAPI_OK)
        fail_to_read(&session->failure, result, "reading the hardware");
    if (!pmm_allowed_cpus(&cpus))
        pmm_fail_with_errno(&session->failure, "reading the affinity");
    long long budget = find_budget(session);
    session->result = pmm_begin_result(&session->failure);
    if (session->failure.result != PAPI_OK)
        return false;
    pmm_make_plan(&session->plan, session->hierarchy, &cpus, budget);
    session->kernels = pmm_usable_kernels();
    return true;
}

static void run_stages(struct session *session)
{
    papimem_measurement_t *shown = &session->result->shown;

    session->began = pmm_now();
    pmm_measure_line_size(session);
    pmm_measure_tlbs(session);
    pmm_measure_latencies(session);
    pmm_measure_one_core(session);
    pmm_measure_all_cores(session);
    pmm_measure_nodes(session);
    session->done = 1;
    pmm_announce(session, "done", 0);

    shown->cpu = session->moved ? PAPIMEM_UNKNOWN : pmm_next_cpu(&session->plan.cpus, 0);
    shown->cpu_count = session->plan.cpu_count;
    shown->seconds = (double)(pmm_now() - session->began) / 1e9;
    pmm_copy_text(session->result->kernel, sizeof session->result->kernel, session->kernels->name);
}

int papimem_measure(const papimem_measure_options_t *options, const papimem_measurement_t **measurement,
                    papimem_error_t *error)
{
    struct session session = {0};

    if (!measurement)
        return pmm_refuse_missing_argument(error);
    if (options)
        session.options = *options;
    int cancellation = pmm_defer_cancellation();
    if (session.options.max_bytes < 0)
        pmm_fail(&session.failure, PAPI_EINVAL, "", "max_bytes is negative");
    else if (prepare(&session))
        run_stages(&session);
    papimem_free_hierarchy(session.hierarchy);
    *measurement = pmm_finish_result(session.result, &session.failure);
    pmm_allow_cancellation(cancellation);
    return pmm_hand_over_failure(&session.failure, error);
}
