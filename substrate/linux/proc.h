/* Reading a process's files under /proc, afresh each time. Signal-safe. */
#ifndef SUBSTRATE_LINUX_PROC_H
#define SUBSTRATE_LINUX_PROC_H

#include "common/lines.h"
#include "common/proc_path.h"

/* A parser fails with ESRCH when the file is blank, as those of an ended thread are. It is then run on the same
 * file of a live thread; it is also run again if its lines end with EAGAIN. */
struct proc_reader {
    const char *name;
    int (*parse)(struct lines *lines, void *context);
    void *context;
    struct lines lines;
};

/* Opens the file, parses it and closes it. */
int pmm_read_proc(pid_t pid, struct proc_reader *reader);

/* The steps of that, for those who keep the descriptor. */
int pmm_parse_proc(int descriptor, struct proc_reader *reader);
typedef int (*proc_user_t)(const char *path, struct proc_reader *reader, void *context);
int pmm_with_live_path(pid_t pid, struct proc_reader *reader, proc_user_t use, void *context);

/* For a file that simply stops when its process ends: fails with ESRCH if that is why the lines ended. */
int pmm_confirm_whole(const struct lines *lines);

#endif
