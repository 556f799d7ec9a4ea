/* What each kind of record means for its process and its node. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "common/launcher.h"
#include "recorder/analysis/facts.h"
#include "recorder/analysis/replay.h"

enum { POINTS_IN_ALL = 1000000, FEWEST_POINTS = 64, MOST_POINTS = 20000, POINTS_PER_SPAN = 16 };

size_t point_limit(const struct run *run)
{
    size_t limit = POINTS_IN_ALL / (run->process_count + 1);
    return limit < FEWEST_POINTS ? FEWEST_POINTS : limit > MOST_POINTS ? MOST_POINTS : limit;
}

int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct name *)left)->text, ((const struct name *)right)->text);
}

static struct name *intern(struct run *run, const char *text)
{
    struct name **found = tfind(&(struct name){.text = (char *)text}, &run->names_by_text, compare_names);

    if (found)
        return *found;
    struct name *name = cli_allocated(malloc(sizeof *name));
    *name = (struct name){.text = cli_allocated(strdup(text)), .number = run->name_count};
    APPEND(run->names, run->name_count, name);
    cli_allocated(tsearch(name, &run->names_by_text, compare_names));
    return name;
}

static void add_process(struct replay *replay, struct input *input)
{
    struct process *process = cli_allocated(malloc(sizeof *process));
    struct replayed_process *replayed = cli_allocated(calloc(1, sizeof *replayed));

    *process = (struct process){
        .node = replay->node,
        .is_command = input->process_count == 0,
        .begin = replay->time,
        .end = RECORD_NONE,
        .status = RECORD_NONE,
        .signal = RECORD_NONE,
        .peak.value = RECORD_NONE,
        .resident = RECORD_NONE,
        .share_of_node_peak = RECORD_NONE,
        .on_numa_nodes = RECORD_NONE,
        .on_remote_nodes = RECORD_NONE,
    };
    replayed->process = process;
    replayed->region = (struct tracked){RECORD_NONE, RECORD_NONE, replay->place_number};
    APPEND(replay->node->processes, replay->node->process_count, process);
    APPEND(input->processes, input->process_count, replayed);
    replay->run->process_count++;
}

static void plot(const struct replay *replay, struct process *process, long long resident, struct name *region)
{
    struct point point = {replay->time, resident, region};

    raise_peak(&process->peak, point);
    add_point(&process->timeline, point, point_limit(replay->run));
}

/* A process whose share is 0 has given up its memory. Its last resident size stands, but not in the node's sum. */
static void set_figures(struct replay *replay, struct replayed_process *replayed, long long resident, long long share)
{
    struct process *process = replayed->process;
    long long before = process->share > 0 ? process->resident : 0;

    note_change(replay, replayed);
    replay->resident = wrapping_sum(replay->resident, (share > 0 ? resident : 0) - before);
    process->resident = resident;
    process->share = share;
    if (share < replayed->low_share)
        replayed->low_share = share;
}

static void apply_high(struct replay *replay, struct replayed_process *replayed, const struct record *record,
                       struct name *region)
{
    struct process *process = replayed->process;

    note_change(replay, replayed);
    plot(replay, process, record->resident, region);
    if (process->resident != RECORD_NONE)
        plot(replay, process, process->resident, process->innermost);
    if (record->resident > replay->lone_high.value)
        replay->lone_owner = replayed;
    raise_peak(&replay->lone_high, (struct point){replay->time, record->resident, region});
    raise_peak(&replayed->high_share, (struct point){replay->time, record->share, region});
}

static void add_region_span(const struct run *run, struct region *region, long long begin, long long end)
{
    add_span(&region->spans, (struct span){begin, end > begin ? end : begin}, point_limit(run) / POINTS_PER_SPAN);
}

static void stop_process(struct replay *replay, struct replayed_process *replayed, long long time)
{
    struct process *process = replayed->process;

    process->end = time;
    process->begin = time < process->begin ? time : process->begin;
    set_figures(replay, replayed, process->resident, 0);
    for (size_t i = 0; i < process->region_count; i++) {
        if (process->regions[i].open_since != RECORD_NONE)
            add_region_span(replay->run, &process->regions[i], process->regions[i].open_since, time);
    }
}

static void set_series(struct replay *replay, struct replayed_series *series, long long value)
{
    if (series->name < SERIES_NAMES) {
        struct tracked *sum = &replay->series[series->name];

        set_tracked(sum, wrapping_sum(sum->now, value - series->value.now), replay->peak_number);
    }
    set_tracked(&series->value, value, replay->peak_number);
    replay->figures_changed = true;
}

void close_input(struct replay *replay, struct input *input, long long time)
{
    for (size_t i = 0; i < input->process_count; i++) {
        if (input->processes[i]->process->end == RECORD_NONE)
            stop_process(replay, input->processes[i], time);
    }
    for (size_t i = 0; i < input->series_count; i++)
        set_series(replay, &input->series[i], 0);
}

static void apply_region(const struct input *input, struct process *process, const struct record *record)
{
    struct region *region = &process->regions[record->region];

    region->calls = record->calls;
    region->duration = record->duration;
    region->peak = record->resident;
    region->exact = record->exact;
    region->gained = record->gained;
    region->finished = record->begin == RECORD_NONE;
    region->open_since = region->finished ? RECORD_NONE : input->origin + record->begin;
    /* An open region shares its peak with those inside it. */
    struct name *place = !region->finished && process->innermost ? process->innermost : region->name;
    raise_peak(&process->peak, (struct point){input->time, region->peak, place});
}

static void note_missed(struct replay *replay, long long resident, struct name *region)
{
    if (resident > replay->missed.value)
        replay->missed = (struct peak){RECORD_NONE, resident, region, resident};
}

static const char *apply_to_process(struct replay *replay, struct input *input, struct replayed_process *replayed,
                                    const struct record *record)
{
    struct process *process = replayed->process;

    if (record->kind == RECORD_PROCESS) {
        free(process->command);
        process->command = cli_allocated(strdup(record->text));
        process->pid = record->pid;
        process->parent = record->parent;
        process->rank = record->rank;
        process->is_launcher = pmm_is_launcher(record->text);
        return NULL;
    }
    if (record->kind == RECORD_NAME) {
        if (record->region != (long long)process->region_count)
            return "regions are not numbered in order";
        struct region region = {intern(replay->run, record->text), .peak = RECORD_NONE, .gained = RECORD_NONE,
                                .open_since = RECORD_NONE};
        APPEND(process->regions, process->region_count, region);
        note_change(replay, replayed);
        return NULL;
    }
    if (record->region >= (long long)process->region_count)
        return "the region has no name line";

    struct name *name = record->region == RECORD_NONE ? NULL : process->regions[record->region].name;
    switch (record->kind) {
    case RECORD_SAMPLE:
        set_figures(replay, replayed, record->resident, record->share);
        process->innermost = name;
        plot(replay, process, record->resident, name);
        break;
    case RECORD_HIGH:
        apply_high(replay, replayed, record, name);
        break;
    case RECORD_REGION:
        apply_region(input, process, record);
        break;
    case RECORD_SPAN:
        add_region_span(replay->run, &process->regions[record->region], input->origin + record->begin,
                        input->origin + record->time);
        break;
    case RECORD_MISSED:
        note_missed(replay, record->resident, name);
        break;
    default:
        process->exited = true;
        process->status = record->status;
        process->signal = record->signal;
        process->innermost = name;
        stop_process(replay, replayed, input->origin + record->time);
    }
    return NULL;
}

static void apply_limit(struct replay *replay, const struct record *record)
{
    struct node *node = replay->node;

    if (node->headroom == RECORD_NONE || (record->headroom != RECORD_NONE && record->headroom < node->headroom)) {
        node->headroom = record->headroom;
        node->headroom_time = record->headroom == RECORD_NONE ? RECORD_NONE : replay->time;
        node->limit = record->limit;
        node->total = record->total;
        node->limit_is_polled = record->polled == 1;
    }
    if (record->headroom != RECORD_NONE)
        add_point(&node->shortage, (struct point){replay->time, -record->headroom, NULL}, replay->node_point_limit);
}

static const char *add_series(struct replay *replay, struct input *input, const struct record *record)
{
    struct replayed_series series = {0};

    if (record->number != (long long)input->series_count)
        return "series are not numbered in order";
    while (series.name < SERIES_NAMES && strcmp(record->text, pmm_series_names[series.name]) != 0)
        series.name++;
    if (strncmp(record->text, SHARED_OBJECT_SERIES, strlen(SHARED_OBJECT_SERIES)) == 0)
        series.object = cli_allocated(strdup(record->text + strlen(SHARED_OBJECT_SERIES)));
    replay->has_series |= series.name == SERIES_AT_MOST;
    APPEND(input->series, input->series_count, series);
    return NULL;
}

static const char *apply_value(struct replay *replay, struct input *input, const struct record *record)
{
    if (record->number >= (long long)input->series_count)
        return "the series has no series line";
    struct replayed_series *series = &input->series[record->number];
    long long value = record->value == RECORD_NONE ? 0 : record->value;

    if (record->process == RECORD_NONE)
        set_series(replay, series, value);
    else if (series->name == SERIES_NOT_ANONYMOUS)
        set_tracked(&input->processes[record->process]->not_anonymous, value, replay->peak_number);
    else if (series->name == SERIES_ON_NUMA_NODES)
        input->processes[record->process]->process->on_numa_nodes = record->value;
    else if (series->name == SERIES_ON_REMOTE_NODES)
        input->processes[record->process]->process->on_remote_nodes = record->value;
    return NULL;
}

/* The kernel's counter may be read a little after its victim has ended. */
static void apply_oom(struct replay *replay, const struct input *input, const struct record *record)
{
    if (replay->node->oom_time == RECORD_NONE)
        replay->node->oom_time = replay->time;
    if (record->process != RECORD_NONE)
        input->processes[record->process]->process->killed_for_memory = true;
}

static const char *apply_with_process(struct replay *replay, struct input *input, const struct record *record)
{
    if (record->kind == RECORD_PROCESS && record->process == (long long)input->process_count)
        add_process(replay, input);
    if (record->process >= (long long)input->process_count)
        return "the process has no process line";
    if (record->kind == RECORD_VALUE)
        return apply_value(replay, input, record);
    if (record->kind == RECORD_OOM)
        apply_oom(replay, input, record);
    else if (record->process == RECORD_NONE)
        note_missed(replay, record->resident, NULL);
    else if (input->processes[record->process]->process->end != RECORD_NONE)
        return "the process has already exited";
    else
        return apply_to_process(replay, input, input->processes[record->process], record);
    return NULL;
}

const char *apply_record(struct replay *replay, struct input *input, const struct record *record)
{
    if (input->ended)
        return "a line follows the end";
    if (is_holder_record(record))
        return read_holder_record(&replay->pictures, input->number, input->origin, record);
    switch (record->kind) {
    case RECORD_LIMIT:
        apply_limit(replay, record);
        return NULL;
    case RECORD_SERIES:
        return add_series(replay, input, record);
    case RECORD_FACT:
        apply_fact(replay->run, replay->node, record->text);
        return NULL;
    case RECORD_END:
        input->ended = true;
        return NULL;
    case RECORD_FORMAT:
    case RECORD_RUN:
    case RECORD_HOST:
        return "a second header";
    default:
        return apply_with_process(replay, input, record);
    }
}
