/* Files in tmpfs that were written and closed between two surveys. They are the job's if they changed while it wrote,
 * and together are about as much as it wrote. If others use tmpfs too, the job must also have been seen to, or
 * work in their folder. Otherwise they only may be. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "recorder/sampler/sampler.h"

/* File times lag by a clock tick, and a child's writes show only once its parent has waited for it. */
enum { CLOCK_LAG = 20000, WRITES_LAG = 200000, SLACK_DIVISOR = 16, LEAST_PART = 3, MOST_LEFT_OUT = 8 };

struct changed_files {
    struct sampler *sampler;
    struct object **files; /* largest first */
    size_t count;
};

long long file_time(void)
{
    return pmm_nanoseconds(CLOCK_REALTIME) / 1000 - CLOCK_LAG;
}

static long long unexplained_bytes(const struct object *object)
{
    return object->bytes - (object->tie == TIE_WRITTEN ? object->explained : 0);
}

/* A file that the job has renamed is found again here too. A link or a second mount shows one file twice. */
static void note_changed_file(const struct object_sighting *sighting, void *context)
{
    struct changed_files *changed = context;
    struct object *object = sighting->bytes > 0 ? take_sighting(changed->sampler, sighting, 0) : NULL;

    if (!object || object->is_listed || object->tie == TIE_WHOLE || unexplained_bytes(object) <= 0)
        return;
    object->is_listed = true;
    APPEND(changed->files, changed->count, object);
}

static int by_unexplained(const void *left, const void *right)
{
    return COMPARE(unexplained_bytes(*(struct object *const *)right), unexplained_bytes(*(struct object *const *)left));
}

/* Goes through the files that fit the writes, but for one. Returns what they hold, less the page that each may have
 * been rounded up by. */
static long long fit(const struct changed_files *changed, size_t left_out, bool claim)
{
    const struct accounts *job = &changed->sampler->accounts;
    long long room = job->unexplained_writes + job->unexplained_writes / SLACK_DIVISOR;
    long long sum = 0;

    for (size_t i = 0; i < changed->count; i++) {
        struct object *file = changed->files[i];
        long long bytes = positive(unexplained_bytes(file) - job->rules.page_size / 2);

        if (i == left_out || sum + bytes > room)
            continue;
        sum += bytes;
        file->explained = claim ? file->bytes : file->explained;
        file->tie = claim ? TIE_WRITTEN : file->tie;
    }
    return sum;
}

/* Files and writes are not read at one moment, so the job's own may differ by the one that it is writing. */
static bool is_off_by_more_than_a_file(const struct changed_files *changed, long long writes)
{
    long long difference = -writes;

    for (size_t i = 0; i < changed->count; i++)
        difference += unexplained_bytes(changed->files[i]);
    return llabs(difference) > unexplained_bytes(changed->files[0]) + tolerance(&changed->sampler->accounts);
}

static void claim_working_folder(const struct changed_files *changed, const struct job_process *writer)
{
    struct accounts *job = &changed->sampler->accounts;
    struct changed_files inside = {.sampler = changed->sampler};
    long long writes = lesser(writer->account.unexplained_writes, job->unexplained_writes);
    char folder[PATH_MAX];

    if (writes <= tolerance(job) / 4 ||
        !pmm_read_memory_folder(writer->watch.pid, &changed->sampler->survey.mounts, folder, sizeof folder))
        return;
    for (size_t i = 0; i < changed->count; i++) {
        if (strncmp(changed->files[i]->path, folder, strlen(folder)) == 0 && unexplained_bytes(changed->files[i]) > 0)
            APPEND(inside.files, inside.count, changed->files[i]);
    }
    if (inside.count > 0 && !is_off_by_more_than_a_file(&inside, writes))
        job->unexplained_writes = positive(job->unexplained_writes - fit(&inside, SIZE_MAX, true));
    free(inside.files);
}

/* A neighbour's file may fit too, but then the sum is further off. */
static void claim_files(const struct changed_files *changed)
{
    struct accounts *job = &changed->sampler->accounts;
    size_t best = SIZE_MAX;
    long long best_sum = fit(changed, best, false);

    for (size_t i = 0; i < changed->count && i < MOST_LEFT_OUT; i++) {
        long long sum = fit(changed, i, false);

        if (llabs(sum - job->unexplained_writes) < llabs(best_sum - job->unexplained_writes)) {
            best = i;
            best_sum = sum;
        }
    }
    /* Writes to a pipe can match a neighbour's files by chance. */
    bool is_close = best_sum >= job->unexplained_writes - job->unexplained_writes / SLACK_DIVISOR &&
                    fit(changed, SIZE_MAX, false) == best_sum;
    if (changed->sampler->survey.has_seen_writer && best_sum >= job->unexplained_writes / LEAST_PART)
        job->unexplained_writes = positive(job->unexplained_writes - fit(changed, best, true));
    else
        job->others_share |= !is_close && is_off_by_more_than_a_file(changed, job->unexplained_writes);
    long long rest = job->unexplained_writes;
    for (size_t i = 0; i < changed->count; i++) {
        struct object *file = changed->files[i];

        if (file->tie == TIE_NONE)
            rest -= file->explained = is_close ? file->bytes : lesser(file->bytes, positive(rest));
        file->fits_writes = is_close;
    }
}

void find_written_files(struct sampler *sampler)
{
    struct survey_state *survey = &sampler->survey;
    struct accounts *job = &sampler->accounts;
    struct changed_files changed = {.sampler = sampler};

    /* What this survey has found open explains some of the writes. */
    update_accounts(job);
    if (job->unexplained_writes > tolerance(job) / 4 || survey->has_lost_names)
        pmm_visit_memory_files(&survey->mounts, greater(survey->began, survey->writes_began - WRITES_LAG),
                               &(struct object_visitor){note_changed_file, NULL, &changed});
    if (changed.count > 0) {
        qsort(changed.files, changed.count, sizeof(struct object *), by_unexplained);
        for (size_t i = 0; i < job->count; i++)
            claim_working_folder(&changed, member_at(sampler, i));
        claim_files(&changed);
    }
    for (size_t i = 0; i < changed.count; i++)
        changed.files[i]->is_listed = false;
    free(changed.files);
    survey->last_write = job->has_new_writes ? file_time() : survey->last_write;
    survey->writes_began = greater(survey->writes_began, file_time() - WRITES_LAG);
    /* What no file explains by then went elsewhere. */
    long long elsewhere = changed.count > 0 ? 0 : positive(job->unexplained_writes - tolerance(job) / 4);
    job->unexplained_writes -= elsewhere;
    survey->forgotten_writes += lesser(elsewhere, job->objects[OBJECT_SHARED].written);
    job->has_new_writes = false;
}

void forget_old_writes(struct sampler *sampler)
{
    struct survey_state *survey = &sampler->survey;
    struct accounts *job = &sampler->accounts;
    long long now = file_time();

    if (job->unexplained_writes > 0 && !job->has_new_writes && now - survey->last_write > WRITES_LAG) {
        survey->forgotten_writes += job->unexplained_writes;
        job->unexplained_writes = 0;
        /* Nothing has spoken against the files that fit. */
        for (size_t i = 0; i < survey->objects.count && !job->others_share; i++) {
            struct object *file = survey->objects.objects[i];

            file->tie = file->fits_writes && file->tie == TIE_NONE ? TIE_WRITTEN : file->tie;
        }
    }
    /* The writes that this tick reads were made since the last. */
    if (job->unexplained_writes == 0 && !survey->has_lost_names)
        survey->writes_began = now - (sampler->now - sampler->pace.last_tick);
}
