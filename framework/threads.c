/* Thread ids, thread-specific pointers and the program's two locks. */
#include "framework/threads.h"

#include <pthread.h>
#include <stdlib.h>

#include "components/lock.h"
#include "framework/errors.h"
#include "framework/init.h"

/* It outlives its thread, so that the others can collect what that one left. */
struct thread {
    struct thread *next;
    _Atomic PAPI_thread_id_t id;
    void *_Atomic pointers[PAPI_NUM_TLS];
};

static struct lock lock;
static struct thread *threads;
static unsigned long (*_Atomic get_thread_id)(void);

/* Shutdown cannot reach other threads' variables, so it begins a new generation. */
static atomic_uint generation = 1;
static _Thread_local struct {
    struct thread *thread;
    unsigned generation;
} own;

/* The program may hold these for long, so a waiter sleeps. */
static pthread_mutex_t program_locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

struct thread *pmm_registered_thread(void)
{
    return own.generation == generation ? own.thread : NULL;
}

struct thread *pmm_this_thread(void)
{
    struct thread *thread = pmm_registered_thread();

    if (thread || !(thread = calloc(1, sizeof *thread)))
        return thread;
    thread->id = get_thread_id ? PAPI_thread_id() : 0;
    pmm_lock(&lock);
    thread->next = threads;
    threads = thread;
    own.thread = thread;
    own.generation = generation;
    pmm_unlock(&lock);
    return thread;
}

static void unlink_thread(struct thread **link)
{
    struct thread *thread = *link;

    *link = thread->next;
    free(thread);
}

void pmm_forget_this_thread(void)
{
    struct thread **link = &threads;

    pmm_lock(&lock);
    while (*link != own.thread)
        link = &(*link)->next;
    unlink_thread(link);
    own.thread = NULL;
    pmm_unlock(&lock);
}

void pmm_forget_threads(void)
{
    pmm_lock(&lock);
    generation++;
    get_thread_id = NULL;
    while (threads)
        unlink_thread(&threads);
    pmm_unlock(&lock);
}

int PAPI_register_thread(void)
{
    if (!PAPI_is_initialized())
        return pmm_report_code(PAPI_ENOINIT);
    return pmm_this_thread() ? PAPI_OK : pmm_report_code(PAPI_ENOMEM);
}

int PAPI_thread_init(unsigned long (*get_id)(void))
{
    int result = PAPI_register_thread();

    if (result != PAPI_OK)
        return result;
    if (!get_id)
        return pmm_report_code(PAPI_EINVAL);
    get_thread_id = get_id;
    own.thread->id = get_id();
    pmm_mark_initialized(PAPI_THREAD_LEVEL_INITED);
    return PAPI_OK;
}

unsigned long PAPI_thread_id(void)
{
    unsigned long (*get_id)(void) = get_thread_id;
    return get_id ? get_id() : (unsigned long)pmm_result(PAPI_EMISC);
}

/* With neither array, it only counts. */
static int gather(int tag, PAPI_all_thr_spec_t *all)
{
    bool listing = all->id || all->data;
    int count = 0;

    if (listing && all->num <= 0)
        return pmm_report_code(PAPI_EINVAL);
    pmm_lock(&lock);
    for (const struct thread *thread = threads; thread && !(listing && count == all->num); thread = thread->next) {
        if (all->id)
            all->id[count] = thread->id;
        if (all->data)
            all->data[count] = thread->pointers[tag];
        count++;
    }
    pmm_unlock(&lock);
    all->num = count;
    return PAPI_OK;
}

int PAPI_list_threads(PAPI_thread_id_t *ids, int *count)
{
    if (!count)
        return pmm_report_code(PAPI_EINVAL);
    PAPI_all_thr_spec_t all = {.num = *count, .id = ids};
    int result = PAPI_register_thread();
    if (result == PAPI_OK)
        result = gather(0, &all);
    *count = all.num;
    return result;
}

static int admit_tag(int tag)
{
    int result = PAPI_register_thread();
    return result == PAPI_OK && (tag < 0 || tag >= PAPI_NUM_TLS) ? pmm_report_code(PAPI_EINVAL) : result;
}

int PAPI_set_thr_specific(int tag, void *pointer)
{
    int result = admit_tag(tag);

    if (result == PAPI_OK)
        own.thread->pointers[tag] = pointer;
    return result;
}

int PAPI_get_thr_specific(int tag, void **pointer)
{
    int index = tag & ~PAPI_TLS_ALL_THREADS;
    int result = admit_tag(index);

    if (result != PAPI_OK)
        return result;
    if (!pointer)
        return pmm_report_code(PAPI_EINVAL);
    if (tag & PAPI_TLS_ALL_THREADS)
        return gather(index, (PAPI_all_thr_spec_t *)pointer);
    *pointer = own.thread->pointers[index];
    return PAPI_OK;
}

static int with_program_lock(int index, int (*act)(pthread_mutex_t *))
{
    if (index < 0 || index >= PAPI_NUM_LOCK)
        return pmm_report_code(PAPI_EINVAL);
    act(&program_locks[index]);
    return PAPI_OK;
}

int PAPI_lock(int index)
{
    return with_program_lock(index, pthread_mutex_lock);
}

int PAPI_unlock(int index)
{
    return with_program_lock(index, pthread_mutex_unlock);
}
