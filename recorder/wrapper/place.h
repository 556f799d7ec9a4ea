/* Where a recording goes. The ranks of one launch agree on its run's name without talking to each other. */
#ifndef RECORDER_WRAPPER_PLACE_H
#define RECORDER_WRAPPER_PLACE_H

#include <limits.h>
#include <stdbool.h>

#include "common/launcher.h"

enum { RECORDING_PATH_SIZE = PATH_MAX + 160 };

struct recording_place {
    char folder[PATH_MAX];
    char run[96];
    long rank; /* or -1 */
    char path[RECORDING_PATH_SIZE];
    bool folder_is_new;
};

/* Creates the file, in a new folder if `folder` is NULL. Returns its descriptor, or -1 with errno set. */
int create_recording(struct recording_place *place, const char *folder, long rank, environment_t lookup,
                     const void *environment);
void path_of_rank(const struct recording_place *place, long rank, char path[RECORDING_PATH_SIZE]);
/* Takes back what create_recording made. */
void discard_recording(const struct recording_place *place);

#endif
