/* Numbers in the kernel's text. strtoull is not signal-safe, and would take as long as the kernel does. */
#ifndef COMMON_SCAN_H
#define COMMON_SCAN_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

static inline unsigned digit_value(char character, unsigned base)
{
    /* One more than the value, so that all else is 0. A table, as a branch for letters is mispredicted. */
    static const unsigned char hex[UCHAR_MAX + 1] = {
        ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
        ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
        ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
    };
    return base == 16 ? hex[(unsigned char)character] - 1U : (unsigned)(character - '0');
}

/* Skips blanks, reads a number in base 10 or 16 and steps past it. False if there is none, or it overflows. */
static inline bool scan_number(const char **text, unsigned base, uint64_t *number)
{
    const char *next = *text;
    uint64_t value = 0;

    while (*next == ' ' || *next == '\t')
        next++;
    const char *first = next;
    for (unsigned digit; (digit = digit_value(*next, base)) < base; next++)
        value = value * base + digit;
    *text = next;
    *number = value;
    if (base == 10 && next - first == 20)
        return *first == '1' && value >= 10000000000000000000U;
    return next > first && next - first <= (base == 16 ? 16 : 19);
}

/* If `line` is `key` and then a number, stores that number of `unit`s, unless that is 2^62 or more. */
static inline bool scan_keyed(const char *line, const char *key, long long unit, long long *figure)
{
    uint64_t number;

    for (; *key; key++, line++) {
        if (*key != *line)
            return false;
    }
    if (!scan_number(&line, 10, &number) || number > (uint64_t)(LLONG_MAX / 2 / unit))
        return false;
    *figure = (long long)number * unit;
    return true;
}

#endif
