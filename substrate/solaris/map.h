/* /proc/PID/map and xmap: arrays of records in address order. Signal-safe. */
#ifndef SUBSTRATE_SOLARIS_MAP_H
#define SUBSTRATE_SOLARIS_MAP_H

#include <sys/procfs.h>

#include "papi.h"
#include "substrate/aix-solaris/records.h"

/* The executable's pr_mapname. */
#define PROGRAM_MAPNAME "a.out"

struct solaris_map {
    struct room room;
    size_t count;
    /* MA_BREAK and MA_STACK are obsolete, so these tell the heap and the stack. */
    struct extents extents;
    /* Where the room lies, if it is itself a mapping of the process; else 0 to 0. */
    uintptr_t room_start;
    uintptr_t room_end;
};

/* Release the room after PAPI_OK. */
int pmm_read_solaris_map(pid_t pid, const char *name, size_t record_size, struct solaris_map *map);

bool pmm_is_stack(const struct solaris_map *map, uintptr_t start, size_t size);

/* /proc/PID/object/MAPNAME, which opens the mapped file even if that was deleted. */
struct proc_path pmm_object_path(pid_t pid, const char *mapname);

/* The file's path, or "" where the kernel no longer knows it. */
int pmm_solaris_path_of(pid_t pid, const char *mapname, char path[PAPI_HUGE_STR_LEN]);

#endif
