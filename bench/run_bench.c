/* What papi_mem_run costs a job. Two runs of a job differ by more than that, so the figure is the CPU time that all
 * processes took beyond the job's own: the job would lose all of it on a node where no core is idle. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/recorder.h"
#include "papi.h"

enum { MIB = 1 << 20, STRIDE = 4096, WORKERS = 3, SCRATCH_MIB = 32, SCRATCH_ROUNDS = 20, REPORT = 9 };

static void sweep(volatile char *memory, size_t size)
{
    for (size_t i = 0; i < size; i += STRIDE)
        memory[i]++;
}

static char *map(size_t size, int sharing)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);

    require(memory != MAP_FAILED);
    return memory;
}

static void sweep_until(char *memory, size_t size, double end)
{
    do {
        require(PAPI_hl_region_begin("sweep") == PAPI_OK);
        sweep(memory, size);
        require(PAPI_hl_region_end("sweep") == PAPI_OK);
    } while (now() < end);
}

static void steady(size_t size, double end)
{
    char *memory = map(size, MAP_PRIVATE);

    sweep_until(memory, size, end);
    munmap(memory, size);
}

static void shared(size_t size, double end)
{
    char *memory = map(size, MAP_SHARED);
    pid_t partner = fork();

    sweep_until(memory, size, end);
    if (partner == 0)
        _exit(EXIT_SUCCESS);
    wait(NULL);
    munmap(memory, size);
}

/* Round after round, workers write to part of what they inherit, fill a window, and take and free scratch memory. */
static void churning(size_t size, double end)
{
    char *data = map(size, MAP_PRIVATE);
    char *window = map(size / 4, MAP_SHARED);

    sweep(data, size);
    while (now() < end) {
        for (size_t worker = 0; worker < WORKERS; worker++) {
            if (fork() != 0)
                continue;
            sweep(data + worker * size / 8, size / 8);
            sweep(window, size / 4);
            for (int round = 0; round < SCRATCH_ROUNDS; round++)
                steady((size_t)SCRATCH_MIB * MIB, 0);
            _exit(EXIT_SUCCESS);
        }
        while (wait(NULL) > 0)
            continue;
    }
    munmap(data, size);
    munmap(window, size / 4);
}

static const struct costed_job {
    const char *title;
    void (*run)(size_t size, double end);
    size_t mebibytes;
    double seconds;
} jobs[] = {
    {"steady job of 64 MiB, under papi_mem_run", steady, 64, 5},
    {"steady job of 8 GiB, under papi_mem_run", steady, 8192, 20},
    {"8 GiB that two processes share, under papi_mem_run", shared, 8192, 30},
    {"1 GiB that forks, shares and churns, under papi_mem_run", churning, 1024, 15},
};

static void be_the_job(const struct costed_job *job)
{
    struct rusage own;
    struct rusage children;

    job->run(job->mebibytes * MIB, now() + job->seconds);
    require(getrusage(RUSAGE_SELF, &own) == 0 && getrusage(RUSAGE_CHILDREN, &children) == 0);
    double seconds = cpu_seconds(own) + cpu_seconds(children);
    require(write(REPORT, &seconds, sizeof seconds) == sizeof seconds);
}

static void print_cost(const char *program, size_t number)
{
    double began = now();
    double of_job;
    int report[2];

    require(pipe(report) == 0 && dup2(report[1], REPORT) == REPORT);
    double of_all =
        cpu_seconds(run_without(STDERR_FILENO, RECORDED(program, (const char[]){(char)('0' + number), '\0'})));
    double alone = now() - began;
    require(read(report[0], &of_job, sizeof of_job) == sizeof of_job);
    print_row(jobs[number].title, alone + of_all - of_job, "alone", alone);
    printf("    slower by at most %.2f%%\n", 100 * (of_all - of_job) / alone);
    close(report[0]);
    close(report[1]);
}

static double recorded_nothing(void)
{
    run_without(STDERR_FILENO, RECORDED("true"));
    return WHOLE_CALL;
}

static double timed_nothing(void)
{
    run_without(STDERR_FILENO, (const char *[]){"time", "-v", "true", NULL});
    return WHOLE_CALL;
}

int main(int argc, char **argv)
{
    setenv("PAPI_EVENTS", "NONE", true);
    if (argc > 1) {
        be_the_job(&jobs[*argv[1] - '0']);
        return 0;
    }
    compare("papi_mem_run true, with its summary", recorded_nothing, "time -v true", timed_nothing);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        if ((size_t)sysconf(_SC_AVPHYS_PAGES) / (MIB / (size_t)getpagesize()) > jobs[i].mebibytes)
            print_cost(argv[0], i);
        else
            printf("%s: skipped, as too little memory is free\n", jobs[i].title);
        fflush(stdout);
    }
    return 0;
}
