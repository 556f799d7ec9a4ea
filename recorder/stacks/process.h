/* The process's tables. It works on a private copy, of which fork gives the child its own, and repeats each change
 * in the one that the recorder reads. */
#ifndef RECORDER_STACKS_PROCESS_H
#define RECORDER_STACKS_PROCESS_H

#include "recorder/stacks/sampler.h"

#pragma GCC visibility push(hidden)

extern struct stack_table *own_table;
extern struct stack_table *shared_table; /* the same as own_table until it is shared */

#define PUBLISH(member) (atomic_thread_fence(memory_order_release), shared_table->member = own_table->member)

/* False if nothing is to be sampled now. Otherwise leave_sampler follows, with the errno to restore. */
bool enter_sampler(void);
void leave_sampler(int saved_errno);
/* No recorder listens. */
bool is_sampler_off(void);

/* Nothing that takes another lock is called under this one. */
void lock_tables(void);
void unlock_tables(void);

/* Zeroed memory that costs nothing until it is touched, or NULL. */
void *reserve_memory(size_t size);

#pragma GCC visibility pop

#endif
