#include "ctests/residency/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "substrate/linux/pagemap.h"

unsigned lacking;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_ioctl(int descriptor, unsigned long request, void *argument);
int __wrap_ioctl(int descriptor, unsigned long request, void *argument);
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, int *answers, long f);
int __real_uname(struct utsname *system);
int __wrap_uname(struct utsname *system);

int __wrap_ioctl(int descriptor, unsigned long request, void *argument)
{
    return lacking ? (errno = ENOTTY, -1) : __real_ioctl(descriptor, request, argument);
}

/* It reads arguments that shorter calls do not pass, as libc's own does. */
__attribute__((no_sanitize_address)) long __wrap_syscall(long number, long a, long b, long c, long d, int *answers,
                                                         long f)
{
    if (number == SYS_move_pages && (lacking & NO_MOVE_PAGES))
        return errno = EPERM, -1;
    long result = __real_syscall(number, a, b, c, d, answers, f);
    for (long i = 0; number == SYS_move_pages && (lacking & LINUX_3_10) && i < b; i++)
        answers[i] = answers[i] == -EFAULT ? -ENOENT : answers[i];
    return result;
}

int __wrap_uname(struct utsname *system)
{
    int result = __real_uname(system);

    if (lacking & LINUX_3_10)
        snprintf(system->release, sizeof system->release, "3.10.0-1160.el7");
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool kernel_scans(void)
{
    int pagemap = open("/proc/self/pagemap", O_RDONLY);
    bool scans = ioctl(pagemap, PAGE_SCAN, &(struct page_scan){.size = sizeof(struct page_scan)}) >= 0;

    close(pagemap);
    return scans;
}

int run_on_each_kernel(const struct CMUnitTest *tests, size_t count)
{
    static const unsigned kernels[] = {0, NO_IOCTLS, NO_IOCTLS | NO_MOVE_PAGES, NO_IOCTLS | LINUX_3_10};
    int failures = 0;

    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        lacking = kernels[i];
        print_message("with a kernel that lacks %#x\n", lacking);
        failures += _cmocka_run_group_tests("residency", tests, count, NULL, NULL);
    }
    return failures;
}

static const char *huge_page_setting(const char *name)
{
    static char line[128];

    snprintf(line, sizeof line, "/sys/kernel/mm/transparent_hugepage/%s", name);
    FILE *file = fopen(line, "r");
    if (!file)
        return "";
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return line;
}

long long huge_page_size(void)
{
    return strstr(huge_page_setting("enabled"), "[never]") ? 0 : strtoll(huge_page_setting("hpage_pmd_size"), NULL, 10);
}

char *map_alone(long long size, long long alignment)
{
    size_t room = (size_t)(size + alignment + 2 * PAGE);
    char *area = mmap(NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    assert_true(area != MAP_FAILED);
    char *memory = area + alignment - (long long)((uintptr_t)area % (uintptr_t)alignment);
    assert_int_equal(mprotect(memory, (size_t)size, PROT_READ | PROT_WRITE), 0);
    madvise(memory, (size_t)size, MADV_NOHUGEPAGE);
    return memory;
}

papimem_residency_t residency_of(pid_t pid, const void *start, long long size)
{
    papimem_residency_t residency;
    uint64_t from = (uintptr_t)start;

    assert_int_equal(papimem_get_residency(pid, from, from + (uint64_t)size, PAPIMEM_WITH_ALL, &residency), PAPI_OK);
    return residency;
}

static FILE *open_proc(pid_t pid, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/%s", (int)(pid ? pid : getpid()), name);
    return fopen(path, "r");
}

static void add_nodes(pid_t pid, uint64_t start, uint64_t end, papimem_residency_t *sum)
{
    FILE *file = open_proc(pid, "numa_maps");
    char line[8192];

    for (int node = 0; node < PAPIMEM_MAX_NODES; node++)
        sum->nodes[node].node = node;
    sum->node_count = file ? PAPIMEM_MAX_NODES : PAPIMEM_UNKNOWN;
    while (file && fgets(line, sizeof line, file)) {
        uint64_t address = strtoull(line, NULL, 16);
        const char *size = strstr(line, "kernelpagesize_kB=");
        for (char *at = line; size && address >= start && address < end && (at = strstr(at, " N"));) {
            long node = strtol(at + 2, &at, 10);
            sum->nodes[node].bytes += strtoll(at + 1, NULL, 10) * strtoll(strchr(size, '=') + 1, NULL, 10) * KIB;
        }
    }
    if (file)
        fclose(file);
}

papimem_residency_t kernel_says(pid_t pid, uint64_t start, uint64_t end)
{
    FILE *file = open_proc(pid, "smaps");
    papimem_residency_t sum = {0};
    bool inside = false;
    char line[8192];

    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        char *rest;
        uint64_t address = strtoull(line, &rest, 16);
        if (*rest == '-') {
            inside = address >= start && address < end;
            sum.mapped += inside ? (long long)(strtoull(rest + 1, NULL, 16) - address) : 0;
        } else if (inside) {
            const char *key = strtok(line, ":");
            long long bytes = strtoll(strtok(NULL, ""), NULL, 10) * KIB;
            sum.resident += strcmp(key, "Rss") == 0 || strstr(key, "_Hugetlb") ? bytes : 0;
            sum.huge += strstr(key, "Huge") || strstr(key, "PmdMapped") ? bytes : 0;
            sum.swapped += strcmp(key, "Swap") == 0 ? bytes : 0;
            sum.shared += strstr(key, "Shared_") ? bytes : 0;
        }
    }
    fclose(file);
    add_nodes(pid, start, end, &sum);
    return sum;
}

long long bytes_on(const papimem_residency_t *residency, int node)
{
    for (int i = 0; i < residency->node_count; i++) {
        if (residency->nodes[i].node == node)
            return residency->nodes[i].bytes;
    }
    return PAPIMEM_UNKNOWN;
}

static void assert_agrees(const papimem_residency_t *got, const papimem_residency_t *truth, unsigned may_be_unknown)
{
    may_be_unknown |= lacking & LINUX_3_10 ? PAPIMEM_WITH_SHARED : 0;
    assert_int_equal(got->mapped, truth->mapped);
    assert_int_equal(got->resident, truth->resident);
    if (got->huge >= 0 || !(may_be_unknown & PAPIMEM_WITH_HUGE))
        assert_int_equal(got->huge, truth->huge);
    if (got->swapped >= 0 || !(may_be_unknown & PAPIMEM_WITH_SWAPPED))
        assert_int_equal(got->swapped, truth->swapped);
    if (got->shared >= 0 || !(may_be_unknown & PAPIMEM_WITH_SHARED))
        assert_int_equal(got->shared, truth->shared);
    if (truth->node_count < 0 || (got->node_count < 0 && (may_be_unknown & PAPIMEM_WITH_NODES)))
        return;
    assert_true(got->node_count > 0);
    for (int i = 0; i < got->node_count; i++)
        assert_int_equal(got->nodes[i].bytes, bytes_on(truth, got->nodes[i].node));
}

void assert_same_residency(const papimem_residency_t *got, const papimem_residency_t *truth)
{
    assert_agrees(got, truth, 0);
}

enum { RANGES = 24 };

struct model {
    uint64_t base;
    const struct page_state *states;
    unsigned may_be_unknown;
    papimem_range_t ranges[RANGES];
    size_t visits;
};

static int check_range(size_t index, const papimem_residency_t *got, void *context)
{
    struct model *model = context;
    papimem_range_t range = model->ranges[index];
    papimem_residency_t truth = {.node_count = 2, .nodes = {{.node = 0}, {.node = 1}}};

    assert_int_equal(index, model->visits++ % RANGES);
    for (uint64_t at = range.start, next; at < range.end; at = next) {
        const struct page_state *state = &model->states[(at - model->base) / (uint64_t)PAGE];
        next = (at | (uint64_t)(PAGE - 1)) + 1;
        long long bytes = (long long)((next < range.end ? next : range.end) - at);
        truth.mapped += state->mapped * bytes;
        truth.resident += state->resident * bytes;
        truth.huge += state->huge * bytes;
        truth.swapped += state->swapped * bytes;
        truth.shared += state->shared * bytes;
        if (state->resident && state->node >= 0)
            truth.nodes[state->node].bytes += bytes;
    }
    truth.node_count = model->states->node < 0 ? PAPIMEM_UNKNOWN : 2;
    assert_agrees(got, &truth, model->may_be_unknown);
    return 0;
}

void assert_ranges_follow(pid_t pid, const char *memory, const struct page_state *states, long long pages,
                          unsigned may_be_unknown)
{
    struct model model = {.base = (uintptr_t)memory, .states = states, .may_be_unknown = may_be_unknown};
    uint64_t size = (uint64_t)(pages * PAGE);
    uint64_t seed = 15;

    for (size_t i = 0; i < RANGES; i++) {
        uint64_t start = random_below(&seed, size);
        uint64_t length = random_below(&seed, size - start + 1) >> (i % 3 ? 0 : random_below(&seed, 20));
        model.ranges[i] = i == 0 ? (papimem_range_t){model.base, model.base + size}
                                 : (papimem_range_t){model.base + start, model.base + start + length};
    }
    assert_int_equal(papimem_walk_residency(pid, model.ranges, RANGES, PAPIMEM_WITH_ALL, check_range, &model), PAPI_OK);
    for (size_t i = 0; i < RANGES; i++) {
        const papimem_range_t *range = &model.ranges[i];
        papimem_residency_t alone =
            residency_of(pid, memory + (range->start - model.base), (long long)(range->end - range->start));
        check_range(i, &alone, &model);
    }
    assert_int_equal(model.visits, 2 * RANGES);
}
