/* Divides what the job holds among its processes, so that the shares add up to it. */
#include "recorder/sampler/policy/internal.h"

/* In proportion, every share changes whenever one process comes or goes. Among many, the earliest take their fill. */
enum { MOST_IN_PROPORTION = 256 };

typedef long long (*claim_t)(const struct account *account, int type);

static long long mapped_size(const struct account *account, int type)
{
    return account->counted.sizes.mapped[type];
}

static long long discounted_size(const struct account *account, int type)
{
    (void)type;
    return account->is_closed ? 0 : positive(account->discount);
}

/* Returns what no process has a claim to. */
static long long divide(const struct accounts *job, long long bytes, claim_t claim, int type, bool is_anonymous)
{
    long long claimed = 0;
    long long rest = bytes;

    for (size_t i = 0; i < job->count && bytes > 0; i++)
        claimed += claim(job->accounts[i], type);
    for (size_t i = 0; i < job->count && rest > 0; i++) {
        struct account *account = job->accounts[i];
        long long part = claim(account, type);

        if (claimed > bytes && job->count <= MOST_IN_PROPORTION)
            part = (long long)((double)part * (double)bytes / (double)claimed);
        part = lesser(part, rest);
        account->share += part;
        account->anonymous_share += is_anonymous ? part : 0;
        rest -= part;
    }
    return rest;
}

/* What nobody maps goes to the process that writes files in memory, or else to the largest. */
static bool is_better_owner(const struct account *account, const struct account *owner)
{
    if (!owner || account->writes_to_memory != owner->writes_to_memory)
        return !owner || account->writes_to_memory;
    return credit_of(account) > credit_of(owner);
}

void give_shares(struct accounts *job)
{
    struct account *owner = NULL;

    for (size_t i = 0; i < job->count; i++) {
        struct account *account = job->accounts[i];

        account->anonymous_share = credit_of(account);
        account->share = account->anonymous_share + account->counted.sizes.page_tables;
        if (account->counted.sizes.size > 0 && is_better_owner(account, owner))
            owner = account;
    }
    if (!owner)
        return;
    long long anonymous = divide(job, job->unaccounted, discounted_size, 0, true);
    owner->anonymous_share += anonymous;
    long long rest = anonymous + job->kinds[KIND_KERNEL];
    for (int type = 0; type < OBJECT_CLASSES; type++)
        rest += divide(job, job->classes[type].held, mapped_size, type, false);
    owner->share += rest;
}
