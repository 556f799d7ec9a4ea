#include "recorder/wrapper/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "common/clock.h"
#include "recorder/wrapper/descriptors.h"
#include "recorder/wrapper/wrapper.h"
#include "substrate/job.h"

/* Batch systems signal a job's processes one by one. The sentinel is next to us in any order, or else before us. */
enum { PATIENCE_MS = 150, MEMORY_MS = 10000, STOP_POLL_MS = 20 };

/* The sentinel is sent the pid of a stopped command, 0, or this. It answers this with a signal of number 0. */
enum { REPORT_ALL = -1 };

static long long now_ms(void)
{
    return pmm_nanoseconds(CLOCK_MONOTONIC) / 1000000;
}

static bool is_stopped(pid_t pid)
{
    struct process_watch watch = pmm_watch_process(pid, false);
    struct process_state state;
    int result = pmm_read_state(&watch, &state);

    return result == PAPI_OK ? state.is_stopped : errno != ESRCH;
}

/* While the wrapper is stopped it cannot see that its command has been continued or killed, so the sentinel does. */
static _Noreturn void be_sentinel(int signals, int line, char **argv)
{
    pid_t wrapper = getppid();
    pid_t stopped_command = 0;

    /* What is sent to papi_mem_run by name is meant for the command. Slurm overlooks a name with a space. */
    prctl(PR_SET_NAME, "signal-sentinel");
    for (char **word = argv; *word; word++)
        memset(*word, 0, strlen(*word));
    close_all_but((const int[]){signals, line}, 2, STDERR_FILENO + 1);
    for (;;) {
        struct pollfd sources[] = {{signals, .events = POLLIN}, {line, .events = POLLIN}};
        struct signalfd_siginfo signal;
        pid_t message = stopped_command;

        poll(sources, 2, stopped_command ? STOP_POLL_MS : -1);
        if (sources[1].revents && read(line, &message, sizeof message) <= 0)
            _exit(EXIT_SUCCESS);
        while (read(signals, &signal, sizeof signal) == sizeof signal)
            send(line, &signal, sizeof signal, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (message == REPORT_ALL)
            send(line, &(struct signalfd_siginfo){0}, sizeof signal, MSG_NOSIGNAL);
        else
            stopped_command = message;
        if (stopped_command && !is_stopped(stopped_command))
            kill(wrapper, SIGCONT);
    }
}

/* In a pipeline, other programs of our group need the terminal too. */
static int open_own_terminal(void)
{
    struct stat output;

    if (getpgrp() != getpid() || (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode)))
        return -1;
    return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

void begin_relay(struct signal_relay *relay, char **argv)
{
    sigset_t all;
    int ends[2];

    *relay = (struct signal_relay){.command_lives = true, .line = -1, .terminal = argv ? open_own_terminal() : -1};
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &relay->inherited_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &relay->inherited_child_action);
    relay->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (relay->signals < 0)
        cli_die(EXIT_OWN_FAILURE, "cannot take signals: %s", strerror(errno));
    if (!argv || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    relay->sentinel = fork();
    if (relay->sentinel == 0)
        be_sentinel(relay->signals, ends[1], argv);
    close(ends[1]);
    relay->line = ends[0];
}

void restore_signals(const struct signal_relay *relay)
{
    sigaction(SIGCHLD, &relay->inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &relay->inherited_mask, NULL);
}

static void remove_arrival(struct signal_relay *relay, size_t index)
{
    memmove(relay->arrivals + index, relay->arrivals + index + 1, (--relay->count - index) * sizeof *relay->arrivals);
}

static bool is_stop(uint32_t signal)
{
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static void pass_on(const struct signalfd_siginfo *signal, pid_t command)
{
    /* What the command sends to its parent is meant for ours. */
    pid_t target = signal->ssi_pid == (uint32_t)command ? getppid() : command;

    if (signal->ssi_code == SI_QUEUE)
        sigqueue(
            target, (int)signal->ssi_signo,
            (union sigval){.sival_ptr = (void *)(uintptr_t)signal->ssi_ptr}); /* NOLINT(performance-no-int-to-ptr) */
    else
        kill(target, (int)signal->ssi_signo);
}

static void note_arrival(struct signal_relay *relay, struct arrival arrival)
{
    uint32_t number = arrival.signal.ssi_signo;

    /* The kernel drops a pending stop for a continue, and the reverse, so the other of the pair may never come. */
    for (size_t i = relay->count; i-- > 0;) {
        uint32_t earlier = relay->arrivals[i].signal.ssi_signo;

        if (relay->arrivals[i].at_sentinel == arrival.at_sentinel &&
            (number == SIGCONT ? is_stop(earlier) : is_stop(number) && earlier == SIGCONT))
            remove_arrival(relay, i);
    }
    for (size_t i = 0; i < relay->count; i++) {
        const struct arrival *other = &relay->arrivals[i];

        /* Each kill(1) of a loop is a sender of its own. */
        bool is_same_sender =
            other->signal.ssi_pid == arrival.signal.ssi_pid || arrival.time - other->time <= PATIENCE_MS;
        if (other->at_sentinel != arrival.at_sentinel && other->signal.ssi_signo == number && is_same_sender) {
            remove_arrival(relay, i);
            return;
        }
    }
    APPEND(relay->arrivals, relay->count, arrival);
}

/* Alone it would have led the foreground group already, as we do, and making a group would have changed nothing. */
bool share_terminal(const struct signal_relay *relay, pid_t command)
{
    pid_t group = relay->terminal < 0 ? -1 : getpgid(command);

    return group == command && tcgetpgrp(relay->terminal) == getpid() && tcsetpgrp(relay->terminal, group) == 0 &&
           killpg(group, SIGCONT) == 0;
}

static void read_signals(struct signal_relay *relay, pid_t command)
{
    struct signalfd_siginfo signal;

    while (read(relay->signals, &signal, sizeof signal) == sizeof signal) {
        bool is_our_doing = signal.ssi_signo == SIGCHLD || signal.ssi_pid == (uint32_t)getpid() ||
                            (relay->sentinel > 0 && signal.ssi_pid == (uint32_t)relay->sentinel);

        if (signal.ssi_signo == SIGCONT && !is_our_doing && share_terminal(relay, command))
            continue;
        /* A command that has left our group would have led it, and so had its signals. */
        if (!is_our_doing && relay->command_lives && getpgid(command) != getpgrp() && signal.ssi_code == SI_KERNEL)
            pass_on(&signal, command);
        else if (!is_our_doing)
            note_arrival(relay, (struct arrival){signal, false, now_ms()});
    }
    ssize_t size;
    while ((size = recv(relay->line, &signal, sizeof signal, MSG_DONTWAIT)) == sizeof signal) {
        if (signal.ssi_signo == 0)
            relay->unanswered--;
        else if (!relay->command_lives || getpgid(command) == getpgrp())
            note_arrival(relay, (struct arrival){signal, true, now_ms()});
    }
    if (size == 0) {
        close(relay->line);
        relay->line = -1;
    }
}

static long long due_time(const struct arrival *arrival)
{
    return arrival->time + (arrival->at_sentinel ? MEMORY_MS : PATIENCE_MS);
}

static bool is_any_due(const struct signal_relay *relay, long long now)
{
    for (size_t i = 0; i < relay->count; i++) {
        if (!relay->arrivals[i].at_sentinel && due_time(&relay->arrivals[i]) <= now)
            return true;
    }
    return false;
}

/* On a busy node, its silence may only mean that it has not run yet. */
static void hear_sentinel_out(struct signal_relay *relay, pid_t command)
{
    relay->unanswered += send(relay->line, &(pid_t){REPORT_ALL}, sizeof(pid_t), MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
    while (relay->unanswered > 0 && relay->line >= 0 && !is_stopped(relay->sentinel)) {
        poll(&(struct pollfd){relay->line, .events = POLLIN}, 1, STOP_POLL_MS);
        read_signals(relay, command);
    }
}

int relay_signals(struct signal_relay *relay, pid_t command)
{
    int wait = -1;

    read_signals(relay, command);
    long long now = now_ms();
    if (is_any_due(relay, now))
        hear_sentinel_out(relay, command);
    for (size_t i = 0; i < relay->count;) {
        const struct arrival *arrival = &relay->arrivals[i];
        long long left = due_time(arrival) - now;

        if (left > 0) {
            wait = !arrival->at_sentinel && wait < 0 ? (int)left : wait;
            i++;
            continue;
        }
        if (!arrival->at_sentinel && (relay->command_lives || arrival->signal.ssi_pid == (uint32_t)command))
            pass_on(&arrival->signal, command);
        remove_arrival(relay, i);
    }
    return wait;
}

void relay_to_parent(struct signal_relay *relay, pid_t command)
{
    relay->command_lives = false;
    read_signals(relay, command);
    for (size_t i = 0; i < relay->count; i++) {
        const struct arrival *arrival = &relay->arrivals[i];

        if (!arrival->at_sentinel && arrival->signal.ssi_pid == (uint32_t)command)
            usleep((useconds_t)positive(due_time(arrival) - now_ms()) * 1000);
    }

    relay_signals(relay, command);
}

static void suffer(int number)
{
    sigset_t one;

    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

void stop_with_command(struct signal_relay *relay, pid_t command, int signal)
{
    read_signals(relay, command);
    for (size_t i = 0; i < relay->count; i++) {
        if (!relay->arrivals[i].at_sentinel && relay->arrivals[i].signal.ssi_signo == SIGCONT)
            return;
    }
    if (!is_stopped(command) || send(relay->line, &command, sizeof command, MSG_NOSIGNAL) < 0)
        return;
    suffer(signal);
    send(relay->line, &(pid_t){0}, sizeof command, MSG_NOSIGNAL);
}

bool is_asked_to_end(const struct signal_relay *relay)
{
    struct signalfd_siginfo signal;
    bool is_asked = false;

    while (read(relay->signals, &signal, sizeof signal) == sizeof signal) {
        is_asked |= signal.ssi_signo == SIGINT || signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGHUP ||
                    signal.ssi_signo == SIGQUIT;
        if (signal.ssi_signo == SIGTSTP)
            suffer(SIGTSTP);
    }
    return is_asked;
}

void end_relay(struct signal_relay *relay)
{
    /* The sentinel ends when its line does. Its pid is still its own unless we have waited for it. */
    if (relay->line >= 0)
        close(relay->line);
    if (relay->sentinel > 0 && waitpid(relay->sentinel, NULL, WNOHANG) == 0 && kill(relay->sentinel, SIGCONT) == 0)
        waitpid(relay->sentinel, NULL, 0);
    free(relay->arrivals);
    if (relay->terminal >= 0)
        close(relay->terminal);
}

void end_as(int wait_status)
{
    if (WIFEXITED(wait_status))
        exit(WEXITSTATUS(wait_status));
    /* The command's core must not be overwritten by ours. */
    prctl(PR_SET_DUMPABLE, 0L);
    suffer(WTERMSIG(wait_status));
    exit(128 + WTERMSIG(wait_status));
}
