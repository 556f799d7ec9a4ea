/* The high-level API's state in the process, from the first region until the output is written at exit. */
#ifndef FRAMEWORK_HIGH_LEVEL_SESSION_H
#define FRAMEWORK_HIGH_LEVEL_SESSION_H

#include "components/lock.h"
#include "framework/high_level/ledger.h"
#include "framework/high_level/meter.h"

/* What one thread measures. Only the ledger is read by another, and so changed under the lock. */
struct worker {
    struct lock lock;
    struct ledger ledger;
    const struct choice *choice;
    unsigned epoch; /* of its process */
    bool has_ended;
    bool metering;
    struct meter meter;
};

/* The calling thread's, or NULL. In a forked child it is the parent's, until pmm_new_worker. */
struct worker *pmm_own_worker(void);
/* Gives the calling thread a worker. The first call reads the environment. */
struct outcome pmm_new_worker(struct worker **worker);

struct outcome pmm_start_metering(struct worker *worker);
void pmm_stop_metering(struct worker *worker);

#endif
