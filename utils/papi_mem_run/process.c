#include "utils/papi_mem_run/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/launcher.h"
#include "utils/papi_mem_run/log.h"

enum { SAMPLE_ATTEMPTS = 2, MOVE_DIVISOR = 128, LEAST_WATCHED = 1 << 20 };

static void join(char *const *words, char *text, size_t size)
{
    for (size_t used = 0; *words && used < size; words++)
        used += (size_t)snprintf(text + used, size - used, used ? " %s" : "%s", *words);
}

static void log_image(const struct process *process, bool is_first, char *const *arguments)
{
    char command[RECORD_TEXT_SIZE];

    read_command(process->pid, command, sizeof command);
    if (!*command && arguments)
        join(arguments, command, sizeof command);
    long rank = read_rank(process->pid);
    if (rank < 0)
        rank = pmm_launcher_rank(pmm_own_environment, NULL);
    /* Both are blank in a process that ends while they are read. */
    if (is_first || (*command && papimem_get_process(process->pid, PAPIMEM_RESIDENT, &(papimem_process_t){0}) == 0))
        log_record(&(struct record){RECORD_PROCESS, .process = process->number, .pid = process->pid,
                                    .parent = process->identity.parent, .rank = rank, .text = command});
}

struct process *begin_process(pid_t pid, const struct identity *identity, char *const *arguments)
{
    static long long count;
    struct process *process = malloc(sizeof *process);

    if (!process)
        return NULL;
    *process = (struct process){
        .number = count,
        .pid = pid,
        .identity = identity ? *identity : (struct identity){.parent = -1},
        .exit_watch = identity && identity->parent != getpid() ? watch_for_exit(pid) : -1,
        .gone = !identity,
        .sample = {.resident = RECORD_NONE},
        .regions = {.process = count},
    };
    count++;
    log_image(process, true, arguments);
    return process;
}

static bool read_figures(struct process *process, papimem_process_t *figures)
{
    int result = papimem_get_process(process->pid, PAPIMEM_SIZES, figures);

    process->gone = result == PAPI_ESYS && errno == ESRCH;
    return result == PAPI_OK;
}

/* Exec, and a new owner of the pid, both change the figures. False if those cannot be used. */
static bool check_identity(struct process *process, papimem_process_t *figures)
{
    struct identity now;

    if (figures->size == process->figures.size && figures->resident == process->figures.resident)
        return true;
    if (!read_identity(process->pid, &now))
        return false;
    process->gone = now.start_time != process->identity.start_time;
    if (process->gone)
        return false;
    if (now.forked == process->identity.forked && (now.image == process->identity.image || now.image == 0))
        return true;
    process->identity = now;
    process->execs++;
    set_sharing(&process->sharing, (struct sharing){0});
    process->shared_when_read = process->doubt = 0;
    log_image(process, false, NULL);
    return read_figures(process, figures);
}

static void log_sample(struct process *process, long long share, long long region)
{
    const struct record *last = &process->sample;

    if (process->figures.resident == last->resident && share == last->share && region == last->region)
        return;
    process->sample = (struct record){RECORD_SAMPLE, .process = process->number, .resident = process->figures.resident,
                                      .share = share, .region = region};
    log_record(&process->sample);
}

/* Logs a peak that no sample has shown. `discount` is what sharing takes off it, or RECORD_NONE. */
static void log_high(struct process *process, long long peak, long long region, long long discount)
{
    if (peak <= process->logged_peak)
        return;
    process->logged_peak = peak;
    log_record(&(struct record){RECORD_HIGH, .process = process->number, .resident = peak, .region = region,
                                .share = discount == RECORD_NONE ? RECORD_NONE : peak - discount});
}

/* What its own marks have seen came first, and they know the region. Returns the innermost region. */
static long long log_marked_high(struct process *process, long long discount)
{
    struct board_view view = view_board(&process->regions);

    log_high(process, view.high_water_mark, view.rise_region, discount);
    return view.innermost;
}

static long long last_discount(const struct process *process)
{
    return process->sample.share > 0 ? process->sample.resident - process->sample.share : RECORD_NONE;
}

void take_board(struct process *process, const struct marks *board)
{
    log_marked_high(process, last_discount(process));
    replace_board(&process->regions, board);
}

/* A write to a page shared since a fork copies it. No size changes, but it takes a fault. */
static void watch_for_copies(struct process *process, const papimem_process_t *figures)
{
    struct identity now;

    if (process->sharing.forked < LEAST_WATCHED || !read_identity(process->pid, &now))
        return;
    long long faulted = (long long)(now.faults - process->identity.faults) * getpagesize();
    long long copied = faulted - llabs(figures->resident - process->figures.resident);

    process->identity.faults = now.faults;
    if (copied > 0)
        process->doubt += copied < process->sharing.forked ? copied : process->sharing.forked;
    if (copied > process->sharing.forked / MOVE_DIVISOR)
        process->moved_at = log_now();
}

static void take_figures(struct process *process, const papimem_process_t *figures, bool sees_whole_job)
{
    /* What a forked child has at first is counted in its parent. */
    if (process->sample.resident == RECORD_NONE && process->identity.forked)
        process->sharing.forked = process->doubt = figures->anonymous;
    if (llabs(figures->shared - process->shared_at_move) > figures->shared / MOVE_DIVISOR) {
        process->shared_at_move = figures->shared;
        process->moved_at = log_now();
    }
    watch_for_copies(process, figures);
    process->figures = *figures;
    carry_sharing(&process->sharing, figures->shared, sees_whole_job);
}

void sample_process(struct process *process, bool at_tick, bool sees_whole_job)
{
    papimem_process_t figures;
    long long began = 0;
    long long region = RECORD_NONE;
    bool seen = false;

    for (int attempt = 0; attempt < SAMPLE_ATTEMPTS && !process->gone; attempt++) {
        began = pmm_nanoseconds(CLOCK_MONOTONIC);
        region = view_board(&process->regions).innermost;
        seen = read_figures(process, &figures);
        if (region == view_board(&process->regions).innermost)
            break;
    }
    if (!seen || !check_identity(process, &figures)) {
        /* Its last figures stand, but no longer count for the node. */
        if (process->gone && process->sample.share > 0)
            log_sample(process, 0, process->sample.region);
        return;
    }
    take_figures(process, &figures, sees_whole_job);

    long long share = share_of(&process->sharing, &figures);
    long long discount = figures.resident - share;
    /* Shared pages may have come or gone since the peak, and must not count twice either way. */
    if (last_discount(process) > discount)
        discount = last_discount(process);
    log_marked_high(process, discount);
    log_sample(process, share, region);
    log_regions(&process->regions, &(struct sighting){began, figures.resident, figures.high_water_mark, false});
    if (at_tick) {
        if (figures.resident > process->logged_peak)
            process->logged_peak = figures.resident;
        log_high(process, figures.high_water_mark, region, discount);
    }
}

bool learn_ending(const struct process *process, struct ending *ending)
{
    struct identity now;

    *ending = (struct ending){.exited = true, .high_water_mark = RECORD_NONE};
    if (read_identity(process->pid, &now) && now.start_time == process->identity.start_time) {
        /* To those who may not trace a process, its stat shows a status of 0. */
        ending->has_status = now.wait_status != 0 || process->identity.image != 0;
        ending->wait_status = now.wait_status;
        return now.zombie && now.parent != getpid();
    }
    ending->has_status = read_reaped_status(process->exit_watch, &ending->wait_status);
    return true;
}

long long end_process(struct process *process, const struct ending *ending)
{
    int status = ending->wait_status;
    /* The kernel's figure may be of an earlier program in this process, or lag behind ours. */
    bool is_current = process->execs == 0 || ending->high_water_mark > process->logged_peak;
    long long high_water_mark = is_current ? ending->high_water_mark : RECORD_NONE;

    long long region = log_marked_high(process, last_discount(process));
    long long seen = process->figures.high_water_mark;
    log_high(process, seen > high_water_mark ? seen : high_water_mark, region, last_discount(process));
    log_regions(&process->regions, &(struct sighting){INT64_MAX, RECORD_NONE, high_water_mark, .last = true});
    replace_board(&process->regions, NULL);
    if (ending->exited) {
        log_record(
            &(struct record){RECORD_EXIT, .process = process->number, .time = log_now(), .region = region,
                             .status = ending->has_status && WIFEXITED(status) ? WEXITSTATUS(status) : RECORD_NONE,
                             .signal = ending->has_status && WIFSIGNALED(status) ? WTERMSIG(status) : RECORD_NONE});
    }
    long long peak = process->logged_peak;
    set_sharing(&process->sharing, (struct sharing){0});
    if (process->exit_watch >= 0)
        close(process->exit_watch);
    free(process);
    return peak;
}
