/* Finds the recordings in a folder, and sorts them into runs. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "recorder/analysis/cursor.h"
#include "recorder/analysis/run.h"

static void free_header(struct header *header)
{
    free(header->path);
    free(header->run);
    free(header->host);
}

static bool expect(struct cursor *cursor, enum record_kind kind, struct record *record)
{
    return next_record(cursor, record) &&
           (record->kind == kind || refuse_line(cursor, "a recording begins with papimem-recording, run and host"));
}

static bool read_header(struct cursor *cursor, struct header *header)
{
    struct record record;

    if (!expect(cursor, RECORD_FORMAT, &record))
        return false;
    if (record.format != RECORDING_FORMAT)
        return refuse_line(cursor, "this format needs a later papi_mem_report");
    if (!expect(cursor, RECORD_RUN, &record))
        return false;
    header->run = cli_allocated(strdup(record.text));
    if (!expect(cursor, RECORD_HOST, &record))
        return false;
    header->host = cli_allocated(strdup(record.text));
    header->path = cli_allocated(strdup(cursor->path));
    header->wall_clock = record.wall_clock;
    header->monotonic = record.monotonic;
    header->interval = record.duration;
    bool has_command = next_record(cursor, &record) && record.kind == RECORD_PROCESS;
    header->pid = has_command ? record.pid : RECORD_NONE;
    header->rank = has_command ? record.rank : RECORD_NONE;
    return true;
}

/* A file that stops inside its header recorded nothing, and is left out. */
static bool add_file(const char *path, struct catalog *catalog)
{
    struct header *header = cli_allocated(pmm_extend(&catalog->headers, catalog->count, sizeof *header));
    struct cursor cursor = {.path = path};

    if (read_header(&cursor, header))
        catalog->count++;
    else
        free_header(header);
    close_cursor(&cursor);
    return !cursor.failed;
}

static int by_recorder(const struct header *a, const struct header *b)
{
    int order = strcmp(a->run, b->run);

    order = order ? order : strcmp(a->host, b->host);
    order = order ? order : COMPARE(a->rank, b->rank);
    order = order ? order : COMPARE(a->pid, b->pid);
    return order ? order : COMPARE(a->monotonic, b->monotonic);
}

static int by_run(const void *left, const void *right)
{
    const struct header *a = left;
    const struct header *b = right;
    int order = COMPARE(a->run_began, b->run_began);

    order = order ? order : by_recorder(a, b);
    return order ? order : strcmp(a->path, b->path);
}

size_t files_of_run(const struct header *headers, size_t count)
{
    size_t files = 1;

    while (files < count && strcmp(headers[files].run, headers->run) == 0)
        files++;
    return files;
}

static void sort_catalog(struct catalog *catalog)
{
    qsort(catalog->headers, catalog->count, sizeof *catalog->headers, by_run);
    for (size_t first = 0, files; first < catalog->count; first += files) {
        struct header *headers = catalog->headers + first;
        long long began = LLONG_MAX;

        files = files_of_run(headers, catalog->count - first);
        for (size_t i = 0; i < files; i++)
            began = headers[i].wall_clock < began ? headers[i].wall_clock : began;
        for (size_t i = 0; i < files; i++)
            headers[i].run_began = began;
    }
    qsort(catalog->headers, catalog->count, sizeof *catalog->headers, by_run);
}

/* A copy beside its original would count twice in the node's sum. */
static bool has_no_copies(const struct catalog *catalog)
{
    for (size_t i = 1; i < catalog->count; i++) {
        const struct header *pair = &catalog->headers[i - 1];

        if (pair->pid != RECORD_NONE && by_recorder(pair, pair + 1) == 0)
            return cli_complain("%s and %s are copies of one recording; keep one", pair[0].path, pair[1].path), false;
    }
    return true;
}

bool list_recordings(const char *folder_or_file, const char *name_prefix, struct catalog *catalog)
{
    DIR *folder = opendir(folder_or_file);
    bool sound = true;

    *catalog = (struct catalog){0};
    if (!folder) {
        if (errno != ENOTDIR)
            return cli_complain("cannot read %s: %s", folder_or_file, strerror(errno)), false;
        sound = add_file(folder_or_file, catalog);
    }
    for (struct dirent *entry; sound && folder && (entry = readdir(folder));) {
        char path[2 * PATH_MAX];

        snprintf(path, sizeof path, "%s/%s", folder_or_file, entry->d_name);
        if (strncmp(entry->d_name, name_prefix, strlen(name_prefix)) == 0 &&
            fnmatch("*" RECORDING_SUFFIX, entry->d_name, FNM_PERIOD) == 0)
            sound = add_file(path, catalog);
    }
    if (folder)
        closedir(folder);
    if (catalog->count > 0)
        sort_catalog(catalog);
    return sound && has_no_copies(catalog);
}

void free_catalog(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        free_header(&catalog->headers[i]);
    free(catalog->headers);
}
