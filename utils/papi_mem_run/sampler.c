#include "utils/papi_mem_run/sampler.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "utils/papi_mem_run/budget.h"
#include "utils/papi_mem_run/channel.h"
#include "utils/papi_mem_run/command.h"
#include "utils/papi_mem_run/headroom.h"
#include "utils/papi_mem_run/pss.h"
#include "utils/papi_mem_run/tree.h"

enum { SHORTEST_GAP = 1000, MESSAGES_AT_ONCE = 1024 };
/* Sampling gets 1 part in this many of the time, and may run this far ahead of it. */
enum { SAMPLING_DIVISOR = 200, SAMPLING_LEAD = 500000 };
/* So few are sampled at every tick however slow the machine, as a limit can be reached between two. */
enum { FEW_PROCESSES = 16 };

static struct job job;
static struct process *processes; /* in the order of their numbers */
static struct outcome outcome;
static long long highest_accounted; /* by the kernel, for a process together with its children */
static bool command_ended;

/* The link that holds the process, or the empty one at the end. */
static struct process **link_of(pid_t pid)
{
    struct process **link = &processes;

    while (*link && (*link)->pid != pid)
        link = &(*link)->next;
    return link;
}

static void adopt(pid_t pid, const struct identity *identity)
{
    struct process **link = link_of(pid);

    if (!*link && pid != job.witness && !(identity && identity->zombie && pid != job.command))
        *link = begin_process(pid, identity, pid == job.command ? job.arguments : NULL);
}

static struct process *find_or_adopt(pid_t pid)
{
    struct identity identity;

    if (!*link_of(pid))
        adopt(pid, read_identity(pid, &identity) && !identity.zombie ? &identity : NULL);
    return *link_of(pid);
}

static void drop(struct process **link, const struct ending *ending)
{
    struct process *process = *link;

    *link = process->next;
    doubt_pss(process->figures.resident);
    allow_for_last_growth(process, ending);
    long long peak = end_process(process, ending);
    if (peak > outcome.largest_peak)
        outcome.largest_peak = peak;
}

static void read_messages(void)
{
    struct message message;

    for (int count = 0; count < MESSAGES_AT_ONCE && next_message(&message); count++) {
        if (message.kind == MESSAGE_SHARING_CHANGED) {
            doubt_pss_for_peer();
            refresh_pss(processes);
        }
        if (message.kind != MESSAGE_FROM_PROCESS)
            continue;
        struct process *process = message.board ? find_or_adopt(message.pid) : *link_of(message.pid);
        if (message.board && !process)
            munmap((void *)message.board, sizeof *message.board);
        else if (message.board)
            take_board(process, message.board);
        if (process)
            sample_process(process, false, !job.has_peers);
    }
}

/* The kernel accounts the highest peak of a process and of the children that it waited for, as a script does before
 * it execs the program. The peak is still the process's own if it alone has touched pages enough. */
static bool is_own_peak(const struct identity *identity, long long accounted)
{
    uint64_t enough = (uint64_t)(accounted / getpagesize() / 2);

    return identity->child_faults == 0 ||
           (identity->faults >= enough && identity->child_faults < enough && accounted / 2 > outcome.largest_peak);
}

static void reap_children(void)
{
    for (siginfo_t child = {0}; waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid;
         child.si_pid = 0) {
        struct ending ending = {.exited = true, .has_status = true, .high_water_mark = RECORD_NONE};
        struct identity identity;
        struct rusage usage;

        read_messages();
        bool identified = read_identity(child.si_pid, &identity);
        if (wait4(child.si_pid, &ending.wait_status, 0, &usage) < 0 || child.si_pid == job.witness)
            continue;
        struct process **link = link_of(child.si_pid);
        long long accounted = usage.ru_maxrss * 1024LL;
        if (*link && identified && is_own_peak(&identity, accounted))
            ending.high_water_mark = accounted;
        else if (accounted > highest_accounted)
            highest_accounted = accounted;
        if (*link)
            drop(link, &ending);
        if (child.si_pid == job.command) {
            outcome.wait_status = ending.wait_status;
            command_ended = true;
        }
    }
}

static void sample_all(bool at_tick)
{
    for (struct process **link = &processes; *link;) {
        struct ending ending;

        sample_process(*link, at_tick, !job.has_peers);
        /* Its board may still be on its way, and would be taken for a new process's. */
        if ((*link)->gone)
            read_messages();
        if ((*link)->gone && (*link)->pid != job.command && learn_ending(*link, &ending))
            drop(link, &ending);
        else
            link = &(*link)->next;
    }
}

static bool has_many_processes(void)
{
    int count = 0;

    for (const struct process *process = processes; process && count <= FEW_PROCESSES; process = process->next)
        count++;
    return count > FEW_PROCESSES;
}

/* Returns the next tick to sample at. Each process costs time, so a job of many skips ticks. */
static long long sample_at_tick(long long now)
{
    static struct budget budget = {.divisor = SAMPLING_DIVISOR};

    log_tick(tick_before(now));
    watch_for_descendants(now, adopt);
    collect_pss(processes, job.interval);
    long long began = pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    sample_all(true);
    if (job.may_skip_ticks && has_many_processes())
        spend(&budget, now, (pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began) / 1000);

    long long affordable = budget.paid_off_at - SAMPLING_LEAD;
    return tick_before(affordable > now ? affordable : now) + job.interval;
}

static void wait_until(long long time)
{
    struct pollfd sources[] = {{job.signals, .events = POLLIN}, {job.channel, .events = POLLIN}};
    long long wait = time - log_now();
    struct timespec timeout = {0};

    if (wait > 0)
        timeout = (struct timespec){.tv_sec = (time_t)(wait / 1000000), .tv_nsec = (long)(wait % 1000000 * 1000)};
    ppoll(sources, 2, &timeout, NULL);
    /* What happens between two ticks belongs to the later one. */
    log_tick(tick_before(log_now()));
    if (sources[1].revents)
        read_messages();
    if (sources[0].revents && relay_signals())
        reap_children();
}

static void finish(void)
{
    read_messages();
    find_descendants(adopt);
    sample_all(false);
    while (processes) {
        outcome.left_running += !processes->gone;
        drop(&processes, &(struct ending){.exited = processes->gone, .high_water_mark = RECORD_NONE});
    }
    if (highest_accounted > outcome.largest_peak) {
        log_record(&(struct record){RECORD_MISSED, .resident = highest_accounted, .process = -1, .region = -1});
        outcome.largest_peak = highest_accounted;
    }
    log_record(&(struct record){.kind = RECORD_END});
    finish_pss();
}

struct outcome follow_job(const struct job *to_follow)
{
    long long next_tick = 0;
    long long next_look = 0;

    job = *to_follow;
    find_or_adopt(job.command);
    while (!command_ended) {
        long long now = log_now();

        if (now >= next_look) {
            if (now >= next_tick)
                next_tick = sample_at_tick(now);
            else
                sample_all(false);
            /* Near the limit, look between ticks too: the last figures before a kill are the ones that matter. */
            long long gap = watch_headroom(processes) / 4;
            next_look = gap < next_tick - now ? now + (gap > SHORTEST_GAP ? gap : SHORTEST_GAP) : next_tick;
            next_look = next_look < next_tick ? next_look : next_tick;
            refresh_pss(processes);
            log_tick(next_tick);
        }
        flush_log();
        wait_until(next_look);
    }
    finish();
    return outcome;
}
