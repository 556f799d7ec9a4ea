/* From a call to the number of its stack in the table. */
#ifndef RECORDER_STACKS_STACKS_H
#define RECORDER_STACKS_STACKS_H

#include "recorder/stacks/sampler.h"

bool prepare_stacks(void);
/* In a child, which has none of the other threads that were unwinding. */
void inherit_stacks(void);

/* 0 if there is no room. Called without the tables' lock, as the unwinder may take the loader's. */
uint32_t stack_of(struct call call);

/* The table's side of it, in frames.c. `addresses` are return addresses, innermost first. */
bool prepare_frames(void);
uint32_t number_stack(const uintptr_t *addresses, size_t count);

#endif
