/* The four calls of the high-level API. */
#include <errno.h>
#include <string.h>

#include "components/memory/marks.h"
#include "components/memory/regions.h"
#include "framework/errors.h"
#include "framework/high_level/session.h"
#include "substrate/substrate.h"

/* Regions from papimem_region_begin lie among ours, and have no tally. */
static struct open_region *measured_from(struct open_region *region)
{
    while (region && !region->tally)
        region = region->outer;
    return region;
}

/* The counters are read last, so that they see little of our own work. */
static struct outcome start_measuring(struct worker *worker, struct open_region *region, const struct tally *parent,
                                      struct level level)
{
    const struct choice *choice = worker->choice;
    struct outcome result = worker->metering ? SUCCESS : pmm_start_metering(worker);

    region->tally = NULL;
    if (result.code != PAPI_OK || !choice->wants_output)
        return result;
    pmm_lock(&worker->lock);
    struct tally *tally = pmm_tally_for(&worker->ledger, choice, region->name, parent);
    pmm_unlock(&worker->lock);
    if (!tally)
        return outcome(PAPI_ENOMEM, NULL);
    if (choice->has_level_deltas)
        result = pmm_add_level(level, choice, region->figures);
    if (result.code == PAPI_OK)
        result = pmm_read_meter(&worker->meter, choice, region->figures);
    region->tally = result.code == PAPI_OK ? tally : NULL;
    return result;
}

/* A forked child is inside its parent's open regions, and measures them from its own first call. */
static struct outcome find_worker(struct worker **worker)
{
    struct worker *inherited = *worker = pmm_own_worker();

    if (!inherited || inherited->epoch == pmm_substrate.process_epoch())
        return SUCCESS;
    pmm_stop_metering(inherited);
    struct outcome result = pmm_new_worker(worker);
    struct open_region *innermost = pmm_innermost_region();
    struct open_region *region = innermost;
    while (region && region->outer)
        region = region->outer;
    for (const struct tally *parent = NULL; region; region = region == innermost ? NULL : region->inner) {
        if (result.code != PAPI_OK)
            region->tally = NULL;
        if (region->tally) {
            result = start_measuring(*worker, region, parent, pmm_read_level());
            parent = region->tally;
        }
    }
    return result;
}

static struct outcome begin_region(struct worker *worker, const char *name)
{
    struct outcome result = worker ? SUCCESS : pmm_new_worker(&worker);
    struct open_region *region;
    struct level level = {0};

    if (result.code != PAPI_OK)
        return result;
    if (pmm_marks_wanted() || worker->choice->has_level_deltas)
        level = pmm_read_level();
    result = pmm_open_region(name, pmm_columns(worker->choice), level, &region);
    if (result.code != PAPI_OK)
        return result;
    const struct open_region *outer = worker->choice->wants_output ? measured_from(region->outer) : NULL;
    result = start_measuring(worker, region, outer ? outer->tally : NULL, level);
    if (result.code != PAPI_OK)
        pmm_close_region(level);
    return result;
}

static struct outcome measure(const struct worker *worker, const struct open_region *region, long long *row,
                              struct level *level)
{
    const struct choice *choice = worker->choice;
    struct outcome result = pmm_read_meter(&worker->meter, choice, row);

    if (choice->has_levels || pmm_marks_wanted())
        *level = pmm_read_level();
    if (result.code == PAPI_OK)
        result = pmm_add_level(*level, choice, row);
    for (size_t column = 0; result.code == PAPI_OK && column < pmm_columns(choice); column++) {
        if (!pmm_is_instant(choice, column))
            row[column] -= region->figures[column];
    }
    return result;
}

static struct outcome read_region(struct worker *worker, const char *name)
{
    const struct open_region *region = pmm_innermost_region();
    long long row[MOST_COLUMNS] = {0};

    while (region && strcmp(region->name, name) != 0)
        region = region->outer;
    if (!region)
        return outcome(PAPI_ENOTRUN, "no region of that name is open in this thread");
    if (!worker || !region->tally)
        return SUCCESS;
    struct outcome result = measure(worker, region, row, &(struct level){0});
    pmm_lock(&worker->lock);
    if (result.code == PAPI_OK && !pmm_enter_read(&worker->ledger, region->tally, worker->choice, row))
        result = outcome(PAPI_ENOMEM, NULL);
    pmm_unlock(&worker->lock);
    return result;
}

/* The region ends even if its figures cannot be had, or no outer one could end either. */
static struct outcome end_region(struct worker *worker, const char *name)
{
    long long row[MOST_COLUMNS] = {0};
    struct level level = {0};
    struct open_region *region;
    struct outcome result = pmm_region_to_close(name, &region);

    if (result.code != PAPI_OK)
        return result;
    if (!worker || !region->tally)
        return pmm_end_unmeasured_region(name);
    result = measure(worker, region, row, &level);
    pmm_lock(&worker->lock);
    if (result.code == PAPI_OK)
        pmm_enter_call(region->tally, worker->choice, row);
    pmm_unlock(&worker->lock);
    pmm_close_region(level);
    return result;
}

static struct outcome stop(struct worker *worker, const char *name)
{
    (void)name;
    if (!worker || !worker->metering)
        return outcome(PAPI_ENOEVNT, "this thread has begun no region since it last stopped");
    if (worker->choice->wants_output ? measured_from(pmm_innermost_region()) : pmm_innermost_region())
        return outcome(PAPI_EISRUN, "a region is still open in this thread");
    pmm_stop_metering(worker);
    return SUCCESS;
}

static int call(struct outcome (*action)(struct worker *worker, const char *name), const char *name)
{
    int saved_errno = errno;
    struct worker *worker = NULL;
    struct outcome result = pmm_check_region_name(name);

    if (result.code == PAPI_OK)
        result = find_worker(&worker);
    if (result.code == PAPI_OK)
        result = action(worker, name);
    if (result.code == PAPI_OK)
        errno = saved_errno;
    return pmm_report(result);
}

int PAPI_hl_region_begin(const char *name)
{
    return call(begin_region, name);
}

int PAPI_hl_read(const char *name)
{
    return call(read_region, name);
}

int PAPI_hl_region_end(const char *name)
{
    return call(end_region, name);
}

int PAPI_hl_stop(void)
{
    return call(stop, "");
}
