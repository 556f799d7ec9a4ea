#include "recorder/sampler/regions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/array.h"
#include "common/bounds.h"
#include "substrate/job.h"

/* A region in a hot loop changes at every tick. After its first spans, what is not news waits its turn. */
enum { EAGER_SPANS = 16, LEAST_WAIT = 1000000, WAIT_PER_REGION = 100000, NEWS_DIVISOR = 64, READ_ATTEMPTS = 100 };
enum { SLIGHT_DIVISOR = 100, SLIGHT_BYTES = 1 << 20 };

struct logged_region {
    struct record record;
    long long time;
    long long closings;
    long long spans;
    long long sampled_peak;
};

/* False if the writer was at work throughout; it may have been stopped there, or killed. */
static bool copy_settled(void *copy, const void *original, size_t size, const atomic_uint *version)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        unsigned before = atomic_load(version);

        memcpy(copy, original, size);
        atomic_thread_fence(memory_order_acquire);
        if (before % 2 == 0 && before == atomic_load(version))
            return true;
    }
    return false;
}

static long long log_name(struct region_reader *reader, const char *name)
{
    log_record(reader->log,
               &(struct record){RECORD_NAME, .process = reader->process, .region = reader->name_count, .text = name});
    return reader->name_count++;
}

/* The marks are in reach of a program's stray pointers, so nothing in them is trusted. */
static void log_new_names(struct region_reader *reader)
{
    const struct marks *marks = reader->marks;
    size_t count = atomic_load(&marks->region_count);

    while (reader->count < count && reader->count < MARKED_REGIONS) {
        struct logged_region *logged = pmm_extend(&reader->logged, reader->count, sizeof *logged);
        size_t offset = marks->slots[reader->count].region.name;
        char name[MARK_NAME_SIZE] = "";

        if (!logged)
            return;
        if (offset <= MARK_NAMES_SIZE - MARK_NAME_SIZE)
            memccpy(name, marks->names + offset, '\0', sizeof name - 1);
        logged->record.region = log_name(reader, name);
        logged->record.begin = logged->sampled_peak = RECORD_NONE;
        reader->count++;
    }
}

static long long number_of(const struct region_reader *reader, int32_t region)
{
    if (region >= 0 && (size_t)region < reader->count)
        return reader->logged[region].record.region;
    return reader->enclosing_name ? reader->enclosing.region : RECORD_NONE;
}

static size_t thread_count(const struct region_reader *reader)
{
    return reader->marks ? (size_t)lesser(reader->marks->thread_count, MARKED_THREADS) : 0;
}

static bool has_region_of_main(const struct region_reader *reader)
{
    for (size_t i = 0; i < thread_count(reader); i++) {
        if (reader->marks->threads[i].id == reader->pid)
            return reader->marks->threads[i].innermost != NO_MARK;
    }
    return false;
}

/* A thread that never marks works for the region that is open, as those of OpenMP do; but not the main one.
 * From a PID namespace, the threads' ids tell nothing. */
static bool main_grows_outside(struct region_reader *reader, long long faults)
{
    long long before = reader->main_faults;

    return thread_count(reader) > 0 && reader->marks->process.innermost != NO_MARK && !has_region_of_main(reader) &&
           pmm_read_thread_faults(reader->pid, reader->marks->threads[0].id, &(long long){0}) == PAPI_OK &&
           pmm_read_thread_faults(reader->pid, reader->pid, &reader->main_faults) == PAPI_OK &&
           2 * (reader->main_faults - before) > faults;
}

struct marks_view view_marks(struct region_reader *reader)
{
    const struct marks *marks = reader->marks;
    struct marked_process process;

    if (!marks || marks->magic != MARKS_MAGIC)
        return (struct marks_view){number_of(reader, NO_MARK), 0, number_of(reader, NO_MARK)};
    copy_settled(&process, &marks->process, sizeof process, &marks->version);
    const struct marked_thread *growing = reader->growing_thread ? &marks->threads[reader->growing_thread - 1] : NULL;
    int32_t of_growing = growing && growing->id ? growing->innermost : NO_MARK;
    log_new_names(reader);
    if (of_growing != NO_MARK || (reader->grows_outside && !has_region_of_main(reader))) {
        process.innermost = of_growing;
        process.rise_region = process.rise_is_sure ? process.rise_region : of_growing;
    }
    return (struct marks_view){number_of(reader, process.innermost),
                               lesser(positive(process.high_water_mark), RECORD_NUMBER_LIMIT),
                               number_of(reader, process.rise_region)};
}

static bool threads_differ(const struct marks *marks, size_t count)
{
    int32_t first = NO_MARK;

    for (size_t i = 0; i < count; i++) {
        int32_t innermost = marks->threads[i].id ? marks->threads[i].innermost : NO_MARK;

        if (innermost != NO_MARK && first != NO_MARK && innermost != first)
            return true;
        first = first == NO_MARK ? innermost : first;
    }
    return false;
}

void find_growing_thread(struct region_reader *reader, long long faults)
{
    size_t count = thread_count(reader);
    long long most = faults / (long long)(2 * count + 1);

    reader->grows_outside = main_grows_outside(reader, faults);
    reader->growing_thread *= !reader->grows_outside;
    if (reader->grows_outside || !threads_differ(reader->marks, count))
        return;
    while (reader->thread_count < count && pmm_extend(&reader->thread_faults, reader->thread_count, sizeof(long long)))
        reader->thread_count++;
    for (size_t i = 0; i < reader->thread_count; i++) {
        long long before = reader->thread_faults[i];
        int id = reader->marks->threads[i].id;

        if (id <= 0 || pmm_read_thread_faults(reader->pid, id, &reader->thread_faults[i]) != PAPI_OK)
            continue;
        /* Its place may have been another thread's. */
        long long taken = reader->thread_faults[i] - (reader->thread_faults[i] < before ? 0 : before);
        if (taken > most) {
            most = taken;
            reader->growing_thread = i + 1;
        }
    }
}

/* `marked` is the highest high-water mark that the process's own marks have read. */
static struct record describe(const struct region_reader *reader, const struct marked_region *region,
                              struct logged_region *logged, const struct process_sighting *sighting, long long marked)
{
    bool open = region->depth > 0;
    bool exact = !open && region->risen_to > 0;
    long long ceiling = region->ceiling;

    if (open && region->opened_at <= sighting->began) {
        ceiling = greater(sighting->high_water_mark, marked);
        bool rose = ceiling > region->mark_at_opening;

        logged->sampled_peak = greater(logged->sampled_peak, rose ? ceiling : sighting->resident);
        exact = rose && sighting->is_last && sighting->high_water_mark != RECORD_NONE;
    }
    long long peak = greater(logged->sampled_peak, region->risen_to > 0 ? region->risen_to : RECORD_NONE);
    peak = greater(peak, region->peak);
    exact = exact && peak >= ceiling && sighting->error <= greater(SLIGHT_BYTES, peak / SLIGHT_DIVISOR);
    long long of_command = reader->marks->process.command_peak;
    /* A forked child need not close what its parent opened. */
    bool is_over = !open || (sighting->is_last && region->is_inherited);
    return (struct record){RECORD_REGION,
                           .process = reader->process,
                           .region = logged->record.region,
                           .calls = region->calls,
                           .duration = region->time_open / 1000,
                           .resident = greater(peak, of_command > 0 ? of_command : RECORD_NONE),
                           .exact = exact && of_command <= 0,
                           .gained = region->closings > 1 ? positive(region->gained) : RECORD_NONE,
                           .begin = is_over ? RECORD_NONE : log_time(reader->log, region->opened_at / 1000)};
}

static void log_region(const struct region_reader *reader, size_t index, const struct process_sighting *sighting,
                       long long marked)
{
    const struct marked_slot *slot = &reader->marks->slots[index];
    struct logged_region *logged = &reader->logged[index];
    const struct record *old = &logged->record;
    struct log *log = reader->log;
    struct marked_region region;

    if ((!copy_settled(&region, &slot->region, sizeof region, &slot->version) && !sighting->is_last) ||
        region.calls <= 0)
        return;
    struct record new = describe(reader, &region, logged, sighting, marked);
    bool closed = region.closings != logged->closings;
    bool changed = closed || new.calls != old->calls || new.resident != old->resident || new.exact != old->exact;
    bool is_news = new.begin != old->begin || (closed && logged->spans < EAGER_SPANS) ||
                   new.resident - new.resident / NEWS_DIVISOR > old->resident;
    bool is_due =
        sighting->is_last || log->tick - logged->time > LEAST_WAIT + WAIT_PER_REGION * (long long)reader->count;
    if (!is_news && !(changed && is_due))
        return;

    if (closed) {
        long long begin = old->begin != RECORD_NONE ? old->begin : log_time(log, region.last_begin / 1000);

        log_record(log, &(struct record){RECORD_SPAN, .process = new.process, .region = new.region, .begin = begin,
                                         .time = log_time(log, region.last_end / 1000)});
        logged->spans++;
    }
    log_record(log, &new);
    logged->record = new;
    logged->time = log->tick;
    logged->closings = region.closings;
}

void log_regions(struct region_reader *reader, const struct process_sighting *sighting)
{
    long long marked = view_marks(reader).high_water_mark;

    for (size_t i = 0; i < reader->count; i++)
        log_region(reader, i, sighting, marked);
}

void replace_marks(struct region_reader *reader, const struct marks *next)
{
    if (reader->marks)
        munmap((void *)reader->marks, sizeof *reader->marks);
    free(reader->logged);
    free(reader->thread_faults);
    reader->marks = next;
    reader->logged = NULL;
    reader->thread_faults = NULL;
    reader->count = reader->thread_count = reader->growing_thread = 0;
}

void replace_enclosing(struct region_reader *reader, const char *name, long long time, long long peak)
{
    struct record *region = &reader->enclosing;
    long long now = log_time(reader->log, time);

    if (name && reader->enclosing_name && strcmp(name, reader->enclosing_name) == 0)
        return;
    if (reader->enclosing_name) {
        log_record(reader->log, &(struct record){RECORD_SPAN, .process = reader->process, .region = region->region,
                                                 .begin = region->begin, .time = now});
        region->duration = now - region->begin;
        region->resident = peak;
        region->begin = RECORD_NONE;
        log_record(reader->log, region);
    }
    free(reader->enclosing_name);
    reader->enclosing_name = name ? strdup(name) : NULL;
    if (!reader->enclosing_name)
        return;
    *region = (struct record){RECORD_REGION,        .process = reader->process, .region = log_name(reader, name),
                              .calls = 1,           .resident = RECORD_NONE,    .begin = now,
                              .gained = RECORD_NONE};
    log_record(reader->log, region);
}
