#include "utils/papi_mem_report/page/data.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "papimem.h"
#include "recorder/analysis/verdict.h"
#include "utils/papi_mem_report/page/findings.h"
#include "utils/papi_mem_report/page/packing.h"

/* These keep a page to a few megabytes, however long the run. */
enum { POINTS_IN_ALL = 400000, FEWEST_POINTS = 32, MOST_POINTS = 20000, POINTS_PER_REGION = 4 };

/* Ranks share their command, so it is written once, and after that as its number. */
struct command {
    const char *text;
    long long number;
};

struct writer {
    struct json *json;
    const struct run *run;
    struct command *commands; /* with room for every process */
    long long command_count;
    void *commands_by_text;
};

static size_t points_for_each_of(size_t count)
{
    size_t points = POINTS_IN_ALL / (count + 1);
    return points < FEWEST_POINTS ? FEWEST_POINTS : points > MOST_POINTS ? MOST_POINTS : points;
}

static int by_command_text(const void *left, const void *right)
{
    return strcmp(((const struct command *)left)->text, ((const struct command *)right)->text);
}

static void put_command(struct writer *writer, const char *text)
{
    struct command *next = &writer->commands[writer->command_count];

    *next = (struct command){text, writer->command_count};
    struct command **found = cli_allocated(tsearch(next, &writer->commands_by_text, by_command_text));
    if (*found == next) {
        writer->command_count++;
        pmm_json_string(writer->json, NULL, text);
    } else {
        pmm_json_integer(writer->json, NULL, (*found)->number);
    }
}

/* An array, in the order in which readProcess takes it. */
static void put_process(struct writer *writer, const struct process *process)
{
    struct json *json = writer->json;
    size_t points = points_for_each_of(writer->run->process_count);

    pmm_json_begin_array(json, NULL);
    pmm_json_figure(json, NULL, process->pid);
    pmm_json_figure(json, NULL, process->parent);
    pmm_json_figure(json, NULL, process->rank);
    put_command(writer, process->command);
    pmm_json_boolean(json, NULL, process->is_launcher);
    pmm_json_figure(json, NULL, process->begin);
    pmm_json_figure(json, NULL, process->end);
    pmm_json_boolean(json, NULL, process->exited);
    pmm_json_figure(json, NULL, process->status);
    pmm_json_figure(json, NULL, process->signal);
    pmm_json_boolean(json, NULL, process->killed_for_memory);
    pmm_json_boolean(json, NULL, ended_badly(process));
    pmm_json_figure(json, NULL, process->peak.value);
    pmm_json_figure(json, NULL, name_number(process->peak.region));
    pmm_json_figure(json, NULL, process->share_of_node_peak);
    pmm_json_figure(json, NULL, name_number(process->innermost));
    pmm_json_integer(json, NULL, (long long)process->region_count);
    put_packed_regions(json, NULL, process, points / POINTS_PER_REGION);
    bool thinned = put_packed_timeline(json, NULL, &process->timeline, points, process->node->peak.time);
    pmm_json_boolean(json, NULL, thinned);
    pmm_json_end_array(json);
}

static void put_node(struct writer *writer, const struct node *node)
{
    struct json *json = writer->json;
    size_t points = points_for_each_of(writer->run->node_count);

    pmm_json_begin_object(json, NULL);
    pmm_json_string(json, "host", node->host);
    pmm_json_figure(json, "end", node->end);
    pmm_json_boolean(json, "ended", node->ended);
    pmm_json_boolean(json, "hasOnlyLauncher", node->has_only_launcher);
    pmm_json_figure(json, "peak", node->peak.value);
    pmm_json_figure(json, "peakTime", node->peak.time);
    pmm_json_figure(json, "peakRegion", name_number(node->peak.region));
    pmm_json_boolean(json, "isLowerBound", is_lower_bound(node));
    pmm_json_figure(json, "atMost", node->peak_at_most);
    pmm_json_figure(json, "needed", node->needed);
    pmm_json_figure(json, "summedResident", node->summed_resident);
    pmm_json_figure(json, "headroom", node->headroom);
    pmm_json_figure(json, "limit", node->limit);
    pmm_json_boolean(json, "limitIsPolled", node->limit_is_polled);
    pmm_json_figure(json, "total", node->total);
    bool thinned = put_packed_timeline(json, "timeline", &node->timeline, points, node->peak.time);
    pmm_json_boolean(json, "thinned", thinned);
    put_node_findings(json, writer->run, node);
    pmm_json_begin_array(json, "processes");
    for (size_t i = 0; i < node->process_count; i++)
        put_process(writer, node->processes[i]);
    pmm_json_end_array(json);
    pmm_json_end_object(json);
}

/* With its figures in the process that it peaked highest in. */
static void put_region(struct json *json, const struct name *name)
{
    const struct region *region = &name->largest->regions[name->region];

    pmm_json_begin_object(json, NULL);
    pmm_json_string(json, "name", name->text);
    pmm_json_figure(json, "peak", region->peak);
    pmm_json_boolean(json, "exact", region->exact);
    pmm_json_boolean(json, "finished", region->finished);
    pmm_json_figure(json, "calls", region->calls);
    pmm_json_figure(json, "duration", region->duration);
    pmm_json_figure(json, "rank", name->largest->rank);
    pmm_json_figure(json, "pid", name->largest->pid);
    pmm_json_end_object(json);
}

void put_page_data(struct json *json, const struct run *run)
{
    struct writer writer = {json, run,
                            .commands = cli_allocated(calloc(run->process_count + 1, sizeof(struct command)))};

    pmm_json_begin_object(json, NULL);
    pmm_json_string(json, "version", PAPIMEM_VERSION);
    pmm_json_string(json, "id", run->id);
    pmm_json_integer(json, "began", run->wall_clock);
    pmm_json_string(json, "command", run->command);
    pmm_json_string(json, "jobName", run->job_name);
    pmm_json_string(json, "jobId", run->job_id);
    pmm_json_string(json, "stepId", run->step_id);
    put_findings(json, run);
    pmm_json_begin_array(json, "regions");
    for (size_t i = 0; i < run->name_count; i++)
        put_region(json, run->names[i]);
    pmm_json_end_array(json);
    pmm_json_begin_array(json, "nodes");
    for (size_t i = 0; i < run->node_count; i++)
        put_node(&writer, &run->nodes[i]);
    pmm_json_end_array(json);
    pmm_json_end_object(json);

    while (writer.command_count > 0)
        tdelete(&writer.commands[--writer.command_count], &writer.commands_by_text, by_command_text);
    free(writer.commands);
}
