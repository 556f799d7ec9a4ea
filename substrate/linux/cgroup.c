#include "substrate/linux/cgroup.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "common/proc_path.h"
#include "common/text.h"
#include "papi.h"
#include "substrate/linux/epoch.h"

static bool lists_memory(char *list)
{
    for (const char *item; (item = strsep(&list, ","));) {
        if (strcmp(item, "memory") == 0)
            return true;
    }
    return false;
}

int pmm_parse_cgroup(struct lines *lines, struct cgroup *cgroup)
{
    cgroup->version = 0;
    /* A hybrid host has both kinds of line, and a v1 memory line then says where the controller is. */
    for (char *line; cgroup->version != 1 && (line = pmm_next_line(lines));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        int version = !*controllers ? 2 : lists_memory(controllers);
        if (version == 0)
            continue;
        if (lines->cut || !pmm_copy_text(cgroup->path, sizeof cgroup->path, line))
            return pmm_system_failure(ENAMETOOLONG);
        cgroup->version = version;
    }
    return pmm_lines_result(lines);
}

/* mountinfo writes blanks and backslashes in octal. */
static char *unescape(char *field)
{
    char *to = field;

    for (const char *from = field; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return field;
}

/* The part of `path` below `top`, or NULL if it lies elsewhere. */
static const char *below(const char *path, const char *top)
{
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    const char *rest = path + length;

    if (strncmp(path, top, length) != 0 || (*rest && *rest != '/'))
        return NULL;
    /* That is how a cgroup namespace shows what is outside it. */
    if (strcmp(rest, "/..") == 0 || strncmp(rest, "/../", 4) == 0)
        return NULL;
    return strcmp(rest, "/") == 0 ? "" : rest;
}

static bool mounts_hierarchy(char *after_dash, int version)
{
    const char *type = strsep(&after_dash, " ");

    strsep(&after_dash, " ");
    return version == 2 ? strcmp(type, "cgroup2") == 0 : strcmp(type, "cgroup") == 0 && lists_memory(after_dash);
}

/* A namespace calls its top "/" too, but v2's real root is the one cgroup without this file. */
static int look_for_namespace(struct cgroup *cgroup)
{
    char path[PATH_MAX + sizeof "/cgroup.events"];

    snprintf(path, sizeof path, "%.*s/cgroup.events", (int)cgroup->mount_length, cgroup->folder);
    cgroup->hides_ancestors = access(path, F_OK) == 0;
    return cgroup->hides_ancestors || errno == ENOENT ? PAPI_OK : pmm_errno_result();
}

int pmm_parse_cgroup_mounts(struct lines *lines, const char *root, struct cgroup *cgroup)
{
    enum { TOP = 3, MOUNT_POINT, FIELDS };
    size_t highest_top = SIZE_MAX;

    cgroup->folder[0] = '\0';
    /* Of several mounts, the one that begins highest shows the most ancestors. */
    for (char *line; highest_top > 1 && (line = pmm_next_line(lines));) {
        char *dash = strstr(line, " - cgroup");
        char *fields[FIELDS];
        char folder[PATH_MAX];

        if (!dash || !mounts_hierarchy(dash + 3, cgroup->version))
            continue;
        for (int i = 0; i < FIELDS; i++)
            fields[i] = strsep(&line, " ");
        const char *rest = line ? below(cgroup->path, unescape(fields[TOP])) : NULL;
        if (!rest || strlen(fields[TOP]) >= highest_top)
            continue;
        int length = snprintf(folder, sizeof folder, "%s%s%s", root, unescape(fields[MOUNT_POINT]), rest);
        if (length >= PATH_MAX)
            continue;
        if (access(folder, F_OK) != 0) {
            /* Another mount may cover this one. */
            if (errno == ENOENT || errno == ENOTDIR)
                continue;
            return pmm_errno_result();
        }
        pmm_copy_text(cgroup->folder, sizeof cgroup->folder, folder);
        cgroup->mount_length = (size_t)length - strlen(rest);
        highest_top = strlen(fields[TOP]);
    }
    cgroup->hides_ancestors = highest_top > 1;
    if (lines->error || cgroup->hides_ancestors || cgroup->version != 2)
        return pmm_lines_result(lines);
    return look_for_namespace(cgroup);
}

/* /proc/self goes wrong once the main thread has ended, and Linux before 3.17 has nothing else. */
static int open_proc_file(const char *root, pid_t pid, const char *name)
{
    char path[PATH_MAX];

    if (pid == 0) {
        snprintf(path, sizeof path, "%s/proc/thread-self/%s", root, name);
        int descriptor = pmm_open(path, 0);
        if (descriptor >= 0 || errno != ENOENT)
            return descriptor;
    }
    snprintf(path, sizeof path, "%s%s", root, pmm_proc_path(pid, name).text);
    return pmm_open(path, 0);
}

static int read_membership(const char *root, pid_t pid, struct cgroup *cgroup)
{
    char buffer[2 * PATH_MAX];
    struct lines lines = LINES_IN(buffer);

    cgroup->version = 0;
    cgroup->folder[0] = '\0';
    pmm_lines_begin(&lines, open_proc_file(root, pid, "cgroup"));
    if (lines.descriptor < 0)
        return errno == ENOENT ? PAPI_OK : pmm_errno_result();
    int result = pmm_parse_cgroup(&lines, cgroup);
    pmm_close(lines.descriptor);
    return result;
}

/* A cgroup's path is relative to our own cgroup namespace, so it is our mounts that count. */
static int read_mounts(const char *root, struct cgroup *cgroup)
{
    char buffer[2 * PATH_MAX];
    struct lines lines = LINES_IN(buffer);

    pmm_lines_begin(&lines, open_proc_file(root, 0, "mountinfo"));
    if (lines.descriptor < 0)
        return errno == ENOENT ? PAPI_OK : pmm_errno_result();
    int result = pmm_parse_cgroup_mounts(&lines, root, cgroup);
    pmm_close(lines.descriptor);
    return result;
}

int pmm_locate_cgroup(const char *root, pid_t pid, struct cgroup *cgroup)
{
    int result = read_membership(root, pid, cgroup);

    return result == PAPI_OK && cgroup->version ? read_mounts(root, cgroup) : result;
}

/* With the path, these tell whether a folder that was found earlier is still the caller's cgroup. */
struct landmarks {
    uint64_t epoch; /* 0 if they could not be had */
    uint64_t device;
    uint64_t inode;
    char cgroup_namespace[32];
};

static struct landmarks landmarks_of(const char *folder)
{
    struct landmarks marks = {0};
    struct stat status;

    if (stat(folder, &status) == 0 &&
        (readlink("/proc/thread-self/ns/cgroup", marks.cgroup_namespace, sizeof marks.cgroup_namespace) > 0 ||
         errno == ENOENT)) {
        marks.epoch = pmm_linux_epoch();
        marks.device = status.st_dev;
        marks.inode = status.st_ino;
    }
    return marks;
}

int pmm_follow_own_cgroup(struct cgroup *cgroup, bool *moved)
{
    static struct cgroup known;
    static struct landmarks known_marks;
    int result = read_membership("", 0, cgroup);

    *moved = false;
    if (result != PAPI_OK || cgroup->version == 0)
        return result;
    if (known_marks.epoch == pmm_linux_epoch() && known.version == cgroup->version &&
        strcmp(known.path, cgroup->path) == 0) {
        struct landmarks marks = landmarks_of(known.folder);
        if (memcmp(&marks, &known_marks, sizeof marks) == 0) {
            *cgroup = known;
            return PAPI_OK;
        }
    }
    *moved = true;
    known_marks.epoch = 0;
    result = read_mounts("", cgroup);
    if (result == PAPI_OK) {
        known = *cgroup;
        known_marks = landmarks_of(known.folder);
    }
    return result;
}
