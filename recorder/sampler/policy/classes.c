/* What the job holds in objects: mapped files, shared memory and hugetlb. Each page counts once, however many
 * processes map it. A survey tells which pages those are; between two, the processes' own sizes give the range. */
#include "recorder/sampler/policy/internal.h"

enum { FEW_LIBRARIES = 8 << 20 };

struct mapped_sums {
    long long largest;
    long long sum;
    long long unsurveyed;  /* mapped since the process's last survey */
    long long elsewhere;   /* the part of that which may be in objects that no survey has found */
    long long after_forks; /* in processes that may copy pages */
};

static struct mapped_sums add_up_class(const struct accounts *job, enum object_class type)
{
    struct mapped_sums sums = {0};

    for (size_t i = 0; i < job->count; i++) {
        const struct account *account = job->accounts[i];
        long long mapped = account->counted.sizes.mapped[type];
        long long unsurveyed = positive(mapped - account->surveyed[type]);

        /* New mappings may be of pages that it has already. */
        bool is_unsure = account->maps_unsurveyed && !account->is_survey_refused && mapped > FEW_LIBRARIES;
        sums.largest = greater(sums.largest, mapped - account->aliased[type] -
                                                 (is_unsure ? lesser(unsurveyed, mapped - FEW_LIBRARIES) : 0));
        sums.sum += mapped;
        sums.unsurveyed += unsurveyed;
        sums.elsewhere += account->maps_unsurveyed ? unsurveyed : 0;
        sums.after_forks += account->is_forked ? mapped : 0;
    }
    return sums;
}

static long long within_counter(long long bound, long long counter, long long proven)
{
    return greater(proven, counter < 0 ? bound : lesser(bound, counter));
}

/* A file's pages are the job's only while it maps them. */
static void update_files(struct accounts *job)
{
    struct class_account *files = &job->classes[OBJECT_FILE];
    struct mapped_sums sums = add_up_class(job, OBJECT_FILE);
    long long seen = job->objects[OBJECT_FILE].seen;

    files->held = lesser(greater(sums.largest, seen - files->unmapped), sums.sum);
    long long in_known_files = lesser(seen + sums.unsurveyed, job->objects[OBJECT_FILE].extent + sums.elsewhere);
    files->at_most = within_counter(lesser(sums.sum, in_known_files), job->wider.node.mapped, files->held);
    job->largest_files = greater(job->largest_files, sums.largest);
}

/* Of an object that has no name left, the kernel tells an ordinary user only what is mapped. Pages that were touched
 * and unmapped unseen count if the wider counter has risen by as much, and the job maps the object still. */
static void infer_hidden_pages(struct accounts *job)
{
    const struct object_reading *objects = &job->objects[OBJECT_SHARED];
    struct class_account *shared = &job->classes[OBJECT_SHARED];
    long long risen = job->wider.counters.shared - job->others_shared - objects->measured;
    long long tied = lesser(objects->extent, objects->seen + shared->hidden);

    if (job->wider.counters.shared >= 0 && shared->hidden > 0)
        shared->inferred = greater(shared->inferred, lesser(tied, risen));
    shared->inferred = lesser(shared->inferred, objects->extent);
}

static void update_objects(struct accounts *job, enum object_class type)
{
    const struct object_reading *objects = &job->objects[type];
    struct class_account *account = &job->classes[type];
    struct mapped_sums sums = add_up_class(job, type);
    long long of_others = lesser(objects->extent, objects->seen + account->hidden + account->dropped + sums.unsurveyed);

    account->held = greater(sums.largest, objects->measured + greater(objects->seen, account->inferred));
    account->at_most = objects->measured + objects->untied + of_others + sums.elsewhere;
    /* Huge pages of a private mapping are copied like any other, and stay in the one object. */
    if (type == OBJECT_HUGETLB)
        account->at_most = lesser(account->at_most + sums.after_forks,
                                  objects->measured + objects->untied + sums.sum + account->hidden);
    if (type == OBJECT_HUGETLB && job->wider.node.used_hugetlb > 0)
        account->at_most = lesser(account->at_most, job->wider.node.used_hugetlb);
    account->at_most = greater(account->at_most, account->held);
    account->measured = objects->measured;
}

void update_classes(struct accounts *job)
{
    struct class_account *shared = &job->classes[OBJECT_SHARED];
    const struct wider_reading *wider = &job->wider;

    update_files(job);
    update_objects(job, OBJECT_HUGETLB);
    infer_hidden_pages(job);
    update_objects(job, OBJECT_SHARED);
    if (wider->counters.shared < 0)
        return;
    /* Holes may have been punched in what ended processes left. The node's counter leaves out what is swapped. */
    long long on_node = wider->node.swapped_out_ever > 0 ? PAPIMEM_UNKNOWN : wider->node.shared;
    if (on_node >= 0 && shared->held > on_node + tolerance(job))
        shared->held = greater(on_node, job->objects[OBJECT_SHARED].measured);
    if (wider->is_own) {
        const struct object_reading *objects = &job->objects[OBJECT_SHARED];

        shared->held = greater(shared->held, wider->counters.shared - job->others_shared);
        /* What the job wrote is charged to its cgroup. So it is held already, unless it was taken to be others'. */
        shared->at_most = shared->held + objects->untied - positive(objects->written - positive(job->others_shared));
    } else {
        job->others_shared = lesser(job->others_shared, wider->counters.shared - shared->held);

        shared->at_most =
            within_counter(shared->at_most + positive(job->unexplained_writes - job->objects[OBJECT_SHARED].untied),
                           on_node, shared->held);
    }
    job->shared_movement = wider->counters.shared - shared->measured - job->shared_at_survey;
}

void end_survey(struct accounts *job, bool is_whole)
{
    for (int type = 0; type < OBJECT_CLASSES; type++) {
        struct class_account *account = &job->classes[type];
        const struct object_reading *objects = &job->objects[type];

        account->unmapped = 0;
        /* What objects have gone may have been the very ones that held it. */
        account->inferred = positive(account->inferred - positive(account->extent - objects->extent));
        account->extent = objects->extent;
        account->hidden = is_whole ? lesser(account->hidden, objects->extent) : account->hidden;
        account->dropped = is_whole ? lesser(account->dropped, objects->extent) : account->dropped;
    }
    const struct object_reading *shared = &job->objects[OBJECT_SHARED];
    long long beyond = job->wider.counters.shared - job->others_shared - shared->measured - shared->extent;
    job->others_share |= is_whole && beyond > job->unexplained_writes + shared->untied + 4 * tolerance(job);
    job->shared_at_survey = job->wider.counters.shared - shared->measured;
    job->shared_movement = 0;
}
