/* Latency and bandwidth from one CPU of each NUMA node to the memory of each. */
#include "components/memory/measure/session.h"
#include "substrate/measure.h"

enum { ROUNDS = 2, LINKS_PER_SAMPLE = 1024 };

struct node_memory {
    struct timed_area area;
    void *position; /* in its chain: each CPU goes on from there, so that no cache holds what it loads */
    papimem_measured_path_t *path;
};

static int first_usable_cpu(const struct session *session, const papimem_numa_node_t *node)
{
    for (size_t i = 0; i < node->cpus.count; i++)
        if (pmm_has_cpu(&session->plan.cpus, node->cpus.numbers[i]))
            return node->cpus.numbers[i];
    return PAPIMEM_UNKNOWN;
}

static void link_chain(struct session *session, void *context)
{
    struct node_memory *memory = context;
    struct walk walk = pmm_line_walk(&memory->area, &session->plan, (long long)memory->area.size);

    memory->position = pmm_link_walk(&walk);
}

static void time_latency(struct session *session, void *context)
{
    struct node_memory *memory = context;
    struct best_times times = {0};

    (void)session;
    for (int round = 0; round < ROUNDS; round++)
        pmm_keep_best(&times, pmm_time_work(pmm_follow_links, &memory->position, LINKS_PER_SAMPLE));
    memory->path->latency_ns = times.first;
}

static void time_bandwidth(struct session *session, void *context)
{
    struct node_memory *memory = context;
    struct stream_times times = {0};

    pmm_time_streams(session, (struct stream){.start = memory->area.start, .size = memory->area.size}, true, &times);
    memory->path->one_core = pmm_bandwidth_of(&times);
}

/* The paths to one node's memory are the last in the result, from `path` on. */
static void run_on_each_node(struct session *session, void (*work)(struct session *, void *),
                             struct node_memory *memory, papimem_measured_path_t *path)
{
    for (size_t i = 0; i < session->hierarchy->node_count; i++) {
        int cpu = first_usable_cpu(session, &session->hierarchy->nodes[i]);
        if (cpu >= 0) {
            memory->path = path++;
            pmm_run_on(session, cpu, work, memory);
        }
    }
}

static void add_unknown_paths(struct session *session, int memory_node)
{
    for (size_t i = 0; i < session->hierarchy->node_count; i++) {
        const papimem_numa_node_t *node = &session->hierarchy->nodes[i];
        papimem_measured_path_t *path =
            first_usable_cpu(session, node) >= 0 ? pmm_add_path(session->result, &session->failure) : NULL;
        if (path)
            *path = (papimem_measured_path_t){node->number, memory_node, PAPIMEM_UNKNOWN, UNKNOWN_BANDWIDTH, {0}};
    }
}

/* The figures stay unknown unless the pages are seen to be on that node. */
static void measure_paths_to(struct session *session, const papimem_numa_node_t *node)
{
    size_t first_path = session->result->shown.path_count;
    struct node_memory memory = {0};

    add_unknown_paths(session, node->number);
    if (first_path == session->result->shown.path_count ||
        !pmm_is_main_memory(session->plan.curve_end, session->plan.last_cache) ||
        !pmm_take_area(session, &memory.area, session->plan.curve_end, true))
        return;
    if (pmm_prefer_node(memory.area.start, memory.area.size, node->number)) {
        pmm_fill_area(&memory.area, &session->plan);
        if (pmm_locate_area(&memory.area, node->number)) {
            pmm_run_on_first(session, link_chain, &memory);
            run_on_each_node(session, time_latency, &memory, session->result->paths + first_path);
            run_on_each_node(session, time_bandwidth, &memory, session->result->paths + first_path);
        }
    }
    pmm_unmap_area(&memory.area);
}

void pmm_measure_nodes(struct session *session)
{
    size_t count = session->hierarchy->node_count;

    pmm_unmap_area(&session->arena);
    for (size_t i = 0; count > 1 && i < count && pmm_announce(session, "NUMA nodes", 0.05 / (double)count); i++)
        if (session->hierarchy->nodes[i].memory_size != 0)
            measure_paths_to(session, &session->hierarchy->nodes[i]);
}
