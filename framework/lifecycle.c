/* Beginnings and ends, which reach into components, threads and sets alike. */
#include <errno.h>

#include "components/lock.h"
#include "framework/errors.h"
#include "framework/init.h"
#include "framework/registry.h"
#include "framework/sets.h"
#include "framework/threads.h"

static struct lock lock;

int PAPI_library_init(int version)
{
    int saved_errno = errno;

    if (version != PAPI_VER_CURRENT)
        return pmm_report(outcome(PAPI_EINVAL, "the program was built with the papi.h of another version than 7.2"));
    pmm_lock(&lock);
    if (!PAPI_is_initialized())
        pmm_init_components();
    pmm_mark_initialized(PAPI_LOW_LEVEL_INITED);
    pmm_unlock(&lock);
    errno = saved_errno;
    return PAPI_VER_CURRENT;
}

void PAPI_shutdown(void)
{
    pmm_lock(&lock);
    if (pmm_mark_shut_down()) {
        pmm_destroy_all_sets();
        pmm_forget_threads();
        pmm_shut_down_components();
    }
    pmm_unlock(&lock);
}

int PAPI_unregister_thread(void)
{
    const struct thread *thread = pmm_registered_thread();

    if (!thread)
        return pmm_report(outcome(PAPI_EMISC, "the thread is not registered"));
    pmm_destroy_sets_of(thread);
    pmm_forget_this_thread();
    return PAPI_OK;
}
