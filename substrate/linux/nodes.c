/* Sets of nodes are written as sets of CPUs are, so they are kept in the same type. */
#include "substrate/linux/nodes.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/error.h"
#include "common/lines.h"
#include "common/proc_path.h"
#include "common/scan.h"
#include "substrate/cpu/cpu_set.h"

enum { ALL_NODES = -1 };

struct node_folder {
    const char *root;
    int result; /* the first failure, but for a file that is absent */
    char buffer[8192];
};

/* The line of a file, which lasts until the next call, or NULL. */
static const char *read_line(struct node_folder *folder, int node, const char *name)
{
    struct lines lines = LINES_IN(folder->buffer);
    char path[PATH_MAX];

    if (folder->result != PAPI_OK)
        return NULL;
    if (node == ALL_NODES)
        snprintf(path, sizeof path, "%s/sys/devices/system/node/%s", folder->root, name);
    else
        snprintf(path, sizeof path, "%s/sys/devices/system/node/node%d/%s", folder->root, node, name);
    pmm_lines_begin(&lines, pmm_open(path, 0));
    if (lines.descriptor < 0) {
        folder->result = errno == ENOENT ? PAPI_OK : pmm_errno_result();
        return NULL;
    }
    const char *line = pmm_next_line(&lines);
    folder->result = pmm_lines_result(&lines);
    pmm_close(lines.descriptor);
    return lines.cut ? NULL : line;
}

static bool read_set(struct node_folder *folder, int node, const char *name, struct cpu_set *set)
{
    const char *line = read_line(folder, node, name);

    *set = (struct cpu_set){0};
    return line && (!*line || pmm_parse_cpu_list(line, set));
}

/* Of all threads, since OpenMP binds the first to one core. */
static int read_affinity(pid_t pid, struct cpu_set *cpus)
{
    cpu_set_t of_thread[MAX_CPUS / CPU_SETSIZE];
    cpu_set_t of_all[MAX_CPUS / CPU_SETSIZE] = {0};
    DIR *threads = opendir(pmm_proc_path(pid, "task").text);
    int error = 0;

    if (!threads)
        return pmm_system_failure(errno == ENOENT ? ESRCH : errno);
    while (!error) {
        errno = 0;
        const struct dirent *entry = readdir(threads);
        if (!entry) {
            error = errno;
            break;
        }
        if (entry->d_name[0] == '.')
            continue;
        if (sched_getaffinity((pid_t)strtol(entry->d_name, NULL, 10), sizeof of_thread, of_thread) == 0)
            CPU_OR_S(sizeof of_all, of_all, of_all, of_thread);
        else if (errno != ESRCH)
            error = errno;
    }
    closedir(threads);

    *cpus = (struct cpu_set){0};
    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof of_all, of_all))
            pmm_include_cpu(cpus, (long long)cpu);
    }
    return error ? pmm_system_failure(error) : PAPI_OK;
}

/* For a node that has CPUs and no memory. Its distances are to the online nodes, in their order. */
static bool mark_nearest(struct node_folder *folder, int from, const struct cpu_set *online, struct node_list *list)
{
    uint64_t distances[PAPIMEM_MAX_NODES] = {0};
    uint64_t least = UINT64_MAX;
    const char *line = read_line(folder, from, "distance");

    FOR_EACH_CPU (node, online) {
        uint64_t distance;
        if (!line || !scan_number(&line, 10, &distance))
            return false;
        int index = pmm_node_index(list, node);
        if (index >= 0) {
            distances[index] = distance;
            least = distance < least ? distance : least;
        }
    }
    for (int i = 0; i < list->count; i++)
        list->nodes[i].local |= distances[i] == least;
    return true;
}

static bool mark_local(struct node_folder *folder, const struct cpu_set *affinity, struct node_list *list)
{
    struct cpu_set online;
    struct cpu_set cpus;

    if (pmm_count_cpus(affinity) == 0 || !read_set(folder, ALL_NODES, "online", &online))
        return false;
    FOR_EACH_CPU (node, &online) {
        if (!read_set(folder, node, "cpulist", &cpus))
            return false;
        pmm_intersect_cpus(&cpus, affinity);
        if (pmm_count_cpus(&cpus) == 0)
            continue;
        int index = pmm_node_index(list, node);
        if (index >= 0)
            list->nodes[index].local = 1;
        else if (!mark_nearest(folder, node, &online, list))
            return false;
    }
    return true;
}

int pmm_list_nodes(const char *root, pid_t pid, struct node_list *list)
{
    struct node_folder folder = {.root = root};
    struct cpu_set set;

    list->count = PAPIMEM_UNKNOWN;
    if (!read_set(&folder, ALL_NODES, "has_memory", &set)) {
        if (folder.result != PAPI_OK)
            return folder.result;
        /* A kernel that was built without NUMA lacks this file too, and has all memory on node 0. */
        if (access("/proc/self/numa_maps", F_OK) == 0)
            return PAPI_OK;
        if (errno != ENOENT)
            return pmm_errno_result();
        pmm_include_cpu(&set, 0);
    }
    int count = pmm_count_cpus(&set);
    if (count == 0 || count > PAPIMEM_MAX_NODES)
        return PAPI_OK;
    list->count = 0;
    FOR_EACH_CPU (node, &set)
        list->nodes[list->count++] = (papimem_node_bytes_t){.node = node, .local = count == 1};
    if (count == 1)
        return PAPI_OK;

    folder.result = read_affinity(pid, &set);
    if (folder.result == PAPI_OK && !mark_local(&folder, &set, list)) {
        for (int i = 0; i < count; i++)
            list->nodes[i].local = PAPIMEM_UNKNOWN;
    }
    return folder.result;
}

int pmm_node_index(const struct node_list *list, long long node)
{
    /* Numbers rise, so none is further on than its own value; most machines have each just there. */
    for (int i = node < list->count ? (int)node : list->count - 1; i >= 0; i--) {
        if (list->nodes[i].node == node)
            return i;
    }
    return -1;
}
