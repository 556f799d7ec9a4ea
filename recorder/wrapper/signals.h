/* Gives the command the signals that it would have had alone, each once.
 *
 * The command stays in our process group, so what is sent to the group, or to each process of a job, needs no relaying.
 * But nothing tells such a signal from one that was sent to our pid alone. So an idle process, the sentinel, stands
 * beside us and reports what it gets. Only what it does not get is passed on. */
#ifndef RECORDER_WRAPPER_SIGNALS_H
#define RECORDER_WRAPPER_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/types.h>

struct signal_relay {
    sigset_t inherited_mask;
    struct sigaction inherited_child_action;
    bool command_lives;
    int signals;
    pid_t sentinel;
    int line;       /* to the sentinel */
    int unanswered; /* questions on it */
    int terminal;   /* if we lead a job of our own on one; else -1 */

    /* What one of the two has got, and the other not yet. */
    struct arrival {
        struct signalfd_siginfo signal;
        bool at_sentinel;
        long long time;
    } * arrivals;
    size_t count;
};

/* Blocks all signals, for this process and those that it forks. `argv` is wiped in the sentinel, unless it is NULL;
 * then there is none. Exits if it fails. */
void begin_relay(struct signal_relay *relay, char **argv);
/* In the child that is about to become the command. */
void restore_signals(const struct signal_relay *relay);

/* Reads what has come and passes on what is due. Returns the milliseconds until more is, or -1. */
int relay_signals(struct signal_relay *relay, pid_t command);
/* Once the command has ended: passes on what it had sent to its parent. */
void relay_to_parent(struct signal_relay *relay, pid_t command);
/* Gives the terminal to a command that has made a process group of its own, and returns whether it did. */
bool share_terminal(const struct signal_relay *relay, pid_t command);
/* Stops this process as the command has stopped, until either is continued. */
void stop_with_command(struct signal_relay *relay, pid_t command, int signal);
/* For when there is no command: whether a signal has come that asks us to end. */
bool is_asked_to_end(const struct signal_relay *relay);

void end_relay(struct signal_relay *relay);

/* Exits or dies as the command did. */
_Noreturn void end_as(int wait_status);

#endif
