/* Merges a node's recordings in order of time. */
#include <stdlib.h>

#include "common/cli/messages.h"
#include "recorder/analysis/replay.h"

enum { NODE_POINTS_IN_ALL = 250000, FEWEST_NODE_POINTS = 256, MOST_NODE_POINTS = 20000 };

/* False once the input has nothing more to give. */
static bool read_tick(struct replay *replay, struct input *input, bool growing)
{
    struct record record;

    if (input->state == INPUT_CLOSING) {
        close_input(replay, input, input->time - (input->ended ? 1 : input->interval));
        input->state = INPUT_CLOSED;
        return false;
    }
    replay->node->end = replay->time;
    while (next_record(&input->cursor, &record)) {
        if (record.kind == RECORD_TIME) {
            if (input->origin + record.time < input->time)
                return refuse_line(&input->cursor, "time goes backwards");
            input->time = input->origin + record.time;
            return true;
        }
        const char *fault = apply_record(replay, input, &record);
        if (fault)
            return refuse_line(&input->cursor, fault);
    }
    if (input->cursor.fault || (growing && !input->ended))
        return false;
    /* What still runs counts at this tick, and is unknown from the next. */
    close_cursor(&input->cursor);
    input->state = INPUT_CLOSING;
    input->time += input->ended ? 1 : input->interval;
    return true;
}

static void sift_down(struct input **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->time < heap[child]->time;
        if (heap[at]->time <= heap[child]->time)
            return;
        struct input *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

static bool merge(struct replay *replay, struct input **heap, size_t count, bool growing)
{
    for (size_t i = count; i-- > 0;)
        sift_down(heap, count, i);
    while (count > 0) {
        replay->time = heap[0]->time > replay->time ? heap[0]->time : replay->time;
        while (count > 0 && heap[0]->time <= replay->time) {
            if (!read_tick(replay, heap[0], growing)) {
                if (heap[0]->cursor.fault)
                    return cli_complain("%s", heap[0]->cursor.fault), false;
                heap[0] = heap[--count];
            }
            sift_down(heap, count, 0);
        }
        if (replay->figures_changed)
            finish_tick(replay);
    }
    return true;
}

bool advance_replay(struct replay *replay, bool growing)
{
    struct input **heap = cli_allocated(calloc(replay->input_count, sizeof(struct input *)));
    size_t count = 0;

    for (size_t i = 0; i < replay->input_count; i++) {
        if (replay->inputs[i].state != INPUT_CLOSED)
            heap[count++] = &replay->inputs[i];
    }
    bool sound = merge(replay, heap, count, growing);
    free(heap);
    replay->node->complete = true;
    for (size_t i = 0; i < replay->input_count; i++)
        replay->node->complete &= replay->inputs[i].ended;
    replay->node->ended = replay->node->complete;
    return sound;
}

void begin_replay(struct replay *replay, const struct header *headers, size_t count, struct run *run, struct node *node)
{
    const struct header *earliest = headers;
    size_t points = NODE_POINTS_IN_ALL / run->node_count;

    points = points < FEWEST_NODE_POINTS ? FEWEST_NODE_POINTS : points > MOST_NODE_POINTS ? MOST_NODE_POINTS : points;
    *replay = (struct replay){
        run, node, points, cli_allocated(calloc(count, sizeof(struct input))), count, .missed.value = RECORD_NONE};
    node->peak.time = node->peak.value = node->peak_at_most = node->needed = node->summed_resident = RECORD_NONE;
    node->headroom = node->headroom_time = node->limit = node->total = RECORD_NONE;
    node->oom_time = node->cpus = node->requested = RECORD_NONE;
    for (size_t i = 0; i < count; i++)
        earliest = headers[i].monotonic < earliest->monotonic ? &headers[i] : earliest;
    for (size_t i = 0; i < count; i++) {
        /* The wall clock places the node in the run; within it, only the monotonic clock keeps ticks aligned. */
        long long origin = earliest->wall_clock - run->wall_clock + headers[i].monotonic - earliest->monotonic;
        struct input *input = &replay->inputs[i];
        struct record record;

        *input = (struct input){{.path = headers[i].path}, i, origin, headers[i].interval, .time = origin};
        while (next_record(&input->cursor, &record) && record.kind != RECORD_HOST)
            continue;
    }
}

void end_replay(struct replay *replay)
{
    settle_peak(replay);
    for (struct input *input = replay->inputs; input < replay->inputs + replay->input_count; input++) {
        for (size_t i = 0; i < input->process_count; i++)
            free(input->processes[i]);
        for (size_t i = 0; i < input->series_count; i++)
            free(input->series[i].object);
        free(input->processes);
        free(input->series);
        close_cursor(&input->cursor);
    }
    free(replay->inputs);
    free(replay->weights);
    free(replay->weighed);
    free(replay->changed);
    free(replay->near_peak.points);
}
