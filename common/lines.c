#include "common/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "papi.h"

void pmm_lines_begin(struct lines *lines, int descriptor)
{
    *lines = (struct lines){.buffer = lines->buffer, .size = lines->size, .descriptor = descriptor};
}

/* Moves the unfinished line to the front and reads more behind it. */
static bool refill(struct lines *lines)
{
    ssize_t count;

    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    char *room = lines->buffer + lines->end;
    size_t size = lines->size - 1 - lines->end;
    do
        count =
            lines->streamed ? read(lines->descriptor, room, size) : pread(lines->descriptor, room, size, lines->offset);
    while (count < 0 && errno == EINTR);

    if (count < 0)
        lines->error = errno;
    else if (lines->offset > 0 && lines->traffic && atomic_load(lines->traffic) != lines->quiet_traffic)
        lines->error = EAGAIN;
    if (lines->error)
        return false;
    lines->end += (size_t)count;
    lines->offset += count;
    return count > 0;
}

static char *take_all(struct lines *lines)
{
    lines->buffer[lines->end] = '\0';
    lines->length = lines->start = lines->end;
    return lines->buffer;
}

char *pmm_next_line(struct lines *lines)
{
    for (;;) {
        char *line = lines->buffer + lines->start;
        char *newline = memchr(line, '\n', lines->end - lines->start);

        if (newline) {
            *newline = '\0';
            lines->length = (size_t)(newline - line);
            lines->start = (size_t)(newline + 1 - lines->buffer);
            if (!lines->cut)
                return line;
            lines->cut = false;
            continue;
        }
        if (lines->cut) {
            lines->start = lines->end;
        } else if (lines->end - lines->start == lines->size - 1) {
            lines->cut = true;
            return take_all(lines);
        }
        if (!refill(lines))
            return lines->error || lines->end == 0 ? NULL : take_all(lines);
    }
}

void pmm_skip_towards(struct lines *lines, char initial)
{
    const char *rest = lines->buffer + lines->start;
    const char *first = memchr(rest, initial, lines->end - lines->start);

    if (!lines->cut && first && first > rest && first[-1] == '\n')
        lines->start = (size_t)(first - lines->buffer);
}

int pmm_lines_result(const struct lines *lines)
{
    return lines->error ? pmm_system_failure(lines->error) : PAPI_OK;
}

int pmm_open(const char *path, int flags)
{
    int descriptor;

    do
        descriptor = open(path, O_RDONLY | O_CLOEXEC | flags);
    while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

void pmm_close(int descriptor)
{
    int saved_errno = errno;

    close(descriptor);
    errno = saved_errno;
}
