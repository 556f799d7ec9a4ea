#include "bench/recorder.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"

static char folder[PATH_MAX];

static void remove_folder(void)
{
    run_command((const char *[]){"rm", "-r", folder, NULL});
}

const char *scratch_folder(void)
{
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/papimem-bench.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        require(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    return folder;
}

const char *utility(const char *name)
{
    static char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/bin/%s", getenv("BUILD") ? getenv("BUILD") : "build", name);
    return path;
}

struct rusage run_without(int stream, const char *const *words)
{
    struct rusage usage;
    pid_t child = fork();
    int status;

    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), stream);
        execvp(words[0], (char *const *)words);
        _exit(EXIT_FAILURE);
    }
    require(child > 0 && wait4(child, &status, 0, &usage) == child && status == 0);
    return usage;
}

double cpu_seconds(struct rusage usage)
{
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}
