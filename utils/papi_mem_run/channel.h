/* This recorder's socket. Processes send their boards to it, and it is how the recorders of one run on one node
 * find each other. Without it there are no regions, but all else works. */
#ifndef UTILS_PAPI_MEM_RUN_CHANNEL_H
#define UTILS_PAPI_MEM_RUN_CHANNEL_H

#include <sys/types.h>

#include "recorder/marks/layout.h"
#include "utils/papi_mem_run/log.h"

struct message {
    enum { MESSAGE_IGNORED, MESSAGE_FROM_PROCESS, MESSAGE_SHARING_CHANGED } kind;
    pid_t pid;
    const struct marks *board; /* newly mapped, or NULL */
};

/* Adds this recorder to the environment. Returns the descriptor to poll, or -1. */
int open_channel(const struct log_place *place, const struct launch *launch);

bool next_message(struct message *message);

/* Tells the node's other recorders that their PSS is out of date. False if there are none. */
bool tell_peers(void);

/* Closes the channel. True for the last of the node's recorders to do so. */
bool leave_peers(void);

#endif
