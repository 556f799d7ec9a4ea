/* The memory limit, usage and headroom, from the cgroup's ancestry, the node and the process's resource limits. */
#include <errno.h>
#include <string.h>

#include "common/error.h"
#include "substrate/linux/cgroup.h"
#include "substrate/linux/kept_paths.h"
#include "substrate/linux/rlimits.h"
#include "substrate/linux/slots.h"

enum { KIB = 1024, NEVER_OVERCOMMIT = 2 };

#define ROWS(array) (sizeof(array) / sizeof *(array))

struct survey {
    const char *root;
    pid_t pid;
    bool holds_paths;
    int failure; /* the first errno but ENOENT; each step after it is skipped */
    papimem_limit_t *limit;
    papimem_process_t process; /* its size is 0 until it is needed */
    struct cgroup cgroup;      /* its folder climbs from ancestor to ancestor */
};

/* What a cgroup holds, with its descendants. */
struct charge {
    long long usage;     /* less what the kernel would reclaim before it killed */
    long long unwritten; /* page cache on its way to a disk, which v2 does not always wait for before it kills */
    /* v1 only. Its limits are the lowest of this cgroup and its ancestors, hidden ones included. */
    bool tells_limits;
    long long swap;
    long long limit;
    long long limit_with_swap;
};

/* False if the file is absent. */
static bool read_figures(struct survey *survey, const char *folder, const char *name, long long unit,
                         const struct keyed *wanted, size_t count)
{
    if (survey->failure)
        return false;
    int result = (survey->holds_paths ? pmm_read_kept_path : pmm_read_keyed_file)(folder, name, unit, wanted, count);
    if (result != PAPI_OK && errno != ENOENT)
        survey->failure = errno;
    return result == PAPI_OK;
}

static long long read_number(struct survey *survey, const char *folder, const char *name, long long otherwise)
{
    read_figures(survey, folder, name, 1, &(struct keyed){"", &otherwise}, 1);
    return otherwise;
}

/* For no limit v1 writes LONG_MAX pages. With a 64-bit kernel that is too large for the reader, but not with others. */
static long long v1_limit(long long bytes)
{
    long long page = bytes / INT_MAX;

    return bytes % INT_MAX == 0 && page >= 4096 && (page & (page - 1)) == 0 ? PAPIMEM_UNLIMITED : bytes;
}

static long long least(long long one, long long other)
{
    return one < other ? one : other;
}

static long long left_of(long long bound, long long usage)
{
    return usage < 0 ? PAPIMEM_UNKNOWN : bound > usage ? bound - usage : 0;
}

static struct charge read_charge(struct survey *survey)
{
    const char *folder = survey->cgroup.folder;
    struct charge charge = {.limit = PAPIMEM_UNLIMITED, .limit_with_swap = PAPIMEM_UNLIMITED};
    long long reclaimable[3] = {0};
    long long dirty = 0, in_writeback = 0;
    /* v1 does not say how much of its kernel memory is reclaimable, so all of that counts as used. */
    const struct keyed v1[] = {{"total_inactive_file ", &reclaimable[0]},
                               {"total_active_file ", &reclaimable[1]},
                               {"total_swap ", &charge.swap},
                               {"hierarchical_memory_limit ", &charge.limit},
                               {"hierarchical_memsw_limit ", &charge.limit_with_swap}};
    const struct keyed v2[] = {{"inactive_file ", &reclaimable[0]},
                               {"active_file ", &reclaimable[1]},
                               {"slab_reclaimable ", &reclaimable[2]},
                               {"file_dirty ", &dirty},
                               {"file_writeback ", &in_writeback}};

    if (survey->cgroup.version == 1) {
        charge.usage = read_number(survey, folder, "memory.usage_in_bytes", PAPIMEM_UNKNOWN);
        charge.tells_limits = read_figures(survey, folder, "memory.stat", 1, v1, ROWS(v1));
        charge.limit = v1_limit(charge.limit);
        charge.limit_with_swap = v1_limit(charge.limit_with_swap);
    } else {
        charge.usage = read_number(survey, folder, "memory.current", PAPIMEM_UNKNOWN);
        if (charge.usage >= 0)
            read_figures(survey, folder, "memory.stat", 1, v2, ROWS(v2));
        charge.unwritten = dirty + in_writeback;
    }
    for (size_t i = 0; i < ROWS(reclaimable) && charge.usage > 0; i++)
        charge.usage = left_of(charge.usage, reclaimable[i]);
    return charge;
}

/* Unknown is the least of all. */
static void bound_headroom(struct survey *survey, long long bound, long long usage)
{
    if (bound != PAPIMEM_UNLIMITED)
        survey->limit->headroom = least(survey->limit->headroom, left_of(bound, usage));
}

static long long usage_with(const struct charge *charge, long long more)
{
    return charge->usage < 0 ? charge->usage : charge->usage + more;
}

static void apply_limit(struct survey *survey, long long bound, const struct charge *charge)
{
    papimem_limit_t *limit = survey->limit;

    /* Of equal limits the ancestor's binds first, as its usage includes the descendant's. */
    if (bound != PAPIMEM_UNLIMITED && bound <= limit->limit) {
        limit->limit = bound;
        limit->usage = charge->usage;
    }
    bound_headroom(survey, bound, usage_with(charge, charge->unwritten));
    bound_headroom(survey, charge->limit_with_swap, usage_with(charge, charge->swap));
}

static bool step_to_parent(struct cgroup *cgroup)
{
    char *slash = strrchr(cgroup->folder + cgroup->mount_length, '/');

    if (slash)
        *slash = '\0';
    return slash;
}

static void survey_v1(struct survey *survey)
{
    const char *folder = survey->cgroup.folder;
    struct charge charge = read_charge(survey);
    long long inherited = charge.limit;
    bool is_read = true;

    survey->limit->usage = charge.usage;
    if (charge.tells_limits && inherited == PAPIMEM_UNLIMITED)
        return;
    /* Before Linux 5.11, a cgroup could leave its children out of its limit. */
    do {
        long long bound = v1_limit(read_number(survey, folder, "memory.limit_in_bytes", PAPIMEM_UNLIMITED));
        if (bound != PAPIMEM_UNLIMITED) {
            charge = is_read ? charge : read_charge(survey);
            apply_limit(survey, bound, &charge);
        }
        is_read = false;
    } while (step_to_parent(&survey->cgroup) && read_number(survey, folder, "memory.use_hierarchy", 1));
    /* It is that of an ancestor which a container hides. The highest usage in sight must stand for its own. */
    if (inherited < survey->limit->limit) {
        charge = read_charge(survey);
        apply_limit(survey, inherited, &charge);
    }
}

static void survey_v2(struct survey *survey)
{
    const char *folder = survey->cgroup.folder;
    papimem_limit_t *limit = survey->limit;
    size_t own_length = 0; /* of the folder of the nearest cgroup that has the controller */
    char own_folder[PATH_MAX];

    strcpy(own_folder, folder); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy): of one size */
    do {
        long long bound = PAPIMEM_UNLIMITED;
        if (!read_figures(survey, folder, "memory.max", 1, &(struct keyed){"", &bound}, 1))
            continue;
        own_length = own_length ? own_length : strlen(folder);
        long long high = read_number(survey, folder, "memory.high", PAPIMEM_UNLIMITED);
        if (bound != PAPIMEM_UNLIMITED || high != PAPIMEM_UNLIMITED) {
            struct charge charge = read_charge(survey);
            apply_limit(survey, bound, &charge);
            bound_headroom(survey, high, charge.usage);
            limit->throttle_limit = least(limit->throttle_limit, high);
        }
    } while (step_to_parent(&survey->cgroup));
    if (limit->limit != PAPIMEM_UNLIMITED)
        return;

    if (own_length) {
        own_folder[own_length] = '\0';
        memcpy(survey->cgroup.folder, own_folder, own_length + 1);
        limit->usage = read_charge(survey).usage;
    }
    /* v2 tells nothing of the limits on hidden ancestors. */
    if (survey->cgroup.hides_ancestors) {
        limit->limit = PAPIMEM_UNKNOWN;
        if (limit->throttle_limit == PAPIMEM_UNLIMITED)
            limit->throttle_limit = limit->headroom = PAPIMEM_UNKNOWN;
    }
}

static void survey_cgroup(struct survey *survey)
{
    papimem_limit_t *limit = survey->limit;
    bool moved = false;
    int result = survey->holds_paths ? pmm_follow_own_cgroup(&survey->cgroup, &moved)
                                     : pmm_locate_cgroup(survey->root, survey->pid, &survey->cgroup);

    survey->failure = result == PAPI_OK ? 0 : errno;
    if (moved)
        pmm_forget_paths();
    /* A cgroup that no mount shows may still have a limit. */
    if (survey->failure || (survey->cgroup.version && !survey->cgroup.folder[0]))
        return;
    limit->limit = limit->throttle_limit = limit->headroom = PAPIMEM_UNLIMITED;
    if (survey->cgroup.version)
        (survey->cgroup.version == 1 ? survey_v1 : survey_v2)(survey);
}

static const papimem_process_t *sizes(struct survey *survey)
{
    if (!survey->failure && survey->process.size == 0) {
        memset(&survey->process, 0xff, sizeof survey->process);
        if (pmm_linux_process(survey->pid, PAPIMEM_SIZES, &survey->process) != PAPI_OK)
            survey->failure = errno;
    }
    return &survey->process;
}

/* Such a node refuses to map more than it could back, less two reserves: see the kernel's overcommit-accounting.rst. */
static void apply_commit_limit(struct survey *survey, long long bound, long long committed)
{
    long long for_root = read_number(survey, survey->root, "proc/sys/vm/admin_reserve_kbytes", 0);
    long long for_user = read_number(survey, survey->root, "proc/sys/vm/user_reserve_kbytes", 0);
    long long reserved = least(for_root, bound / KIB) + least(for_user, sizes(survey)->size / 32 / KIB);

    bound_headroom(survey, bound - reserved * KIB, committed);
}

static void survey_node(struct survey *survey)
{
    papimem_limit_t *limit = survey->limit;
    long long commit_limit = PAPIMEM_UNKNOWN;
    long long committed = PAPIMEM_UNKNOWN;
    const struct keyed node[] = {{"MemTotal:", &limit->node_total},
                                 {"MemAvailable:", &limit->node_available},
                                 {"CommitLimit:", &commit_limit},
                                 {"Committed_AS:", &committed}};
    bool strict = read_number(survey, survey->root, "proc/sys/vm/overcommit_memory", 0) == NEVER_OVERCOMMIT;

    read_figures(survey, survey->root, "proc/meminfo", KIB, node, strict ? 4 : 2);
    if (limit->node_total < 0 && !survey->failure)
        survey->failure = ENOENT;
    if (limit->node_available >= 0 || limit->headroom == PAPIMEM_UNLIMITED)
        limit->headroom = least(limit->headroom, limit->node_available);
    if (commit_limit >= 0)
        apply_commit_limit(survey, commit_limit, committed);
}

static void survey_resource_limits(struct survey *survey)
{
    papimem_limit_t *limit = survey->limit;

    if (!survey->failure && pmm_read_rlimits(survey->pid, limit) != PAPI_OK)
        survey->failure = errno;
    if (!survey->failure && limit->size_limit != PAPIMEM_UNLIMITED)
        bound_headroom(survey, limit->size_limit, sizes(survey)->size);
    if (!survey->failure && limit->heap_limit != PAPIMEM_UNLIMITED)
        bound_headroom(survey, limit->heap_limit, sizes(survey)->heap);
}

int pmm_linux_limit_below(const char *root, pid_t pid, papimem_limit_t *limit)
{
    struct survey survey = {.root = root, .pid = pid, .limit = limit};

    survey.holds_paths = !*root && pid == 0 && pmm_hold_paths();
    survey_cgroup(&survey);
    survey_node(&survey);
    survey_resource_limits(&survey);
    if (survey.holds_paths)
        pmm_release_paths();
    return survey.failure ? pmm_system_failure(survey.failure) : PAPI_OK;
}

int pmm_linux_limit(pid_t pid, papimem_limit_t *limit)
{
    papimem_process_t process;
    int result = pmm_linux_limit_below("", pid, limit);

    /* A process that has ended looks like one in no cgroup, or in the root. */
    return result == PAPI_OK && pid != 0 ? pmm_linux_process(pid, PAPIMEM_RESIDENT, &process) : result;
}
