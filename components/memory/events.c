/* Memory figures as events. */
#include "components/memory/events.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "components/lock.h"
#include "substrate/substrate.h"

/* Beside papimem_get_process's groups. */
#define LIMIT_SOURCE 0x100U
#define HUGE_SOURCE  0x200U
#define NODES_SOURCE 0x400U

struct figures {
    papimem_process_t process;
    papimem_limit_t limit;
    papimem_residency_t residency;
};

/* In place of an offset. */
#define ON_A_NODE SIZE_MAX

#define EVENT(name, field, source, description)                                        \
    {                                                                                  \
        MEMORY_EVENT_PREFIX name, description, offsetof(struct figures, field), source \
    }

static const struct memory_event {
    const char *name;
    const char *description;
    size_t offset;
    unsigned source; /* the cheapest that has the figure */
} table[] = {
    EVENT("peak", process.peak, PAPIMEM_SIZES, "Highest size of the address space so far"),
    EVENT("size", process.size, PAPIMEM_RESIDENT, "Address space in use"),
    EVENT("resident", process.resident, PAPIMEM_RESIDENT, "Pages in physical memory"),
    EVENT("high_water_mark", process.high_water_mark, PAPIMEM_SIZES, "Highest resident size so far"),
    EVENT("shared", process.shared, PAPIMEM_RESIDENT, "Resident pages of files and of shared memory"),
    EVENT("text", process.text, PAPIMEM_SIZES, "Code of the executable"),
    EVENT("library", process.library, PAPIMEM_SIZES, "Code of libraries"),
    EVENT("heap", process.heap, PAPIMEM_SIZES, "Private writable address space, less the main stack"),
    EVENT("locked", process.locked, PAPIMEM_SIZES, "Pages locked in memory"),
    EVENT("stack", process.stack, PAPIMEM_SIZES, "Stack of the main thread"),
    EVENT("pagesize", process.page_size, PAPIMEM_RESIDENT, "Size of a page"),
    EVENT("pte", process.pte, PAPIMEM_SIZES, "Page tables"),
    EVENT("anonymous", process.anonymous, PAPIMEM_RESIDENT, "Resident private pages"),
    EVENT("swap", process.swap, PAPIMEM_SIZES, "Private pages in swap"),
    EVENT("hugetlb", process.hugetlb, PAPIMEM_SIZES, "Pages of hugetlbfs, which resident leaves out"),
    EVENT("pinned", process.pinned, PAPIMEM_SIZES, "Pages held in place for a device"),
    EVENT("pss", process.pss, PAPIMEM_PSS, "Resident size, with shared pages divided among their users"),
    EVENT("limit", limit.limit, LIMIT_SOURCE, "Lowest memory limit on the process; 2^63 - 1 if there is none"),
    EVENT("headroom", limit.headroom, LIMIT_SOURCE, "What is left before a limit or the node's memory runs out"),
    EVENT("minor_faults", process.minor_faults, PAPIMEM_FAULTS, "Page faults served from memory, in all threads"),
    EVENT("major_faults", process.major_faults, PAPIMEM_FAULTS, "Page faults that waited for a disk, in all threads"),
    EVENT("huge", residency.huge, HUGE_SOURCE, "Resident on huge pages, transparent or of hugetlbfs"),
    EVENT("remote", residency.remote, NODES_SOURCE, "Resident on NUMA nodes where the process may not run"),
};
enum { FIXED_EVENTS = sizeof table / sizeof *table };

/* After the table comes an event for each NUMA node that had memory when they were first asked for. */
static struct node_event {
    struct memory_event event;
    int node;
    char name[sizeof MEMORY_EVENT_PREFIX "node_2147483647"];
} node_events[PAPIMEM_MAX_NODES];
static int node_event_count;

struct memory_counters {
    pid_t pid; /* 0 for the caller */
    unsigned sources;
    unsigned epoch; /* of the process that the starting counts belong to */
    int count;
    struct {
        const struct memory_event *event;
        long long at_start;
    } members[];
};

static int list_node_events(void)
{
    papimem_residency_t none;
    int result = papimem_get_residency(0, 0, 0, PAPIMEM_WITH_NODES, &none);

    for (int i = 0; result == PAPI_OK && i < none.node_count; i++) {
        struct node_event *added = &node_events[i];
        added->node = none.nodes[i].node;
        stpcpy(stpcpy(added->name, MEMORY_EVENT_PREFIX "node_"), pmm_decimal((unsigned)added->node).text);
        added->event = (struct memory_event){added->name, "Resident on this NUMA node", ON_A_NODE, NODES_SOURCE};
        node_event_count = i + 1;
    }
    return result;
}

/* NULL if there is none. */
static const struct memory_event *event_at(int index)
{
    static struct once listed;

    if (index < FIXED_EVENTS)
        return index >= 0 ? &table[index] : NULL;
    if (pmm_once(&listed, list_node_events) != PAPI_OK || index - FIXED_EVENTS >= node_event_count)
        return NULL;
    return &node_events[index - FIXED_EVENTS].event;
}

static bool is_level(const struct memory_event *event)
{
    return event->source != PAPIMEM_FAULTS;
}

static int read_sources(pid_t pid, unsigned sources, struct figures *figures)
{
    unsigned groups = sources & ~(LIMIT_SOURCE | HUGE_SOURCE | NODES_SOURCE);
    unsigned options =
        (sources & HUGE_SOURCE ? PAPIMEM_WITH_HUGE : 0) | (sources & NODES_SOURCE ? PAPIMEM_WITH_NODES : 0);
    int result = PAPI_OK;

    figures->residency.node_count = PAPIMEM_UNKNOWN;
    if (groups & PAPIMEM_SIZES)
        groups &= ~PAPIMEM_RESIDENT;
    if (groups)
        result = papimem_get_process(pid, groups, &figures->process);
    if (result == PAPI_OK && (sources & LIMIT_SOURCE))
        result = papimem_get_limit(pid, &figures->limit);
    if (result == PAPI_OK && options)
        result = papimem_get_residency(pid, 0, UINT64_MAX, options, &figures->residency);
    return result;
}

static long long figure_of(const struct memory_event *event, const struct figures *figures)
{
    if (event->offset != ON_A_NODE)
        return *(const long long *)((const char *)figures + event->offset);
    for (int i = 0; i < figures->residency.node_count; i++) {
        if (figures->residency.nodes[i].node == ((const struct node_event *)event)->node)
            return figures->residency.nodes[i].bytes;
    }
    return PAPIMEM_UNKNOWN;
}

long long pmm_memory_figure(int index)
{
    const struct memory_event *event = event_at(index);
    struct figures figures;

    return read_sources(0, event->source, &figures) == PAPI_OK ? figure_of(event, &figures) : PAPIMEM_UNKNOWN;
}

void pmm_memory_describe(PAPI_component_info_t *info)
{
    int count = FIXED_EVENTS;

    while (event_at(count))
        count++;
    info->num_cntrs = info->num_native_events = count;
    info->attach = 1;
}

struct outcome pmm_memory_find_event(const char *name, int *event)
{
    for (int i = 0; event_at(i); i++) {
        if (strcasecmp(name, event_at(i)->name + sizeof MEMORY_EVENT_PREFIX - 1) == 0) {
            *event = i;
            return SUCCESS;
        }
    }
    return outcome(PAPI_ENOEVNT, NULL);
}

int pmm_memory_step_event(int *event, enum event_step step)
{
    int next = step == FIRST_EVENT ? 0 : *event + 1;

    if (step == NEXT_UNIT_MASK || !event_at(next))
        return PAPI_ENOEVNT;
    *event = next;
    return PAPI_OK;
}

int pmm_memory_describe_event(int index, struct event_facts *facts)
{
    const struct memory_event *event = event_at(index);

    if (!event)
        return PAPI_ENOEVNT;
    *facts =
        (struct event_facts){event->name, event->description, is_level(event) ? "bytes" : "faults", is_level(event)};
    return PAPI_OK;
}

struct outcome pmm_memory_check_event(int index, int domain)
{
    /* What a system reports does not change, and PSS is slow to try. */
    static atomic_bool reported[FIXED_EVENTS];
    const struct memory_event *event = event_at(index);
    struct figures figures;

    (void)domain;
    if (!event)
        return outcome(PAPI_ENOEVNT, "this system has no CPU counters");
    if (index >= FIXED_EVENTS || reported[index])
        return SUCCESS;
    int result = read_sources(0, event->source, &figures);
    if (result == PAPI_ENOSUPP || (result == PAPI_OK && figure_of(event, &figures) < 0))
        return outcome(PAPI_ENOEVNT, "this system does not report the figure");
    if (result == PAPI_OK)
        reported[index] = true;
    return outcome(result, NULL);
}

struct outcome pmm_memory_open(const int *events, int count, int domain, void **counters)
{
    for (int i = 0; i < count; i++) {
        struct outcome checked = pmm_memory_check_event(events[i], domain);
        if (checked.code != PAPI_OK)
            return checked;
    }

    struct memory_counters *opened = calloc(1, sizeof *opened + (size_t)count * sizeof *opened->members);
    if (!opened)
        return outcome(PAPI_ENOMEM, NULL);
    opened->count = count;
    for (int i = 0; i < count; i++) {
        opened->members[i].event = event_at(events[i]);
        opened->sources |= opened->members[i].event->source;
    }
    *counters = opened;
    return SUCCESS;
}

struct outcome pmm_memory_aim(void *counters, struct target target)
{
    struct memory_counters *self = counters;
    struct figures figures;

    if (target.whole_cpu || target.with_children)
        return outcome(PAPI_ECMP, "memory events describe one process");
    self->pid = target.thread;
    return outcome(read_sources(self->pid, self->sources, &figures), NULL);
}

static void restart_counts(struct memory_counters *counters, const struct figures *figures)
{
    counters->epoch = pmm_substrate.process_epoch();
    for (int i = 0; i < counters->count; i++) {
        if (!is_level(counters->members[i].event))
            counters->members[i].at_start = figure_of(counters->members[i].event, figures);
    }
}

struct outcome pmm_memory_start(void *counters)
{
    struct memory_counters *self = counters;
    struct figures figures;
    int result = read_sources(self->pid, self->sources & PAPIMEM_FAULTS, &figures);

    if (result == PAPI_OK)
        restart_counts(self, &figures);
    return outcome(result, NULL);
}

struct outcome pmm_memory_read(void *counters, long long *values, enum after_reading then)
{
    struct memory_counters *self = counters;
    struct figures figures;
    int result = read_sources(self->pid, self->sources, &figures);

    if (result != PAPI_OK)
        return outcome(result, NULL);
    /* The system counts a forked child's faults from zero. */
    bool forked = !self->pid && (self->sources & PAPIMEM_FAULTS) && self->epoch != pmm_substrate.process_epoch();
    for (int i = 0; i < self->count; i++) {
        long long figure = figure_of(self->members[i].event, &figures);
        if (figure < 0)
            return outcome(PAPI_ECLOST, "the system no longer reports one of the figures");
        values[i] = figure - (forked ? 0 : self->members[i].at_start);
    }
    if (then == RESTART)
        restart_counts(self, &figures);
    return SUCCESS;
}
