/* What papi_mem_run --stacks costs a job, beside heaptrack, and how near its holders come to the truth. */
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/recorder.h"

enum { ROUNDS = 5, MOST_THREADS = 256, LIVE_BLOCKS = 4096 };

static size_t largest_block;

static void *only_allocate(void *seed)
{
    void *blocks[LIVE_BLOCKS] = {0};
    uint64_t random = (uintptr_t)seed;

    /* Small blocks are ten times as quick. */
    for (int i = largest_block < 1024 ? 30000000 : 4000000; i > 0; i--) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        void **block = &blocks[(random >> 32) % LIVE_BLOCKS];

        free(*block);
        *block = malloc(1 + ((random >> 44) & (largest_block - 1)));
        *(volatile char *)*block = 1;
    }
    for (int i = 0; i < LIVE_BLOCKS; i++)
        free(blocks[i]);
    return NULL;
}

static void be_the_job(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN) < MOST_THREADS ? sysconf(_SC_NPROCESSORS_ONLN) : MOST_THREADS;
    pthread_t threads[MOST_THREADS];

    for (long i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, only_allocate, (void *)i) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

struct cost {
    double seconds;
    double kibibytes;
};

/* Runs shell commands in the scratch folder, and reads one or two numbers from their output. */
static double figures_from(const char *commands, double *second_figure)
{
    char line[4 * PATH_MAX], *second;

    snprintf(line, sizeof line, "root=$PWD && cd '%s' && { %s; } 2>/dev/null", scratch_folder(), commands);
    FILE *output = popen(line, "r"); /* NOLINT(cert-env33-c) */
    require(output && fgets(line, sizeof line, output) && pclose(output) == 0);
    double first = strtod(line, &second);
    if (second_figure)
        *second_figure = strtod(second, NULL);
    return first;
}

/* Wall time, and the resident peak of the largest process. */
static void lower_cost(struct cost *least, const char *tool, const char *job)
{
    char commands[2 * PATH_MAX];
    double began = now();

    snprintf(commands, sizeof commands, "env time -o figures -f %%M %s %s >/dev/null && cat figures || echo 0", tool,
             job);
    struct cost cost = {.kibibytes = figures_from(commands, NULL)};
    cost.seconds = now() - began;
    *least = least->seconds > 0 && least->seconds < cost.seconds ? *least : cost;
}

static void compare_costs(const char *title, const char *job)
{
    struct cost alone = {0}, ours = {0}, heaptrack = {0};

    for (int round = 0; round < ROUNDS; round++) {
        lower_cost(&alone, "", job);
        lower_cost(&ours, "\"$BUILD/bin/papi_mem_run\" -o recording --stacks --", job);
    }
    lower_cost(&heaptrack, "heaptrack -o trace", job);
    require(alone.kibibytes > 0 && ours.kibibytes > 0);
    if (heaptrack.kibibytes > 0)
        print_row(title, ours.seconds, "heaptrack", heaptrack.seconds);
    else
        printf("%s: heaptrack failed, or is not installed\n", title);
    printf("    against alone: %+.1f%% time, %+.0f KiB on %.0f MiB\n", 100 * (ours.seconds / alone.seconds - 1),
           ours.kibibytes - alone.kibibytes, alone.kibibytes / 1024);
}

static void print_errors(const char *ending)
{
    char commands[PATH_MAX];

    snprintf(commands, sizeof commands,
             "for seed in $(seq 11 20); do rm -rf recording;"
             " \"$BUILD/bin/papi_mem_run\" -o recording --stacks -- \"$BUILD/bench/seeded\" $seed %s 4 >truth;"
             " \"$BUILD/bin/papi_mem_report\" --json recording | jq --rawfile truth truth -f "
             "\"$root/ctests/holders/errors.jq\";"
             " done | jq -rs 'add | map(.error) | \"\\(add / length) \\(max)\"'",
             ending);
    double most, mean = figures_from(commands, &most);
    printf("    holders of 10 seeded programs that end by %s: off by %.1f%% on average, %.1f%% at most\n", ending,
           100 * mean, 100 * most);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        largest_block = strtoul(argv[1], NULL, 10);
        be_the_job();
        return 0;
    }
    compare_costs("--stacks: all CPUs only allocate, up to 512 B", "\"$BUILD/bench/stacks_bench\" 512");
    compare_costs("--stacks: all CPUs only allocate, up to 8 KiB", "\"$BUILD/bench/stacks_bench\" 8192");
    figures_from("echo '#include <regex>\nbool f(char *s) { return std::regex_match(s, std::regex(s)); }' |"
                 " g++ -E -x c++ - >regex.ii && echo 0",
                 NULL);
    compare_costs("--stacks: GCC compiles <regex>",
                  "$(g++ -print-prog-name=cc1plus) -quiet -fpreprocessed -O1 regex.ii");
    compare_costs("--stacks: jq sorts 300,000 objects",
                  "jq -n '[range(300000) | {name: tostring, odd: (. % 2)}] | sort_by(.name) | length'");
    print_errors("exit");
    print_errors("free");
    print_errors("kill");
    return 0;
}
