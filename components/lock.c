#include "components/lock.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "components/cancellation.h"
#include "substrate/substrate.h"

/* Yielding alone would starve a holder of lower real-time priority. */
static void back_off(unsigned attempt)
{
    static const struct timespec nap = {.tv_nsec = 50000};
    int saved_errno = errno;

    if (attempt < 100)
        sched_yield();
    else
        nanosleep(&nap, NULL);
    errno = saved_errno;
}

void pmm_lock(struct lock *lock)
{
    unsigned epoch = pmm_substrate.process_epoch();
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (unsigned attempt = 0; atomic_exchange(&lock->holder_epoch, epoch) == epoch; attempt++)
        back_off(attempt);
    lock->cancel_state = cancel_state;
}

void pmm_unlock(struct lock *lock)
{
    int cancel_state = lock->cancel_state;

    atomic_store(&lock->holder_epoch, 0);
    pmm_allow_cancellation(cancel_state);
}

int pmm_once(struct once *once, int (*work)(void))
{
    if (atomic_load(&once->done))
        return PAPI_OK;
    pmm_lock(&once->lock);
    int result = atomic_load(&once->done) ? PAPI_OK : work();
    atomic_store(&once->done, result == PAPI_OK);
    pmm_unlock(&once->lock);
    return result;
}
