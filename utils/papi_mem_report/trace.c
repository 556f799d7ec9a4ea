/* The run in the Trace Event format. Real pids repeat across nodes, so the trace numbers its processes itself. */
#include "recorder/analysis/summary.h"
#include "utils/papi_mem_report/views.h"

struct track {
    struct json *json;
    long long pid;
    long long tid;
};

static void begin_event(struct track track, const char *phase, const char *name, long long time)
{
    pmm_json_begin_object(track.json, NULL);
    pmm_json_string(track.json, "ph", phase);
    pmm_json_string(track.json, "name", name);
    pmm_json_integer(track.json, "pid", track.pid);
    pmm_json_integer(track.json, "tid", track.tid);
    pmm_json_integer(track.json, "ts", time);
}

static void end_event_with(struct track track, const char *key, long long figure)
{
    pmm_json_begin_object(track.json, "args");
    pmm_json_figure(track.json, key, figure);
    pmm_json_end_object(track.json);
    pmm_json_end_object(track.json);
}

static void put_label(struct track track, const char *kind, const char *label)
{
    begin_event(track, "M", kind, 0);
    pmm_json_begin_object(track.json, "args");
    pmm_json_string(track.json, "name", label);
    pmm_json_end_object(track.json);
    pmm_json_end_object(track.json);
}

static void put_counter(struct track track, const char *name, const struct series *series, int sign)
{
    for (size_t i = 0; i < series->count; i++) {
        begin_event(track, "C", name, series->points[i].time);
        end_event_with(track, "bytes", sign * series->points[i].value);
    }
}

/* Each region has a track of its own: those of different threads overlap without nesting. */
static void put_process(struct track track, const struct process *process)
{
    char label[512];

    snprintf(label, sizeof label, "%.64s %s: %.256s", process->node->host, process_label(process).text,
             process->command);
    put_label(track, "process_name", label);
    put_counter(track, "resident", &process->timeline, 1);
    for (size_t i = 0; i < process->region_count; i++) {
        const struct region *region = &process->regions[i];

        track.tid++;
        put_label(track, "thread_name", region->name->text);
        for (size_t at = 0; at < region->spans.count; at++) {
            const struct span *span = &region->spans.items[at];
            begin_event(track, "X", region->name->text, span->begin);
            pmm_json_integer(track.json, "dur", span->end - span->begin);
            end_event_with(track, "peak_bytes", region->peak);
        }
    }
}

static void put_node(struct track track, const struct node *node)
{
    put_label(track, "process_name", node->host);
    put_counter(track, "node", &node->timeline, 1);
    put_counter(track, "headroom", &node->shortage, -1);
    if (node->peak.time == RECORD_NONE)
        return;
    begin_event(track, "i", "peak", node->peak.time);
    pmm_json_string(track.json, "s", "p");
    end_event_with(track, "bytes", node->peak.value);
}

void write_trace(FILE *stream, struct report *report)
{
    const struct run *run = &report->run;
    struct json json = {.stream = stream, .compact = true};
    /* As on Linux, pids and tids come from one sequence. */
    long long id = 1;

    pmm_json_begin_object(&json, NULL);
    pmm_json_string(&json, "displayTimeUnit", "ms");
    pmm_json_begin_array(&json, "traceEvents");
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        put_node((struct track){&json, id, id}, node);
        id++;
        for (size_t i = 0; i < node->process_count; i++) {
            put_process((struct track){&json, id, id}, node->processes[i]);
            id += 1 + (long long)node->processes[i]->region_count;
        }
    }
    pmm_json_end_array(&json);
    pmm_json_end_object(&json);
}
