/* The memory limit, usage and headroom, from the cgroup's ancestry and the node. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/error.h"
#include "common/scan.h"
#include "substrate/linux/cgroup.h"
#include "substrate/linux/proc.h"
#include "substrate/linux/slots.h"

/* Lines of the form KEY NUMBER; a file that is one number has the key "". */
struct keyed {
    const char *key;
    long long *figure;
};

struct survey {
    const char *root;
    struct cgroup cgroup;
    struct lines lines;
    int failure; /* the first errno but ENOENT; each step after it is skipped */
};

static const struct file_names {
    const char *limit;
    const char *usage;
    const char *inactive_key;
} names_by_version[] = {
    [1] = {"/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_inactive_file "},
    [2] = {"/memory.max", "/memory.current", "inactive_file "},
};

static bool begin_file(struct survey *survey, const char *folder, const char *name)
{
    char path[PATH_MAX + sizeof(struct proc_path)];

    if (survey->failure)
        return false;
    snprintf(path, sizeof path, "%s%s", folder, name);
    pmm_lines_begin(&survey->lines, pmm_open(path, 0));
    if (survey->lines.descriptor < 0 && errno != ENOENT)
        survey->failure = errno;
    return survey->lines.descriptor >= 0;
}

static void end_file(struct survey *survey, int result)
{
    if (result != PAPI_OK)
        survey->failure = errno;
    pmm_close(survey->lines.descriptor);
}

/* Leaves a figure as it was if its file or line is absent, or holds "max" or the 2^62 and more that v1 writes. */
static void read_figures(struct survey *survey, const char *folder, const char *name, long long unit,
                         const struct keyed *wanted, size_t count)
{
    if (!begin_file(survey, folder, name))
        return;
    size_t found = 0;
    for (const char *line; found < count && (line = pmm_next_line(&survey->lines));) {
        for (size_t i = 0; i < count; i++)
            found += scan_keyed(line, wanted[i].key, unit, wanted[i].figure);
    }
    end_file(survey, pmm_lines_result(&survey->lines));
}

static long long read_cgroup_figure(struct survey *survey, const char *name, const char *key, long long otherwise)
{
    read_figures(survey, survey->cgroup.folder, name, 1, &(struct keyed){key, &otherwise}, 1);
    return otherwise;
}

static long long read_usage(struct survey *survey)
{
    const struct file_names *names = &names_by_version[survey->cgroup.version];
    long long usage = read_cgroup_figure(survey, names->usage, "", PAPIMEM_UNKNOWN);
    long long inactive = usage < 0 ? 0 : read_cgroup_figure(survey, "/memory.stat", names->inactive_key, 0);

    return usage < 0 || usage > inactive ? usage - inactive : 0;
}

static void lower_headroom(papimem_limit_t *limit, long long headroom)
{
    if (headroom < limit->headroom)
        limit->headroom = headroom;
}

static void apply_limit(struct survey *survey, long long bound, papimem_limit_t *limit)
{
    if (bound == PAPIMEM_UNLIMITED)
        return;
    long long usage = read_usage(survey);
    /* Of equal limits the ancestor's binds first, as its usage includes the descendant's. */
    if (bound <= limit->limit) {
        limit->limit = bound;
        limit->usage = usage;
    }
    lower_headroom(limit, usage < 0 ? PAPIMEM_UNKNOWN : bound > usage ? bound - usage : 0);
}

static bool step_to_parent(struct survey *survey)
{
    struct cgroup *cgroup = &survey->cgroup;
    char *slash = strrchr(cgroup->folder + cgroup->mount_length, '/');

    if (!slash)
        return false;
    *slash = '\0';
    /* Before Linux 5.11, a v1 cgroup could leave its children out of its limit. */
    return cgroup->version == 2 || read_cgroup_figure(survey, "/memory.use_hierarchy", "", 1);
}

static void survey_ancestry(struct survey *survey, papimem_limit_t *limit)
{
    const struct cgroup *cgroup = &survey->cgroup;
    long long inherited = PAPIMEM_UNLIMITED;

    limit->usage = read_usage(survey);
    if (cgroup->version == 1)
        inherited = read_cgroup_figure(survey, "/memory.stat", "hierarchical_memory_limit ", PAPIMEM_UNLIMITED);
    do
        apply_limit(survey, read_cgroup_figure(survey, names_by_version[cgroup->version].limit, "", PAPIMEM_UNLIMITED),
                    limit);
    while (step_to_parent(survey));
    /* v1 tells the limit of an ancestor that a container hides; the highest usage in sight must stand for its own. */
    if (inherited < limit->limit)
        apply_limit(survey, inherited, limit);
}

int pmm_linux_limit_below(const char *root, pid_t pid, papimem_limit_t *limit)
{
    char buffer[2 * PATH_MAX];
    struct survey survey = {.root = root, .lines = LINES_IN(buffer)};
    const struct keyed node[] = {{"MemTotal:", &limit->node_total}, {"MemAvailable:", &limit->node_available}};

    read_figures(&survey, root, "/proc/meminfo", 1024, node, 2);
    if (limit->node_total < 0 && !survey.failure)
        survey.failure = ENOENT;
    if (!survey.failure && pmm_locate_cgroup(root, pid, &survey.cgroup) != PAPI_OK)
        survey.failure = errno;

    /* A cgroup that no mount shows may still have a limit. */
    if (survey.cgroup.version == 0 || survey.cgroup.folder[0]) {
        limit->limit = limit->headroom = PAPIMEM_UNLIMITED;
        if (survey.cgroup.version)
            survey_ancestry(&survey, limit);
        if (limit->node_available >= 0 || limit->headroom == PAPIMEM_UNLIMITED)
            lower_headroom(limit, limit->node_available);
    }
    return survey.failure ? pmm_system_failure(survey.failure) : PAPI_OK;
}

int pmm_linux_limit(pid_t pid, papimem_limit_t *limit)
{
    papimem_process_t process;
    int result = pmm_linux_limit_below("", pid, limit);

    /* A process that has ended looks like one in no cgroup, or in the root. */
    return result == PAPI_OK && pid != 0 ? pmm_linux_process(pid, PAPIMEM_RESIDENT, &process) : result;
}
