/* papimem_measure against likwid-bench, mbw and a plain random walk. A bandwidth is shown as the time for 1 GB. */
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench/bench.h"
#include "papimem.h"

enum { RUNS = 20, LINE = 64, HUGE_PAGE = 2 << 20, LINKS_PER_LOOK = 1 << 16 };

static const papimem_measurement_t *measured;
static int runs;
static int near_claims;
static double slowest;
static double peers_seconds;

static uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

/* Sattolo's shuffle gives one cycle through all lines, which is then followed for a second. Seconds per load. */
static double plain_walk(size_t size)
{
    double began = now();
    char *mapping = mmap(NULL, size + 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t state = 1;

    require(mapping != MAP_FAILED);
    madvise(mapping, size + 2 * HUGE_PAGE, MADV_HUGEPAGE);
    void *(*lines)[LINE / sizeof(void *)] = (void *)(mapping + HUGE_PAGE - (uintptr_t)mapping % HUGE_PAGE);
    lines[0][0] = lines;
    for (size_t line = 1; line < size / LINE; line++) {
        size_t other = (size_t)(next_random(&state) % line);
        lines[line][0] = lines[other][0];
        lines[other][0] = lines[line];
    }

    void *volatile position = lines;
    double start = now();
    double links = 0;
    while (now() - start < 1) {
        void *link = position;
        for (int i = 0; i < LINKS_PER_LOOK; i++)
            link = *(void **)link;
        position = link;
        links += LINKS_PER_LOOK;
    }
    double seconds = (now() - start) / links;
    munmap(mapping, size + 2 * HUGE_PAGE);
    peers_seconds += now() - began;
    return seconds;
}

/* Runs a command, and gives the greatest number that follows `label` in its output. */
static double greatest_after(const char *label, const char *command)
{
    double began = now();
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the commands are this file's own. */
    double greatest = 0;
    char line[256];

    require(output);
    while (fgets(line, sizeof line, output)) {
        const char *found = strstr(line, label);
        if (found && strtod(found + strlen(label), NULL) > greatest)
            greatest = strtod(found + strlen(label), NULL);
    }
    require(pclose(output) == 0 && greatest > 0);
    peers_seconds += now() - began;
    return greatest;
}

/* Bytes per second, over about a fifth of a second. */
static double likwid(const char *test, long long size, int threads, long long expected)
{
    const char *width = strcmp(measured->kernel, "AVX-512") == 0 ? "_avx512"
                        : strcmp(measured->kernel, "AVX2") == 0  ? "_avx"
                        : strcmp(measured->kernel, "SSE2") == 0  ? "_sse"
                                                                 : "";
    char command[160];

    snprintf(command, sizeof command, "likwid-bench -t %s%s -w N:%lldkB:%d -i %lld 2>&1", test, width, size / 1000,
             threads, expected / 5 / size + 1);
    return greatest_after("MByte/s:", command) * 1e6;
}

/* Well inside the level. */
static long long size_in(size_t index)
{
    const papimem_measured_level_t *level = &measured->levels[index];
    long long below = index ? level[-1].size.measured * 6 : 0;

    if (level->level == PAPIMEM_MAIN_MEMORY)
        return measured->curve[measured->curve_count - 1].size;
    return below > 0 && below < level->size.measured / 2 ? below : level->size.measured / 2;
}

static void print_level_row(const papimem_measured_level_t *level, const char *what, double ours, const char *peer,
                            double theirs)
{
    char work[64];

    if (level->level == PAPIMEM_MAIN_MEMORY)
        snprintf(work, sizeof work, "measured memory: %s", what);
    else
        snprintf(work, sizeof work, "measured L%d: %s", level->level, what);
    print_row(work, ours, peer, theirs);
}

static void compare_bandwidth(size_t index, int threads, papimem_bandwidth_t ours)
{
    const papimem_measured_level_t *level = &measured->levels[index];
    long long size = size_in(index) * (level->level == 1 || level->level == 2 ? threads : 1);

    if (ours.read < 0)
        return;
    double read = likwid("load", size, threads, ours.read);
    double write = likwid("store", size, threads, ours.write);
    if (level->level == PAPIMEM_MAIN_MEMORY) {
        double past_caches = likwid("store_mem", size, threads, ours.write);
        write = past_caches > write ? past_caches : write;
    }
    print_level_row(level, threads > 1 ? "reading 1 GB, all cores" : "reading 1 GB, one core", 1e9 / (double)ours.read,
                    "likwid-bench", 1e9 / read);
    print_level_row(level, threads > 1 ? "writing 1 GB, all cores" : "writing 1 GB, one core", 1e9 / (double)ours.write,
                    "likwid-bench", 1e9 / write);
}

/* mbw counts a copied byte once, though it is both read and written. */
static void compare_with_mbw(const papimem_measured_level_t *memory)
{
    double moved = greatest_after("Copy:", "mbw -q -n 5 -t0 256") * 2 * 1024 * 1024;

    print_level_row(memory, "moving 1 GB, half read and half written",
                    0.5e9 / (double)memory->one_core.read + 0.5e9 / (double)memory->one_core.write, "mbw", 1e9 / moved);
}

static void compare_latencies(void)
{
    cpu_set_t allowed;
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET((size_t)measured->cpu, &one);
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0 && sched_setaffinity(0, sizeof one, &one) == 0);
    for (size_t i = 0; i < measured->level_count; i++)
        if (measured->levels[i].latency_ns > 0)
            print_level_row(&measured->levels[i], "latency (1.00x is the aim)", measured->levels[i].latency_ns / 1e9,
                            "random walk for 1 s", plain_walk((size_t)size_in(i)));
    /* The least that finds the sizes at all, and only to a factor of two. */
    for (long long size = 16 << 10; size < size_in(measured->level_count - 1); size *= 2)
        plain_walk((size_t)size);
    require(sched_setaffinity(0, sizeof allowed, &allowed) == 0);
}

static bool is_near_claim(const papimem_measured_level_t *level)
{
    return level->size.measured > 0 && llabs(level->size.measured - level->size.claimed) <= level->size.claimed / 4;
}

static void measure_again(void)
{
    double began = now();

    papimem_free_measurement(measured);
    require(papimem_measure(NULL, &measured, NULL) == PAPI_OK && measured->level_count > 2 && measured->cpu >= 0);
    slowest = now() - began > slowest ? now() - began : slowest;
    near_claims += is_near_claim(&measured->levels[0]) && is_near_claim(&measured->levels[1]);
    runs++;
}

/* Each comparison follows a run of its own, so that both sides meet much the same noise. */
int main(void)
{
    measure_again();
    compare_latencies();
    for (size_t i = 0; measure_again(), i < measured->level_count; i++) {
        compare_bandwidth(i, 1, measured->levels[i].one_core);
        if (measured->cpu_count > 1)
            compare_bandwidth(i, measured->cpu_count, measured->levels[i].all_cores);
    }
    compare_with_mbw(&measured->levels[measured->level_count - 1]);
    while (runs < RUNS)
        measure_again();
    print_row("the measured table, slowest of 20 runs", slowest, "those three together", peers_seconds);
    printf("measured L1 and L2 within 25%% of their claimed sizes in %d of %d runs\n", near_claims, RUNS);
    papimem_free_measurement(measured);
    return 0;
}
