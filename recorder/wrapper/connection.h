/* A wrapper's line to its node's sampler. The first rank of a run on a node starts the sampler, and the rest join it.
 */
#ifndef RECORDER_WRAPPER_CONNECTION_H
#define RECORDER_WRAPPER_CONNECTION_H

#include "recorder/sampler/protocol.h"
#include "recorder/wrapper/place.h"

struct connection {
    int socket;    /* -1 if there is no sampler */
    pid_t sampler; /* if it is our child; else 0 */
};

/* `recording` may be -1. On success `welcome` holds the sampler's answer. */
struct connection join_sampler(const struct recording_place *place, const struct introduction *introduction,
                               int recording, struct sampler_news *welcome);

void tell_sampler(const struct connection *connection, const struct wrapper_news *news);
/* False if there is nothing; the socket is closed if the sampler has gone. It does not wait. */
bool hear_sampler(struct connection *connection, struct sampler_news *news);

#endif
