/* The node's series, and the pictures of what holds its memory and of where that lies. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "recorder/sampler/facts.h"
#include "recorder/sampler/sampler.h"

enum {
    LEAST_NAMED = 1 << 20,
    MOST_SERIES = 1 << 16,
    SLIGHT_DIVISOR = 256,
    LEAST_PLACED = 16 << 20,
    LONGEST_PLACING = 50000
};

static void log_node_value(struct sampler *sampler, enum series_name name, long long value)
{
    if (value != sampler->logged_series[name])
        log_value(&sampler->speaker->log, name, RECORD_NONE, value);
    sampler->logged_series[name] = value;
}

static void log_object(struct log *log, struct object *object)
{
    long long bytes = object->type == OBJECT_SHARED ? counted_bytes(object) : 0;
    char name[RECORD_TEXT_SIZE];

    bytes = bytes < LEAST_NAMED ? 0 : bytes;
    if (llabs(bytes - object->logged_bytes) <= bytes / SLIGHT_DIVISOR ||
        (!object->series && log->series_count > MOST_SERIES))
        return;
    if (!object->series) {
        /* That is how the kernel shows shared anonymous memory. */
        snprintf(name, sizeof name, SHARED_OBJECT_SERIES "%s",
                 strcmp(object->name, "/dev/zero (deleted)") == 0 ? "anonymous mapping" : object->name);
        object->series = log_series(log, name) + 1;
    }
    log_record(log,
               &(struct record){RECORD_VALUE, .number = object->series - 1, .process = RECORD_NONE, .value = bytes});
    object->logged_bytes = bytes;
}

void log_totals(struct sampler *sampler, const struct tick_figures *figures)
{
    const struct accounts *job = &sampler->accounts;
    struct object_table *objects = &sampler->survey.objects;
    struct log *log = &sampler->speaker->log;

    /* The anonymous part is what the other kinds leave. A peak between the ticks came before they fell. */
    for (int kind = KIND_ANONYMOUS + 1; kind < MEMORY_KINDS; kind++)
        log_node_value(sampler, (enum series_name)kind,
                       greater(job->kinds[kind], figures->brief ? sampler->logged_series[kind] : 0));
    log_node_value(sampler, SERIES_AT_MOST, figures->at_most);
    log_node_value(sampler, SERIES_NEEDED, figures->needed);
    log_node_value(sampler, SERIES_BRIEF, figures->riser ? 0 : figures->brief);
    for (size_t i = 0; i < objects->count && !figures->brief; i++)
        log_object(log, objects->objects[i]);
    prune_objects(objects);
    if (job->held >= job->peak && job->wider.is_own != sampler->has_logged_own_cgroup) {
        sampler->has_logged_own_cgroup = job->wider.is_own;
        write_number_fact(FACT_OWN_CGROUP, job->wider.is_own, write_to_log, log);
    }
}

void choose_speaker(struct sampler *sampler)
{
    struct object_table *objects = &sampler->survey.objects;

    for (size_t i = 0; i < sampler->client_count && !sampler->speaker; i++) {
        if (!sampler->clients[i]->has_started)
            continue;
        sampler->speaker = sampler->clients[i];
        memset(sampler->logged_series, 0, sizeof sampler->logged_series);
        for (size_t j = 0; j < objects->count; j++)
            objects->objects[j]->series = objects->objects[j]->logged_bytes = 0;
    }
}

static void picture_client(const struct sampler *sampler, const struct client *client)
{
    struct pictured_process *processes = NULL;
    size_t count = 0;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        const struct job_process *member = member_at(sampler, i);

        if (member->client == client && !member->account.has_ended)
            APPEND(processes, count,
                   ((struct pictured_process){member->number, member->watch.pid, member->account.anonymous_share}));
    }
    if (count > 0)
        holders_take_picture(client->holders, &sampler->survey.mounts, processes, count);
    free(processes);
}

static bool has_numa_nodes(struct sampler *sampler, papimem_residency_t *residency)
{
    uintptr_t here = (uintptr_t)residency;

    if (sampler->numa_node_count == 0)
        sampler->numa_node_count = papimem_get_residency(0, here, here + 1, PAPIMEM_WITH_NODES, residency) == PAPI_OK
                                       ? residency->node_count
                                       : -1;
    return sampler->numa_node_count > 1;
}

/* A few processes at a time, as the kernel walks all their pages. Each is looked at again once it has grown by half. */
static void place_on_numa_nodes(struct sampler *sampler)
{
    long long deadline = monotonic_time() + LONGEST_PLACING;
    papimem_residency_t residency;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        struct job_process *member = member_at(sampler, i);
        long long resident = resident_size(&member->account.counted.sizes);

        if (resident < LEAST_PLACED || 2 * resident < 3 * member->size_on_numa_nodes)
            continue;
        long long began = monotonic_time();
        if (began > deadline || !wants_placing(&sampler->pace, &sampler->accounts, sampler->now) ||
            !has_numa_nodes(sampler, &residency))
            return;
        member->size_on_numa_nodes = resident;
        if (papimem_get_residency(member->watch.pid, 0, UINT64_MAX, PAPIMEM_WITH_NODES, &residency) == PAPI_OK &&
            residency.remote >= 0) {
            log_value(&member->client->log, SERIES_ON_NUMA_NODES, member->number, residency.resident);
            log_value(&member->client->log, SERIES_ON_REMOTE_NODES, member->number, residency.remote);
        }
        /* Pages that it has faulted in itself took it far longer than this. */
        if (member->account.counted.faults * sampler->accounts.rules.page_size < resident / 2)
            spend(&sampler->pace.placing, sampler->now, monotonic_time() - began);
    }
}

void take_pictures(struct sampler *sampler, bool is_near_limit)
{
    long long began = own_cpu_time();

    place_on_numa_nodes(sampler);
    if (!wants_picture(&sampler->pace, &sampler->accounts, is_near_limit, sampler->now))
        return;
    for (size_t i = 0; i < sampler->client_count; i++)
        picture_client(sampler, sampler->clients[i]);
    spend(&sampler->pace.pictures, sampler->now, own_cpu_time() - began);
}
