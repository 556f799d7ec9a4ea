/* Hands what the replay knows of a node's peak to the reader of its pictures. */
#include <stdlib.h>

#include "recorder/analysis/replay.h"

static size_t list_processes(const struct replay *replay, struct process_at_peak **processes)
{
    size_t count = 0;

    for (const struct input *input = replay->inputs; input < replay->inputs + replay->input_count; input++) {
        for (size_t i = 0; i < input->process_count; i++) {
            const struct process *process = input->processes[i]->process;
            long long share = process->share_of_node_peak;
            long long other = as_size(tracked_at_peak(&input->processes[i]->not_anonymous, replay->peak_number));
            long long anonymous = share == RECORD_NONE ? RECORD_NONE : share > other ? share - other : 0;

            APPEND(*processes, count,
                   ((struct process_at_peak){input->number, (long long)i, process->pid, process->rank, anonymous}));
        }
    }
    return count;
}

static size_t list_measured(const struct replay *replay, struct measured_holder **measured)
{
    const long long *kinds = replay->node->peak_by_kind;
    long long unnamed = kinds[KIND_SHARED];
    size_t count = 0;

    for (const struct input *input = replay->inputs; input < replay->inputs + replay->input_count; input++) {
        for (size_t i = 0; i < input->series_count; i++) {
            long long bytes = as_size(tracked_at_peak(&input->series[i].value, replay->peak_number));

            if (!input->series[i].object || unnamed <= 0)
                continue;
            bytes = bytes < unnamed ? bytes : unnamed;
            unnamed -= bytes;
            APPEND(*measured, count, ((struct measured_holder){HOLDER_SHARED, input->series[i].object, bytes}));
        }
    }
    APPEND(*measured, count, ((struct measured_holder){HOLDER_SHARED, NULL, unnamed}));
    APPEND(*measured, count, ((struct measured_holder){HOLDER_HUGETLB, NULL, kinds[KIND_HUGETLB]}));
    APPEND(*measured, count, ((struct measured_holder){HOLDER_PAGE_TABLES, NULL, kinds[KIND_PAGE_TABLES]}));
    APPEND(*measured, count, ((struct measured_holder){HOLDER_KERNEL, NULL, kinds[KIND_KERNEL]}));
    return count;
}

void give_holders(struct replay *replay)
{
    struct node *node = replay->node;
    const long long *kinds = node->peak_by_kind;
    struct process_at_peak *processes = NULL;
    struct measured_holder *measured = NULL;
    struct node_at_peak at_peak = {
        .peak = node->peak.value,
        .time = node->peak.time,
        .anonymous = kinds[KIND_ANONYMOUS] == RECORD_NONE ? RECORD_NONE : kinds[KIND_ANONYMOUS] + kinds[KIND_SWAPPED],
        .files = kinds[KIND_FILES],
        .measured_count = list_measured(replay, &measured),
        .process_count = list_processes(replay, &processes),
    };

    at_peak.measured = measured;
    at_peak.processes = processes;
    node->peak_holders = find_peak_holders(replay->pictures, &at_peak);
    replay->pictures = NULL;
    free(measured);
    free(processes);
}
