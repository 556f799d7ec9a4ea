/* The lines of a recording, as doc/recording.md describes them. Sizes are bytes and times microseconds. */
#ifndef RECORDER_FORMAT_RECORDING_H
#define RECORDER_FORMAT_RECORDING_H

#include <stddef.h>

#define RECORDING_FORMAT 2
#define RECORDING_SUFFIX ".rec"

#define RECORD_NONE         (-1LL) /* a number that is unknown or does not apply */
#define RECORD_NUMBER_LIMIT (1LL << 53)

/* A line holds any record whose text is cut to RECORD_TEXT_SIZE. */
enum { RECORD_TEXT_SIZE = 2048, RECORD_LINE_SIZE = 3 * RECORD_TEXT_SIZE + 256 };

/* The most frequent come first. */
enum record_kind {
    RECORD_TIME,    /* time */
    RECORD_SAMPLE,  /* process resident share region */
    RECORD_VALUE,   /* number process value */
    RECORD_LIMIT,   /* limit headroom total polled */
    RECORD_HIGH,    /* process resident share region */
    RECORD_REGION,  /* process region calls duration resident exact begin gained */
    RECORD_SPAN,    /* process region begin time */
    RECORD_NAME,    /* process region text */
    RECORD_PROCESS, /* process pid parent rank text */
    RECORD_EXIT,    /* process time status signal region */
    RECORD_SERIES,  /* number text */
    RECORD_FACT,    /* text */
    RECORD_OOM,     /* process */
    RECORD_MISSED,  /* resident process region */

    /* What holds the memory; recorder/holders/ writes and reads these. */
    RECORD_HELD,    /* process holder resident allocated shared unseen */
    RECORD_PICTURE, /* process time type */
    RECORD_HOLDER,  /* number type name frame */
    RECORD_FRAME,   /* number parent code */
    RECORD_CODE,    /* number module offset */
    RECORD_SOURCE,  /* code depth function file line */
    RECORD_TEXT,    /* number text */

    RECORD_END,
    RECORD_FORMAT, /* format */
    RECORD_RUN,    /* text */
    RECORD_HOST,   /* wall_clock monotonic duration text */
    RECORD_KINDS,
    RECORD_UNKNOWN = RECORD_KINDS /* of a later version */
};

struct record {
    enum record_kind kind;
    long long format, wall_clock, monotonic;
    long long time, begin, duration;
    long long process, pid, parent, rank, status, signal;
    long long region, calls, exact, gained;
    long long resident, share, limit, headroom, total, polled;
    long long number, value;
    long long type, name, module, offset, code, depth, function, file, line, frame, holder, allocated, shared, unseen;
    const char *text;
};

/* Writes the line with its newline but no terminator, and returns its length. */
size_t pmm_format_record(const struct record *record, char line[RECORD_LINE_SIZE]);

/* Reads a terminated line without its newline, and sets the fields of its kind. The text is decoded in place.
 * Fields beyond those that we know are skipped. Returns NULL, or what is wrong with the line. */
const char *pmm_parse_record(char *line, struct record *record);

#endif
