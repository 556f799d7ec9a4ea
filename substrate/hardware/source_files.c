/* Reading a source's files, within limits. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/lines.h"
#include "common/scan.h"
#include "substrate/source.h"

struct file_reading {
    const struct folder *folder;
    const char *path;
    enum format format;
    int descriptor;
    size_t capacity;
    struct contents *contents;
};

static bool reject(const struct file_reading *reading, const char *cause)
{
    pmm_reject(reading->folder, reading->path, cause);
    return false;
}

/* Most files are small and sound, so this is asked only of one that is large, empty or unreadable. */
static bool is_acceptable(const struct file_reading *reading, size_t size_so_far)
{
    off_t limit = reading->format == LONG_TEXT ? 64 << 20 : 64 << 10;
    struct stat status = {.st_mode = S_IFREG};

    if (reading->folder->source->capture && fstat(reading->descriptor, &status) != 0) {
        pmm_note_source_error(reading->folder, reading->path);
        return false;
    }
    if (!S_ISREG(status.st_mode))
        return reject(reading, "is not a regular file");
    if (status.st_size > limit || (off_t)size_so_far > limit)
        return reject(reading, reading->format == LONG_TEXT ? "is larger than the limit of 64 MiB"
                                                            : "is larger than the limit of 64 KiB");
    return true;
}

static bool grow(struct file_reading *reading)
{
    struct contents *contents = reading->contents;
    bool on_heap = contents->bytes != contents->start;
    char *larger = pmm_resize(reading->folder->source->failure, on_heap ? contents->bytes : NULL, reading->capacity, 4);

    if (!larger)
        return false;
    if (!on_heap)
        memcpy(larger, contents->start, contents->size);
    contents->bytes = larger;
    reading->capacity *= 4;
    return true;
}

static bool read_to_end(struct file_reading *reading)
{
    struct contents *contents = reading->contents;

    for (;;) {
        if (contents->size + 1 == reading->capacity) {
            if (reading->format == START_OF_TEXT)
                return true;
            if (!is_acceptable(reading, contents->size) || !grow(reading))
                return false;
        }

        ssize_t count =
            read(reading->descriptor, contents->bytes + contents->size, reading->capacity - 1 - contents->size);
        if (count == 0)
            return contents->size > 0 || is_acceptable(reading, 0);
        if (count < 0 && errno == EINTR)
            continue;
        /* In a device tree, l2-cache may be a property or a node. */
        if (count < 0 && errno == EISDIR && reading->format == BYTES)
            return false;
        if (count < 0) {
            int error = errno;
            is_acceptable(reading, 0);
            errno = error;
            pmm_note_source_error(reading->folder, reading->path);
            return false;
        }
        contents->size += (size_t)count;
        /* This spares most files the read that finds their end. */
        if (reading->format == ONE_LINE && contents->bytes[contents->size - 1] == '\n')
            return true;
    }
}

static bool is_text(const struct file_reading *reading)
{
    const struct contents *contents = reading->contents;

    /* One zero byte at the very end does no harm. */
    size_t length = strlen(contents->bytes);
    return length + 1 >= contents->size || reject(reading, "is not plain text; if it is UTF-16, save it as UTF-8");
}

bool pmm_read(const struct folder *folder, const char *path, enum format format, struct contents *contents)
{
    struct file_reading reading = {folder,  path, format, pmm_open_in_source(folder, path, 0), sizeof contents->start,
                                   contents};
    bool found = reading.descriptor >= 0;

    contents->bytes = contents->start;
    contents->size = 0;
    if (found) {
        found = read_to_end(&reading);
        pmm_close(reading.descriptor);
    }
    contents->bytes[contents->size] = '\0';
    found = found && (format == BYTES || is_text(&reading));
    if (!found)
        pmm_release(contents);
    while (format == ONE_LINE && contents->size > 0 && strchr(" \r\n", contents->bytes[contents->size - 1]))
        contents->bytes[--contents->size] = '\0';
    return found;
}

void pmm_release(struct contents *contents)
{
    if (contents->bytes != contents->start)
        free(contents->bytes);
    contents->bytes = contents->start;
    contents->size = 0;
    contents->start[0] = '\0';
}

static long long read_figure(const struct folder *folder, const char *path, bool needs_unit)
{
    struct contents contents;
    long long figure = -1;

    pmm_read(folder, path, ONE_LINE, &contents);
    if (contents.size > 0 && strcmp(contents.bytes, "-1") != 0) {
        const char *text = pmm_skip_blanks(contents.bytes);
        figure = pmm_take_size(&text);
        if (figure < 0 || *text) {
            pmm_reject(folder, path, "does not hold a number");
            figure = -1;
        } else if (needs_unit && figure > 0 && digit_value(text[-1], 10) < 10) {
            pmm_reject(folder, path, "lacks its unit, as in 32K, so it may be cut short");
            figure = -1;
        }
    }
    pmm_release(&contents);
    return figure;
}

long long pmm_read_figure(const struct folder *folder, const char *path)
{
    return read_figure(folder, path, false);
}

long long pmm_read_size(const struct folder *folder, const char *path)
{
    return read_figure(folder, path, true);
}

static bool read_set(const struct folder *folder, const char *path, bool (*parse)(const char *, struct cpu_set *),
                     struct cpu_set *cpus)
{
    struct contents contents;
    bool found = pmm_read(folder, path, ONE_LINE, &contents);

    if (found && !parse(contents.bytes, cpus)) {
        pmm_reject(folder, path, "is not a set of numbers from 0 to 8191");
        found = false;
    }
    pmm_release(&contents);
    return found;
}

bool pmm_read_cpus(const struct folder *folder, const char *list_path, const char *mask_path, struct cpu_set *cpus)
{
    if (read_set(folder, list_path, pmm_parse_cpu_list, cpus) ||
        (mask_path && read_set(folder, mask_path, pmm_parse_cpu_mask, cpus)))
        return true;
    memset(cpus, 0, sizeof *cpus);
    return false;
}
