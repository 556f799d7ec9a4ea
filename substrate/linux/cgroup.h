/* Where a process's memory cgroup is in the file system. */
#ifndef SUBSTRATE_LINUX_CGROUP_H
#define SUBSTRATE_LINUX_CGROUP_H

#include <limits.h>
#include <sys/types.h>

#include "common/lines.h"

struct cgroup {
    int version;           /* 1 or 2; 0 if no hierarchy can limit the process */
    char path[PATH_MAX];   /* within its hierarchy */
    char folder[PATH_MAX]; /* "" if no mount shows it */
    size_t mount_length;   /* of the part of folder that is the mount point, the highest ancestor in sight */
    bool hides_ancestors;  /* the mount, or a cgroup namespace, begins below the hierarchy's root */
};

/* Finds the memory cgroup of a process (0 for the caller), with /proc and the mounts taken from below `root`, which
 * is "" but in tests. A process that has ended may look like one in no cgroup. */
int pmm_locate_cgroup(const char *root, pid_t pid, struct cgroup *cgroup);

/* The same for the caller, without reading the mounts while all is as it was. For one thread at a time. */
int pmm_follow_own_cgroup(struct cgroup *cgroup, bool *moved);

/* The steps of that. This one sets version and path from /proc/PID/cgroup. */
int pmm_parse_cgroup(struct lines *lines, struct cgroup *cgroup);

/* Sets the other fields from mountinfo, whose mount points are taken to be below `root`. */
int pmm_parse_cgroup_mounts(struct lines *lines, const char *root, struct cgroup *cgroup);

#endif
