#include "substrate/cpu/fields.h"

#include <limits.h>
#include <string.h>

#include "common/scan.h"

/* <ctype.h> follows the locale, which belongs to the program that we are a guest in. */
static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

bool pmm_take_word(const char **text, const char *word)
{
    const char *rest = *text;

    for (; *word; word++, rest++)
        if (lower_case(*rest) != lower_case(*word))
            return false;
    *text = rest;
    return true;
}

const char *pmm_skip_blanks(const char *text)
{
    for (;;)
        if (is_blank(*text) || *text == '>')
            text++;
        else if (!pmm_take_word(&text, "\xef\xbb\xbf") && !pmm_take_word(&text, "\xc2\xa0"))
            return text;
}

/* strcspn would have init page in the C library's tables. */
static const char *end_of_line(const char *text)
{
    while (*text && *text != '\n' && *text != '\r')
        text++;
    return text;
}

const char *pmm_skip_line(const char *text)
{
    text = end_of_line(text);
    text += *text == '\r';
    return text + (*text == '\n');
}

static size_t trimmed_length(const char *start, const char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    return (size_t)(end - start);
}

bool pmm_next_field(const char **text, struct field *field)
{
    if (!**text)
        return false;

    const char *start = pmm_skip_blanks(*text);
    const char *end = end_of_line(start);
    const char *colon = memchr(start, ':', (size_t)(end - start));

    field->key = start;
    field->key_length = trimmed_length(start, colon ? colon : end);
    field->value = colon ? pmm_skip_blanks(colon + 1) : end;
    field->value_length = trimmed_length(field->value, end);
    *text = pmm_skip_line(end);
    return true;
}

bool pmm_key_starts(const struct field *field, const char *prefix)
{
    const char *key = field->key;
    return pmm_take_word(&key, prefix);
}

bool pmm_key_is(const struct field *field, const char *key)
{
    const char *rest = field->key;
    return pmm_take_word(&rest, key) && rest == field->key + field->key_length;
}

void pmm_copy_value(const struct field *field, char *value, size_t size)
{
    size_t length = field->value_length < size ? field->value_length : size - 1;

    memcpy(value, field->value, length);
    value[length] = '\0';
}

static bool find_field(const char *text, const char *key, struct field *field)
{
    while (pmm_next_field(&text, field))
        if (pmm_key_is(field, key))
            return true;
    return false;
}

bool pmm_has_field(const char *text, const char *key)
{
    struct field field;
    return find_field(text, key, &field);
}

bool pmm_field_text(const char *text, const char *key, char *value, size_t size)
{
    struct field field;

    if (!find_field(text, key, &field))
        return false;
    pmm_copy_value(&field, value, size);
    return true;
}

long long pmm_field_number(const char *text, const char *key, int base)
{
    struct field field;
    return find_field(text, key, &field) ? pmm_number(field.value, base) : -1;
}

long long pmm_take_number(const char **text, int base)
{
    uint64_t number;

    if (base == 16)
        pmm_take_word(text, "0x");
    if (is_blank(**text) || !scan_number(text, (unsigned)base, &number))
        return -1;
    return number <= LLONG_MAX ? (long long)number : -1;
}

long long pmm_number(const char *text, int base)
{
    return pmm_take_number(&text, base);
}

long long pmm_take_size(const char **text)
{
    long long number = pmm_take_number(text, 10);
    const char *unit = pmm_skip_blanks(*text);
    int shift = pmm_take_word(&unit, "K") ? 10 : pmm_take_word(&unit, "M") ? 20 : pmm_take_word(&unit, "G") ? 30 : 0;

    if (shift) {
        pmm_take_word(&unit, "B");
        *text = unit;
    }
    return number < 0 || number > LLONG_MAX >> shift ? -1 : number << shift;
}
