/* The binary /proc that AIX and Solaris have from System V. Signal-safe. */
#ifndef SUBSTRATE_AIX_SOLARIS_RECORDS_H
#define SUBSTRATE_AIX_SOLARIS_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/proc_path.h"

/* Memory that is neither on a signal handler's stack nor from malloc: a static buffer if that is free and large
 * enough, else a mapping of its own. */
struct room {
    void *bytes;
    size_t capacity;
    size_t size; /* of the file that was read into it */
    bool mapped;
};

int pmm_take_room(struct room *room, size_t capacity);
void pmm_release_room(struct room *room);

/* /proc/PID/NAME. Not every system has /proc/self. */
struct proc_path pmm_procfs_path(pid_t pid, const char *name);

/* The first `size` bytes of a file. */
int pmm_read_record(pid_t pid, const char *name, void *record, size_t size);

/* A whole file in one read, since each read has the kernel write it anew. Release the room after PAPI_OK. */
int pmm_read_whole(pid_t pid, const char *name, struct room *room);

/* The brk heap and the main stack, from the status file. */
struct extents {
    uint64_t heap_start;
    uint64_t heap_size;
    uint64_t stack_start;
    uint64_t stack_size;
};

int pmm_read_extents(pid_t pid, struct extents *extents);

/* A mapping's MA_ flags as PAPIMEM_ flags. */
uint32_t pmm_mapping_flags(unsigned system_flags);

#endif
