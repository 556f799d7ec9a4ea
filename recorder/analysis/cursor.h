/* Reads a recording record by record. It holds no descriptor between reads, so thousands can be merged. */
#ifndef RECORDER_ANALYSIS_CURSOR_H
#define RECORDER_ANALYSIS_CURSOR_H

#include <stdbool.h>
#include <sys/types.h>

#include "recorder/format/recording.h"

/* Start as { .path = path }, and end with close_cursor. */
struct cursor {
    const char *path;
    long long line;
    char *fault; /* NULL, or why it cannot be read on, with the path and the line */
    off_t offset;
    char *buffer;
    size_t start;
    size_t end;
};

/* False at the end, which a cut last line also is, and at a fault. It goes on from there if the file has grown. Lines
 * of unknown kinds are skipped. The record's text lasts until the next call. */
bool next_record(struct cursor *cursor, struct record *record);

/* Finds fault with the line last read. Returns false. */
bool refuse_line(struct cursor *cursor, const char *fault);

void close_cursor(struct cursor *cursor);

#endif
