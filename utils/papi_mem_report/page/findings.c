#include "utils/papi_mem_report/page/findings.h"

#include <stdlib.h>

#include "common/cli/messages.h"
#include "recorder/analysis/advice.h"
#include "recorder/analysis/growth.h"
#include "recorder/analysis/ranks.h"
#include "recorder/analysis/verdict.h"

enum { HOLDERS_IN_ALL = 2000, FEWEST_HOLDERS = 12 };

/* The page shows the terminal's own sentences, so that the two never disagree. */
static void put_sentences(struct json *json, const char *key, const struct run *run,
                          void (*print)(FILE *, const char *prefix, const struct run *))
{
    char *text;
    size_t length;
    FILE *stream = cli_allocated(open_memstream(&text, &length));

    print(stream, "", run);
    fclose(stream);
    pmm_json_string(json, key, cli_allocated(text));
    free(text);
}

static void print_urgent_growth(FILE *stream, const char *prefix, const struct run *run)
{
    struct growth growth = most_urgent_growth(run);

    print_growth(stream, prefix, run, &growth);
}

static void print_verdict_alone(FILE *stream, const char *prefix, const struct run *run)
{
    fputs(prefix, stream);
    put_verdict(stream, run);
}

/* Among its node's processes. */
static long long place_of(const struct process *process)
{
    long long place = 0;

    while (process->node->processes[place] != process)
        place++;
    return place;
}

void put_findings(struct json *json, const struct run *run)
{
    const struct verdict *verdict = &run->verdict;

    pmm_json_begin_object(json, "verdict");
    pmm_json_string(json, "cause", cause_word(verdict->cause));
    put_sentences(json, "sentence", run, print_verdict_alone);
    pmm_json_figure(json, "node", verdict->node ? verdict->node - run->nodes : RECORD_NONE);
    pmm_json_figure(json, "process", verdict->process ? place_of(verdict->process) : RECORD_NONE);
    pmm_json_figure(json, "time", verdict->time);
    pmm_json_end_object(json);
    put_sentences(json, "missingRanks", run, print_missing_ranks);
    put_sentences(json, "remoteRanks", run, print_remote_ranks);
    put_sentences(json, "advice", run, print_advice);
    put_sentences(json, "growth", run, print_urgent_growth);
}

/* The smallest are pooled, so that the rows still add up to the peak. */
static void put_holders(struct json *json, const char *key, const struct holder *holders, size_t count, size_t limit)
{
    long long pooled[HOLDER_KINDS] = {0};

    pmm_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        if (i < limit)
            put_holder_json(json, &holders[i]);
        else
            pooled[holders[i].kind] += holders[i].bytes;
    }
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++) {
        if (pooled[kind] > 0)
            put_holder_json(json, &(struct holder){"smaller holders", kind, .bytes = pooled[kind]});
    }
    pmm_json_end_array(json);
}

void put_node_findings(struct json *json, const struct run *run, const struct node *node)
{
    const struct peak_holders *held = &node->peak_holders;
    size_t limit = FEWEST_HOLDERS + HOLDERS_IN_ALL / run->node_count;
    struct advice advice = advise(run, node);
    struct trend trend = find_growth(run, node).trend;

    pmm_json_figure(json, "request", advice.request);
    pmm_json_boolean(json, "requestIsLowerBound", advice.is_lower_bound);
    if (trend.shape == SHAPE_GROWING) {
        pmm_json_begin_object(json, "growth");
        pmm_json_integer(json, "begin", trend.span.begin);
        pmm_json_integer(json, "end", trend.span.end);
        pmm_json_end_object(json);
    }
    pmm_json_begin_object(json, "kinds");
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        pmm_json_figure(json, pmm_series_names[kind], node->peak_by_kind[kind]);
    pmm_json_end_object(json);
    pmm_json_integer(json, "withoutStacks", (long long)held->without_stacks);
    put_holders(json, "holders", held->by_name, held->name_count, limit);
    /* Stacks that differ only further out have one name in the table, but frames of their own in the flame graph. */
    put_holders(json, "stacks", held->holders, held->with_stacks > 0 ? held->count : 0, limit);
}
