/* How right the peak is, on seeded jobs whose peak is known, beside a busy neighbour. The peers are `time -v`, and a
 * poller that adds up the PSS of the job's processes ten times a second, as many monitors do. */
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/recorder.h"
#include "papimem.h"

enum { JOBS = 24, POLL_MICROSECONDS = 100000 };
#define MIB 1048576.0

struct score {
    const char *tool;
    int right; /* within 5% and 8 MiB */
    double worst;
};

static void add_result(struct score *score, double got, double truth)
{
    score->right += fabs(got - truth) <= 0.05 * truth + 8;
    score->worst = fabs(got / truth - 1) > score->worst ? fabs(got / truth - 1) : score->worst;
}

/* Runs a line of the shell, and returns the first number that it prints. */
static double number_from(const char *format, int seed)
{
    char command[PATH_MAX];
    char line[256] = "";

    snprintf(command, sizeof command, "SEED=%d; %s", seed, format);
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): our own words */
    require(output && fgets(line, sizeof line, output) && pclose(output) == 0);
    return strtod(line, NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static long long pss_of_tree(pid_t pid)
{
    papimem_process_t process;
    long long sum = papimem_get_process(pid, PAPIMEM_PSS, &process) == PAPI_OK ? process.pss : 0;
    char text[4096];

    snprintf(text, sizeof text, "/proc/%d/task/%d/children", (int)pid, (int)pid);
    FILE *children = fopen(text, "r");
    char *next = children && fgets(text, sizeof text, children) ? text : "";
    for (long child; (child = strtol(next, &next, 10)) > 0;)
        sum += pss_of_tree((pid_t)child);
    if (children)
        fclose(children);
    return sum;
}

static pid_t start(const char *first, const char *second, const char *third)
{
    const char *mixture = getenv("MIXTURE");

    require(mixture != NULL);
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execl(mixture, "mixture", first, second, third, NULL);
        _exit(EXIT_FAILURE);
    }
    require(child > 0);
    return child;
}

static double polled_peak(int seed, double *cpu_share)
{
    char number[16];
    struct rusage before;
    struct rusage after;
    long long peak = 0;
    double began = now();

    snprintf(number, sizeof number, "%d", seed);
    getrusage(RUSAGE_SELF, &before);
    for (pid_t job = start("seed", number, "400"); waitpid(job, NULL, WNOHANG) == 0; usleep(POLL_MICROSECONDS)) {
        long long sum = pss_of_tree(job);

        peak = sum > peak ? sum : peak;
    }
    getrusage(RUSAGE_SELF, &after);
    *cpu_share += (cpu_seconds(after) - cpu_seconds(before)) / (now() - began) / JOBS;
    return (double)peak / MIB;
}

int main(void)
{
    struct score scores[] = {{"papi_mem_run"}, {"time -v"}, {"a PSS poller"}};
    double poller_share = 0;

    setenv("MIXTURE", utility("../ctests/peak/mixture"), true);
    setenv("BIN", utility(""), true);
    require(chdir(scratch_folder()) == 0);
    pid_t neighbour = start("neighbour", "400", NULL);
    for (int seed = 1; seed <= JOBS; seed++) {
        double truth = number_from("\"$BIN\"papi_mem_run -o $SEED \"$MIXTURE\" seed $SEED 400 2>/dev/null", seed);

        add_result(&scores[0],
                   number_from("\"$BIN\"papi_mem_report --json $SEED | jq .nodes[0].peak_bytes", seed) / MIB, truth);
        add_result(&scores[1], number_from("env time -f %M \"$MIXTURE\" seed $SEED 400 2>&1 >/dev/null", seed) / 1024,
                   truth);
        add_result(&scores[2], polled_peak(seed, &poller_share), truth);
    }
    kill(neighbour, SIGTERM);
    waitpid(neighbour, NULL, 0);
    for (size_t i = 0; i < sizeof scores / sizeof *scores; i++)
        printf("peak by %s: right in %d of %d jobs, at worst %.1f%% off\n", scores[i].tool, scores[i].right, JOBS,
               100 * scores[i].worst);
    printf("    the poller takes %.2f%% of a core\n", 100 * poller_share);
    return 0;
}
