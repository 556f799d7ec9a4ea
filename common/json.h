/* A streaming JSON writer. Write errors stay in the stream's error flag, for the caller to check once. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <stdbool.h>
#include <stdio.h>

/* Start as { .stream = stream }. The stream is not locked, so no other thread may use it meanwhile. */
struct json {
    FILE *stream;
    bool compact; /* no line breaks or indentation */
    bool has_member;
    int depth;
};

/* `key` is NULL for an array's element and for the outermost value. */
void pmm_json_begin_object(struct json *json, const char *key);
void pmm_json_end_object(struct json *json);
void pmm_json_begin_array(struct json *json, const char *key);
void pmm_json_end_array(struct json *json);

/* NULL becomes null. Bytes that are not UTF-8 become U+FFFD. The result is safe inside an HTML script. */
void pmm_json_string(struct json *json, const char *key, const char *text);
void pmm_json_integer(struct json *json, const char *key, long long value);
/* A negative figure is unknown and becomes null. */
void pmm_json_figure(struct json *json, const char *key, long long figure);
/* The same, with three decimals in any locale. */
void pmm_json_fraction(struct json *json, const char *key, double figure);
void pmm_json_boolean(struct json *json, const char *key, bool value);
void pmm_json_null(struct json *json, const char *key);

#endif
