#include "recorder/sampler/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/bounds.h"

/* What a full disk refuses waits in the backlog, in case room is made. */
enum { LARGEST_BACKLOG = 1 << 20, FLUSH_SIZE = 1 << 15 };

bool flush_log(struct log *log)
{
    while (log->size > 0 && log->descriptor >= 0) {
        ssize_t count = write(log->descriptor, log->backlog, log->size);

        if (count <= 0) {
            log->error = log->error ? log->error : errno;
            break;
        }
        log->size -= (size_t)count;
        memmove(log->backlog, log->backlog + count, log->size);
    }
    return log->size == 0 && !log->has_lost_records;
}

/* Later lines may refer to a lost one, so the recording stops there. */
static bool make_room(struct log *log, size_t size)
{
    size_t wanted = log->size + size;

    if (wanted > log->capacity && !log->has_lost_records) {
        char *backlog = wanted <= LARGEST_BACKLOG ? realloc(log->backlog, 2 * wanted) : NULL;

        log->has_lost_records = !backlog;
        log->backlog = backlog ? backlog : log->backlog;
        log->capacity = backlog ? 2 * wanted : log->capacity;
    }
    return !log->has_lost_records;
}

void log_text(struct log *log, const char *lines)
{
    size_t size = strlen(lines);

    if (make_room(log, size + 1))
        log->size = (size_t)(stpcpy(log->backlog + log->size, lines) - log->backlog);
}

static void append(struct log *log, const struct record *record)
{
    if (make_room(log, RECORD_LINE_SIZE))
        log->size += pmm_format_record(record, log->backlog + log->size);
}

long long log_time(const struct log *log, long long time)
{
    return positive(time - log->origin);
}

void log_tick(struct log *log, long long time)
{
    log->tick = greater(log->tick, log_time(log, time));
}

void log_record(struct log *log, const struct record *record)
{
    if (log->logged_tick != log->tick)
        append(log, &(struct record){RECORD_TIME, .time = log->tick});
    log->logged_tick = log->tick;
    append(log, record);
    if (log->size > FLUSH_SIZE && !log->error)
        flush_log(log);
}

void write_to_log(const struct record *record, void *log)
{
    log_record(log, record);
}

long long log_series(struct log *log, const char *name)
{
    log_record(log, &(struct record){RECORD_SERIES, .number = log->series_count, .text = name});
    return log->series_count++;
}

void log_value(struct log *log, enum series_name name, long long process, long long value)
{
    if (log->series_numbers[name] == 0)
        log->series_numbers[name] = log_series(log, pmm_series_names[name]) + 1;
    log_record(log, &(struct record){RECORD_VALUE, .number = log->series_numbers[name] - 1, .process = process,
                                     .value = value});
}

void close_log(struct log *log)
{
    if (log->descriptor >= 0)
        close(log->descriptor);
    free(log->backlog);
}
