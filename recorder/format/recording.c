#include "recorder/format/recording.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Flags in the low bits of a field's offset. */
enum { MAY_BE_NONE = 1, MAY_BE_ABSENT = 2 };

#define NUMBER(field)   offsetof(struct record, field)
#define OPTIONAL(field) (offsetof(struct record, field) | MAY_BE_NONE)
/* A field that was added after the line was first released. */
#define ADDED(field) (OPTIONAL(field) | MAY_BE_ABSENT)

static const struct layout {
    const char *word;
    size_t numbers[9]; /* ends with 0 */
    bool has_text;
} layouts[RECORD_KINDS] = {
    [RECORD_TIME] = {"time", {NUMBER(time)}, false},
    [RECORD_SAMPLE] = {"sample", {NUMBER(process), NUMBER(resident), NUMBER(share), OPTIONAL(region)}, false},
    [RECORD_LIMIT] = {"limit", {OPTIONAL(limit), OPTIONAL(headroom), OPTIONAL(total), ADDED(polled)}, false},
    [RECORD_HIGH] = {"high", {NUMBER(process), NUMBER(resident), OPTIONAL(share), OPTIONAL(region)}, false},
    [RECORD_REGION] = {"region",
                       {NUMBER(process), NUMBER(region), NUMBER(calls), NUMBER(duration), OPTIONAL(resident),
                        NUMBER(exact), OPTIONAL(begin), ADDED(gained)},
                       false},
    [RECORD_SPAN] = {"span", {NUMBER(process), NUMBER(region), NUMBER(begin), NUMBER(time)}, false},
    [RECORD_NAME] = {"name", {NUMBER(process), NUMBER(region)}, true},
    [RECORD_PROCESS] = {"process", {NUMBER(process), NUMBER(pid), OPTIONAL(parent), OPTIONAL(rank)}, true},
    [RECORD_EXIT] = {"exit",
                     {NUMBER(process), NUMBER(time), OPTIONAL(status), OPTIONAL(signal), OPTIONAL(region)},
                     false},
    [RECORD_VALUE] = {"value", {NUMBER(number), OPTIONAL(process), OPTIONAL(value)}, false},
    [RECORD_SERIES] = {"series", {NUMBER(number)}, true},
    [RECORD_FACT] = {"fact", {0}, true},
    [RECORD_OOM] = {"oom", {OPTIONAL(process)}, false},
    [RECORD_MISSED] = {"missed", {NUMBER(resident), ADDED(process), ADDED(region)}, false},
    [RECORD_HELD] = {"held",
                     {NUMBER(process), NUMBER(holder), NUMBER(resident), OPTIONAL(allocated), NUMBER(shared),
                      ADDED(unseen)},
                     false},
    [RECORD_PICTURE] = {"picture", {NUMBER(process), NUMBER(time), NUMBER(type)}, false},
    [RECORD_HOLDER] = {"holder", {NUMBER(number), NUMBER(type), OPTIONAL(name), OPTIONAL(frame)}, false},
    [RECORD_FRAME] = {"frame", {NUMBER(number), OPTIONAL(parent), NUMBER(code)}, false},
    [RECORD_CODE] = {"code", {NUMBER(number), OPTIONAL(module), NUMBER(offset)}, false},
    [RECORD_SOURCE] = {"source",
                       {NUMBER(code), NUMBER(depth), OPTIONAL(function), OPTIONAL(file), OPTIONAL(line)},
                       false},
    [RECORD_TEXT] = {"text", {NUMBER(number)}, true},
    [RECORD_END] = {"end", {0}, false},
    [RECORD_FORMAT] = {"papimem-recording", {NUMBER(format)}, false},
    [RECORD_RUN] = {"run", {0}, true},
    [RECORD_HOST] = {"host", {NUMBER(wall_clock), NUMBER(monotonic), NUMBER(duration)}, true},
};

static size_t offset_of(size_t number)
{
    return number & ~(size_t)(MAY_BE_NONE | MAY_BE_ABSENT);
}

static char *put_text(char *end, const char *text)
{
    size_t length = strnlen(text, RECORD_TEXT_SIZE - 1);

    *end++ = ' ';
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool outer_space = byte == ' ' && (i == 0 || i == length - 1);

        if (byte < ' ' || byte > '~' || byte == '%' || outer_space)
            end += snprintf(end, 4, "%%%02X", byte);
        else
            *end++ = text[i];
    }
    return end;
}

size_t pmm_format_record(const struct record *record, char line[RECORD_LINE_SIZE])
{
    const struct layout *layout = &layouts[record->kind];
    char *end = stpcpy(line, layout->word);

    for (const size_t *number = layout->numbers; *number; number++) {
        long long value;

        memcpy(&value, (const char *)record + offset_of(*number), sizeof value);
        if (value < 0)
            end = stpcpy(end, *number & MAY_BE_NONE ? " -" : " 0");
        else
            end += snprintf(end, 24, " %lld", value < RECORD_NUMBER_LIMIT ? value : RECORD_NUMBER_LIMIT - 1);
    }
    if (layout->has_text)
        end = put_text(end, record->text);
    *end++ = '\n';
    return (size_t)(end - line);
}

static bool ends_field(char character)
{
    return character == ' ' || character == '\0';
}

static bool take_word(char **text, const char *word)
{
    char *next = *text;

    for (; *word; word++, next++) {
        if (*next != *word)
            return false;
    }
    if (!ends_field(*next))
        return false;
    *text = next;
    return true;
}

/* A large report reads tens of millions of these, and strtoll would take most of its time. */
static const char *take_number(char **text, bool may_be_none, long long *value)
{
    char *next = *text;

    if (!*next++ || ends_field(*next))
        return "a field is missing";
    if (may_be_none && *next == '-') {
        *value = RECORD_NONE;
        next++;
    } else {
        for (*value = 0; *next >= '0' && *next <= '9' && *value < RECORD_NUMBER_LIMIT; next++)
            *value = *value * 10 + (*next - '0');
    }
    *text = next;
    if (*value >= RECORD_NUMBER_LIMIT)
        return "a number is too large";
    return ends_field(*next) ? NULL : "a field is not a number";
}

static bool decode_text(char *text)
{
    char *decoded = text;

    for (; *text; decoded++) {
        *decoded = *text++;
        if (*decoded != '%')
            continue;
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        *decoded = (char)strtol((const char[]){text[0], text[1], '\0'}, NULL, 16);
        text += 2;
    }
    *decoded = '\0';
    return true;
}

static bool begins_with_word(const char *line)
{
    return *line >= 'a' && *line <= 'z' && ends_field(line[strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_-")]);
}

const char *pmm_parse_record(char *line, struct record *record)
{
    int kind = 0;

    while (kind < RECORD_KINDS && !take_word(&line, layouts[kind].word))
        kind++;
    record->kind = (enum record_kind)kind;
    if (kind == RECORD_UNKNOWN)
        return begins_with_word(line) ? NULL : "the line does not begin with a word in lower case";
    for (const size_t *number = layouts[kind].numbers; *number; number++) {
        long long value = RECORD_NONE;
        const char *fault =
            !*line && *number & MAY_BE_ABSENT ? NULL : take_number(&line, *number & MAY_BE_NONE, &value);

        if (fault)
            return fault;
        memcpy((char *)record + offset_of(*number), &value, sizeof value);
    }
    if (!layouts[kind].has_text)
        return NULL;
    line += *line == ' ';
    record->text = line;
    return decode_text(line) ? NULL : "a % is not followed by two hex digits";
}
