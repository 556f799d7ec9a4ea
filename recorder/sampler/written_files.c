/* Files in tmpfs that were written and closed between two surveys. They are the job's if they changed while it wrote,
 * and together are about as much as it wrote. If others use tmpfs too, the job must also work in their folder, or have
 * been seen to write there. Otherwise they only may be. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "common/hash.h"
#include "recorder/sampler/sampler.h"

enum { SLACK_DIVISOR = 16, LEAST_PART = 3, MOST_LEFT_OUT = 8 };

struct changed_files {
    struct sampler *sampler;
    struct object **files; /* largest first */
    size_t count;
};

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

/* Marks the files that fit the writes, but for one. Returns what they hold, less the page that each may have been
 * rounded up by. */
static long long fit(const struct changed_files *changed, size_t left_out)
{
    const struct accounts *job = &changed->sampler->accounts;
    long long room = job->unexplained_writes + job->unexplained_writes / SLACK_DIVISOR;
    long long sum = 0;

    for (size_t i = 0; i < changed->count; i++) {
        struct object *file = changed->files[i];
        long long bytes = positive(unexplained_bytes(file) - job->rules.page_size / 2);

        file->fits_writes = i != left_out && sum + bytes <= room;
        sum += file->fits_writes ? bytes : 0;
    }
    return sum;
}

/* A neighbour's file may fit too, but then the sum is further off. Returns the one to leave out, or SIZE_MAX. */
static size_t find_misfit(const struct changed_files *changed)
{
    long long writes = changed->sampler->accounts.unexplained_writes;
    size_t best = SIZE_MAX;
    long long least_error = llabs(fit(changed, best) - writes);

    for (size_t i = 0; i < changed->count && i < MOST_LEFT_OUT; i++) {
        long long error = llabs(fit(changed, i) - writes);

        best = error < least_error ? i : best;
        least_error = lesser(error, least_error);
    }
    return best;
}

/* Those that fit become the job's, and explain `bytes` of its writes. */
static void claim(const struct changed_files *changed, long long bytes)
{
    struct accounts *job = &changed->sampler->accounts;

    for (size_t i = 0; i < changed->count; i++) {
        struct object *file = changed->files[i];

        file->explained = file->fits_writes ? file->bytes : file->explained;
        file->tie = file->fits_writes ? TIE_WRITTEN : file->tie;
    }
    job->unexplained_writes = positive(job->unexplained_writes - bytes);
}

/* Files and writes are not read at one moment, so the job's own may differ by the one that it is writing. */
static bool is_off_by_more_than_a_file(const struct changed_files *changed, long long writes)
{
    long long difference = -writes;
    long long largest = 0;

    for (size_t i = 0; i < changed->count; i++) {
        difference += unexplained_bytes(changed->files[i]);
        largest = greater(largest, unexplained_bytes(changed->files[i]));
    }
    return llabs(difference) > largest + tolerance(&changed->sampler->accounts);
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
        claim(&inside, fit(&inside, SIZE_MAX));
    free(inside.files);
}

/* Stands for the folder right below the file system's root that the file is in, or else for that root. */
static uint64_t hash_top_folder(const struct memory_mounts *mounts, const char *path)
{
    size_t root = 0;

    for (size_t i = 0; i < mounts->count; i++) {
        size_t length = strlen(mounts->mounts[i].folder);

        if (length > root && strncmp(path, mounts->mounts[i].folder, length) == 0 && path[length] == '/')
            root = length;
    }
    const char *end = strchr(path + root + 1, '/');
    return pmm_hash_text(HASH_START, path, end ? (size_t)(end - path) : root);
}

static bool is_written_folder(const struct survey_state *survey, uint64_t folder)
{
    for (size_t i = 0; i < survey->written_folder_count && i < FOLDERS_KEPT; i++) {
        if (survey->written_folders[i] == folder)
            return true;
    }
    return false;
}

void note_written_folder(struct survey_state *survey, const char *path)
{
    uint64_t folder = hash_top_folder(&survey->mounts, path);

    if (!is_written_folder(survey, folder))
        survey->written_folders[survey->written_folder_count++ % FOLDERS_KEPT] = folder;
}

static void claim_written_folders(const struct changed_files *changed)
{
    const struct survey_state *survey = &changed->sampler->survey;
    struct changed_files inside = {.sampler = changed->sampler};

    for (size_t i = 0; i < changed->count; i++) {
        struct object *file = changed->files[i];

        if (unexplained_bytes(file) > 0 && is_written_folder(survey, hash_top_folder(&survey->mounts, file->path)))
            APPEND(inside.files, inside.count, file);
    }
    long long sum = fit(&inside, find_misfit(&inside));
    if (sum >= changed->sampler->accounts.unexplained_writes / LEAST_PART)
        claim(&inside, sum);
    free(inside.files);
}

/* Writes to a pipe can match a neighbour's files by chance, so these are only in the range for now. */
static void weigh_other_files(const struct changed_files *changed)
{
    struct accounts *job = &changed->sampler->accounts;
    long long rest = job->unexplained_writes;
    bool is_close = find_misfit(changed) == SIZE_MAX && fit(changed, SIZE_MAX) >= rest - rest / SLACK_DIVISOR;

    job->others_share |= !is_close && is_off_by_more_than_a_file(changed, rest);
    for (size_t i = 0; i < changed->count; i++) {
        struct object *file = changed->files[i];

        file->fits_writes &= is_close;
        if (file->tie == TIE_NONE)
            rest -= file->explained = file->fits_writes ? file->bytes : lesser(file->bytes, positive(rest));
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
        claim_written_folders(&changed);
        weigh_other_files(&changed);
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
