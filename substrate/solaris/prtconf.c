#include "substrate/solaris/prtconf.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/lines.h"

#define PRTCONF "/usr/sbin/prtconf"

enum { FIRST_CAPACITY = 64 << 10, LARGEST_OUTPUT = 64 << 20, LONGEST_SILENCE_MS = 60000 };

static void fail(struct failure *failure, int error)
{
    errno = error;
    pmm_fail_with_errno(failure, PRTCONF);
}

/* In a program that has closed its standard streams, a new descriptor would take the place of one. */
static int above_streams(int descriptor)
{
    if (descriptor > STDERR_FILENO)
        return descriptor;

    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    pmm_close(descriptor);
    return moved;
}

static bool open_pipe(int *reader, int *writer)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *reader = above_streams(ends[0]);
    *writer = above_streams(ends[1]);
    if (*reader >= 0 && *writer >= 0)
        return true;
    if (*reader >= 0 || *writer >= 0)
        pmm_close(*reader >= 0 ? *reader : *writer);
    return false;
}

/* These two give 0 or an errno value. The flags hide the child from the program: it causes no SIGCHLD, and neither
 * wait() nor an ignored SIGCHLD can take its status from us. */
static int spawn_hidden(const posix_spawn_file_actions_t *actions, pid_t *child)
{
    char *arguments[] = {"prtconf", "-pv", NULL};
    char *no_environment[] = {NULL};
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);

    if (error)
        return error;
    error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_NOSIGCHLD_NP | POSIX_SPAWN_WAITPID_NP);
    if (!error)
        error = posix_spawn(child, PRTCONF, actions, &attributes, arguments, no_environment);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int spawn_writing_to(int writer, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);

    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, writer, STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO);
    if (!error)
        error = spawn_hidden(&actions, child);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* 0 at the end of the output, and after a failure. */
static size_t read_some(int reader, char *bytes, size_t size, struct failure *failure)
{
    for (;;) {
        int ready = poll(&(struct pollfd){.fd = reader, .events = POLLIN}, 1, LONGEST_SILENCE_MS);
        ssize_t count = ready > 0 ? read(reader, bytes, size) : -1;

        if (count >= 0)
            return (size_t)count;
        if (ready == 0 || errno != EINTR) {
            fail(failure, ready == 0 ? ETIMEDOUT : errno);
            return 0;
        }
    }
}

static char *read_all(int reader, struct failure *failure)
{
    char *text = NULL;
    size_t size = 0;

    for (size_t capacity = FIRST_CAPACITY; capacity <= LARGEST_OUTPUT; capacity *= 2) {
        char *larger = pmm_resize(failure, text, capacity + 1, 1);
        if (!larger)
            return text;
        text = larger;
        for (size_t count = 1; count > 0 && size < capacity; size += count)
            count = read_some(reader, text + size, capacity - size, failure);
        text[size] = '\0';
        if (size < capacity)
            return text;
    }
    fail(failure, EFBIG);
    return text;
}

static void check_end(pid_t child, struct failure *failure)
{
    char cause[48];
    int status;

    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            fail(failure, errno);
            return;
        }
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return;
    snprintf(cause, sizeof cause, "ended with %s %d", WIFEXITED(status) ? "status" : "signal",
             WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    errno = EIO;
    pmm_fail(failure, PAPI_ESYS, PRTCONF, cause);
}

char *pmm_run_prtconf(struct failure *failure)
{
    char *text = NULL;
    pid_t child = 0;
    int reader;
    int writer;

    if (!open_pipe(&reader, &writer)) {
        fail(failure, errno);
        return NULL;
    }
    int error = spawn_writing_to(writer, &child);
    pmm_close(writer);
    if (error)
        fail(failure, error);
    else
        text = read_all(reader, failure);
    pmm_close(reader);
    if (error)
        return NULL;

    if (failure->result != PAPI_OK)
        kill(child, SIGKILL);
    check_end(child, failure);
    if (failure->result == PAPI_OK)
        return text;
    free(text);
    return NULL;
}
