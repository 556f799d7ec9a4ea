#include "framework/high_level/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/folder.h"
#include "common/launcher.h"
#include "common/text.h"
#include "framework/registry.h"
#include "papimem.h"
#include "substrate/substrate.h"

/* The reader takes a file's number for its rank, so further processes of a rank go this far above it. */
static const long long NEXT_PROCESS = 1000000;

static char folder[PATH_MAX + 32];
static long rank;
static unsigned first_epoch;

struct file_path {
    char text[sizeof folder + 48];
};

static struct file_path file_path(long long process)
{
    struct file_path path;

    snprintf(path.text, sizeof path.text, "%s/rank_%06lld.json", folder,
             process * NEXT_PROCESS + (rank < 0 ? 0 : rank));
    return path;
}

/* The folder is made again only at exit, so a rank that comes second finds nothing to move. A failure loses nothing,
 * as no file is ever replaced. */
static void move_earlier_run(void)
{
    struct stat earlier;
    struct tm date;
    char stamp[32];

    if (stat(rank < 0 ? folder : file_path(0).text, &earlier) != 0 || !localtime_r(&earlier.st_mtime, &date))
        return;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &date);
    for (long attempt = 1;; attempt++) {
        char aside[sizeof folder + 64];

        snprintf(aside, sizeof aside, "%s-%s-%ld", folder, stamp, attempt);
        if (access(aside, F_OK) != 0 && (rename(folder, aside) == 0 || (errno != ENOTEMPTY && errno != EEXIST)))
            return;
    }
}

struct outcome pmm_prepare_output(void)
{
    bool is_privileged = getuid() != geteuid() || getgid() != getegid();
    const char *wanted = is_privileged ? NULL : getenv("PAPI_OUTPUT_DIRECTORY");
    char parent[PATH_MAX];
    char absolute[PATH_MAX];

    errno = ENAMETOOLONG;
    if (!pmm_copy_text(parent, sizeof parent, wanted && *wanted ? wanted : ".") || !pmm_make_folders(parent, 0777) ||
        !realpath(parent, absolute))
        return outcome(PAPI_ESYS, "PAPI_OUTPUT_DIRECTORY cannot be created");
    snprintf(folder, sizeof folder, "%s/.", absolute);
    if (access(folder, W_OK) != 0)
        return outcome(PAPI_ESYS, "PAPI_OUTPUT_DIRECTORY, or else the current folder, cannot be written to");
    snprintf(folder, sizeof folder, "%s/papi_hl_output", absolute);
    rank = pmm_launcher_rank(pmm_own_environment, NULL);
    first_epoch = pmm_substrate.process_epoch();
    move_earlier_run();
    return SUCCESS;
}

/* PAPI writes every number as a string. */
struct digits {
    char text[32];
};

static struct digits digits(const char *prefix, long long number)
{
    struct digits result;

    snprintf(result.text, sizeof result.text, "%s%lld", prefix, number);
    return result;
}

static void put_number(struct json *json, const char *key, long long number)
{
    pmm_json_string(json, key, digits("", number).text);
}

static void put_column(struct json *json, const struct choice *choice, const struct tally *tally, size_t column)
{
    static const char *const clocks[] = {[COLUMN_CYCLES] = "cycles", [COLUMN_TIME] = "real_time_nsec"};
    const char *key = column < FIRST_EVENT_COLUMN ? clocks[column] : choice->events[column - FIRST_EVENT_COLUMN].name;

    /* The reader needs a number even where the CPU's clock rate is unknown. */
    if (column == COLUMN_CYCLES && PAPI_get_real_cyc() < 0) {
        put_number(json, key, PAPIMEM_UNKNOWN);
        return;
    }
    if (tally->read_count == 0) {
        put_number(json, key, tally->row[column]);
        return;
    }
    pmm_json_begin_object(json, key);
    put_number(json, "region_value", tally->row[column]);
    for (size_t i = 0; i < tally->read_count; i++)
        put_number(json, digits("read_", (long long)i + 1).text, tally->reads[i * pmm_columns(choice) + column]);
    pmm_json_end_object(json);
}

void pmm_put_thread(struct json *json, size_t number, const struct choice *choice, const struct ledger *ledger)
{
    pmm_json_begin_object(json, digits("", (long long)number).text);
    pmm_json_begin_object(json, "regions");
    for (size_t i = 0; i < ledger->count; i++) {
        const struct tally *tally = ledger->tallies[i];

        if (tally->calls == 0)
            continue;
        pmm_json_begin_object(json, digits("", tally->number).text);
        pmm_json_string(json, "name", tally->name);
        put_number(json, "parent_region_id", tally->parent);
        if (tally->is_summed)
            put_number(json, "region_count", tally->calls);
        for (size_t column = 0; column < pmm_columns(choice); column++)
            put_column(json, choice, tally, column);
        pmm_json_end_object(json);
    }
    pmm_json_end_object(json);
    pmm_json_end_object(json);
}

static void put_events(struct json *json, const struct choice *choice)
{
    pmm_json_begin_object(json, "event_definitions");
    for (const struct chosen_event *event = choice->events; event < choice->events + choice->count; event++) {
        pmm_json_begin_object(json, event->name);
        pmm_json_string(json, "component", pmm_components[event->component]->name);
        pmm_json_string(json, "type", event->instant ? "instant" : "delta");
        pmm_json_end_object(json);
    }
    pmm_json_end_object(json);
    pmm_json_begin_object(json, "events_left_out");
    for (size_t i = 0; i < choice->refusal_count; i++)
        pmm_json_string(json, choice->refusals[i].name, choice->refusals[i].why);
    pmm_json_end_object(json);
}

static int create_file(struct file_path *path)
{
    /* The rank's own number is kept for the process that a forked child came from. */
    for (long long process = first_epoch != pmm_substrate.process_epoch();; process++) {
        *path = file_path(process);
        if (!pmm_make_folders(folder, 0777))
            return -1;
        int descriptor = open(path->text, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

struct outcome pmm_write_output(const struct choice *choice, void (*put_threads)(struct json *json))
{
    struct file_path path;
    int descriptor = create_file(&path);

    if (descriptor < 0)
        return outcome(PAPI_ESYS, NULL);
    struct json json = {.stream = fdopen(descriptor, "w")};
    if (json.stream) {
        pmm_json_begin_object(&json, NULL);
        pmm_json_string(&json, "papi_version", "papimem " PAPIMEM_VERSION);
        put_events(&json, choice);
        pmm_json_begin_object(&json, "threads");
        put_threads(&json);
        pmm_json_end_object(&json);
        pmm_json_end_object(&json);
        bool written = !ferror(json.stream);
        if (fclose(json.stream) == 0 && written)
            return SUCCESS;
    } else {
        close(descriptor);
    }
    /* Half a file would keep the reader from the other ranks' too. */
    int cause = errno;
    unlink(path.text);
    return outcome(pmm_system_failure(cause), NULL);
}
