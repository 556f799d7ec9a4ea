/* Writes and the growth of files are not read at one moment, so each waits for the other. This ends the wait. */
#include "common/bounds.h"
#include "recorder/sampler/sampler.h"

/* File times lag by a clock tick. */
enum { CLOCK_LAG = 20000 };

long long file_time(void)
{
    return pmm_nanoseconds(CLOCK_REALTIME) / 1000 - CLOCK_LAG;
}

/* When it was first seen, some of the job's writes to it may not have been read yet. */
static void settle_old_file(const struct sampler *sampler, struct object *file)
{
    long long own = file->own_less_writes + sampler->accounts.all_writes;

    if (file->bytes >= 0)
        file->older_bytes = lesser(file->older_bytes, positive(file->bytes - own));
    if (sampler->pace.last_tick - file->unsettled_since > WRITES_LAG)
        file->unsettled_since = 0;
}

/* Files are measured after the writes are read. What those have not explained by now was not written. */
static void forget_old_growth(struct sampler *sampler)
{
    const struct object_table *table = &sampler->survey.objects;

    for (size_t i = 0; i < table->count; i++) {
        if (table->objects[i]->unsettled_since)
            settle_old_file(sampler, table->objects[i]);
    }
    for (size_t i = 0; i < sampler->accounts.count; i++) {
        struct job_process *member = member_at(sampler, i);

        if (member->account.file_growth > 0 && !member->account.has_ended &&
            sampler->pace.last_tick - member->holdings.grew_at > WRITES_LAG)
            member->account.file_growth = 0;
    }
}

void forget_old_writes(struct sampler *sampler)
{
    struct survey_state *survey = &sampler->survey;
    struct accounts *job = &sampler->accounts;
    long long now = file_time();

    forget_old_growth(sampler);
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
