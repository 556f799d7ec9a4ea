#include "recorder/analysis/cursor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cli/messages.h"
#include "common/lines.h"

enum { BUFFER_SIZE = 16384, MOST_ZEROS = 64 << 20 };

static bool fail(struct cursor *cursor, const char *before, const char *place, const char *cause)
{
    size_t size = strlen(before) + strlen(cursor->path) + strlen(place) + strlen(cause) + sizeof ": ";

    cursor->fault = cli_allocated(malloc(size));
    snprintf(cursor->fault, size, "%s%s%s: %s", before, cursor->path, place, cause);
    return false;
}

bool refuse_line(struct cursor *cursor, const char *fault)
{
    char place[32];

    snprintf(place, sizeof place, ":%lld", cursor->line);
    return fail(cursor, "", place, fault);
}

static bool refill(struct cursor *cursor)
{
    cursor->end -= cursor->start;
    memmove(cursor->buffer, cursor->buffer + cursor->start, cursor->end);
    cursor->start = 0;

    int descriptor = pmm_open(cursor->path, 0);
    ssize_t count = -1;
    if (descriptor >= 0) {
        count = pread(descriptor, cursor->buffer + cursor->end, BUFFER_SIZE - cursor->end, cursor->offset);
        pmm_close(descriptor);
    }
    if (count < 0)
        return fail(cursor, "cannot read ", "", strerror(errno));
    cursor->end += (size_t)count;
    cursor->offset += count;
    return count > 0;
}

static char *next_line(struct cursor *cursor, size_t *length)
{
    off_t began = cursor->offset;
    char *newline;

    cursor->line++;
    while (!(newline = memchr(cursor->buffer + cursor->start, '\n', cursor->end - cursor->start))) {
        size_t pending = cursor->end - cursor->start;

        if (pending > 1 && memchr(cursor->buffer + cursor->start, '\r', pending - 1))
            return refuse_line(cursor, "lines end in CR alone; convert them to LF"), NULL;
        if (pending == BUFFER_SIZE) {
            if (cursor->buffer[BUFFER_SIZE - 1] != '\0')
                return refuse_line(cursor, "the line is too long"), NULL;
            /* A node that crashed can leave zeros at the end of a file, in place of what it had not yet written. */
            if (cursor->offset - began > MOST_ZEROS)
                return refuse_line(cursor, "more than 64 MiB of zero bytes follow"), NULL;
            cursor->start = cursor->end - 1;
        }
        if (refill(cursor))
            continue;
        /* Of the lines without a newline, only this one is sure to be whole. */
        if (cursor->end != 3 || memcmp(cursor->buffer, "end", 3) != 0) {
            cursor->line--;
            return NULL;
        }
        cursor->buffer[cursor->end++] = '\n';
    }
    char *line = cursor->buffer + cursor->start;
    *length = (size_t)(newline - line);
    cursor->start += *length + 1;
    return line;
}

bool next_record(struct cursor *cursor, struct record *record)
{
    size_t length;

    if (!cursor->buffer)
        cursor->buffer = cli_allocated(malloc(BUFFER_SIZE));
    for (char *line; !cursor->fault && (line = next_line(cursor, &length));) {
        while (length > 0 && (line[length - 1] == '\r' || line[length - 1] == ' ' || line[length - 1] == '\t'))
            length--;
        line[length] = '\0';
        if (strlen(line) != length)
            return refuse_line(cursor, "the line holds a zero byte");
        if (cursor->line == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0)
            line += 3;
        const char *fault = *line ? pmm_parse_record(line, record) : NULL;
        if (fault)
            return refuse_line(cursor, fault);
        if (*line && record->kind != RECORD_UNKNOWN)
            return true;
    }
    return false;
}

void close_cursor(struct cursor *cursor)
{
    free(cursor->buffer);
    free(cursor->fault);
    cursor->buffer = cursor->fault = NULL;
}
