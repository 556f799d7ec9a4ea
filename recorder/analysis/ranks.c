#include "recorder/analysis/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "common/launcher.h"
#include "recorder/analysis/summary.h"

enum { MOST_NAMED = 8, LEAST_REMOTE = 16 << 20 };

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const long long *)left, *(const long long *)right);
}

static void list_gaps(struct run *run, long long *ranks, size_t count)
{
    long long next = 0;

    if (count > 0)
        qsort(ranks, count, sizeof *ranks, by_value);
    for (size_t i = 0; i <= count; i++) {
        long long rank = i < count ? ranks[i] : run->rank_count;

        if (rank > next)
            APPEND(run->missing_ranks, run->missing_count, ((struct span){next, rank - 1}));
        next = rank >= next ? rank + 1 : next;
    }
}

void find_missing_ranks(struct run *run, const struct header *headers, size_t count)
{
    long long *ranks = NULL;
    size_t rank_count = 0;
    long long highest = RECORD_NONE;

    for (size_t i = 0; i < count; i++)
        highest = headers[i].rank > highest ? headers[i].rank : highest;
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        for (size_t i = 0; i < node->process_count; i++) {
            if (node->processes[i]->rank != RECORD_NONE)
                APPEND(ranks, rank_count, node->processes[i]->rank);
        }
    }
    run->rank_count = highest >= run->rank_count && highest != RECORD_NONE ? highest + 1 : run->rank_count;
    if (run->rank_count != RECORD_NONE)
        list_gaps(run, ranks, rank_count);
    free(ranks);

    run->complete = run->missing_count == 0;
    for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        run->complete &= node->complete && !node->has_only_launcher;
        /* Nothing tells which node a missing file is of. */
        if (run->missing_count > 0 && run->has_rank_files) {
            node->complete = false;
            node->peak_at_most = RECORD_NONE;
        }
    }
}

static void put_missing(FILE *stream, const struct run *run)
{
    const struct span *missing = run->missing_ranks;

    fputs(run->missing_count == 1 && missing->begin == missing->end ? "rank" : "ranks", stream);
    for (size_t i = 0; i < run->missing_count && i < MOST_NAMED; i++) {
        fprintf(stream, "%s %lld", i > 0 ? "," : "", missing[i].begin);
        if (missing[i].end > missing[i].begin)
            fprintf(stream, "-%lld", missing[i].end);
    }
    fprintf(stream, "%s of %lld", run->missing_count > MOST_NAMED ? ", ..." : "", run->rank_count);
}

static const struct process *find_process(const struct run *run, bool launcher)
{
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        for (size_t i = 0; i < node->process_count; i++) {
            const struct process *process = node->processes[i];

            if (launcher ? process->is_launcher : process->rank != RECORD_NONE && !process->is_launcher)
                return process;
        }
    }
    return NULL;
}

/* The launcher's options end where the command of a task begins. Without a task in sight, that place is unknown. */
static void put_command_for_each_rank(FILE *stream, const struct run *run, const struct process *launcher)
{
    const struct process *task = find_process(run, false);
    char *line =
        cli_allocated(strdup(run->command && pmm_is_launcher(run->command) ? run->command : launcher->command));
    const char *program = task ? task->command + strcspn(task->command, " ") : NULL;

    while (task && program > task->command && program[-1] != '/')
        program--;
    size_t length = strlen(line);
    bool found =
        program && *program && strlen(program) < length && strcmp(line + length - strlen(program), program) == 0;
    size_t options_end = found ? length - strlen(program) : strcspn(line, " ");
    while (found && options_end > 0 && line[options_end] != ' ')
        options_end--;
    const char *rest = found ? line + options_end + 1 : "PROGRAM";
    line[options_end] = '\0';
    cli_put_text(stream, line);
    fputs(found ? " papi_mem_run -o DIR -- " : " [OPTION]... papi_mem_run -o DIR -- ", stream);
    cli_put_text(stream, rest);
    free(line);
}

void print_missing_ranks(FILE *stream, const char *prefix, const struct run *run)
{
    const struct process *launcher = run->has_rank_files ? NULL : find_process(run, true);

    if (run->missing_count == 0 && !run->nodes->has_only_launcher)
        return;
    fprintf(stream, "%smissing: ", prefix);
    if (run->missing_count > 0)
        put_missing(stream, run);
    else
        fputs("all tasks", stream);
    fputs(run->has_rank_files ? "; the recording is absent or empty\n" : ", on other nodes or too brief to be seen\n",
          stream);
    if (!launcher)
        return;
    fprintf(stream, "%sto record every rank: ", prefix);
    put_command_for_each_rank(stream, run, launcher);
    putc('\n', stream);
}

void print_remote_ranks(FILE *stream, const char *prefix, const struct run *run)
{
    size_t count = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        for (size_t i = 0; i < node->process_count; i++) {
            const struct process *process = node->processes[i];

            if (process->on_remote_nodes < LEAST_REMOTE || 2 * process->on_remote_nodes <= process->on_numa_nodes ||
                process->on_remote_nodes > process->on_numa_nodes || ++count > MOST_NAMED)
                continue;
            if (count == 1)
                fprintf(stream, "%smostly on a remote NUMA node:", prefix);
            fprintf(stream, "%s %s (%lld%%)", count > 1 ? "," : "", process_label(process).text,
                    100 * process->on_remote_nodes / process->on_numa_nodes);
        }
    }
    if (count > MOST_NAMED)
        fprintf(stream, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        putc('\n', stream);
}
