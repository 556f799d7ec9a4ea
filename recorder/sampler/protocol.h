/* What a papi_mem_run and its node's sampler tell each other, over a socket that keeps messages apart. */
#ifndef RECORDER_SAMPLER_PROTOCOL_H
#define RECORDER_SAMPLER_PROTOCOL_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "recorder/format/recording.h"

enum source_kind { SOURCE_TREE, SOURCE_PID, SOURCE_CGROUP };

/* Recorders of other versions get a sampler of their own. */
#define PROTOCOL_VERSION 1

enum { MOST_CLIENTS = 4096 };

/* The first message. The descriptor of the recording comes with it, unless that could not be created. */
struct introduction {
    enum source_kind source;
    pid_t pid;      /* of the wrapper, or the one to record */
    pid_t sentinel; /* a child of the wrapper that is no part of the job */
    long rank;
    bool with_stacks;
    long long interval;
    bool interval_is_fixed;
    long long origin;    /* the recording's time 0, in microseconds of CLOCK_MONOTONIC */
    long long requested; /* bytes on this node, or RECORD_NONE */
    char cgroup[PATH_MAX];
    char command[RECORD_TEXT_SIZE];
    char header[4 * RECORD_LINE_SIZE]; /* the first lines of the recording */
};

struct wrapper_news {
    enum { NEWS_STARTED, NEWS_REAPED, NEWS_LEAVING } kind;
    pid_t pid;

    /* Of a child that has been waited for. */
    bool is_command;
    int wait_status;
    long long time;
    long long peak;
    long long faults;
    long long child_faults;
};

struct sampler_news {
    enum { NEWS_WELCOME, NEWS_FULL, NEWS_CANNOT_WRITE, NEWS_RECORDED } kind;
    int error;

    /* When all is recorded. */
    bool is_whole;
    bool is_last;          /* of the node's ranks */
    bool is_first_failure; /* likewise */
    long left_running;
    long long peak;
    size_t rank_count; /* of those that the sampler has served */
    union {
        int32_t ranks[MOST_CLIENTS];
        char environment[2048]; /* of a welcome: NAME=VALUE strings for the command, and then "" */
    };
};

#endif
