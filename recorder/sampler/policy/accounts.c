/* The job's totals: what is proven, what is needed, and the bound for the time between two ticks. */
#include "recorder/sampler/policy/internal.h"

enum { TOLERANCE_DIVISOR = 100, LEAST_TOLERANCE = 1 << 20, TICKS_TO_FORGET = 20 };

long long tolerance(const struct accounts *job)
{
    return greater(greater(job->peak, job->held) / TOLERANCE_DIVISOR, LEAST_TOLERANCE);
}

static long long bound_without_unproven(const struct accounts *job)
{
    long long bound = job->held;

    for (int type = 0; type < OBJECT_CLASSES; type++)
        bound += job->classes[type].at_most - job->classes[type].held;
    return bound;
}

long long present_bound(const struct accounts *job)
{
    return bound_without_unproven(job) + job->unproven;
}

static long long charged(const struct accounts *job)
{
    return job->held - job->kinds[KIND_FILES] - job->kinds[KIND_HUGETLB] - job->kinds[KIND_SWAPPED];
}

/* Whatever the counters show beyond the job is taken to be others'. */
static void begin_epoch(struct accounts *job)
{
    const struct cgroup_counters *counters = &job->wider.counters;

    job->others_anonymous = counters->anonymous - job->credited;
    job->others_shared = counters->shared - job->classes[OBJECT_SHARED].held;
    job->others_kernel = counters->kernel;
    job->others_usage = counters->usage - counters->droppable - (counters->anonymous - job->others_anonymous) -
                        job->classes[OBJECT_SHARED].held - job->kinds[KIND_PAGE_TABLES];
    job->unproven_at_epoch = job->unproven;
    job->shared_at_survey = counters->shared - job->classes[OBJECT_SHARED].measured - job->shared_movement;
    job->interval.peak_before = counters->peak;
}

/* What the others' sizes did not explain may have been the job's growth between its own reading and the counters', or
 * the memory of a process that was ending. Either stops being others' once a reading shows that. */
static void narrow_others(struct accounts *job)
{
    long long beyond = job->wider.counters.anonymous - job->credited;
    long long excess = positive(job->others_anonymous - greater(beyond, job->wider.most_of_others));

    job->others_anonymous -= excess;
    job->others_usage -= excess;
}

static void add_up_processes(struct accounts *job)
{
    long long discounts = 0, copies = 0, drift = 0, swapped = 0, page_tables = 0;

    job->credited = job->summed_anonymous = job->lazy = 0;
    job->has_dying_processes = false;
    for (size_t i = 0; i < job->count; i++) {
        const struct account *account = job->accounts[i];
        const struct process_sizes *sizes = &account->counted.sizes;

        job->has_dying_processes |= account->is_closed && account->highest > tolerance(job);
        if (account->is_closed)
            continue;
        job->credited += credit_of(account);
        job->summed_anonymous += sizes->anonymous;
        job->lazy += lesser(account->lazy, credit_of(account));
        if (sizes->swapped > 0)
            swapped += (long long)((double)credit_of(account) * (double)sizes->swapped / (double)private_size(sizes));
        discounts += positive(account->discount);
        copies += account->copies;
        drift += account->drift;
        page_tables += sizes->page_tables;
    }
    job->bequeathed = lesser(job->bequeathed, discounts);
    job->unproven = lesser(discounts, copies + job->bequeathed) + drift;
    job->open.lost +=
        greater(lesser(job->lost_discounts, job->copyable + job->interval.copied), job->copyable - job->unproven);
    job->interval.lost_discounts += job->lost_discounts;
    job->lost_discounts = 0;
    job->copyable = job->unproven;
    job->kinds[KIND_SWAPPED] = swapped;
    job->kinds[KIND_PAGE_TABLES] = page_tables;
    for (size_t i = 0; i < job->count && discounts == 0; i++)
        job->accounts[i]->shareable = job->accounts[i]->lent = job->accounts[i]->copies = 0;
}

/* Only a cgroup of the job's own proves anything alone. Any other counter bounds the job, and says when to look. */
static void compare_with_wider(struct accounts *job)
{
    const struct wider_reading *wider = &job->wider;
    long long beyond = wider->counters.anonymous - job->credited;
    long long risen = beyond - job->others_anonymous;
    long long most_unaccounted = job->has_dying_processes ? job->unaccounted : LLONG_MAX;

    job->unaccounted = job->kinds[KIND_KERNEL] = 0;
    if (wider->counters.anonymous < 0) {
        job->wider_movement = job->unproven;
    } else if (wider->is_own) {
        const struct object_reading *objects = &job->objects[OBJECT_SHARED];
        long long resident_shared = wider->counters.shared - job->others_shared;

        /* The swapped part of a shared object is counted with the object. */
        long long swapped_shared =
            lesser(wider->counters.swapped, positive(objects->measured + objects->seen - resident_shared));
        risen -= swapped_shared;
        job->unaccounted = lesser(positive(risen), most_unaccounted);
        /* At its limit, what a job took since its processes were read has pushed as much into swap. */
        job->kinds[KIND_SWAPPED] +=
            lesser(job->unaccounted, positive(wider->counters.swapped - swapped_shared - job->kinds[KIND_SWAPPED]));
        job->unproven = lesser(positive(job->unproven - job->unaccounted),
                               job->unproven_at_epoch + positive(risen) - job->unaccounted);
        job->kinds[KIND_KERNEL] = positive(wider->counters.kernel - job->others_kernel);
    } else {
        long long most = positive(beyond) + job->kinds[KIND_SWAPPED];

        job->unproven = job->has_hidden_processes ? most : lesser(job->unproven, most);
        job->wider_movement =
            job->unproven <= tolerance(job) ? 0 : greater(job->wider_movement, greater(risen, -risen));
        if (job->unproven <= tolerance(job) / 4)
            job->others_anonymous = beyond;
        /* Where no closer look is allowed, faults and a rise that agree are all the proof there is. */
        if (job->sharing_is_hidden && !job->has_hidden_processes)
            job->unaccounted = lesser(job->unproven, positive(risen));
        job->unproven -= job->unaccounted;
    }
}

void update_accounts(struct accounts *job)
{
    if (!job->has_begun)
        job->wider_before = job->wider;
    job->lazy_movement += positive(job->wider.node.lazily_freed - job->wider_before.node.lazily_freed);
    update_processes(job);
    add_up_processes(job);
    if (!job->has_begun || job->wider.epoch != job->wider_before.epoch)
        begin_epoch(job);
    if (job->wider.is_own && job->wider.knows_others)
        narrow_others(job);
    compare_with_wider(job);
    update_classes(job);

    job->kinds[KIND_ANONYMOUS] = job->credited + job->unaccounted - job->kinds[KIND_SWAPPED];
    job->kinds[KIND_SHARED] = job->classes[OBJECT_SHARED].held;
    job->kinds[KIND_FILES] = job->classes[OBJECT_FILE].held;
    job->kinds[KIND_HUGETLB] = job->classes[OBJECT_HUGETLB].held;
    job->held = 0;
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        job->held += job->kinds[kind];
    /* Once the job is known to free lazily, all that the node has freed so since the last look may be its own. */
    long long lazy = job->lazy + (job->frees_lazily ? job->lazy_movement : 0);
    job->needed = job->held - job->kinds[KIND_FILES] - lesser(lazy, job->kinds[KIND_ANONYMOUS]);
    job->wider_before = job->wider;
    job->has_begun = true;
}

/* The shared memory that the job held throughout, less what may be in that process's high-water mark too. */
static long long shared_beside(const struct accounts *job, const struct account *riser, long long rise)
{
    long long own = greater(riser->shared_before, riser->counted.sizes.mapped[OBJECT_SHARED]);
    bool may_have_mapped_more = riser->is_forked || own > tolerance(job) / 2;

    return positive(lesser(job->interval.shared_before, job->classes[OBJECT_SHARED].held) - own -
                    (may_have_mapped_more ? rise : 0));
}

/* The highest high-water mark that lay between the samples, on top of the least that the others held meanwhile. */
static void find_riser(const struct accounts *job, struct tick_figures *figures)
{
    long long low = 0;
    long long greatest = 0;

    for (size_t i = 0; i < job->count; i++) {
        struct account *account = job->accounts[i];
        long long rise = account->highest - aliased_size(account) - account->high_discount - account->low_credit;

        low += account->low_credit;
        if (account->has_risen && rise > greatest) {
            greatest = rise;
            figures->riser = account;
        }
    }
    if (!figures->riser)
        return;
    figures->brief = low + greatest + shared_beside(job, figures->riser, greatest);
    long long files = figures->riser->risen_file_bytes;
    long long lazy = job->held - job->kinds[KIND_FILES] - job->needed;
    figures->needed = greater(figures->needed, figures->brief - files - greater(lazy, job->interval.lazy_before));
    figures->riser_share = figures->brief;
    for (size_t i = 0; i < job->count; i++) {
        if (job->accounts[i] != figures->riser)
            figures->riser_share -= lesser(job->accounts[i]->share, job->accounts[i]->share_before);
    }
}

/* The cgroup's own peak counts page cache too, of which there was never more than this. */
static void allow_for_cgroup_peak(const struct accounts *job, long long *with, long long *without,
                                  struct tick_figures *figures)
{
    const struct cgroup_counters *counters = &job->wider.counters;
    long long uncharged = job->held - charged(job);

    if (!job->wider.is_own || counters->peak < 0)
        return;
    long long cache = greater(counters->droppable, job->interval.droppable_before) + job->interval.cached;
    long long highest = counters->peak - job->others_usage;
    long long most = highest + uncharged + bound_without_unproven(job) - job->held + job->unproven;
    long long least = lesser(highest - cache, *with - uncharged);

    *with = lesser(*with, greater(most, present_bound(job)));
    *without = lesser(*without, *with);
    if (counters->peak > job->interval.peak_before &&
        least + uncharged > greater(figures->brief, job->held) + tolerance(job)) {
        *figures = (struct tick_figures){.brief = least + uncharged};
        figures->needed = job->needed + figures->brief - job->held;
    }
}

/* Reckoned forwards from the last tick and backwards from this one. Either holds. */
static void bound_interval(struct accounts *job, struct tick_figures *figures)
{
    const struct interval *interval = &job->interval;
    long long now = bound_without_unproven(job);
    long long told = job->unaccounted + job->kinds[KIND_KERNEL] - interval->told_before;
    /* The cgroup goes on showing what a process has given up until the kernel has freed it. */
    long long lingering = lesser(positive(told - interval->copied - interval->unproven_before), interval->retired);
    long long forwards = interval->bound_before + interval->rise + interval->found + positive(told) - lingering;
    long long backwards = now + interval->fall + positive(-told) - lingering;

    for (int type = 0; type < OBJECT_CLASSES; type++) {
        forwards += positive(job->classes[type].at_most - interval->in_objects[type]);
        /* A survey may only have narrowed their range. Files leave by being unmapped, which the sizes show. */
        backwards += lesser(positive(interval->in_objects[type] - job->classes[type].at_most),
                            type == OBJECT_FILE ? interval->lost_files : LLONG_MAX);
    }
    long long without = greater(now, lesser(forwards, backwards)) + interval->hidden;
    long long doubt_before = interval->unproven_before + positive(interval->copied - positive(told));
    long long doubt = greater(job->unproven, doubt_before);
    /* Pages that only changed hands were in the last tick's bound already. */
    if (interval->rise + interval->found + interval->copied < tolerance(job))
        forwards -= lesser(interval->handed_on, doubt - doubt_before);
    long long with = greater(now, lesser(forwards, backwards)) + interval->hidden + doubt;
    allow_for_cgroup_peak(job, &with, &without, figures);

    job->open.lost_files += interval->lost_files;
    job->open.highest = greater(job->open.highest, with);
    job->open.without_doubt = greater(job->open.without_doubt, without - job->classes[OBJECT_FILE].at_most);
    job->at_most = greater(job->at_most, greater(job->held, figures->brief));
}

static void settle_bound(struct accounts *job, bool is_last)
{
    const struct class_account *files = &job->classes[OBJECT_FILE];
    const struct open_bound *open = &job->open;
    long long doubt = open->found + open->lost + job->unproven + job->unaccounted + files->at_most + open->lost_files;

    if (!is_last && job->unproven + files->at_most - files->held > tolerance(job) &&
        !(open->was_looked_at && files->at_most - files->held <= tolerance(job)))
        return;
    job->at_most = greater(job->at_most, lesser(open->highest, open->without_doubt + doubt));
    job->open = (struct open_bound){0};
}

static void begin_interval(struct accounts *job)
{
    job->interval = (struct interval){
        .bound_before = bound_without_unproven(job),
        .shared_before = job->classes[OBJECT_SHARED].held,
        .unproven_before = job->unproven,
        .told_before = job->unaccounted + job->kinds[KIND_KERNEL],
        .lazy_before = job->held - job->kinds[KIND_FILES] - job->needed,
        .peak_before = job->wider.counters.peak,
        .droppable_before = job->wider.counters.droppable,
    };
    for (int type = 0; type < OBJECT_CLASSES; type++)
        job->interval.in_objects[type] = job->classes[type].at_most;
    for (size_t i = 0; i < job->count; i++) {
        struct account *account = job->accounts[i];

        account->low_credit = credit_of(account);
        account->high_discount = positive(account->discount);
        account->highest_before = account->highest;
        account->share_before = account->share;
        account->shared_before = account->counted.sizes.mapped[OBJECT_SHARED];
        account->quiet_ticks = account->has_written ? 0 : account->quiet_ticks + 1;
        account->surveys_in_vain *= account->quiet_ticks < TICKS_TO_FORGET;
        account->has_risen = account->has_written = false;
    }
    job->is_moving = false;
}

struct tick_figures conclude_tick(struct accounts *job, bool is_last)
{
    struct tick_figures figures = {.needed = job->needed};

    give_shares(job);
    find_riser(job, &figures);
    bound_interval(job, &figures);
    for (size_t i = 0; i < job->count; i++) {
        const struct account *account = job->accounts[i];

        if (account->exit_peak > job->peak && !account->owns_exit_peak)
            figures.needed =
                greater(figures.needed, lesser(account->exit_peak - job->largest_files, job->highest_unseen));
        job->at_most = greater(job->at_most, account->exit_peak);
        job->peak = greater(job->peak, account->exit_peak);
    }
    settle_bound(job, is_last);
    if (figures.brief <= job->held)
        figures = (struct tick_figures){.needed = figures.needed};
    figures.at_most = job->at_most;
    job->peak = greater(job->peak, greater(job->held, figures.brief));
    job->peak_needed = greater(job->peak_needed, figures.needed);
    job->turnover = greater(job->interval.hidden, job->interval.dropped);
    begin_interval(job);
    return figures;
}
