#include "components/memory/measure/session.h"

#include <errno.h>
#include <signal.h>

#include "substrate/measure.h"

enum { STACK_SIZE = 256 * 1024 };
static const double PATIENCE_NS = 2.4e9;

bool pmm_announce(struct session *session, const char *stage, double part)
{
    const papimem_measure_options_t *options = &session->options;

    if (session->failure.result == PAPI_OK && options->progress &&
        options->progress(stage, session->done < 1 ? session->done : 1, options->context))
        pmm_fail(&session->failure, PAPI_ENOTRUN, "", "the caller stopped it");
    session->done += part;
    return session->failure.result == PAPI_OK;
}

bool pmm_has_time(const struct session *session)
{
    return (double)(pmm_now() - session->began) < session->done * PATIENCE_NS;
}

static int create_small(pthread_t *thread, void *(*run)(void *), void *context)
{
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);

    if (error)
        return error;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    error = pthread_create(thread, &attributes, run, context);
    pthread_attr_destroy(&attributes);
    /* The program's thread-local data comes out of the stack, and may not fit. */
    return error == EINVAL ? pthread_create(thread, NULL, run, context) : error;
}

bool pmm_start_thread(struct session *session, pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    int error = pthread_sigmask(SIG_SETMASK, &all, &before);
    if (!error) {
        error = create_small(thread, run, context);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    if (error) {
        errno = error;
        pmm_fail_with_errno(&session->failure, "starting a thread");
    }
    return !error;
}

struct pinned_work {
    struct session *session;
    int cpu;
    void (*work)(struct session *, void *context);
    void *context;
};

static void *run_pinned(void *argument)
{
    const struct pinned_work *pinned = argument;
    struct session *session = pinned->session;

    session->moved |= !pmm_stay_on_cpu(pinned->cpu);
    pmm_begin_share(&session->share);
    pinned->work(session, pinned->context);
    pmm_end_share(&session->share);
    return NULL;
}

void pmm_run_on(struct session *session, int cpu, void (*work)(struct session *, void *context), void *context)
{
    struct pinned_work pinned = {session, cpu, work, context};
    pthread_t thread;

    if (session->failure.result == PAPI_OK && pmm_start_thread(session, &thread, run_pinned, &pinned))
        pthread_join(thread, NULL);
}

void pmm_run_on_first(struct session *session, void (*work)(struct session *, void *context), void *context)
{
    pmm_run_on(session, pmm_next_cpu(&session->plan.cpus, 0), work, context);
}

bool pmm_take_area(struct session *session, struct timed_area *area, long long size, bool huge)
{
    if (!pmm_map_area(area, &session->plan, (size_t)size, huge)) {
        pmm_fail_with_errno(&session->failure, "mapping memory to time");
        return false;
    }
    if (size > session->result->shown.footprint)
        session->result->shown.footprint = size;
    return true;
}
