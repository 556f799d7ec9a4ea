/* What the change in each process's readings means.
 *
 * After a fork, parent and child both show the same pages as their own. The child's are discounted, so that they count
 * once. A write then copies a page without changing any size, but it takes a page fault: so the faults that growth
 * does not explain bound the copies. They also bound what a process took and gave back between two ticks. */
#include <stdlib.h>

#include "recorder/sampler/policy/internal.h"

/* One fault may map this many pages of a file. */
enum { FAULT_AROUND = 16, MOST_SURVEYS_IN_VAIN = 2, FILES_OF_A_PROGRAM = 2 << 20 };

static long long huge_faults_on_node(const struct accounts *job)
{
    return positive(job->wider.node.huge_faults - job->wider_before.node.huge_faults);
}

/* Any of the node's huge faults may have been among these. */
static long long faulted_bytes(const struct accounts *job, long long faults)
{
    return faults * job->rules.page_size + lesser(faults, huge_faults_on_node(job)) * job->rules.huge_page_size;
}

/* The same, for adding up over images that have gone: each huge fault was in only one of them. If the kernel is done
 * with the image, it has freed that page too. */
static long long take_faulted_bytes(struct accounts *job, long long faults, bool is_freed)
{
    long long huge = lesser(lesser(faults, job->spare_huge_faults), is_freed ? job->spare_huge_frees : faults);

    job->spare_huge_faults -= huge;
    job->spare_huge_frees -= is_freed ? huge : 0;
    return faults * job->rules.page_size + huge * job->rules.huge_page_size;
}

static void note_hidden(struct accounts *job, long long faulted, bool is_reading)
{
    job->interval.hidden += is_reading ? FAULT_AROUND * faulted : faulted;
    job->classes[OBJECT_SHARED].hidden += faulted;
}

static bool is_unseen_image(const struct account *account)
{
    return account->counted.sizes.size == 0 || account->has_new_image || account->has_ended;
}

/* The parent may have freed since the fork what the child still holds. If it has called exec or ended, or is new
 * itself, the pages may be an earlier ancestor's. */
static void open_account(struct accounts *job, struct account *account)
{
    const struct account *parent = account->parent;
    long long inherited = private_size(&account->reading.sizes);
    long long in_parent = 0;
    long long was_in_parent = parent ? private_size(&parent->counted.sizes) : 0;

    account->is_open = true;
    /* What it did before its exec shows only in its faults. */
    account->has_new_image = !account->is_forked && parent;
    if (!account->is_forked || account->has_ended) {
        if (parent)
            account->parent->had_unseen_fork = true;
        return;
    }
    if (parent && (!is_unseen_image(parent) || (parent->is_forked && !parent->has_new_image && !parent->has_ended))) {
        inherited = lesser(inherited, parent->reading.sizes.high_water_mark + parent->reading.sizes.swapped);
        in_parent = private_size(&parent->reading.sizes);
    }
    job->bequeathed += positive(inherited - in_parent);
    /* If it was forked during a look, the others' shares have left it up to half of its pages. */
    job->bequeathed += job->has_just_looked ? inherited / 2 : 0;
    /* It may have freed some of what it inherited already, and its parent may have copied that before. */
    long long mark = account->reading.sizes.high_water_mark;
    long long at_fork = greater(inherited, lesser(mark, greater(in_parent, was_in_parent)));
    job->lost_discounts += at_fork - inherited;
    for (struct account *lender = account->parent; lender; lender = is_unseen_image(lender) ? lender->parent : NULL) {
        lender->shareable = greater(lender->shareable, at_fork);
        lender->lent = greater(lender->lent, inherited);
        lender->newly_lent = greater(lender->newly_lent, inherited);
    }
    account->discount = account->shareable = account->counted.sizes.anonymous = inherited;
    account->high_discount = greater(at_fork, mark - account->reading.faults * job->rules.page_size);
    account->counted.sizes.high_water_mark = account->highest = account->highest_before = account->high_discount;
}

static void note_fall(struct accounts *job, struct account *account, long long fall)
{
    long long left_to_others = lesser(fall, account->shareable);

    job->interval.fall += fall;
    job->bequeathed += left_to_others;
    account->lent = positive(account->lent - left_to_others);
}

static void note_unmapped(struct accounts *job, struct account *account, const struct process_sizes *now)
{
    for (int type = 0; type < OBJECT_CLASSES; type++) {
        long long before = account->counted.sizes.mapped[type];
        long long fall = positive(before - now->mapped[type]);

        job->classes[type].unmapped += lesser(fall, account->surveyed[type]);
        /* A process that lives on may have freed them, by punching a hole. */
        if (now->size == 0)
            job->classes[type].hidden += lesser(fall, positive(before - account->surveyed[type]));
        else
            job->classes[type].dropped += fall;
        job->interval.dropped += type == OBJECT_SHARED && now->size > 0 ? fall : 0;
        account->drops_pages |=
            type == OBJECT_SHARED && now->size == account->counted.sizes.size && fall > tolerance(job) / 4;
        job->interval.lost_files += type == OBJECT_FILE ? fall : 0;
        account->surveyed[type] = positive(account->surveyed[type] - fall);
    }
}

/* Its memory is gone, by exit or by exec. `faulted` bounds what it took after the last reading. */
static void retire_image(struct accounts *job, struct account *account, long long faulted)
{
    const struct process_sizes *before = &account->counted.sizes;
    long long inherited = account->is_forked && account->parent && before->size == 0 ? account->parent->highest : 0;
    long long highest = greater(before->high_water_mark, resident_size(before) + inherited + faulted);

    if (!account->has_ended || account->exit_peak == 0)
        job->highest_of_ended = greater(job->highest_of_ended, highest);
    job->highest_unseen = greater(job->highest_unseen, credit_of(account) + faulted);
    job->interval.fall += credit_of(account) + before->page_tables;
    job->interval.retired += credit_of(account);
    job->interval.handed_on += lesser(account->lent, credit_of(account));
    job->bequeathed += lesser(account->lent, credit_of(account) + account->copies);
    job->bequeathed += account->unshared;
    job->lost_discounts += positive(account->discount) + account->copies;
    note_unmapped(job, account, &(struct process_sizes){0});
    account->counted.sizes = (struct process_sizes){0};
    account->discount = account->shareable = account->lent = account->copies = account->drift = account->lazy = 0;
    account->unshared = 0;
    account->low_credit = account->high_discount = account->highest = account->highest_before = 0;
}

static long long take_known(long long *known, long long change)
{
    long long taken = lesser(*known, positive(change));

    *known -= taken;
    return positive(change) - taken;
}

/* Children that began and ended between two ticks show only in their parent's totals. True if there were any. */
static bool update_children(struct accounts *job, struct account *account)
{
    long long faults =
        take_known(&account->known_child_faults, account->reading.child_faults - account->counted.child_faults);
    long long faulted = faulted_bytes(job, faults);

    if (faults == 0)
        return false;
    note_hidden(job, take_faulted_bytes(job, faults, true), false);
    job->highest_of_ended = greater(job->highest_of_ended, faulted + resident_size(&account->counted.sizes));
    job->highest_unseen = greater(job->highest_unseen, faulted);
    job->is_moving = true;
    return true;
}

/* It may have inherited the descriptor. */
static long long take_file_growth(struct account *writer, long long written)
{
    long long rest = written;

    for (; writer && rest > 0; writer = writer->parent)
        rest = take_known(&writer->file_growth, rest);
    return written - rest;
}

/* Nothing tells where writes went. Those of a process that surveys find writing, but never with a file in memory open,
 * are taken to have gone to a pipe or a socket. */
static void update_traffic(struct accounts *job, struct account *account, bool has_reaped)
{
    const struct process_traffic *now = &account->reading.traffic;
    const struct process_traffic *before = &account->counted.traffic;
    long long written = take_known(&account->known_child_traffic.written, now->written - before->written);

    job->interval.cached += take_known(&account->known_child_traffic.cached, now->cached - before->cached);
    account->has_written |= written > tolerance(job) / 4;
    /* The faults are read first, so a child's writes may show one reading before its end does. */
    written += has_reaped ? account->dismissed_writes : 0;
    bool is_dismissed = !account->writes_to_memory && account->surveys_in_vain >= MOST_SURVEYS_IN_VAIN && !has_reaped;
    if (written > 0 || has_reaped)
        account->dismissed_writes = is_dismissed ? written : 0;
    written = is_dismissed ? 0 : written;
    account->unexplained_writes = lesser(account->unexplained_writes, job->unexplained_writes) + written;
    long long explained = take_file_growth(account, account->unexplained_writes);
    account->unexplained_writes -= explained;
    job->unexplained_writes += written - explained;
    job->all_writes += written;
    job->has_new_writes |= written > explained;
}

static void update_image(struct accounts *job, struct account *account, long long faults)
{
    const struct process_sizes *now = &account->reading.sizes;
    const struct process_sizes *before = &account->counted.sizes;
    long long credit_before = credit_of(account);
    long long growth = private_size(now) - private_size(before);
    long long mapped = resident_size(now) - now->anonymous - (resident_size(before) - before->anonymous);
    long long faulted = faulted_bytes(job, faults);
    long long huge = faulted - faults * job->rules.page_size;

    /* The faults are read a moment before the sizes, so some growth is explained only at the next reading. */
    long long explained = positive(positive(growth) - huge) + positive(mapped) / FAULT_AROUND;
    long long unexplained = faults * job->rules.page_size - explained - account->spare_faults;
    account->spare_faults = lesser(positive(-unexplained), explained);
    long long copied = positive(unexplained) * (job->rules.copy_size / job->rules.page_size);
    job->interval.copied += lesser(copied, account->shareable);
    /* A new child keeps the copies that were made before it, and those pages can be copied once more. */
    job->bequeathed += lesser(account->copies + copied, account->newly_lent);
    account->copies = lesser(positive(account->copies - account->newly_lent) + copied, account->shareable);
    /* If it copied or freed them during the look, those that were read before it still have them discounted. */
    job->bequeathed += lesser(copied + positive(-growth), account->unshared);
    account->unshared = 0;
    /* It may have touched and dropped them since the last reading. */
    if (account->drops_pages)
        job->classes[OBJECT_SHARED].dropped += positive(unexplained);
    if (account->leaves_files && unexplained > 0) {
        job->unexplained_writes += unexplained;
        job->has_new_writes = true;
    }

    if (faults > 0)
        account->is_reading =
            llabs(now->mapped[OBJECT_FILE] - before->mapped[OBJECT_FILE]) > llabs(growth) + 2 * tolerance(job);
    long long sampled = greater(resident_size(now), resident_size(before));
    long long above = positive(now->high_water_mark - sampled);
    long long hidden = lesser(above, positive(faulted - positive(growth)));
    if (now->high_water_mark > greater(account->highest, sampled)) {
        account->has_risen = true;
        long long files = greater(now->mapped[OBJECT_FILE], before->mapped[OBJECT_FILE]);

        account->risen_file_bytes = files + (account->is_reading ? above : above - hidden);
        hidden = above;
    } else if (!account->has_risen && account->highest > greater(account->highest_before, resident_size(now))) {
        /* An earlier reading of this tick saw it. */
        account->has_risen = true;
        account->risen_file_bytes = before->mapped[OBJECT_FILE];
    }
    /* What it gave up before a spike may have stayed with others, and what it mapped after one may be theirs. */
    long long masked = above > 0 ? llabs(mapped) : lesser(positive(mapped), positive(faulted - growth - mapped));
    hidden += lesser(lesser(positive(-growth), account->shareable) + masked, positive(faulted - hidden));
    account->highest = greater(account->highest, now->high_water_mark);
    account->drift = lesser(job->rules.counter_error, account->drift + faulted + positive(-growth));

    note_unmapped(job, account, now);
    job->interval.rise += positive(now->page_tables - before->page_tables);
    job->interval.fall += positive(before->page_tables - now->page_tables);
    account->counted.sizes = *now;
    job->lost_discounts += positive(account->discount - private_size(now));
    account->discount = lesser(account->discount, private_size(now));

    account->lazy = lesser(account->lazy, now->anonymous);
    long long change = credit_of(account) - credit_before;
    job->interval.rise += positive(change);
    job->interval.hidden += hidden;
    note_fall(job, account, positive(-change));
    account->low_credit = lesser(account->low_credit, positive(credit_of(account) - faulted));
}

/* The kernel accounts the highest peak of a process, its earlier images and the children that it waited for. That is
 * its own and recent only if none of the others can have reached it. */
static void settle_exit_peak(struct accounts *job, struct account *account, long long faulted)
{
    const struct process_sizes *last = &account->counted.sizes;
    bool is_plausible = account->reading.child_faults == 0 || resident_size(last) + faulted > account->exit_peak / 2;
    bool is_beyond_others =
        job->highest_of_ended == 0 || account->exit_peak > job->highest_of_ended + FILES_OF_A_PROGRAM;

    account->owns_exit_peak |= is_plausible && is_beyond_others;
    if (account->owns_exit_peak)
        account->reading.sizes.high_water_mark = greater(account->reading.sizes.high_water_mark, account->exit_peak);
    job->highest_of_ended = greater(job->highest_of_ended, account->exit_peak);
}

static void close_account(struct accounts *job, struct account *account, long long faults)
{
    const struct process_sizes *last = &account->counted.sizes;
    long long faulted = faulted_bytes(job, faults);
    long long unseen = 0;

    if (account->exit_peak > 0)
        settle_exit_peak(job, account, faulted);
    long long mark = greater(account->reading.sizes.high_water_mark, account->highest);
    long long discount = account->high_discount;
    /* A child that was never sampled may have inherited all of it. */
    if (account->is_forked && last->size == 0)
        discount = positive(mark - faulted);
    if (!account->has_risen && mark > account->highest_before) {
        account->has_risen = true;
        account->risen_file_bytes = last->mapped[OBJECT_FILE];
    }
    if (mark > account->highest) {
        account->risen_file_bytes = greater(last->mapped[OBJECT_FILE], mark - discount - credit_of(account) -
                                                                           last->mapped[OBJECT_SHARED] - faulted);
        unseen = mark - resident_size(last) - (last->size == 0 ? discount : 0);
    }
    note_hidden(job, greater(take_faulted_bytes(job, faults, account->is_freed), unseen), account->is_reading);
    retire_image(job, account, greater(faulted, unseen));
    account->high_discount = discount;
    account->highest = mark;
}

static void replace_image(struct accounts *job, struct account *account, long long faults)
{
    long long faulted = positive(faulted_bytes(job, faults) - account->reading.sizes.anonymous);

    note_hidden(job, lesser(take_faulted_bytes(job, faults, true), faulted), account->is_reading);
    retire_image(job, account, faulted);
    account->is_forked = account->has_new_image = false;
    account->shareable = account->lent = account->newly_lent;
}

static long long faulted_beyond_growth(const struct accounts *job, const struct account *account, long long faults)
{
    long long growth = private_size(&account->reading.sizes) - private_size(&account->counted.sizes);

    return positive(faulted_bytes(job, faults) - (account->has_new_image || account->has_ended ? 0 : positive(growth)));
}

static void update_account(struct accounts *job, struct account *account)
{
    long long faults = positive(account->reading.faults - account->counted.faults);
    bool has_reaped = account->reading.child_faults != account->counted.child_faults;

    /* What it wrote to or replaced before they ended or called exec, they kept a copy of. */
    if (update_children(job, account) || account->had_unseen_fork)
        job->interval.hidden +=
            lesser(faulted_beyond_growth(job, account, faults), account->reading.sizes.high_water_mark);
    account->had_unseen_fork = false;
    update_traffic(job, account, has_reaped);
    job->is_moving |= faults > 0;
    if (account->has_ended) {
        close_account(job, account, faults);
    } else {
        if (account->has_new_image)
            replace_image(job, account, faults);
        update_image(job, account, faults);
        account->newly_lent = 0;
    }
    struct process_sizes sizes = account->counted.sizes;
    account->counted = account->reading;
    account->counted.sizes = sizes;
}

/* Its totals will come again in its parent's, with those of the children that it waited for after its last reading. */
static void tell_parent(const struct account *account)
{
    struct account *parent = account->parent;
    const struct process_reading *reading = &account->reading;

    if (!parent)
        return;
    parent->known_child_faults += reading->faults + reading->child_faults + account->known_child_faults;
    parent->known_child_traffic.written +=
        positive(reading->traffic.written) + account->known_child_traffic.written + account->file_growth;
    parent->known_child_traffic.cached += reading->traffic.cached + account->known_child_traffic.cached;
}

void update_processes(struct accounts *job)
{
    for (size_t i = 0; i < job->count; i++) {
        if (!job->accounts[i]->is_open)
            open_account(job, job->accounts[i]);
    }
    job->has_just_looked = false;
    job->spare_huge_faults = job->spare_huge_frees = huge_faults_on_node(job);
    if (!job->rules.holds_back_huge_frees)
        job->spare_huge_frees = positive(job->wider.node.huge_frees - job->wider_before.node.huge_frees);
    /* Children first, so that what they did is known when their parent's totals are judged. */
    for (size_t i = job->count; i-- > 0;) {
        struct account *account = job->accounts[i];

        if (has_aliases(account))
            job->highest_with_aliases = greater(job->highest_with_aliases, account->highest + aliased_size(account));
        account->exit_peak *= account->exit_peak > job->highest_with_aliases;
        if (account->is_closed)
            continue;
        update_account(job, account);
        if (account->has_ended)
            tell_parent(account);
        account->is_closed = account->has_ended;
    }
}
