/* Paths below /proc. Signal-safe, which snprintf is not. */
#ifndef COMMON_PROC_PATH_H
#define COMMON_PROC_PATH_H

#include <sys/types.h>

/* "/proc/PID/NAME", or "/proc/self/NAME" for pid 0. */
struct proc_path {
    char text[96];
};
struct proc_path pmm_proc_path(pid_t pid, const char *name);
void pmm_extend_path(struct proc_path *path, const char *text);

#endif
