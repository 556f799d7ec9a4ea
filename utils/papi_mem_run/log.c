#include "utils/papi_mem_run/log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/folder.h"
#include "common/text.h"
#include "utils/cli.h"

/* What a full disk refuses waits here, in case room is made. */
enum { BACKLOG_SIZE = 1 << 20, FLUSH_SIZE = 1 << 15 };

static struct log_place place;
static bool folder_is_new;
static int descriptor = -1;
static char backlog[BACKLOG_SIZE];
static size_t backlog_size;
static bool complained;
static bool lost_records;
static long long origin;
static long long tick_length;
static long long tick;
static long long logged_tick;

long long log_time(long long monotonic_nanoseconds)
{
    long long time = monotonic_nanoseconds / 1000 - origin;
    return time > 0 ? time : 0;
}

long long log_now(void)
{
    return log_time(pmm_nanoseconds(CLOCK_MONOTONIC));
}

long long tick_before(long long time)
{
    return time - (origin + time) % tick_length;
}

static void complain_once(void)
{
    if (!complained)
        cli_complain("cannot write %s: %s; the job goes on", place.path, strerror(errno));
    complained = true;
}

bool flush_log(void)
{
    while (backlog_size > 0 && descriptor >= 0) {
        ssize_t count = write(descriptor, backlog, backlog_size);

        if (count <= 0) {
            complain_once();
            break;
        }
        backlog_size -= (size_t)count;
        memmove(backlog, backlog + count, backlog_size);
    }
    return backlog_size == 0 && !lost_records;
}

static void append(const struct record *record)
{
    /* Later lines may refer to a lost one, so the recording stops there. */
    lost_records |= backlog_size > BACKLOG_SIZE - RECORD_LINE_SIZE;
    if (!lost_records)
        backlog_size += pmm_format_record(record, backlog + backlog_size);
}

void log_tick(long long time)
{
    tick = time > tick ? time : tick;
}

void log_record(const struct record *record)
{
    if (logged_tick != tick)
        append(&(struct record){RECORD_TIME, .time = tick});
    logged_tick = tick;
    append(record);
    if (backlog_size > FLUSH_SIZE && !complained)
        flush_log();
}

/* A rank that finds its file taken belongs to a later launch, so every rank of that launch moves on alike. */
static int create_file(const char *folder, const struct launch *launch, long attempt)
{
    char rank[32] = "";

    snprintf(place.run, sizeof place.run, "%s-%ld", launch->name, attempt);
    if (launch->rank >= 0)
        snprintf(rank, sizeof rank, ".rank%ld", launch->rank);
    if (!folder)
        snprintf(place.folder, sizeof place.folder, "papi_mem.%s", place.run);
    else if (!pmm_copy_text(place.folder, sizeof place.folder, folder))
        return errno = ENAMETOOLONG, -1;
    snprintf(place.path, sizeof place.path, "%s/%s%s" RECORDING_SUFFIX, place.folder, place.run, rank);

    folder_is_new = access(place.folder, F_OK) != 0;
    if (!pmm_make_folders(place.folder, S_IRWXU))
        return -1;
    return open(place.path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

const struct log_place *open_log(const char *folder, const struct launch *launch, long long interval)
{
    for (long attempt = 1; (descriptor = create_file(folder, launch, attempt)) < 0 && errno == EEXIST; attempt++)
        continue;
    if (descriptor < 0 && errno != ENOSPC && errno != EDQUOT)
        cli_die(EXIT_OWN_FAILURE, "cannot record in '%s': %s", folder ? folder : place.folder, strerror(errno));
    if (descriptor < 0)
        complain_once();

    long long wall_clock = pmm_nanoseconds(CLOCK_REALTIME) / 1000;
    origin = pmm_nanoseconds(CLOCK_MONOTONIC) / 1000;
    tick_length = interval;
    gethostname(place.host, sizeof place.host - 1);
    append(&(struct record){RECORD_FORMAT, .format = 1});
    append(&(struct record){RECORD_RUN, .text = place.run});
    append(&(struct record){RECORD_HOST, .wall_clock = wall_clock, .monotonic = origin, .duration = interval,
                            .text = place.host});
    flush_log();
    return &place;
}

void discard_log(void)
{
    unlink(place.path);
    if (folder_is_new)
        rmdir(place.folder);
}
