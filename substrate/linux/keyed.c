#include "substrate/linux/keyed.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "common/error.h"
#include "common/scan.h"

int pmm_parse_keyed(struct lines *lines, long long unit, const struct keyed *wanted, size_t count)
{
    size_t found = 0;

    for (const char *line; found < count && (line = pmm_next_line(lines));) {
        for (size_t i = 0; i < count; i++)
            found += scan_keyed(line, wanted[i].key, unit, wanted[i].figure);
    }
    return pmm_lines_result(lines);
}

int pmm_read_keyed(int descriptor, long long unit, const struct keyed *wanted, size_t count)
{
    char buffer[4096];
    struct lines lines = LINES_IN(buffer);

    pmm_lines_begin(&lines, descriptor);
    return pmm_parse_keyed(&lines, unit, wanted, count);
}

int pmm_read_keyed_file(const char *folder, const char *name, long long unit, const struct keyed *wanted, size_t count)
{
    char path[PATH_MAX];

    if (strlen(folder) + 1 + strlen(name) >= sizeof path)
        return pmm_system_failure(ENAMETOOLONG);
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    int descriptor = pmm_open(path, 0);
    if (descriptor < 0)
        return pmm_errno_result();
    int result = pmm_read_keyed(descriptor, unit, wanted, count);
    pmm_close(descriptor);
    return result;
}
