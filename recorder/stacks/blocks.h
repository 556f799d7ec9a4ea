/* The sampled blocks that are live, and what each stack holds. All but the first and last need the tables' lock. */
#ifndef RECORDER_STACKS_BLOCKS_H
#define RECORDER_STACKS_BLOCKS_H

#include "recorder/stacks/sampler.h"

bool prepare_blocks(void);
/* In a child, whose parent may have been in the middle of a change. */
void inherit_blocks(bool was_changing);

void add_block(const struct sample *sample);
/* Gives zeros if it was not sampled. */
struct sample remove_block(uintptr_t address);
/* Cuts a range out of the mappings; false if none was in it. */
bool remove_mappings(uintptr_t start, size_t size);

/* Brings the resident bytes up to date, whatever it costs. */
void look_at_all_blocks(void);

unsigned sampled_block_count(void);

#endif
