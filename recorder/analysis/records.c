/* What each kind of record means for its process and its node. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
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

static void add_process(struct replay *replay, struct source *source)
{
    struct process *process = cli_allocated(malloc(sizeof *process));

    *process = (struct process){
        .node = replay->node,
        .begin = replay->time,
        .end = RECORD_NONE,
        .status = RECORD_NONE,
        .signal = RECORD_NONE,
        .peak.value = RECORD_NONE,
        .resident = RECORD_NONE,
        .share_of_node_peak = RECORD_NONE,
    };
    APPEND(replay->node->processes, replay->node->process_count, process);
    APPEND(replay->live, replay->live_count, process);
    APPEND(source->processes, source->process_count, process);
    replay->run->process_count++;
}

static void plot(const struct replay *replay, struct process *process, long long resident, struct name *region)
{
    struct point point = {replay->time, resident, region};

    raise_peak(&process->peak, point);
    add_point(&process->timeline, point, point_limit(replay->run));
}

static void set_share(struct replay *replay, struct process *process, long long share)
{
    process->share = share;
    if (share < process->low_share)
        process->low_share = share;
    replay->figures_changed = true;
}

static void apply_high(struct replay *replay, struct process *process, const struct record *record, struct name *region)
{
    plot(replay, process, record->resident, region);
    if (process->resident != RECORD_NONE)
        plot(replay, process, process->resident, process->innermost);
    raise_peak(&replay->lone_high, (struct point){replay->time, record->resident, region});
    raise_peak(&process->high_share, (struct point){replay->time, record->share, region});
    replay->figures_changed = true;
}

static void add_region_span(const struct run *run, struct region *region, long long begin, long long end)
{
    add_span(&region->spans, (struct span){begin, end > begin ? end : begin}, point_limit(run) / POINTS_PER_SPAN);
}

void stop_process(struct replay *replay, struct process *process, long long time)
{
    process->end = time;
    process->begin = time < process->begin ? time : process->begin;
    set_share(replay, process, 0);
    for (size_t i = 0; i < process->region_count; i++) {
        if (process->regions[i].open_since != RECORD_NONE)
            add_region_span(replay->run, &process->regions[i], process->regions[i].open_since, time);
    }
}

static void apply_region(const struct source *source, struct process *process, const struct record *record)
{
    struct region *region = &process->regions[record->region];

    region->calls = record->calls;
    region->duration = record->duration;
    region->peak = record->resident;
    region->exact = record->exact;
    region->finished = record->begin == RECORD_NONE;
    region->open_since = region->finished ? RECORD_NONE : source->origin + record->begin;
    /* An open region shares its peak with those inside it. */
    struct name *place = !region->finished && process->innermost ? process->innermost : region->name;
    raise_peak(&process->peak, (struct point){source->time, region->peak, place});
}

static const char *apply_to_process(struct replay *replay, struct source *source, struct process *process,
                                    const struct record *record)
{
    if (record->kind == RECORD_PROCESS) {
        free(process->command);
        process->command = cli_allocated(strdup(record->text));
        process->pid = record->pid;
        process->parent = record->parent;
        process->rank = record->rank;
        return NULL;
    }
    if (record->kind == RECORD_NAME) {
        if (record->region != (long long)process->region_count)
            return "regions are not numbered in order";
        struct region region = {intern(replay->run, record->text), .peak = RECORD_NONE, .open_since = RECORD_NONE};
        APPEND(process->regions, process->region_count, region);
        return NULL;
    }
    if (record->region >= (long long)process->region_count)
        return "the region has no name line";

    struct name *name = record->region == RECORD_NONE ? NULL : process->regions[record->region].name;
    switch (record->kind) {
    case RECORD_SAMPLE:
        process->resident = record->resident;
        process->innermost = name;
        set_share(replay, process, record->share);
        plot(replay, process, record->resident, name);
        break;
    case RECORD_HIGH:
        apply_high(replay, process, record, name);
        break;
    case RECORD_REGION:
        apply_region(source, process, record);
        break;
    case RECORD_SPAN:
        add_region_span(replay->run, &process->regions[record->region], source->origin + record->begin,
                        source->origin + record->time);
        break;
    default:
        process->exited = true;
        process->status = record->status;
        process->signal = record->signal;
        process->innermost = name;
        stop_process(replay, process, source->origin + record->time);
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
    }
    if (record->headroom != RECORD_NONE)
        add_point(&node->shortage, (struct point){replay->time, -record->headroom, NULL}, point_limit(replay->run));
}

const char *apply_record(struct replay *replay, struct source *source, const struct record *record)
{
    if (source->ended)
        return "a line follows the end";
    switch (record->kind) {
    case RECORD_LIMIT:
        apply_limit(replay, record);
        return NULL;
    case RECORD_MISSED:
        if (record->resident > replay->node->missed)
            replay->node->missed = record->resident;
        return NULL;
    case RECORD_END:
        source->ended = true;
        return NULL;
    case RECORD_FORMAT:
    case RECORD_RUN:
    case RECORD_HOST:
        return "a second header";
    default:
        if (record->kind == RECORD_PROCESS && record->process == (long long)source->process_count)
            add_process(replay, source);
        if (record->process >= (long long)source->process_count)
            return "the process has no process line";
        if (source->processes[record->process]->end != RECORD_NONE)
            return "the process has already exited";
        return apply_to_process(replay, source, source->processes[record->process], record);
    }
}
