/* Finds the recordings in a folder, and sorts them into runs. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "recorder/analysis/cursor.h"
#include "recorder/analysis/facts.h"
#include "recorder/analysis/run.h"

static void free_header(struct header *header)
{
    free(header->path);
    free(header->run);
    free(header->host);
    free(header->fault);
}

static void replace_text(char **text, const char *next)
{
    free(*text);
    *text = cli_allocated(strdup(next));
}

static bool expect(struct cursor *cursor, enum record_kind kind, struct record *record)
{
    return next_record(cursor, record) &&
           (record->kind == kind || refuse_line(cursor, "a recording begins with papimem-recording, run and host"));
}

/* The command's line follows the facts. */
static void read_recorder(struct cursor *cursor, struct header *header)
{
    struct record record;
    bool more;

    header->rank = RECORD_NONE;
    while ((more = next_record(cursor, &record)) && (record.kind == RECORD_FACT || record.kind == RECORD_TIME)) {
        const char *value;

        if (record.kind == RECORD_FACT && parse_fact(record.text, &value) == FACT_RANK)
            header->rank = fact_number(value);
    }
    if (more && record.kind == RECORD_PROCESS) {
        header->pid = record.pid;
        header->rank = header->format == 1 ? record.rank : header->rank;
    }
}

static void read_header(struct cursor *cursor, struct header *header)
{
    struct record record;

    if (!expect(cursor, RECORD_FORMAT, &record)) {
        if (!cursor->fault && cursor->line > 0)
            refuse_line(cursor, "no line says that this is a recording");
        return;
    }
    long long format = record.format;
    if (format < 1 || format > RECORDING_FORMAT) {
        refuse_line(cursor, "this format needs a later papi_mem_report");
        return;
    }
    if (!expect(cursor, RECORD_RUN, &record))
        return;
    replace_text(&header->run, record.text);
    if (!expect(cursor, RECORD_HOST, &record))
        return;
    replace_text(&header->host, record.text);
    header->format = format;
    header->wall_clock = record.wall_clock;
    header->monotonic = record.monotonic;
    header->interval = record.duration;
    read_recorder(cursor, header);
}

/* RUN.rec or RUN.rankN.rec is all that tells of a file that has lost its header. */
static struct header header_from_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    struct header header = {.wall_clock = LLONG_MAX, .pid = RECORD_NONE, .rank = RECORD_NONE};

    replace_text(&header.path, path);
    replace_text(&header.host, "");
    replace_text(&header.run, slash ? slash + 1 : path);
    char *dot = strrchr(header.run, '.');
    if (dot)
        *dot = '\0';
    dot = strrchr(header.run, '.');
    if (dot && strncmp(dot, ".rank", 5) == 0 && (header.rank = fact_number(dot + 5)) != RECORD_NONE)
        *dot = '\0';
    return header;
}

static void add_file(const char *path, struct catalog *catalog)
{
    struct header header = header_from_name(path);
    struct cursor cursor = {.path = path};

    read_header(&cursor, &header);
    if (header.format == 0 && cursor.fault)
        replace_text(&header.fault, cursor.fault);
    close_cursor(&cursor);
    APPEND(catalog->headers, catalog->count, header);
}

static int by_run(const void *left, const void *right)
{
    const struct header *a = left;
    const struct header *b = right;
    int order = COMPARE(a->run_began, b->run_began);

    order = order ? order : strcmp(a->run, b->run);
    order = order ? order : COMPARE(a->format == 0, b->format == 0);
    order = order ? order : strcmp(a->host, b->host);
    order = order ? order : COMPARE(a->rank, b->rank);
    order = order ? order : COMPARE(a->pid, b->pid);
    order = order ? order : COMPARE(a->monotonic, b->monotonic);
    return order ? order : strcmp(a->path, b->path);
}

size_t files_of_run(const struct header *headers, size_t count)
{
    size_t files = 1;

    while (files < count && strcmp(headers[files].run, headers->run) == 0)
        files++;
    return files;
}

/* Runs of which no file has a header sort last. False if there is nothing else, and one is damaged. */
static bool drop_unread_runs(struct catalog *catalog)
{
    size_t kept = catalog->count;
    bool sound = true;

    while (kept > 0 && catalog->headers[kept - 1].run_began == LLONG_MAX)
        kept--;
    for (struct header *header = catalog->headers + kept; header < catalog->headers + catalog->count; header++) {
        if (header->fault && sound)
            cli_complain(kept > 0 ? "%s; its run is left out" : "%s", header->fault);
        sound = sound && (kept > 0 || !header->fault);
        free_header(header);
    }
    catalog->count = kept;
    return sound;
}

static bool sort_catalog(struct catalog *catalog)
{
    if (catalog->count == 0)
        return true;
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
    return drop_unread_runs(catalog);
}

bool list_files(char *const *paths, size_t count, struct catalog *catalog)
{
    *catalog = (struct catalog){0};
    for (size_t i = 0; i < count; i++)
        add_file(paths[i], catalog);
    return sort_catalog(catalog);
}

bool list_recordings(const char *folder_or_file, const char *name_prefix, struct catalog *catalog)
{
    DIR *folder = opendir(folder_or_file);

    *catalog = (struct catalog){0};
    if (!folder && errno != ENOTDIR)
        return cli_complain("cannot read %s: %s", folder_or_file, strerror(errno)), false;
    if (!folder)
        add_file(folder_or_file, catalog);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char path[2 * PATH_MAX];

        snprintf(path, sizeof path, "%s/%s", folder_or_file, entry->d_name);
        if (strncmp(entry->d_name, name_prefix, strlen(name_prefix)) == 0 &&
            fnmatch("*" RECORDING_SUFFIX, entry->d_name, FNM_PERIOD) == 0)
            add_file(path, catalog);
    }
    if (folder)
        closedir(folder);
    return sort_catalog(catalog);
}

void free_catalog(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        free_header(&catalog->headers[i]);
    free(catalog->headers);
}
