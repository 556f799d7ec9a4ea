/* The report as JSON. */
#include "recorder/analysis/advice.h"
#include "recorder/analysis/facts.h"
#include "recorder/analysis/growth.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/verdict.h"
#include "utils/papi_mem_report/views.h"

static void put_name(struct json *json, const char *key, const struct name *name)
{
    pmm_json_string(json, key, name ? name->text : NULL);
}

static void put_region(struct json *json, const struct region *region)
{
    pmm_json_begin_object(json, NULL);
    put_name(json, "name", region->name);
    pmm_json_figure(json, "peak_bytes", region->peak);
    pmm_json_boolean(json, "exact", region->exact);
    pmm_json_boolean(json, "finished", region->finished);
    pmm_json_figure(json, "calls", region->calls);
    pmm_json_figure(json, "duration_us", region->duration);
    pmm_json_end_object(json);
}

static void put_process(struct json *json, const struct process *process)
{
    pmm_json_begin_object(json, NULL);
    pmm_json_figure(json, "pid", process->pid);
    pmm_json_figure(json, "parent", process->parent);
    pmm_json_figure(json, "rank", process->rank);
    pmm_json_string(json, "command", *process->command ? process->command : NULL);
    pmm_json_figure(json, "peak_bytes", process->peak.value);
    put_name(json, "peak_region", process->peak.region);
    pmm_json_figure(json, "node_peak_share_bytes", process->share_of_node_peak);
    put_name(json, "node_peak_region", process->region_at_node_peak);
    pmm_json_figure(json, "last_bytes", process->resident);
    put_name(json, "last_region", process->innermost);
    pmm_json_figure(json, "begin_us", process->begin);
    pmm_json_figure(json, "end_us", process->end);
    pmm_json_boolean(json, "exited", process->exited);
    pmm_json_figure(json, "exit_status", process->status);
    pmm_json_figure(json, "signal", process->signal);
    pmm_json_boolean(json, "launcher", process->is_launcher);
    pmm_json_figure(json, "numa_bytes", process->on_numa_nodes);
    pmm_json_figure(json, "remote_numa_bytes", process->on_remote_nodes);
    pmm_json_begin_array(json, "regions");
    for (size_t i = 0; i < process->region_count; i++)
        put_region(json, &process->regions[i]);
    pmm_json_end_array(json);
    pmm_json_end_object(json);
}

static void put_growth(struct json *json, struct growth growth)
{
    pmm_json_string(json, "trend", shape_name(growth.trend.shape));
    if (growth.trend.shape != SHAPE_GROWING) {
        pmm_json_null(json, "growth");
        return;
    }
    pmm_json_begin_object(json, "growth");
    pmm_json_integer(json, "bytes_per_second", (long long)(growth.trend.bytes_per_second + 0.5));
    pmm_json_integer(json, "begin_us", growth.trend.span.begin);
    pmm_json_integer(json, "end_us", growth.trend.span.end);
    pmm_json_figure(json, "pid", growth.process ? growth.process->pid : RECORD_NONE);
    pmm_json_figure(json, "rank", growth.process ? growth.process->rank : RECORD_NONE);
    put_name(json, "region", growth.region);
    pmm_json_string(json, "holder", growth.holder);
    pmm_json_figure(json, "limit_time_us", growth.limit_time);
    pmm_json_end_object(json);
}

static void put_node(struct json *json, const struct run *run, const struct node *node)
{
    struct advice advice = advise(run, node);

    pmm_json_begin_object(json, NULL);
    pmm_json_string(json, "host", node->host);
    pmm_json_figure(json, "peak_bytes", node->peak.value);
    put_name(json, "peak_region", node->peak.region);
    pmm_json_figure(json, "peak_time_us", node->peak.time);
    pmm_json_boolean(json, "peak_between_samples", node->peak_between_samples);
    pmm_json_figure(json, "peak_at_most_bytes", node->peak_at_most);
    pmm_json_figure(json, "needed_bytes", node->needed);
    pmm_json_figure(json, "summed_resident_bytes", node->summed_resident);
    pmm_json_figure(json, "request_bytes", advice.request);
    pmm_json_boolean(json, "request_is_lower_bound", advice.is_lower_bound);
    pmm_json_figure(json, "asked_bytes", node->requested);
    put_growth(json, find_growth(run, node));
    pmm_json_begin_object(json, "peak_by_kind");
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        pmm_json_figure(json, pmm_series_names[kind], node->peak_by_kind[kind]);
    pmm_json_end_object(json);
    put_holders_json(json, &node->peak_holders);
    pmm_json_boolean(json, "own_cgroup", node->has_own_cgroup);
    pmm_json_figure(json, "headroom_bytes", node->headroom);
    pmm_json_figure(json, "headroom_time_us", node->headroom_time);
    pmm_json_figure(json, "limit_bytes", node->limit);
    pmm_json_figure(json, "total_bytes", node->total);
    pmm_json_figure(json, "end_us", node->end);
    pmm_json_boolean(json, "complete", node->complete);
    pmm_json_begin_array(json, "processes");
    for (size_t i = 0; i < node->process_count; i++)
        put_process(json, node->processes[i]);
    pmm_json_end_array(json);
    pmm_json_end_object(json);
}

static void put_verdict_object(struct json *json, const struct verdict *verdict)
{
    pmm_json_begin_object(json, "verdict");
    pmm_json_string(json, "cause", cause_word(verdict->cause));
    pmm_json_string(json, "host", verdict->node ? verdict->node->host : NULL);
    pmm_json_figure(json, "pid", verdict->process ? verdict->process->pid : RECORD_NONE);
    pmm_json_figure(json, "rank", verdict->process ? verdict->process->rank : RECORD_NONE);
    put_name(json, "region", verdict->region);
    pmm_json_figure(json, "time_us", verdict->time);
    pmm_json_end_object(json);
}

void put_job(struct json *json, const struct run *run)
{
    pmm_json_string(json, "run_id", run->id);
    pmm_json_integer(json, "start_unix_us", run->wall_clock);
    pmm_json_string(json, "command", command_of(run));
    pmm_json_string(json, "scheduler", scheduler_word(run->scheduler));
    pmm_json_string(json, "job_id", run->job_id);
    pmm_json_string(json, "step_id", run->step_id);
    pmm_json_string(json, "job_name", run->job_name);
    put_verdict_object(json, &run->verdict);
    pmm_json_boolean(json, "complete", run->complete);
    pmm_json_begin_array(json, "missing_ranks");
    for (size_t i = 0; i < run->missing_count; i++) {
        pmm_json_begin_object(json, NULL);
        pmm_json_integer(json, "first", run->missing_ranks[i].begin);
        pmm_json_integer(json, "last", run->missing_ranks[i].end);
        pmm_json_end_object(json);
    }
    pmm_json_end_array(json);
}

void write_json(FILE *stream, struct report *report)
{
    struct json *json = &(struct json){.stream = stream};
    const struct run *run = &report->run;

    pmm_json_begin_object(json, NULL);
    pmm_json_integer(json, "format", 1);
    pmm_json_integer(json, "run", (long long)report->number);
    pmm_json_integer(json, "runs", (long long)report->run_count);
    pmm_json_integer(json, "interval_us", run->interval);
    put_job(json, run);
    pmm_json_begin_array(json, "nodes");
    for (size_t i = 0; i < run->node_count; i++)
        put_node(json, run, &run->nodes[i]);
    pmm_json_end_array(json);
    if (report->baseline)
        put_comparison(json, report->baseline, report);
    pmm_json_end_object(json);
}
