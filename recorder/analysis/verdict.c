#include "recorder/analysis/verdict.h"

#include "common/cli/messages.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/summary.h"

/* Recordings come from Linux, wherever they are read. These have the same numbers on all its CPUs. */
enum { HANGUP = 1, INTERRUPT = 2, BROKEN_PIPE = 13, TERMINATE = 15, SHELL_SIGNAL_BASE = 128 };

/* A launcher gives its ranks up to half a minute to end. What died before that is not why the job failed. */
enum { LONGEST_AFTERMATH = 45000000 };
/* Of processes that are killed together, a large one may take this much longer to end. */
enum { SLOWEST_END = 2000000 };
enum { NEAR_LIMIT_DIVISOR = 10 };

const char *cause_word(enum cause cause)
{
    static const char *const words[] = {[CAUSE_UNKNOWN] = "unknown",
                                        [CAUSE_COMPLETED] = "completed",
                                        [CAUSE_FAILED] = "failed",
                                        [CAUSE_OUT_OF_MEMORY] = "out_of_memory",
                                        [CAUSE_SIGNAL] = "signal"};
    return words[cause];
}

static bool has_open_region(const struct process *process)
{
    for (size_t i = 0; i < process->region_count; i++) {
        if (!process->regions[i].finished)
            return true;
    }
    return false;
}

static bool is_routine_signal(long long signal)
{
    return signal == BROKEN_PIPE || signal == TERMINATE || signal == HANGUP || signal == INTERRUPT;
}

bool ended_badly(const struct process *process)
{
    if (process->signal != RECORD_NONE && (process->is_command || !is_routine_signal(process->signal)))
        return true;
    return process->killed_for_memory || has_open_region(process) || (!process->exited && !process->node->ended);
}

static bool has_failed(const struct process *process)
{
    return process->status > 0 || process->signal != RECORD_NONE;
}

/* Of two that were found dead together, the larger: the kernel kills by size. */
static const struct process *earlier(const struct process *first, const struct process *process)
{
    if (!first || process->end != first->end)
        return !first || process->end < first->end ? process : first;
    return process->resident > first->resident ? process : first;
}

/* Whether it is a rank itself, and not a tool that a rank has run. */
static bool is_task(const struct process *process, const struct process *before)
{
    return process->rank != RECORD_NONE && (!before || before->rank != process->rank);
}

/* Old kernels keep the status of another's child to themselves, so a rank that just vanished may be the one. */
static bool may_have_begun_failure(const struct process *process, bool is_rank, const struct process *command)
{
    /* A command's end is timed by its wrapper, and so may be known before the ends that it had waited for. */
    bool was_awaited = command->signal == RECORD_NONE && process->node == command->node &&
                       (command->rank == RECORD_NONE || command->rank == process->rank);

    if (!process->exited || (process->end > command->end && !was_awaited) ||
        process->end < command->end - LONGEST_AFTERMATH)
        return false;
    if (process->signal != RECORD_NONE)
        return !is_routine_signal(process->signal) || (is_rank && command->signal == RECORD_NONE);
    if (process->status == RECORD_NONE)
        return is_rank || has_open_region(process);
    return is_rank && process->status > 0;
}

/* One that was killed with its parent may take longer to end, but the script has waited only for the parent. Old
 * kernels do not tell how that one ended. */
static long long time_of_kill(const struct process *process)
{
    for (size_t i = 0; i < process->node->process_count; i++) {
        const struct process *parent = process->node->processes[i];
        bool may_be_killed_too = parent->exited && parent->status == RECORD_NONE &&
                                 (parent->signal == process->signal || parent->signal == RECORD_NONE);

        if (parent->pid == process->parent)
            return may_be_killed_too && parent->end < process->end ? parent->end : process->end;
    }
    return process->end;
}

/* A script that starts more after one of its programs was killed has got over that, unless it passes the status on. */
static bool was_got_over(const struct process *process, const struct process *youngest, const struct process *command)
{
    return process->signal != RECORD_NONE && command->status != SHELL_SIGNAL_BASE + process->signal &&
           youngest != process && youngest->begin >= process->end - SLOWEST_END &&
           (youngest->begin >= process->end || youngest->begin >= time_of_kill(process));
}

static const struct process *first_to_fail(const struct run *run, const struct process *command)
{
    const struct process *first = NULL;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct process *youngest = NULL; /* of a rank: they are in order of rank, and then of age */

        for (size_t i = node->process_count; i-- > 0;) {
            const struct process *process = node->processes[i];
            bool is_rank = is_task(process, i > 0 ? node->processes[i - 1] : NULL);

            youngest = youngest && youngest->rank == process->rank ? youngest : process;
            if (process != command && may_have_begun_failure(process, is_rank, command) &&
                (is_rank || !was_got_over(process, youngest, command)))
                first = first ? earlier(process, first) : process;
        }
    }
    /* What a signal to the command took along did not die first. */
    return first && (command->signal == RECORD_NONE || command->is_launcher) ? first : command;
}

/* Where a whole cgroup or step is killed, the smallest processes end first, and the largest is the cause. */
static const struct process *largest_killed_with(const struct process *first)
{
    const struct process *largest = first;

    for (size_t i = 0; i < first->node->process_count; i++) {
        const struct process *process = first->node->processes[i];

        if (process->killed_for_memory && process->end - first->end < SLOWEST_END &&
            process->peak.value > largest->peak.value)
            largest = process;
    }
    return largest;
}

static struct verdict blame(enum cause cause, const struct process *process)
{
    return (struct verdict){cause, process, process->node, process->innermost, process->end};
}

struct verdict find_verdict(const struct run *run)
{
    const struct process *victim = NULL;
    const struct process *failed = NULL;
    const struct node *short_of_memory = NULL;
    bool all_succeeded = run->process_count > 0 && !(run->has_rank_files && run->missing_count > 0);

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        if (node->oom_time != RECORD_NONE && (!short_of_memory || node->oom_time < short_of_memory->oom_time))
            short_of_memory = node;
        for (size_t i = 0; i < node->process_count; i++) {
            const struct process *process = node->processes[i];

            victim = process->killed_for_memory ? earlier(victim, process) : victim;
            failed = process->is_command && has_failed(process) ? earlier(failed, process) : failed;
            all_succeeded &= !process->is_command || process->status == 0;
        }
    }
    if (victim)
        return blame(CAUSE_OUT_OF_MEMORY, largest_killed_with(victim));
    if (short_of_memory)
        return (struct verdict){CAUSE_OUT_OF_MEMORY, .node = short_of_memory, .time = short_of_memory->oom_time};
    if (!failed)
        return (struct verdict){all_succeeded ? CAUSE_COMPLETED : CAUSE_UNKNOWN, .time = RECORD_NONE};
    failed = first_to_fail(run, failed);
    return blame(failed->signal != RECORD_NONE ? CAUSE_SIGNAL : CAUSE_FAILED, failed);
}

/* A process that grows fast is killed long after its last sample. */
static void put_last_size(FILE *stream, const struct process *process)
{
    const struct series *timeline = &process->timeline;
    long long size = process->resident;

    for (size_t i = timeline->count;
         i > 0 && timeline->points[i - 1].time == timeline->points[timeline->count - 1].time; i--)
        size = timeline->points[i - 1].value > size ? timeline->points[i - 1].value : size;
    if (size > 0 && !process->is_launcher)
        fprintf(stream, ", holding %s", cli_size(size).text);
}

void put_ending(FILE *stream, const struct process *process)
{
    put_label_and_command(stream, process);
    if (process->killed_for_memory)
        fputs(" was killed", stream);
    else if (process->signal != RECORD_NONE)
        fprintf(stream, " was killed by signal %lld", process->signal);
    else if (process->status > 0)
        fprintf(stream, " exited with status %lld", process->status);
    else
        fputs(process->exited ? " ended" : " was last seen", stream);
    put_quoted_region(stream, " in ", process->innermost);
    fprintf(stream, " at %s", time_text(process->end).text);
    put_last_size(stream, process);
}

/* Slurm, and the kernel with memory.oom.group, kill the recorder too, and nobody is left to see why. */
static bool stops_at_limit(const struct node *node)
{
    long long left = node->limit;

    if (!node->limit_is_polled)
        return node->headroom != RECORD_NONE && node->headroom < node->limit / NEAR_LIMIT_DIVISOR &&
               node->end - node->headroom_time < SLOWEST_END;
    for (size_t i = 0; i < node->process_count && left >= 0; i++)
        left -= !node->processes[i]->exited && node->processes[i]->resident > 0 ? node->processes[i]->resident : 0;
    return left < 0;
}

static const char *why_unknown(const struct run *run)
{
    if (run->has_rank_files && run->missing_count > 0)
        return "ranks are missing";
    for (size_t i = 0; i < run->node_count; i++) {
        const struct node *node = &run->nodes[i];

        if (node->ended)
            continue;
        if (stops_at_limit(node))
            return "the recording stops at the memory limit; if the job is gone, that is probably why";
        return "the recording stops before the job does";
    }
    return "no exit status was to be had";
}

void put_verdict(FILE *stream, const struct run *run)
{
    const struct verdict *verdict = &run->verdict;
    long long end = 0;

    for (size_t i = 0; i < run->node_count; i++)
        end = run->nodes[i].end > end ? run->nodes[i].end : end;
    if (verdict->cause == CAUSE_COMPLETED)
        fprintf(stream, "completed in %s", time_text(end).text);
    else if (verdict->cause == CAUSE_UNKNOWN)
        fprintf(stream, "outcome unknown: %s", why_unknown(run));
    else
        fputs(verdict->cause == CAUSE_OUT_OF_MEMORY ? "out of memory: "
              : verdict->cause == CAUSE_SIGNAL      ? "killed: "
                                                    : "failed: ",
              stream);
    if (verdict->process)
        put_ending(stream, verdict->process);
    else if (verdict->node)
        fprintf(stream, "a process was killed at %s, before it was sampled", time_text(verdict->time).text);
    if (verdict->node && run->node_count > 1) {
        fputs(", on ", stream);
        cli_put_text(stream, verdict->node->host);
    }
}
