/* The executable and the library list. */
#include "substrate/linux/libraries.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

#include "common/error.h"
#include "common/text.h"
#include "substrate/elf/loader.h"
#include "substrate/linux/epoch.h"
#include "substrate/linux/proc.h"
#include "substrate/linux/slots.h"

/* How often a list is read without the loader's lock before other threads' dlopens are taken to be endless. */
enum { MOST_UNLOCKED_READS = 10000 };

/* glibc has it from 2.32 on. */
extern char __libc_single_threaded __attribute__((weak));

static struct elf_object program;

/* The process in which the loader's lock is sure to come free. In a forked child it stays locked for ever if
 * another of the parent's threads was inside dl_iterate_phdr, dlopen or dlclose. */
static atomic_uint epoch_with_sound_lock;
static atomic_bool forking_alone;

static bool lock_is_sound(void)
{
    return atomic_load(&epoch_with_sound_lock) == pmm_linux_epoch();
}

static void before_fork(void)
{
    atomic_store(&forking_alone, &__libc_single_threaded && __libc_single_threaded && lock_is_sound());
}

static void after_fork_in_child(void)
{
    if (atomic_load(&forking_alone))
        atomic_store(&epoch_with_sound_lock, pmm_linux_epoch());
}

static bool copy_memory(void *address, uint64_t offset, void *bytes, size_t size)
{
    memcpy(bytes, (const char *)address + offset, size);
    return true;
}

AT_LOAD(1) static void meet_loader(void)
{
    uintptr_t headers = getauxval(AT_PHDR);
    uintptr_t page = headers - headers % (uintptr_t)getpagesize();

    program = pmm_first_elf_object();
#ifdef __GLIBC__
    /* We were loaded into another namespace. glibc points AT_PHDR at the program even when ld.so started it. */
    if (headers < program.header || headers >= program.ranges.data_end)
        pmm_read_elf(copy_memory, (void *)page, page, &program);
#else
    (void)page, (void)copy_memory;
#endif
    atomic_store(&epoch_with_sound_lock, pmm_linux_epoch());
    pthread_atfork(before_fork, NULL, after_fork_in_child);
}

static bool names_file(const char *path, uint64_t inode)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_ino == inode;
}

static void path_of(pid_t pid, const papimem_mapping_t *mapping, char path[PAPI_HUGE_STR_LEN])
{
    static const char deleted[] = " (deleted)";
    const char *name = mapping->name;
    char target[PATH_MAX + 1];

    /* The text of maps cannot tell a newline from the four characters \012, but this link can. */
    if (strchr(name, '\n')) {
        snprintf(target, sizeof target, "map_files/%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
        ssize_t length = readlink(pmm_proc_path(pid, target).text, target, PATH_MAX);
        if (length > 0) {
            target[length] = '\0';
            name = target;
        }
    }
    size_t size = strlen(name) + 1;
    if (size > sizeof deleted && strcmp(name + size - sizeof deleted, deleted) == 0 &&
        !names_file(name, mapping->inode))
        size -= strlen(deleted);
    pmm_copy_text(path, size < PAPI_HUGE_STR_LEN ? size : PAPI_HUGE_STR_LEN, name);
}

static int name_objects(pid_t pid, PAPI_shlib_info_t *list)
{
    return pmm_name_objects(pid, list, pmm_linux_mappings, path_of);
}

int pmm_linux_executable(PAPI_exe_info_t *executable)
{
    pmm_set_ranges(&executable->address_info, &program.ranges);
    /* /proc/self/exe would name ld.so, where that started the program. */
    int result = name_objects(0, &(PAPI_shlib_info_t){&executable->address_info, 1});
    pmm_copy_text(executable->fullname, sizeof executable->fullname, executable->address_info.name);
    return result;
}

struct loader_stamp pmm_linux_loader_stamp(void)
{
    return lock_is_sound() ? pmm_elf_stamp() : (struct loader_stamp){.known = false};
}

struct listing {
    pid_t pid;
    const struct library_list *earlier;
    struct library_list *list;
    struct object_set set;
    int result;
};

static int list_and_name(struct listing *listing)
{
    int result = pmm_list_objects(&listing->set, &listing->list->info);

    if (result != PAPI_OK)
        return result;
    pmm_reuse_names(listing->list, listing->earlier);
    return name_objects(listing->pid, &listing->list->info);
}

static int count_object(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info, (void)size;
    ++*(unsigned long long *)count;
    return 0;
}

/* Before 2.35, glibc has no list of dlmopen's namespaces. Their objects are then found in the address map. */
static bool may_hide_namespaces(void)
{
#ifdef __GLIBC__
    return program.has_interpreter && strverscmp(gnu_get_libc_version(), "2.35") < 0;
#else
    return false;
#endif
}

/* The loader's counts are of all namespaces, and its walk is of ours alone. */
static bool walk_misses_objects(struct loader_stamp stamp)
{
    unsigned long long ours = 0;

    dl_iterate_phdr(count_object, &ours);
    return stamp.adds - stamp.removes != ours;
}

/* Runs inside dl_iterate_phdr, whose lock keeps the objects mapped while we name them. */
static int list_under_lock(struct dl_phdr_info *info, size_t size, void *context)
{
    struct listing *listing = context;
    bool torn;

    (void)info, (void)size;
    listing->list->stamp = pmm_elf_stamp();
    if (pmm_has_namespaces(&program))
        listing->result = pmm_add_linked_objects(&listing->set, &program, &torn);
    else if (may_hide_namespaces() && walk_misses_objects(listing->list->stamp))
        listing->result = pmm_add_foreign_objects(&listing->set, 0);
    else
        listing->result = pmm_add_elf_objects(&listing->set, program.header, getauxval(AT_SYSINFO_EHDR));
    if (listing->result == PAPI_OK)
        listing->result = list_and_name(listing);
    return 1;
}

static void forget_nameless(PAPI_shlib_info_t *list)
{
    int kept = 0;

    for (int i = 0; i < list->count; i++) {
        if (list->map[i].name[0])
            memmove(&list->map[kept++], &list->map[i], sizeof *list->map);
    }
    list->count = kept;
}

/* A list that is torn twice at the same place was torn by the fork, and will stay so. */
static int add_linked_until_whole(struct object_set *set)
{
    size_t torn_at = SIZE_MAX;

    for (int reads = 0; reads < MOST_UNLOCKED_READS; reads++) {
        bool torn;
        set->count = 0;
        int result = pmm_add_linked_objects(set, &program, &torn);
        if (result != PAPI_OK || !torn || (set->count == torn_at && reads >= 10))
            return result;
        torn_at = set->count;
    }
    return pmm_system_failure(EAGAIN);
}

static int add_objects_without_lock(struct object_set *set)
{
    int result = add_linked_until_whole(set);

    if (result != PAPI_OK || !may_hide_namespaces())
        return result;
    result = pmm_add_foreign_objects(set, 0);
    /* The first namespace must be had even with no descriptor to spare. */
    return result == PAPI_ESYS && (errno == EMFILE || errno == ENFILE) ? PAPI_OK : result;
}

int pmm_linux_libraries(pid_t pid, const struct library_list *earlier, struct library_list *list)
{
    struct listing listing = {.pid = pid, .earlier = earlier, .list = list};

    *list = (struct library_list){.stamp.known = false};
    if (pid == 0 && lock_is_sound()) {
        dl_iterate_phdr(list_under_lock, &listing);
    } else {
        listing.result = pid ? pmm_add_foreign_objects(&listing.set, pid) : add_objects_without_lock(&listing.set);
        if (listing.result == PAPI_OK)
            listing.result = list_and_name(&listing);
        /* They were unloaded while we looked. */
        forget_nameless(&list->info);
    }
    int saved_errno = errno;
    free(listing.set.objects);
    if (listing.result != PAPI_OK || list->info.count == 0) {
        free(list->info.map);
        list->info = (PAPI_shlib_info_t){0};
    }
    errno = saved_errno;
    return listing.result;
}
