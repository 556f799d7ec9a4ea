#include "common/json.h"

#include "common/text.h"

static void write_plain(FILE *stream, const char *text)
{
    while (*text)
        putc_unlocked(*text++, stream);
}

static void write_string(FILE *stream, const char *text)
{
    putc_unlocked('"', stream);
    while (*text) {
        long code = (unsigned char)*text < 0x80 ? *text++ : pmm_next_code_point(&text);
        if (code == '"' || code == '\\')
            fprintf(stream, "\\%c", (int)code);
        else if (code >= ' ' && code <= '~' && code != '<')
            putc_unlocked((int)code, stream);
        else if (code <= 0xffff)
            fprintf(stream, "\\u%04lx", code == NOT_UTF8 ? 0xfffd : code);
        else
            fprintf(stream, "\\u%04lx\\u%04lx", 0xd800 + ((code - 0x10000) >> 10), 0xdc00 + (code & 0x3ff));
    }
    putc_unlocked('"', stream);
}

static void break_line(const struct json *json)
{
    if (json->compact)
        return;
    putc_unlocked('\n', json->stream);
    for (int level = 0; level < json->depth; level++)
        write_plain(json->stream, "  ");
}

static void begin_value(struct json *json, const char *key)
{
    if (json->depth > 0) {
        if (json->has_member)
            putc_unlocked(',', json->stream);
        break_line(json);
    }
    if (key) {
        write_string(json->stream, key);
        write_plain(json->stream, json->compact ? ":" : ": ");
    }
    json->has_member = true;
}

static void begin_container(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    putc_unlocked(bracket, json->stream);
    json->depth++;
    json->has_member = false;
}

static void end_container(struct json *json, char bracket)
{
    json->depth--;
    if (json->has_member)
        break_line(json);
    putc_unlocked(bracket, json->stream);
    json->has_member = true;
    if (json->depth == 0)
        putc_unlocked('\n', json->stream);
}

void pmm_json_begin_object(struct json *json, const char *key)
{
    begin_container(json, key, '{');
}

void pmm_json_end_object(struct json *json)
{
    end_container(json, '}');
}

void pmm_json_begin_array(struct json *json, const char *key)
{
    begin_container(json, key, '[');
}

void pmm_json_end_array(struct json *json)
{
    end_container(json, ']');
}

void pmm_json_string(struct json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        write_string(json->stream, text);
    else
        write_plain(json->stream, "null");
}

void pmm_json_integer(struct json *json, const char *key, long long value)
{
    begin_value(json, key);
    fprintf(json->stream, "%lld", value);
}

void pmm_json_figure(struct json *json, const char *key, long long figure)
{
    if (figure < 0)
        pmm_json_null(json, key);
    else
        pmm_json_integer(json, key, figure);
}

void pmm_json_fraction(struct json *json, const char *key, double figure)
{
    if (!(figure >= 0 && figure < 1e15)) {
        pmm_json_null(json, key);
        return;
    }
    long long thousandths = (long long)(figure * 2000 + 1) / 2;
    begin_value(json, key);
    fprintf(json->stream, "%lld.%03lld", thousandths / 1000, thousandths % 1000);
}

void pmm_json_boolean(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    write_plain(json->stream, value ? "true" : "false");
}

void pmm_json_null(struct json *json, const char *key)
{
    pmm_json_string(json, key, NULL);
}
