/* What the files of the policy share. */
#ifndef RECORDER_SAMPLER_POLICY_INTERNAL_H
#define RECORDER_SAMPLER_POLICY_INTERNAL_H

#include "common/bounds.h"
#include "recorder/sampler/policy/accounts.h"

static inline long long private_size(const struct process_sizes *sizes)
{
    return sizes->anonymous + sizes->swapped;
}

/* The private memory that is proven to be this process's alone, or is counted for it alone. */
static inline long long credit_of(const struct account *account)
{
    return positive(private_size(&account->counted.sizes) - account->discount);
}

/* processes.c */
void update_processes(struct accounts *job);
/* classes.c */
void update_classes(struct accounts *job);
/* shares.c */
void give_shares(struct accounts *job);

#endif
