/* The shared objects and files that a process maps or holds open, and what they hold. */
#include <dirent.h>
#include <errno.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "common/array.h"
#include "common/error.h"
#include "common/lines.h"
#include "common/proc_path.h"
#include "common/scan.h"
#include "substrate/job.h"
#include "substrate/linux/kernel.h"
#include "substrate/linux/pagemap.h"

enum { BLOCK_SIZE = 512, ENTRIES_AT_ONCE = 4096, DEEPEST_FOLDER = 32, MOST_FILES = 200000 };
/* Reading pagemap takes time for the holes too. */
enum { SPARSE_FACTOR = 64, SPARSE_BYTES = 1 << 30 };

/* A segment's inode is its id, which a memfd's may equal. */
#define SEGMENT_DEVICE UINT64_MAX

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static uint64_t find_nameless_device(void)
{
    void *probe = mmap(NULL, 1, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    papimem_mapping_t mapping;
    uint64_t device = 0;

    if (probe == MAP_FAILED)
        return 0;
    if (papimem_find_mapping(0, (uintptr_t)probe, &mapping, NULL, 0) == PAPI_OK)
        device = makedev(mapping.device_major, mapping.device_minor);
    munmap(probe, 1);
    return device;
}

static bool is_mount(const struct memory_mounts *mounts, const char *folder)
{
    for (size_t i = 0; i < mounts->count; i++) {
        if (strcmp(folder, mounts->mounts[i].folder) == 0)
            return true;
    }
    return false;
}

int pmm_list_memory_mounts(struct memory_mounts *mounts)
{
    FILE *table = setmntent("/proc/self/mounts", "re");

    *mounts = (struct memory_mounts){.nameless_device = find_nameless_device()};
    if (!table)
        return pmm_errno_result();
    for (const struct mntent *entry; (entry = getmntent(table));) {
        bool is_huge = strcmp(entry->mnt_type, "hugetlbfs") == 0;
        struct stat status;

        if ((!is_huge && strcmp(entry->mnt_type, "tmpfs") != 0) || is_mount(mounts, entry->mnt_dir) ||
            stat(entry->mnt_dir, &status) != 0)
            continue;
        struct memory_mount *mount = pmm_extend(&mounts->mounts, mounts->count, sizeof *mount);
        if (mount && (mount->folder = strdup(entry->mnt_dir))) {
            mount->device = status.st_dev;
            mount->type = is_huge ? OBJECT_HUGETLB : OBJECT_SHARED;
            mounts->count++;
        }
    }
    endmntent(table);
    return PAPI_OK;
}

void pmm_free_memory_mounts(struct memory_mounts *mounts)
{
    for (size_t i = 0; i < mounts->count; i++)
        free(mounts->mounts[i].folder);
    free(mounts->mounts);
}

/* The kernel keeps its nameless hugetlb files on mounts of its own, and a container has its own /dev/shm. */
static enum object_class class_of(const struct memory_mounts *mounts, uint64_t device, const char *name)
{
    if (major(device) != 0)
        return OBJECT_FILE;
    if (device == mounts->nameless_device)
        return OBJECT_SHARED;
    for (size_t i = 0; i < mounts->count; i++) {
        if (mounts->mounts[i].device == device)
            return mounts->mounts[i].type;
    }
    if (begins_with(name, "/anon_hugepage") || begins_with(name, "/SYSV") || begins_with(name, "/memfd:"))
        return OBJECT_HUGETLB;
    return begins_with(name, "/dev/shm/") ? OBJECT_SHARED : OBJECT_FILE;
}

enum object_class pmm_object_class(const struct memory_mounts *mounts, const papimem_mapping_t *mapping)
{
    uint64_t device = makedev(mapping->device_major, mapping->device_minor);

    return device == 0 ? OBJECT_CLASSES : class_of(mounts, device, mapping->name);
}

/* tmpfs keeps it from Linux 5.18. */
static long long birth_of(const char *path)
{
    struct kernel_statx status;

    if (!path || kernel_statx(AT_FDCWD, path, 0, KERNEL_STATX_BTIME, &status) != 0 ||
        !(status.mask & KERNEL_STATX_BTIME))
        return 0;
    return status.born.seconds * 1000000LL + status.born.nanoseconds / 1000;
}

static bool measure(const char *path, struct object_sighting *sighting)
{
    struct stat status;

    if (stat(path, &status) != 0 || status.st_dev != sighting->id.device || status.st_ino != sighting->id.inode)
        return false;
    sighting->path = path;
    sighting->bytes = (long long)status.st_blocks * BLOCK_SIZE;
    sighting->changed = status.st_mtim.tv_sec * 1000000LL + status.st_mtim.tv_nsec / 1000;
    return true;
}

int pmm_measure_object(const char *path, struct object_id id, long long *bytes)
{
    struct object_sighting sighting = {.id = id};

    if (!measure(path, &sighting))
        return pmm_system_failure(ENOENT);
    *bytes = sighting.bytes;
    return PAPI_OK;
}

struct object_walk {
    pid_t pid;
    const struct memory_mounts *mounts;
    const struct process_sizes *sizes;
    bool with_files;
    const struct object_visitor *visitor;
    int pagemap;
};

/* A private mapping's pages that were written to are the process's own, and counted there. */
static void visit_pages(struct object_walk *walk, const papimem_mapping_t *mapping,
                        const struct object_sighting *sighting)
{
    uint64_t wanted = ENTRY_PRESENT | (sighting->type == OBJECT_HUGETLB ? 0 : ENTRY_FILE);
    uint64_t first_entry = mapping->start / (uint64_t)getpagesize();
    uint64_t entries[ENTRIES_AT_ONCE];
    uint64_t done = 0;
    uint64_t run = 0;

    if (walk->pagemap == -1 && (walk->pagemap = pmm_open(pmm_proc_path(walk->pid, "pagemap").text, 0)) < 0)
        walk->pagemap = -2;
    while (walk->pagemap >= 0 && done < sighting->page_count) {
        uint64_t left = sighting->page_count - done;
        size_t size = (size_t)(left < ENTRIES_AT_ONCE ? left : ENTRIES_AT_ONCE) * sizeof *entries;
        ssize_t count = pread(walk->pagemap, entries, size, (off_t)((first_entry + done) * sizeof *entries));

        if (count < (ssize_t)sizeof *entries)
            break;
        for (size_t i = 0; i < (size_t)count / sizeof *entries; i++, done++) {
            bool is_there = (entries[i] & wanted) == wanted;

            if (!is_there && run > 0)
                walk->visitor->pages(sighting, sighting->first_page + done - run, run, walk->visitor->context);
            run = is_there ? run + 1 : 0;
        }
    }
    if (run > 0)
        walk->visitor->pages(sighting, sighting->first_page + done - run, run, walk->visitor->context);
}

static int visit_mapping(const papimem_mapping_t *mapping, void *context)
{
    struct object_walk *walk = context;
    uint64_t page_size = (uint64_t)getpagesize();
    uint64_t size = mapping->end - mapping->start;
    bool is_shared = mapping->flags & PAPIMEM_SHARED;
    struct object_sighting sighting = {
        {makedev(mapping->device_major, mapping->device_minor), mapping->inode},
        pmm_object_class(walk->mounts, mapping),
        mapping->name,
        .is_writable = is_shared && mapping->flags & PAPIMEM_WRITE,
        .bytes = PAPIMEM_UNKNOWN,
        .first_page = mapping->offset / page_size,
        .page_count = size / page_size,
    };
    char link[sizeof(struct proc_path)];

    if (sighting.type == OBJECT_CLASSES || (sighting.type == OBJECT_FILE && !walk->with_files))
        return 0;
    snprintf(link, sizeof link, "/proc/%d/map_files/%llx-%llx", (int)walk->pid, (unsigned long long)mapping->start,
             (unsigned long long)mapping->end);
    bool is_segment = sighting.type != OBJECT_FILE && begins_with(mapping->name, "/SYSV");
    if (is_segment)
        sighting.id.device = SEGMENT_DEVICE;
    /* Only root may follow the link. Private pages of hugetlb are not in their file. */
    else if (sighting.type == OBJECT_SHARED || (sighting.type == OBJECT_HUGETLB && is_shared))
        (void)(measure(mapping->name, &sighting) || measure(link, &sighting));
    sighting.born = birth_of(sighting.path);
    walk->visitor->object(&sighting, walk->visitor->context);

    uint64_t resident = (uint64_t)walk->sizes->mapped[sighting.type];
    bool is_known = is_segment || (sighting.bytes >= 0 && sighting.is_writable);
    if (!is_known && resident > 0 && size <= SPARSE_FACTOR * resident + SPARSE_BYTES)
        visit_pages(walk, mapping, &sighting);
    return 0;
}

/* stat could make a network file system write its cache back, so the name must look right first. */
static bool may_be_in_memory(const struct memory_mounts *mounts, const char *name)
{
    for (size_t i = 0; i < mounts->count; i++) {
        const char *folder = mounts->mounts[i].folder;

        if (folder[1] && begins_with(name, folder) && name[strlen(folder)] == '/')
            return true;
    }
    return begins_with(name, "/memfd:") || begins_with(name, "/dev/shm/");
}

bool pmm_read_memory_folder(pid_t pid, const struct memory_mounts *mounts, char *folder, size_t size)
{
    ssize_t length = readlink(pmm_proc_path(pid, "cwd").text, folder, size - 2);

    folder[length > 0 ? length : 0] = '\0';
    if (is_mount(mounts, folder) || !may_be_in_memory(mounts, folder))
        return false;
    memcpy(folder + length, "/", 2);
    return true;
}

static bool sight_file(const struct memory_mounts *mounts, const char *path, const char *name,
                       const struct stat *status, struct object_sighting *sighting)
{
    *sighting = (struct object_sighting){
        {status->st_dev, status->st_ino},
        class_of(mounts, status->st_dev, name),
        name,
        path,
        .bytes = (long long)status->st_blocks * BLOCK_SIZE,
        .changed = status->st_mtim.tv_sec * 1000000LL + status->st_mtim.tv_nsec / 1000,
    };
    return S_ISREG(status->st_mode) && sighting->type != OBJECT_FILE;
}

static void visit_open_files(const struct object_walk *walk)
{
    DIR *folder = opendir(pmm_proc_path(walk->pid, "fd").text);

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct proc_path link = pmm_proc_path(walk->pid, "fd/");
        struct object_sighting sighting;
        struct stat status;
        char name[PATH_MAX];
        ssize_t length = entry->d_name[0] == '.' ? -1 : readlinkat(dirfd(folder), entry->d_name, name, sizeof name - 1);

        name[length > 0 ? length : 0] = '\0';
        pmm_extend_path(&link, entry->d_name);
        if (!may_be_in_memory(walk->mounts, name) || stat(link.text, &status) != 0 ||
            !sight_file(walk->mounts, link.text, name, &status, &sighting))
            continue;
        /* The link's own mode is that of the descriptor. A name outlasts the descriptor. */
        sighting.is_writable = lstat(link.text, &status) == 0 && status.st_mode & S_IWUSR;
        measure(name, &sighting);
        sighting.born = birth_of(sighting.path);
        walk->visitor->object(&sighting, walk->visitor->context);
    }
    if (folder)
        closedir(folder);
}

int pmm_visit_objects_of(pid_t pid, const struct memory_mounts *mounts, const struct process_sizes *sizes,
                         bool with_files, const struct object_visitor *visitor)
{
    struct object_walk walk = {pid, mounts, sizes, with_files, visitor, -1};
    int result = papimem_walk_mappings(pid, PAPIMEM_WITH_NAMES, visit_mapping, &walk);

    if (walk.pagemap >= 0)
        pmm_close(walk.pagemap);
    if (result == PAPI_OK)
        visit_open_files(&walk);
    return result;
}

int pmm_visit_segments(const struct object_visitor *visitor)
{
    enum { ID = 1, MAKER = 4, MAKER_USER = 9, CHANGED = 13, RESIDENT, SWAPPED, FIELDS };
    char buffer[4096];
    struct lines lines = LINES_IN(buffer);
    int descriptor = pmm_open("/proc/sysvipc/shm", 0);

    if (descriptor < 0)
        return pmm_errno_result();
    pmm_lines_begin(&lines, descriptor);
    for (const char *line; (line = pmm_next_line(&lines));) {
        uint64_t fields[FIELDS];
        char name[48];
        int count = 0;

        line += strspn(line, " -");
        while (count < FIELDS && scan_number(&line, 10, &fields[count]))
            count++;
        if (count < FIELDS || fields[MAKER_USER] != geteuid())
            continue;
        snprintf(name, sizeof name, "System V segment %llu", (unsigned long long)fields[ID]);
        visitor->object(&(struct object_sighting){{SEGMENT_DEVICE, fields[ID]},
                                                  OBJECT_SHARED,
                                                  name,
                                                  .bytes = (long long)(fields[RESIDENT] + fields[SWAPPED]),
                                                  .changed = (long long)fields[CHANGED] * 1000000,
                                                  .maker = (pid_t)fields[MAKER]},
                        visitor->context);
    }
    pmm_close(descriptor);
    return pmm_lines_result(&lines);
}

struct file_search {
    const struct memory_mounts *mounts;
    const struct object_visitor *visitor;
    uint64_t device;
    long long since;
    size_t files_left;
    char path[PATH_MAX];
};

/* nftw takes no context, and musl's cannot stay out of other users' folders. NOLINTNEXTLINE(misc-no-recursion) */
static void search_folder(struct file_search *search, int depth)
{
    size_t length = strlen(search->path);
    DIR *folder = depth < DEEPEST_FOLDER ? opendir(search->path) : NULL;

    for (const struct dirent *entry; folder && search->files_left > 0 && (entry = readdir(folder));
         search->files_left--) {
        struct object_sighting sighting;
        struct stat status;

        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            snprintf(search->path + length, PATH_MAX - length, "/%s", entry->d_name) >= (int)(PATH_MAX - length) ||
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || status.st_dev != search->device)
            continue;
        if (S_ISDIR(status.st_mode) && (status.st_uid == geteuid() || status.st_mode & (S_IWOTH | S_IWGRP)))
            search_folder(search, depth + 1);
        /* A copy may keep the time of its original, but not the time of its last change. */
        long long changed = status.st_ctim.tv_sec * 1000000LL + status.st_ctim.tv_nsec / 1000;
        if (status.st_uid == geteuid() && changed >= search->since &&
            sight_file(search->mounts, search->path, search->path, &status, &sighting)) {
            sighting.changed = changed;
            search->visitor->object(&sighting, search->visitor->context);
        }
        if (search->files_left == 0)
            break;
    }
    if (folder)
        closedir(folder);
    search->path[length] = '\0';
}

int pmm_visit_memory_files(const struct memory_mounts *mounts, long long since, const struct object_visitor *visitor)
{
    struct file_search search = {mounts, visitor, .since = since, .files_left = MOST_FILES};

    for (const struct memory_mount *mount = mounts->mounts; mount < mounts->mounts + mounts->count; mount++) {
        /* On a node without a disk, the whole system is in one. */
        if (!mount->folder[1] || begins_with(mount->folder, "/sys/"))
            continue;
        search.device = mount->device;
        snprintf(search.path, sizeof search.path, "%s", mount->folder);
        search_folder(&search, 0);
    }
    return PAPI_OK;
}
