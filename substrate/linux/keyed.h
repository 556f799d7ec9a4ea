/* Files whose lines are KEY NUMBER, such as meminfo and memory.stat. Signal-safe. */
#ifndef SUBSTRATE_LINUX_KEYED_H
#define SUBSTRATE_LINUX_KEYED_H

#include "common/lines.h"

/* The key includes its colon or blank, as in "MemTotal:" and "anon ". A file that is one number has the key "". */
struct keyed {
    const char *key;
    long long *figure;
};

/* Stores the number of each key, times `unit`. A figure stays as it was if its line is absent, or holds "max" or
 * 2^62 and more. */
int pmm_parse_keyed(struct lines *lines, long long unit, const struct keyed *wanted, size_t count);

/* The same from the top of an open file, which may be read again and again. */
int pmm_read_keyed(int descriptor, long long unit, const struct keyed *wanted, size_t count);

/* The same from the file FOLDER/NAME. If there is none, fails with ENOENT. */
int pmm_read_keyed_file(const char *folder, const char *name, long long unit, const struct keyed *wanted, size_t count);

#endif
