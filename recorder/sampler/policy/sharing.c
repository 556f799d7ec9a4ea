/* Exact readings of how the processes share their private pages since a fork. */
#include "recorder/sampler/policy/internal.h"

bool needs_sharing(const struct accounts *job, const struct account *account)
{
    bool may_free_lazily = job->lazy_movement > 0 && account->counted.sizes.anonymous > tolerance(job) / 4;

    return !account->is_closed && (account->shareable > 0 || account->discount > 0 || account->drift > 0 ||
                                   account->lazy > 0 || may_free_lazily);
}

/* A child of vfork shows its parent's pages as its own alone, though neither has touched them since. */
static bool borrows_memory(const struct account *account)
{
    long long size = private_size(&account->counted.sizes);
    const struct account *parent = account->parent;

    return account->is_forked && parent && account->discount > size / 2 &&
           account->copies + parent->copies < size / 2 && account->sharing.anonymous == account->sharing.proportional &&
           account->sharing.proportional == parent->sharing.proportional;
}

/* Returns what its credit gains. Each shared page is discounted by at least half, in every process that has it. */
static long long apply_sharing(struct account *account)
{
    const struct process_sharing *sharing = &account->sharing;
    long long shared = sharing->anonymous - sharing->proportional;
    long long error = private_size(&account->counted.sizes) - sharing->anonymous;
    long long credit_before = credit_of(account);

    /* The discount also takes up the error of the kernel's counters. */
    account->discount = shared + greater(-account->drift, lesser(account->drift, error));
    account->unshared = positive(account->shareable - 2 * shared);
    account->shareable = 2 * shared;
    account->lent = shared;
    account->copies = account->drift = 0;
    account->low_credit = lesser(account->low_credit, credit_of(account));
    account->high_discount = greater(account->high_discount, account->discount);
    return credit_of(account) - credit_before;
}

static bool shares_with_parent(const struct accounts *job, const struct account *account)
{
    return account->parent && account->is_forked &&
           lesser(account->shareable, account->parent->shareable) > tolerance(job) / 2;
}

/* A share is right only beside the others', so a family keeps what it had if one of it could not be read. */
static bool spread_refusals(struct accounts *job)
{
    bool is_any = false;

    for (size_t i = job->count; i-- > 0;) {
        if (job->accounts[i]->is_sharing_refused && shares_with_parent(job, job->accounts[i]))
            job->accounts[i]->parent->is_sharing_refused = true;
    }
    for (size_t i = 0; i < job->count; i++) {
        struct account *account = job->accounts[i];

        account->is_sharing_refused |= shares_with_parent(job, account) && account->parent->is_sharing_refused;
        is_any |= account->is_sharing_refused;
    }
    return is_any;
}

void take_sharing(struct accounts *job)
{
    long long found = 0;

    for (size_t i = 0; i < job->count; i++)
        job->accounts[i]->sharing.anonymous *= !borrows_memory(job->accounts[i]);
    job->sharing_is_hidden = spread_refusals(job);
    for (size_t i = 0; i < job->count; i++) {
        struct account *account = job->accounts[i];

        if (account->sharing.anonymous > 0) {
            account->lazy = account->sharing.lazily_freed;
            job->frees_lazily |= account->lazy > 0;
            found += account->is_sharing_refused ? 0 : apply_sharing(account);
        }

        account->copies *= private_size(&account->counted.sizes) > 0;
        account->sharing = (struct process_sharing){0};
        account->is_sharing_refused = false;
    }
    job->open.found += positive(found);
    job->open.was_looked_at = job->has_just_looked = true;
    job->copyable = 0;
    job->interval.found += positive(found);
    /* The look does not show copies that have been freed again. */
    job->interval.unproven_before =
        lesser(job->interval.unproven_before + job->interval.copied, job->interval.lost_discounts);
    job->interval.copied = 0;

    job->others_move |= job->wider_movement > positive(found) + 4 * tolerance(job);
    job->lazy_movement = job->wider_movement = job->unproven_at_epoch = 0;
    job->bequeathed = job->sharing_is_hidden ? job->bequeathed : 0;
    if (!job->wider.is_own && !job->sharing_is_hidden)
        job->others_anonymous = job->wider.counters.anonymous - job->credited - found;
}
