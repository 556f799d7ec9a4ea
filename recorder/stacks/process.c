#include "recorder/stacks/process.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "recorder/stacks/blocks.h"
#include "recorder/stacks/objects.h"
#include "recorder/stacks/stacks.h"
#include "substrate/linux/kernel.h"
#include "substrate/linux/slots.h"

struct stack_table *own_table;
struct stack_table *shared_table;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum { NOT_STARTED, STARTING, SAMPLING, OFF } stage;

/* The kernel zeroes it in a child, also in one that runs no atfork handler. */
enum { INHERITED, TAKING_OVER, OWNED };
static atomic_int *ownership;

/* Before Linux 4.14 it cannot. A new pid then tells a child, and a page that fork leaves out tells it from vfork's. */
static _Atomic long owner_pid;
static void *unforked_page;

void lock_tables(void)
{
    pthread_mutex_lock(&table_lock);
}

void unlock_tables(void)
{
    pthread_mutex_unlock(&table_lock);
}

bool is_sampler_off(void)
{
    return stage == OFF;
}

void *reserve_memory(size_t size)
{
    void *memory = hidden.mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static void watch_pid(void)
{
    unforked_page = reserve_memory(1);
    owner_pid = unforked_page && madvise(unforked_page, 1, MADV_DONTFORK) == 0 ? syscall(SYS_getpid) : 0;
}

static void check_pid(void)
{
    long owner = owner_pid, pid = syscall(SYS_getpid);

    if (pid != owner && mincore(unforked_page, 1, &(unsigned char){0}) != 0 && errno == ENOMEM &&
        atomic_compare_exchange_strong(&owner_pid, &owner, pid))
        *ownership = INHERITED;
}

static void start(void)
{
    ownership = reserve_memory(sizeof *ownership);
    own_table = shared_table = reserve_memory(sizeof *own_table);
    if (!ownership || !own_table || !prepare_blocks() || !prepare_stacks()) {
        stage = OFF;
        return;
    }
    if (madvise(ownership, sizeof *ownership, MADV_WIPEONFORK) != 0)
        watch_pid();
    *ownership = OWNED;
    note_first_objects();
    find_allocator();
    own_table->head = (struct table_head){.allocator_maps = is_allocator_code((uintptr_t)hidden.malloc),
                                          .module_count = 1,
                                          .frame_count = 1,
                                          .stack_count = 1,
                                          .block_count = 1};
    stage = SAMPLING;
}

static void share_tables(void)
{
    const struct table_head *head = &own_table->head;
    void *memory;

    if (pmm_linux_share_with_recorders(sizeof *shared_table, &memory) != PAPI_OK) {
        stage = OFF;
        return;
    }
    struct stack_table *table = memory;
    memcpy(table->magic, STACK_TABLE_MAGIC, sizeof table->magic);
    lock_tables();
    memcpy(table->modules + 1, own_table->modules + 1, (head->module_count - 1) * sizeof *table->modules);
    memcpy(table->frames + 1, own_table->frames + 1, (head->frame_count - 1) * sizeof *table->frames);
    memcpy(table->stacks + 1, own_table->stacks + 1, (head->stack_count - 1) * sizeof *table->stacks);
    memcpy(table->blocks + 1, own_table->blocks + 1, (head->block_count - 1) * sizeof *table->blocks);
    own_table->head.address = (uintptr_t)table;
    shared_table = table;
    PUBLISH(head);
    unlock_tables();
}

/* fork does not wait for our lock: that would deadlock with any atfork handler that waits for a lock under which
 * another thread allocates. So the child may find a change half made. */
static void take_over_from_parent(void)
{
    int state = INHERITED;

    if (atomic_compare_exchange_strong(ownership, &state, TAKING_OVER)) {
        bool was_changing = pthread_mutex_trylock(&table_lock) != 0;

        pthread_mutex_init(&table_lock, NULL);
        if (shared_table != own_table)
            hidden.munmap(shared_table, sizeof *shared_table);
        shared_table = own_table;
        if (owner_pid)
            watch_pid();
        note_fork_of_loader();
        inherit_stacks();
        inherit_blocks(was_changing);
        share_tables();
        *ownership = OWNED;
    }
    while (*ownership != OWNED)
        sched_yield();
}

bool enter_sampler(void)
{
    /* Until libc has set `environ`, the loader is not ready for an unwinder. */
    if (this_thread.is_inside || (stage != SAMPLING && (stage != NOT_STARTED || !environ || !find_hidden_functions())))
        return false;
    int saved_errno = errno;
    this_thread.is_inside = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (stage == NOT_STARTED && atomic_exchange(&stage, STARTING) == NOT_STARTED)
        start();
    if (stage == SAMPLING && owner_pid && *ownership == OWNED)
        check_pid();
    if (stage == SAMPLING && *ownership != OWNED)
        take_over_from_parent();
    errno = saved_errno;
    if (stage != SAMPLING)
        leave_sampler(saved_errno);
    return this_thread.is_inside;
}

void leave_sampler(int saved_errno)
{
    atomic_signal_fence(memory_order_seq_cst);
    this_thread.is_inside = false;
    errno = saved_errno;
}

/* At once, as a worker holds its part of what it inherited although it may never allocate. */
static void after_fork(void)
{
    int saved_errno = errno;

    *ownership = INHERITED;
    this_thread.random = 0;
    if (enter_sampler())
        leave_sampler(saved_errno);
}

/* Sharing opens a socket, which the program may forbid itself later. */
__attribute__((constructor)) static void meet_recorders(void)
{
    int saved_errno = errno;

    if (!enter_sampler())
        return;
    if (own_table && shared_table == own_table)
        share_tables();
    pthread_atfork(NULL, NULL, after_fork);
    leave_sampler(saved_errno);
}

__attribute__((destructor)) static void look_before_exit(void)
{
    int saved_errno = errno;

    if (!enter_sampler())
        return;
    lock_tables();
    look_at_all_blocks();
    own_table->head.has_exited = true;
    PUBLISH(head.has_exited);
    unlock_tables();
    leave_sampler(saved_errno);
}
