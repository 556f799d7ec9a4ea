#include "recorder/holders/holders.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/clock.h"
#include "recorder/holders/pictures/picture.h"

/* A process is pictured if it holds at least this part of the job. */
enum { SMALLEST_PART = 1024, MOST_ATTEMPTS = 3 };

struct holders {
    bool stacks;
    long long origin;
    struct holder_names names;
    struct subject **subjects; /* by pid */
    size_t count;
    size_t swept_count;
};

struct holders *holders_open(bool stacks)
{
    struct holders *holders = cli_allocated(calloc(1, sizeof *holders));

    holders->stacks = stacks;
    return holders;
}

void holders_begin(struct holders *holders, long long origin, record_writer_t write, void *context)
{
    holders->origin = origin;
    holders->names.write = write;
    holders->names.context = context;
}

static long long time_of(const struct holders *holders, long long nanoseconds)
{
    return positive(nanoseconds / 1000 - holders->origin);
}

static long long now(const struct holders *holders)
{
    return time_of(holders, pmm_nanoseconds(CLOCK_MONOTONIC));
}

static size_t place_of(const struct holders *holders, pid_t pid)
{
    size_t low = 0;

    for (size_t high = holders->count; low < high;) {
        size_t middle = (low + high) / 2;

        if (holders->subjects[middle]->process.pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct subject *subject_of(struct holders *holders, pid_t pid)
{
    size_t place = place_of(holders, pid);

    if (place < holders->count && holders->subjects[place]->process.pid == pid)
        return holders->subjects[place];
    struct subject *subject = cli_allocated(calloc(1, sizeof *subject));
    subject->process = (struct pictured_process){.number = RECORD_NONE, .pid = pid};
    APPEND(holders->subjects, holders->count, subject);
    memmove(holders->subjects + place + 1, holders->subjects + place, (holders->count - 1 - place) * sizeof(void *));
    return holders->subjects[place] = subject;
}

static void drop_subject(struct holders *holders, size_t place)
{
    release_table(holders->subjects[place]);
    free(holders->subjects[place]->written.holdings);
    free(holders->subjects[place]);
    memmove(holders->subjects + place, holders->subjects + place + 1, (--holders->count - place) * sizeof(void *));
}

static void write_derived(struct holders *holders, struct subject *subject, enum picture_type type)
{
    struct picture picture = {0};

    if (!subject->lacks_sampler && derive_picture(&holders->names, subject, type, &picture)) {
        long long time =
            type == PICTURE_OF_OWN_PEAK ? time_of(holders, head_of_table(subject).peak_time) : now(holders);
        type = head_of_table(subject).has_exited ? PICTURE_OF_OWN_PEAK : type;
        write_picture(&holders->names, subject, &picture, type, lesser(time, now(holders)));
    }
    free(picture.holdings);
}

/* A process may share its table and end before the sampler has met it. */
static void drop_unmet(struct holders *holders)
{
    if (holders->count < 2 * holders->swept_count + 256)
        return;
    for (size_t i = holders->count; i-- > 0;) {
        const struct pictured_process *process = &holders->subjects[i]->process;

        if (process->number == RECORD_NONE && kill(process->pid, 0) != 0 && errno == ESRCH)
            drop_subject(holders, i);
    }
    holders->swept_count = holders->count;
}

bool holders_attach(struct holders *holders, pid_t pid, const void *memory, size_t size)
{
    if (size < sizeof(struct stack_table)) {
        munmap((void *)memory, size);
        return false;
    }
    drop_unmet(holders);
    struct subject *subject = subject_of(holders, pid);
    if (subject->process.number != RECORD_NONE)
        write_derived(holders, subject, PICTURE_OF_OWN_PEAK);
    release_table(subject);
    subject->table = memory;
    subject->table_size = size;
    bool lacked_sampler = subject->lacks_sampler;
    subject->lacks_sampler = false;
    return lacked_sampler;
}

static void picture_subject(struct holders *holders, const struct memory_mounts *mounts, struct subject *subject,
                            long long job_bytes)
{
    struct picture picture = {0};
    enum picture_type type;
    long long time;

    /* The pages of a large block that came or went meanwhile would be taken for nobody's. */
    for (int attempt = 1;; attempt++) {
        uint32_t changes = head_of_table(subject).large_changes;

        write_derived(holders, subject, PICTURE_OF_OWN_PEAK);
        time = now(holders);
        if (!measure_picture(&holders->names, mounts, subject, job_bytes, &picture, &type))
            return;
        if (attempt == MOST_ATTEMPTS || head_of_table(subject).large_changes == changes)
            break;
        free(picture.holdings);
        picture = (struct picture){0};
    }
    subject->lacks_sampler = type == PICTURE_PLAIN;
    write_picture(&holders->names, subject, &picture,
                  holders->stacks && subject->lacks_sampler ? PICTURE_WITHOUT_SAMPLER : type, time);
}

void holders_take_picture(struct holders *holders, const struct memory_mounts *mounts,
                          const struct pictured_process *processes, size_t count)
{
    long long job_bytes = 0;

    for (size_t i = 0; i < count; i++)
        job_bytes += positive(processes[i].anonymous);
    for (size_t i = 0; i < count; i++) {
        if (processes[i].anonymous <= job_bytes / SMALLEST_PART)
            continue;
        struct subject *subject = subject_of(holders, processes[i].pid);
        subject->process = processes[i];
        picture_subject(holders, mounts, subject, job_bytes);
    }
}

void holders_forget(struct holders *holders, long long number, pid_t pid)
{
    struct subject *subject = subject_of(holders, pid);

    subject->process.number = number;
    write_derived(holders, subject, PICTURE_OF_OWN_PEAK);
    write_derived(holders, subject, PICTURE_AT_END);
    if (holders->stacks && !subject->table && !subject->is_pictured)
        write_picture(&holders->names, subject, &(struct picture){0}, PICTURE_WITHOUT_SAMPLER, now(holders));
    drop_subject(holders, place_of(holders, pid));
}

void holders_finish(struct holders *holders)
{
    write_sources(&holders->names);
}

void holders_close(struct holders *holders)
{
    if (!holders)
        return;
    while (holders->count > 0)
        drop_subject(holders, holders->count - 1);
    free(holders->subjects);
    free_holder_names(&holders->names);
    free(holders);
}
