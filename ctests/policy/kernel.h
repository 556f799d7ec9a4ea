/* A simulated kernel, in which memory comes in blocks of 1 MiB and the truth is known after every step. */
#ifndef CTESTS_POLICY_KERNEL_H
#define CTESTS_POLICY_KERNEL_H

#include "recorder/sampler/policy/accounts.h"

enum { BLOCK = 1 << 20, PAGE = 4096, MOST_PROCESSES = 64, MOST_BLOCKS = 256, WINDOW_BLOCKS = 128 };

struct simulated_process {
    enum { UNBORN, ALIVE, REAPED } state;
    int parent;
    bool is_forked;
    unsigned image;
    int blocks[MOST_BLOCKS]; /* private memory, which a fork shares */
    int block_count;
    bool maps_window;
    bool in_window[WINDOW_BLOCKS];
    long long high_water_mark;
    long long faults;
    long long child_faults;
};

/* Process 0 is the command, and maps the one nameless window. */
struct simulated_kernel {
    struct simulated_process processes[MOST_PROCESSES];
    int process_count;
    int references[MOST_PROCESSES * MOST_BLOCKS];
    bool window[WINDOW_BLOCKS];
    long long anonymous; /* of the job */
    long long shared;
    long long peak;
    long long others_anonymous;
    long long others_shared;
};

void boot(struct simulated_kernel *kernel);
void grow(struct simulated_kernel *kernel, int pid, int blocks);
void shrink(struct simulated_kernel *kernel, int pid, int blocks);
void rewrite(struct simulated_kernel *kernel, int pid, int first, int blocks);
void touch_window(struct simulated_kernel *kernel, int pid, int first, int blocks);
/* Returns the child, or -1. */
int fork_process(struct simulated_kernel *kernel, int pid);
void exec_process(struct simulated_kernel *kernel, int pid);
/* Only a process without children ends, and its parent waits for it at once. */
void end_process(struct simulated_kernel *kernel, int pid);

struct process_reading read_process(const struct simulated_kernel *kernel, int pid);
struct process_sharing read_exactly(const struct simulated_kernel *kernel, int pid);

#endif
