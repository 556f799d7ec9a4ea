/* The process that the user starts. It runs the command as if that ran alone, and has a sampler record it. */
#ifndef RECORDER_WRAPPER_WRAPPER_H
#define RECORDER_WRAPPER_WRAPPER_H

#include "recorder/sampler/protocol.h"
#include "recorder/wrapper/place.h"

/* As env and timeout do when they fail themselves. */
#define EXIT_OWN_FAILURE 125

struct recording_request {
    const char *folder; /* or NULL for a new one */
    long long interval;
    bool interval_is_fixed;
    bool with_stacks;
    char **argv; /* all of ours */

    /* One of these. */
    char **command;
    pid_t pid;
    const char *cgroup;
};

struct recording_result {
    bool has_command;
    int wait_status; /* of the command, or else 0 */
    struct recording_place place;
    bool has_answer; /* otherwise the sampler was lost */
    struct sampler_news answer;
};

/* Exits with a complaint if the job cannot be started or recorded. */
void record_job(const struct recording_request *request, struct recording_result *result);

/* Runs the command as a region of the recording that encloses us, and returns its wait status. Without such a
 * recording, the command replaces us. */
int run_as_region(const char *name, char **command, char **argv);

#endif
