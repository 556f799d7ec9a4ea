/* Finding a source's files and folders. Reading them is in source_files.c. */
#include "substrate/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/lines.h"
#include "common/text.h"

enum { MAX_ENTRIES = 65536 };

struct source_path pmm_source_path(const struct folder *folder, const char *path)
{
    struct source_path whole;

    pmm_copy_text(whole.text, sizeof whole.text, path);
    for (; folder->parent; folder = folder->parent) {
        struct source_path below = whole;
        if (snprintf(whole.text, sizeof whole.text, "%s%s%s", folder->name, *below.text ? "/" : "", below.text) < 0)
            break;
    }
    return whole;
}

void pmm_reject(const struct folder *folder, const char *path, const char *cause)
{
    if (folder->source->capture)
        pmm_fail(folder->source->failure, PAPI_EINVAL, pmm_source_path(folder, path).text, cause);
}

/* Sandboxes deny parts of /sys, and drivers answer with all sorts of errors; live, only our own want is a failure. */
void pmm_note_source_error(const struct folder *folder, const char *path)
{
    int error = errno;
    bool absent = error == ENOENT || error == ENOTDIR;

    if (folder->source->capture ? !absent : error == ENOMEM || error == EMFILE || error == ENFILE || error == EINTR) {
        struct source_path whole = pmm_source_path(folder, path);
        errno = error;
        pmm_fail_with_errno(folder->source->failure, whole.text);
    }
}

/* Without O_NONBLOCK, a FIFO in a capture would hang the open. */
#define READING (O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)

static int open_at(int folder, const char *path, int flags)
{
    int descriptor;

    do
        descriptor = openat(folder, path, flags | READING);
    while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

/* Not relative to an open "/", which qemu-user takes for the folder of the guest's libraries. */
static int open_absolute(const char *path, int flags)
{
    struct source_path whole = {"/"};

    pmm_copy_text(whole.text + 1, sizeof whole.text - 1, path);
    return open_at(AT_FDCWD, whole.text, flags);
}

static int open_without_links(int folder, const char *path, int flags)
{
    int parent = folder;

    for (;;) {
        char name[sizeof(struct source_path)];
        size_t length = strcspn(path, "/");
        bool last = !path[length];

        pmm_copy_text(name, length < sizeof name ? length + 1 : sizeof name, path);
        int descriptor = open_at(parent, name, O_NOFOLLOW | (last ? flags : O_DIRECTORY));
        if (parent != folder)
            pmm_close(parent);
        if (last || descriptor < 0)
            return descriptor;
        parent = descriptor;
        path += length + 1;
    }
}

/* A copy of /sys has links, and one that leads out of it would mix this machine into the replay. */
static int open_through_links(const struct folder *folder, const char *path, int flags)
{
    const char *capture = folder->source->capture;
    size_t length = strcmp(capture, "/") == 0 ? 0 : strlen(capture);
    char whole[PATH_MAX + sizeof(struct source_path)];
    char real[PATH_MAX];

    if (snprintf(whole, sizeof whole, "%s/%s", capture, pmm_source_path(folder, path).text) < 0 ||
        !realpath(whole, real))
        return -1;
    if (strncmp(real, capture, length) == 0 && strchr("/", real[length]))
        return pmm_open(real, flags | READING);
    pmm_reject(folder, path, "is a link that leads out of the capture");
    return -1;
}

int pmm_open_in_source(const struct folder *folder, const char *path, int flags)
{
    bool is_live_root = !folder->source->capture && !folder->parent;
    int descriptor;

    if ((folder->descriptor < 0 && !is_live_root) || folder->source->failure->result != PAPI_OK)
        return -1;
    if (is_live_root) {
        descriptor = open_absolute(path, flags);
    } else if (!folder->source->capture) {
        descriptor = open_at(folder->descriptor, path, flags);
    } else {
        descriptor = open_without_links(folder->descriptor, path, flags);
        /* Blue Gene/Q has no openat. */
        if (descriptor < 0 && (errno == ELOOP || errno == ENOTDIR || errno == ENOSYS))
            descriptor = open_through_links(folder, path, flags);
    }
    if (descriptor < 0)
        pmm_note_source_error(folder, path);
    return descriptor;
}

void pmm_open_source(struct source *source, const char *capture, struct failure *failure)
{
    source->failure = failure;
    source->capture = capture;
    source->root =
        (struct folder){.source = source, .descriptor = capture ? pmm_open(capture, O_DIRECTORY | READING) : -1};
    if (capture && source->root.descriptor < 0)
        pmm_fail_with_errno(failure, "");
}

bool pmm_enter(const struct folder *parent, const char *path, struct folder *folder)
{
    folder->source = parent->source;
    folder->parent = parent;
    folder->descriptor =
        pmm_copy_text(folder->name, sizeof folder->name, path) ? pmm_open_in_source(parent, path, O_DIRECTORY) : -1;
    return folder->descriptor >= 0;
}

bool pmm_enter_numbered(const struct folder *parent, const char *prefix, int number, const char *suffix,
                        struct folder *folder)
{
    struct decimal decimal = pmm_decimal((unsigned)number);
    const char *parts[] = {prefix, decimal.text, suffix};
    char path[sizeof folder->name] = "";

    for (size_t i = 0, length = 0; i < 3; i++, length = strlen(path))
        pmm_copy_text(path + length, sizeof path - length, parts[i]);
    return pmm_enter(parent, path, folder);
}

void pmm_leave(struct folder *folder)
{
    if (folder->descriptor >= 0)
        pmm_close(folder->descriptor);
    folder->descriptor = -1;
}

void pmm_list(const struct folder *folder, void (*visit)(const struct folder *, const char *name, void *context),
              void *context)
{
    int descriptor = pmm_open_in_source(folder, ".", O_DIRECTORY);
    if (descriptor < 0)
        return;

    DIR *entries = fdopendir(descriptor);
    if (!entries) {
        pmm_note_source_error(folder, "");
        pmm_close(descriptor);
        return;
    }
    for (int count = 0; folder->source->failure->result == PAPI_OK; count++) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry && errno != EINTR) {
            if (errno)
                pmm_note_source_error(folder, "");
            break;
        }
        if (count == MAX_ENTRIES)
            pmm_reject(folder, "", "has more than 65536 entries");
        if (entry && entry->d_name[0] != '.')
            visit(folder, entry->d_name, context);
    }
    closedir(entries);
}

struct numbered_listing {
    const char *prefix;
    struct cpu_set *numbers;
};

static void note_number(const struct folder *folder, const char *name, void *context)
{
    const struct numbered_listing *listing = context;
    const char *rest = name;
    long long number = pmm_take_word(&rest, listing->prefix) ? pmm_take_number(&rest, 10) : -1;

    if (*rest)
        return;
    if (number >= MAX_CPUS)
        pmm_reject(folder, name, "the number is past the limit of 8191");
    pmm_include_cpu(listing->numbers, number);
}

void pmm_list_numbered(const struct folder *folder, const char *prefix, struct cpu_set *numbers)
{
    memset(numbers, 0, sizeof *numbers);
    pmm_list(folder, note_number, &(struct numbered_listing){prefix, numbers});
}
