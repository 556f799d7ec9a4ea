#include "substrate/maps/walk.h"

#include <errno.h>
#include <string.h>

#include "common/error.h"
#include "common/scan.h"

bool pmm_visit_mapping(struct map_walk *walk, papimem_mapping_t *mapping)
{
    if (mapping->end <= walk->from)
        return true;

    /* It grew or merged over ground that the walk has covered. */
    if (mapping->start < walk->visited_end) {
        if (mapping->inode)
            mapping->offset += walk->visited_end - mapping->start;
        mapping->start = walk->visited_end;
    }
    walk->from = walk->visited_end = mapping->end;
    return walk->visit(mapping, walk->context) == 0;
}

static bool skip(const char **text, char expected)
{
    return *(*text)++ == expected;
}

static bool scan_range(const char **text, papimem_mapping_t *mapping)
{
    return scan_number(text, 16, &mapping->start) && skip(text, '-') && scan_number(text, 16, &mapping->end) &&
           skip(text, ' ') && mapping->start <= mapping->end;
}

static bool scan_details(const char **text, const char *end, papimem_mapping_t *mapping)
{
    static const char no_file[] = " 00000000 00:00 0 ";
    uint64_t major;
    uint64_t minor;

    const char *mode = *text;
    if (end - mode < 4)
        return false;
    mapping->flags = (mode[0] == 'r' ? PAPIMEM_READ : 0) | (mode[1] == 'w' ? PAPIMEM_WRITE : 0) |
                     (mode[2] == 'x' ? PAPIMEM_EXECUTE : 0) | (mode[3] == 's' ? PAPIMEM_SHARED : 0);
    *text += 4;

    /* Most lines of a long map. */
    if ((size_t)(end - *text) >= sizeof no_file - 1 && memcmp(*text, no_file, sizeof no_file - 1) == 0) {
        *text += sizeof no_file - 1;
        return true;
    }
    if (!scan_number(text, 16, &mapping->offset) || !scan_number(text, 16, &major) || !skip(text, ':') ||
        !scan_number(text, 16, &minor) || !scan_number(text, 10, &mapping->inode))
        return false;
    mapping->device_major = (uint32_t)major;
    mapping->device_minor = (uint32_t)minor;
    return true;
}

/* The kernel escapes newlines, and nothing else. */
static char *restore_newlines(char *name)
{
    char *to = strchr(name, '\\');

    if (!to)
        return name;
    for (const char *from = to; *from; from++) {
        bool escaped = strncmp(from, "\\012", 4) == 0;
        *to++ = (char)(escaped ? '\n' : *from);
        from += escaped ? 3 : 0;
    }
    *to = '\0';
    return name;
}

int pmm_walk_maps_text(struct lines *lines, struct map_walk *walk, bool *finished)
{
    *finished = false;
    for (char *line; !*finished && (line = pmm_next_line(lines));) {
        papimem_mapping_t mapping = {.name = ""};
        const char *rest = line;

        if (!scan_range(&rest, &mapping))
            return pmm_system_failure(EBADMSG);
        if (mapping.end <= walk->from || mapping.start == mapping.end)
            continue;
        if (!scan_details(&rest, line + lines->length, &mapping))
            return pmm_system_failure(EBADMSG);
        if (walk->with_names && *rest) {
            mapping.name = restore_newlines(line + (rest - line) + strspn(rest, " "));
            mapping.flags |= lines->cut ? PAPIMEM_NAME_CUT : 0;
        }
        *finished = !pmm_visit_mapping(walk, &mapping);
    }
    return pmm_lines_result(lines);
}
