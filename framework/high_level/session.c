#include "framework/high_level/session.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "framework/errors.h"
#include "framework/high_level/output.h"
#include "framework/init.h"
#include "substrate/substrate.h"

/* From here on, a new thread carries on the ledger of one that has ended. */
enum { MOST_FRESH_WORKERS = 256 };

static struct lock lock;
static atomic_bool started;
static bool verbose;
static struct choice choice;
static pthread_key_t worker_key;
static struct worker **workers; /* a forked child has its parent's too */
static size_t worker_count;
static _Thread_local struct worker *own;

static bool is_of_this_process(const struct worker *worker)
{
    return worker->epoch == pmm_substrate.process_epoch();
}

static void init_library(void)
{
    PAPI_library_init(PAPI_VER_CURRENT);
    pmm_mark_initialized(PAPI_HIGH_LEVEL_INITED);
}

struct outcome pmm_start_metering(struct worker *worker)
{
    init_library();
    struct outcome result = pmm_start_meter(&worker->meter, &choice);
    worker->metering = result.code == PAPI_OK;
    return result;
}

void pmm_stop_metering(struct worker *worker)
{
    pmm_stop_meter(&worker->meter);
    worker->metering = false;
}

static void end_worker(void *ending)
{
    struct worker *worker = ending;

    pmm_stop_metering(worker);
    own = NULL;
    pmm_lock(&lock);
    worker->has_ended = true;
    pmm_unlock(&lock);
}

static struct outcome start_session(void)
{
    const char *verbosity = getenv("PAPI_HL_VERBOSE");
    struct outcome result = SUCCESS;

    verbose = verbosity && strcmp(verbosity, "1") == 0;
    init_library();
    if (!choice.wants_output)
        result = pmm_choose_events(&choice);
    if (result.code == PAPI_OK && choice.wants_output)
        result = pmm_prepare_output();
    if (result.code != PAPI_OK)
        return result;
    if (pthread_key_create(&worker_key, end_worker) != 0)
        return outcome(PAPI_ENOMEM, "no thread-specific key is left");
    for (size_t i = 0; verbose && i < choice.refusal_count; i++)
        fprintf(stderr, "PAPI_EVENTS: %s is left out: %s\n", choice.refusals[i].name, choice.refusals[i].why);
    started = true;
    return SUCCESS;
}

static struct worker *take_worker(void)
{
    for (size_t i = 0; worker_count >= MOST_FRESH_WORKERS && i < worker_count; i++) {
        if (workers[i]->has_ended && is_of_this_process(workers[i])) {
            workers[i]->has_ended = false;
            return workers[i];
        }
    }
    struct worker *worker =
        pmm_extend(&workers, worker_count, sizeof(struct worker *)) ? calloc(1, sizeof *worker) : NULL;
    if (!worker)
        return NULL;
    worker->choice = &choice;
    worker->epoch = pmm_substrate.process_epoch();
    return workers[worker_count++] = worker;
}

struct worker *pmm_own_worker(void)
{
    return own;
}

struct outcome pmm_new_worker(struct worker **worker)
{
    pmm_lock(&lock);
    struct outcome result = started ? SUCCESS : start_session();
    *worker = result.code == PAPI_OK ? take_worker() : NULL;
    pmm_unlock(&lock);
    if (!*worker)
        return result.code == PAPI_OK ? outcome(PAPI_ENOMEM, NULL) : result;
    own = *worker;
    pthread_setspecific(worker_key, own);
    return SUCCESS;
}

static void put_threads(struct json *json)
{
    for (size_t i = 0, number = 0; i < worker_count; i++) {
        if (!is_of_this_process(workers[i]))
            continue;
        pmm_lock(&workers[i]->lock);
        pmm_put_thread(json, number++, &choice, &workers[i]->ledger);
        pmm_unlock(&workers[i]->lock);
    }
}

/* It runs after the program's own exit handlers, which may still end regions, and also at dlclose. */
__attribute__((destructor)) static void end_session(void)
{
    if (!started)
        return;
    pmm_lock(&lock);
    pthread_key_delete(worker_key);
    bool has_output = choice.wants_output && worker_count > 0 && is_of_this_process(workers[worker_count - 1]);
    struct outcome written = has_output ? pmm_write_output(&choice, put_threads) : SUCCESS;
    pmm_unlock(&lock);
    if (pmm_result_of(written) != PAPI_OK && (verbose || pmm_debug_level() != PAPI_QUIET))
        PAPI_perror("cannot write papi_hl_output");
}
