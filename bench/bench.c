#include "bench/bench.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "papi.h"

enum { ROUNDS = 41 };
static const double BATCH_SECONDS = 0.002;

_Noreturn void fail_at(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double time_batch(work_t work, long calls)
{
    double counted = 0;
    double began = now();

    for (long i = 0; i < calls; i++)
        counted += work();
    return (counted < 0 ? now() - began : counted) / (double)calls;
}

static long batch_size(work_t work)
{
    work();
    for (long calls = 1;; calls *= 2) {
        double began = now();
        time_batch(work, calls);
        if (now() - began >= BATCH_SECONDS)
            return calls;
    }
}

static int by_value(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double median(double *times)
{
    qsort(times, ROUNDS, sizeof *times, by_value);
    return times[ROUNDS / 2];
}

static void print_time(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;

    for (; seconds < 1 && unit < 3; unit++)
        seconds *= 1000;
    printf(" %7.2f %-2s", seconds, units[unit]);
}

void print_row(const char *work, double our_seconds, const char *peer_name, double peer_seconds)
{
    printf("%-58s", work);
    print_time(our_seconds);
    printf("  %-26s", peer_name);
    print_time(peer_seconds);
    printf(" %9.2fx\n", peer_seconds / our_seconds);
    fflush(stdout);
}

void compare(const char *work, work_t ours, const char *peer_name, work_t peer)
{
    long our_calls = batch_size(ours);
    long peer_calls = batch_size(peer);
    double our_times[ROUNDS];
    double peer_times[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        our_times[round] = time_batch(ours, our_calls);
        peer_times[round] = time_batch(peer, peer_calls);
    }
    print_row(work, median(our_times), peer_name, median(peer_times));
}

void *stock_symbol(const char *name)
{
    static void *stock;

    if (!stock)
        stock = dlopen("libpapi.so", RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    require(stock);
    void *symbol = dlsym(stock, name);
    require(symbol);
    return symbol;
}

void init_stock(void)
{
    int version = STOCK(PAPI_get_opt)(PAPI_LIB_VERSION, NULL) & ~0xffff;
    require(STOCK(PAPI_library_init)(version) == version);
}

const char *own_pid(void)
{
    static char text[16];

    snprintf(text, sizeof text, "%d", getpid());
    return text;
}

char *add_mappings(size_t count, size_t size)
{
    char *start = mmap(NULL, count * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    require(start != MAP_FAILED);
    for (size_t i = 1; i < count; i += 2)
        require(mprotect(start + i * size, size, PROT_READ) == 0);
    return start;
}

static void run_with_output(const char *const *words, int output)
{
    posix_spawn_file_actions_t actions;
    char program[4096];
    pid_t child;
    int status;

    if (strncmp(words[0], "./", 2) == 0)
        snprintf(program, sizeof program, "%s/%s", getenv("BUILD") ? getenv("BUILD") : "build", words[0]);
    else
        snprintf(program, sizeof program, "%s", words[0]);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    require(posix_spawnp(&child, program, &actions, NULL, (char *const *)words, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(output);
    require(waitpid(child, &status, 0) == child && status == 0);
}

double run_command(const char *const *words)
{
    run_with_output(words, open("/dev/null", O_WRONLY | O_CLOEXEC));
    return WHOLE_CALL;
}

double run_timing_command(const char *const *words)
{
    char printed[64] = "";
    int ends[2];

    require(pipe2(ends, O_CLOEXEC) == 0);
    run_with_output(words, ends[1]);
    require(read(ends[0], printed, sizeof printed - 1) > 0);
    close(ends[0]);
    return strtod(printed, NULL);
}
