/* Each look reads only what the files have gained since the one before. */
#include "utils/papi_mem_report/follow.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

#include "common/clock.h"
#include "recorder/analysis/replay.h"
#include "utils/cli.h"
#include "utils/papi_mem_report/choice.h"
#include "utils/papi_mem_report/progress.h"

/* In seconds. A network file system can hold back another node's writes for a minute and a half. */
enum { WAIT_FOR_FOLDER = 3, FOLDER_SETTLES = 5, SILENCE_OF_DEAD_JOB = 3, SILENCE_OF_ANY_JOB = 120 };
/* The pause between looks grows with what they cost. */
enum { PAUSE_PER_CPU_SECOND = 50, LONGEST_PAUSE = 10 };
#define SHORTEST_PAUSE 0.5

struct follower {
    const char *folder;
    char *id;
    time_t folder_date;
    double folder_changed;
    double last_growth;
    bool has_grown; /* while it was watched */

    struct catalog catalog;
    struct chosen_run chosen;
    struct run run;
    struct replay *replays; /* one for each node */
    off_t bytes_read;
};

static double seconds_on(clockid_t clock)
{
    return (double)pmm_nanoseconds(clock) / 1e9;
}

static void pause_for(double seconds)
{
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static void close_run(struct follower *follower)
{
    for (size_t i = 0; i < follower->run.node_count; i++)
        end_replay(&follower->replays[i]);
    free(follower->replays);
    free_run(&follower->run);
    free_catalog(&follower->catalog);
}

/* Takes over the catalog. */
static void open_run(struct follower *follower, struct catalog catalog, struct chosen_run chosen)
{
    close_run(follower);
    follower->catalog = catalog;
    follower->chosen = chosen;
    follower->run = begin_run(chosen.headers, chosen.files);
    follower->replays = cli_allocated(calloc(follower->run.node_count, sizeof *follower->replays));
    for (size_t i = 0, first = 0; i < follower->run.node_count; i++) {
        size_t files = files_of_node(chosen.headers + first, chosen.files - first);

        begin_replay(&follower->replays[i], chosen.headers + first, files, &follower->run, &follower->run.nodes[i]);
        first += files;
    }
}

/* The job may have been started a moment ago, or may still be in its queue. */
static bool wait_for_run(struct follower *follower, long long number)
{
    struct stat status;

    for (int tries = 0; stat(follower->folder, &status) != 0 && errno == ENOENT && tries < 10 * WAIT_FOR_FOLDER;
         tries++)
        pause_for(0.1);
    for (bool has_told = false;; has_told = true) {
        struct catalog catalog;
        bool listed = list_recordings(follower->folder, "", &catalog);
        struct chosen_run chosen = choose_run(&catalog, NULL, number);

        if (listed && chosen.headers) {
            follower->id = cli_allocated(strdup(chosen.headers->run));
            open_run(follower, catalog, chosen);
            return true;
        }
        free_catalog(&catalog);
        if (!listed)
            return false;
        if (!has_told && number > 0)
            cli_complain("waiting for run %lld in %s", number, follower->folder);
        else if (!has_told)
            cli_complain("waiting for a recording in %s", follower->folder);
        pause_for(SHORTEST_PAUSE);
    }
}

static size_t files_with_headers(struct chosen_run chosen)
{
    size_t count = 0;

    while (count < chosen.files && chosen.headers[count].format > 0)
        count++;
    return count;
}

/* Ranks start one by one. A new file is empty for a moment, so the folder is listed for a while after each change. */
static bool take_in_new_files(struct follower *follower)
{
    double now = seconds_on(CLOCK_MONOTONIC);
    struct catalog catalog;
    struct stat status = {0};

    if (stat(follower->folder, &status) != 0 || status.st_mtime != follower->folder_date) {
        follower->folder_date = status.st_mtime;
        follower->folder_changed = now;
    }
    if (now - follower->folder_changed > FOLDER_SETTLES)
        return true;
    bool listed = list_recordings(follower->folder, "", &catalog);
    struct chosen_run chosen = choose_run(&catalog, follower->id, 0);

    if (listed && files_with_headers(chosen) > files_with_headers(follower->chosen))
        open_run(follower, catalog, chosen);
    else
        free_catalog(&catalog);
    return listed;
}

static bool read_on(struct follower *follower)
{
    off_t bytes = 0;

    for (size_t i = 0; i < follower->run.node_count; i++) {
        struct replay *replay = &follower->replays[i];

        if (!advance_replay(replay, true))
            return false;
        for (size_t j = 0; j < replay->input_count; j++)
            bytes += replay->inputs[j].cursor.offset;
    }
    if (bytes != follower->bytes_read) {
        follower->has_grown = follower->bytes_read > 0;
        follower->last_growth = seconds_on(CLOCK_MONOTONIC);
    }
    follower->bytes_read = bytes;
    return true;
}

static bool has_ended(const struct run *run)
{
    for (size_t i = 0; i < run->node_count; i++) {
        if (!run->nodes[i].ended)
            return false;
    }
    return true;
}

static bool is_surely_gone(const struct header *header, const char *own_host)
{
    return strcmp(header->host, own_host) == 0 && header->pid > 0 && header->pid <= INT_MAX &&
           kill((pid_t)header->pid, 0) != 0 && errno == ESRCH;
}

/* A recorder that was killed leaves no end. Files' dates come from another clock, so they count only until one has
 * been seen to grow. */
static bool is_abandoned(const struct follower *follower, double silence)
{
    struct utsname system;
    struct stat status;

    if (silence < SILENCE_OF_DEAD_JOB || silence > SILENCE_OF_ANY_JOB || uname(&system) < 0)
        return silence > SILENCE_OF_ANY_JOB;
    for (size_t i = 0; i < files_with_headers(follower->chosen); i++) {
        const struct header *header = &follower->chosen.headers[i];
        bool is_old = !follower->has_grown && stat(header->path, &status) == 0 &&
                      difftime(time(NULL), status.st_mtime) > SILENCE_OF_ANY_JOB;

        if (!is_old && !is_surely_gone(header, system.nodename))
            return false;
    }
    return true;
}

static bool watch(struct follower *follower, struct progress *progress)
{
    for (bool is_first = true;; is_first = false) {
        double began = seconds_on(CLOCK_PROCESS_CPUTIME_ID);

        if (!take_in_new_files(follower) || !read_on(follower))
            return false;
        double silence = seconds_on(CLOCK_MONOTONIC) - follower->last_growth;
        if (has_ended(&follower->run) || is_abandoned(follower, silence))
            return true;
        show_progress(progress, &follower->run, silence);
        if (ferror(progress->stream))
            return cli_complain("cannot write the output: %s", strerror(errno)), false;

        double pause = is_first ? 0 : PAUSE_PER_CPU_SECOND * (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - began);
        pause_for(pause < SHORTEST_PAUSE ? SHORTEST_PAUSE : pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE);
    }
}

char *follow_run(const char *folder, long long number, FILE *stream)
{
    struct follower follower = {.folder = folder};
    struct progress progress = begin_progress(stream);
    bool succeeded = wait_for_run(&follower, number) && watch(&follower, &progress);

    end_progress(&progress, succeeded);
    close_run(&follower);
    if (!succeeded)
        free(follower.id);
    return succeeded ? follower.id : NULL;
}
