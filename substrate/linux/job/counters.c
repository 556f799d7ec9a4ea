/* The memory counters of the node and of a cgroup. They are only ever read. */
#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/error.h"
#include "common/scan.h"
#include "common/text.h"
#include "substrate/job.h"
#include "substrate/linux/cgroup.h"
#include "substrate/linux/keyed.h"
#include "substrate/linux/proc.h"

#define VERSION(major, minor) ((major)*1000 + (minor))
#define COUNT(array)          (sizeof(array) / sizeof *(array))

enum { LEAST_BATCH = 32, DEEPEST_CGROUP = 16 };

static uint64_t kernel_version(void)
{
    struct utsname system = {0};
    const char *text = system.release;
    uint64_t major = 0;
    uint64_t minor = 0;

    if (uname(&system) == 0 && scan_number(&text, 10, &major) && *text++ == '.')
        scan_number(&text, 10, &minor);
    return VERSION(major, minor);
}

/* From Linux 6.2 to 6.15, each CPU that a process runs on holds back up to a batch of pages from its counters. */
static long long counter_error(uint64_t version, long long page_size)
{
    cpu_set_t allowed;

    if (version < VERSION(6, 2) || version > VERSION(6, 15))
        return 0;
    long long online = sysconf(_SC_NPROCESSORS_ONLN);
    long long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : online;
    return cpus * (2 * online > LEAST_BATCH ? 2 * online : LEAST_BATCH) * page_size;
}

struct memory_rules pmm_memory_rules(void)
{
    uint64_t version = kernel_version();
    long long page_size = getpagesize();
    /* A huge page is what one page of 8-byte entries maps, where sysfs does not say otherwise. */
    struct memory_rules rules = {.page_size = page_size,
                                 .huge_page_size = page_size / 8 * page_size,
                                 .copy_size = page_size,
                                 .counter_error = counter_error(version, page_size),
                                 .holds_back_huge_frees = version < VERSION(5, 12)};

    pmm_read_keyed_file("/sys/kernel/mm/transparent_hugepage", "hpage_pmd_size", 1,
                        &(struct keyed){"", &rules.huge_page_size}, 1);
    if (version < VERSION(5, 8))
        rules.copy_size = rules.huge_page_size;
    return rules;
}

int pmm_read_node_counters(int *descriptor, struct node_counters *counters)
{
    long long *const in_pages[] = {&counters->anonymous, &counters->shared, &counters->mapped,
                                   &counters->swapped_out_ever, &counters->lazily_freed};
    long long huge_anonymous = 0;
    long long collapses = 0;
    const struct keyed wanted[] = {
        {"nr_anon_pages ", &counters->anonymous},  {"nr_mapped ", &counters->mapped},
        {"nr_shmem ", &counters->shared},          {"nr_anon_transparent_hugepages ", &huge_anonymous},
        {"pswpout ", &counters->swapped_out_ever}, {"pglazyfree ", &counters->lazily_freed},
        {"oom_kill ", &counters->oom_kills},       {"thp_fault_alloc ", &counters->huge_faults},
        {"thp_collapse_alloc ", &collapses}};

    memset(counters, 0xff, sizeof *counters);
    if (*descriptor < 0 && (*descriptor = pmm_open("/proc/vmstat", 0)) < 0)
        return pmm_errno_result();
    int result = pmm_read_keyed(*descriptor, 1, wanted, COUNT(wanted));
    /* Old kernels, which also lack MADV_FREE, may leave huge pages out. As a bound, counting them twice does no harm.
     */
    if (counters->lazily_freed < 0 && counters->anonymous >= 0)
        counters->anonymous += huge_anonymous * (getpagesize() / 8);
    if (counters->huge_faults >= 0)
        counters->huge_frees = counters->huge_faults + collapses - huge_anonymous;
    for (size_t i = 0; i < COUNT(in_pages); i++)
        *in_pages[i] *= *in_pages[i] > 0 ? getpagesize() : 1;
    return result;
}

enum { STAT, USAGE, PEAK, SWAP, CGROUP_FILES };

struct cgroup_watch {
    int version;
    int files[CGROUP_FILES];
    char folder[PATH_MAX];
};

static int parse_path(struct lines *lines, void *cgroup)
{
    return pmm_parse_cgroup(lines, cgroup);
}

char *pmm_read_cgroup_path(pid_t pid)
{
    char buffer[2 * PATH_MAX];
    struct cgroup cgroup;
    int result = pmm_read_proc(pid, &(struct proc_reader){"cgroup", parse_path, &cgroup, LINES_IN(buffer)});

    return result == PAPI_OK && cgroup.version ? strdup(cgroup.path) : NULL;
}

static int open_in(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    return pmm_open(path, 0);
}

struct cgroup_watch *pmm_watch_cgroup_folder(const char *folder)
{
    static const char *const names[][CGROUP_FILES] = {
        {"memory.stat", "memory.current", "memory.peak", "memory.swap.current"},
        {"memory.stat", "memory.usage_in_bytes", "memory.max_usage_in_bytes", NULL}};
    struct cgroup_watch *watch = malloc(sizeof *watch);

    for (int version = 2; watch && version >= 1; version--) {
        int usage = open_in(folder, names[2 - version][USAGE]);

        if (usage < 0)
            continue;
        watch->version = version;
        pmm_copy_text(watch->folder, sizeof watch->folder, folder);
        for (int file = 0; file < CGROUP_FILES; file++)
            watch->files[file] = file == USAGE              ? usage
                                 : names[2 - version][file] ? open_in(folder, names[2 - version][file])
                                                            : -1;
        return watch;
    }
    free(watch);
    return NULL;
}

struct cgroup_watch *pmm_watch_cgroup_of(pid_t pid, const char *path)
{
    struct cgroup cgroup;
    size_t length = strcmp(path, "/") == 0 ? 0 : strlen(path);

    if (pmm_locate_cgroup("", pid, &cgroup) != PAPI_OK || !cgroup.version || strncmp(cgroup.path, path, length) != 0)
        return NULL;
    size_t below = strcmp(cgroup.path, "/") == 0 ? 0 : strlen(cgroup.path) - length;
    if (strlen(cgroup.folder) < cgroup.mount_length + below || !cgroup.folder[0])
        return NULL;
    cgroup.folder[strlen(cgroup.folder) - below] = '\0';
    /* Only the true root of v1 has this file. That of v2 has no usage, nor has a cgroup without the controller. */
    int agent = cgroup.version == 1 ? open_in(cgroup.folder, "release_agent") : -1;
    if (agent >= 0) {
        close(agent);
        return NULL;
    }
    struct cgroup_watch *watch;
    while (!(watch = pmm_watch_cgroup_folder(cgroup.folder)) && strlen(cgroup.folder) > cgroup.mount_length)
        *strrchr(cgroup.folder, '/') = '\0';
    return watch;
}

void pmm_end_cgroup_watch(struct cgroup_watch *watch)
{
    for (int file = 0; watch && file < CGROUP_FILES; file++) {
        if (watch->files[file] >= 0)
            close(watch->files[file]);
    }
    free(watch);
}

static long long read_number(int descriptor, long long otherwise)
{
    if (descriptor >= 0)
        pmm_read_keyed(descriptor, 1, &(struct keyed){"", &otherwise}, 1);
    return otherwise;
}

/* v1 does not divide the kernel's memory into what it can and cannot drop. */
int pmm_read_cgroup_counters(const struct cgroup_watch *watch, bool with_usage, struct cgroup_counters *counters)
{
    enum { STACKS, TABLES, PER_CPU, SOCKETS, VMALLOC, SLAB, PARTS };
    long long parts[PARTS] = {0};
    long long swapped = 0;
    long long swap_cache = 0;
    const struct keyed first[] = {
        {"total_rss ", &counters->anonymous}, {"total_shmem ", &counters->shared}, {"total_swap ", &swapped}};
    const struct keyed second[] = {
        {"anon ", &counters->anonymous}, {"kernel_stack ", &parts[STACKS]}, {"pagetables ", &parts[TABLES]},
        {"percpu ", &parts[PER_CPU]},    {"sock ", &parts[SOCKETS]},        {"vmalloc ", &parts[VMALLOC]},
        {"shmem ", &counters->shared},   {"swapcached ", &swap_cache},      {"slab_unreclaimable ", &parts[SLAB]}};

    *counters = (struct cgroup_counters){PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN, .peak = PAPIMEM_UNKNOWN};
    int result = watch->version == 1 ? pmm_read_keyed(watch->files[STAT], 1, first, COUNT(first))
                                     : pmm_read_keyed(watch->files[STAT], 1, second, COUNT(second));
    if (result != PAPI_OK || counters->anonymous < 0 || counters->shared < 0)
        return result != PAPI_OK ? result : PAPI_ENOSUPP;
    counters->kernel = parts[STACKS] + parts[PER_CPU] + parts[SOCKETS] + parts[VMALLOC] + parts[SLAB];
    if (with_usage) {
        counters->usage = read_number(watch->files[USAGE], 0);
        counters->peak = read_number(watch->files[PEAK], PAPIMEM_UNKNOWN);
        counters->droppable =
            counters->usage - counters->anonymous - counters->shared - counters->kernel - parts[TABLES];
    }
    /* A page in the swap cache is in memory as well. */
    counters->swapped = read_number(watch->files[SWAP], swapped) - swap_cache;
    counters->swapped = counters->swapped > 0 ? counters->swapped : 0;
    counters->anonymous += counters->swapped;
    return PAPI_OK;
}

typedef void (*folder_visitor_t)(const char *folder, void *context);

/* NOLINTNEXTLINE(misc-no-recursion) */
static void visit_subtree(const char *path, int depth, folder_visitor_t visit, void *context)
{
    DIR *folder = depth < DEEPEST_CGROUP ? opendir(path) : NULL;

    visit(path, context);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char below[PATH_MAX];

        if (entry->d_type == DT_DIR && entry->d_name[0] != '.' &&
            snprintf(below, sizeof below, "%s/%s", path, entry->d_name) < PATH_MAX)
            visit_subtree(below, depth + 1, visit, context);
    }
    if (folder)
        closedir(folder);
}

static void add_used_hugetlb(const char *folder, void *context)
{
    long long *sum = context;
    const char *size = strrchr(folder, '-');
    uint64_t kibibytes;
    long long pages = 0;
    long long unused = 0;

    size = size ? size + 1 : "";
    if (!scan_number(&size, 10, &kibibytes))
        return;
    pmm_read_keyed_file(folder, "nr_hugepages", 1, &(struct keyed){"", &pages}, 1);
    pmm_read_keyed_file(folder, "free_hugepages", 1, &(struct keyed){"", &unused}, 1);
    if (pages > 0)
        *sum = (*sum > 0 ? *sum : 0) + (pages - unused) * (long long)kibibytes * 1024;
}

long long pmm_read_used_hugetlb(void)
{
    long long used = PAPIMEM_UNKNOWN;

    visit_subtree("/sys/kernel/mm/hugepages", 0, add_used_hugetlb, &used);
    return used;
}

struct pid_listing {
    pid_visitor_t visit;
    void *context;
    int result;
};

static void list_folder(const char *folder, void *context)
{
    struct pid_listing *listing = context;
    char buffer[4096];
    struct lines lines = LINES_IN(buffer);
    int descriptor = open_in(folder, "cgroup.procs");
    uint64_t pid;

    if (descriptor < 0) {
        listing->result = pmm_errno_result();
        return;
    }
    pmm_lines_begin(&lines, descriptor);
    lines.streamed = true;
    for (const char *line; (line = pmm_next_line(&lines)) && scan_number(&line, 10, &pid);)
        listing->visit((pid_t)pid, listing->context);
    close(descriptor);
}

int pmm_list_cgroup(const struct cgroup_watch *watch, pid_visitor_t visit, void *context)
{
    struct pid_listing listing = {visit, context, PAPI_OK};

    visit_subtree(watch->folder, 0, list_folder, &listing);
    return listing.result;
}

static void add_v1_kills(const char *folder, void *context)
{
    long long *sum = context;
    long long kills = PAPIMEM_UNKNOWN;

    pmm_read_keyed_file(folder, "memory.oom_control", 1, &(struct keyed){"oom_kill ", &kills}, 1);
    if (kills >= 0)
        *sum = (*sum > 0 ? *sum : 0) + kills;
}

/* Linux counts them from 4.13 on. v1 counts a kill in the victim's own cgroup alone. */
long long pmm_count_oom_kills(const struct cgroup_watch *watch)
{
    long long kills = PAPIMEM_UNKNOWN;

    if (watch->version == 1)
        visit_subtree(watch->folder, 0, add_v1_kills, &kills);
    else
        pmm_read_keyed_file(watch->folder, "memory.events", 1, &(struct keyed){"oom_kill ", &kills}, 1);
    return kills;
}
