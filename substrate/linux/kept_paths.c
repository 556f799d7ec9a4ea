/* As in kept.c, a signature in the flags tells our descriptors from the program's. These share one signature, so the
 * inode tells them from each other. */
#include "substrate/linux/kept_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "papi.h"
#include "substrate/linux/epoch.h"
#include "substrate/linux/kept.h"

/* Enough for the five levels of Slurm's cgroups, with a limit on three. Further files are opened each time. */
enum { MOST_KEPT = 24, LONGEST_PATH = 256 };

static struct kept_path {
    int descriptor; /* 0 for none */
    bool used;
    dev_t device;
    ino_t inode;
    char path[LONGEST_PATH];
} paths[MOST_KEPT];

static atomic_uint holder_epoch;
static atomic_bool detached;

static bool is_ours(const struct kept_path *kept)
{
    struct stat status;

    return pmm_has_signature(kept->descriptor, SIGNATURE_OF_PATHS) && fstat(kept->descriptor, &status) == 0 &&
           status.st_ino == kept->inode && status.st_dev == kept->device;
}

static void drop(struct kept_path *kept)
{
    if (is_ours(kept))
        close(kept->descriptor);
    kept->descriptor = 0;
}

static bool try_hold(void)
{
    unsigned epoch = pmm_linux_epoch();

    return atomic_exchange(&holder_epoch, epoch) != epoch;
}

bool pmm_hold_paths(void)
{
    return !atomic_load(&detached) && !pmm_in_borrowed_memory() && try_hold();
}

void pmm_forget_paths(void)
{
    for (struct kept_path *kept = paths; kept < paths + MOST_KEPT; kept++)
        drop(kept);
}

void pmm_release_paths(void)
{
    for (struct kept_path *kept = paths; kept < paths + MOST_KEPT; kept++) {
        if (!kept->used || atomic_load(&detached))
            drop(kept);
        kept->used = false;
    }
    atomic_store(&holder_epoch, 0);
}

static int read_and_keep(struct kept_path *kept, long long unit, const struct keyed *wanted, size_t count)
{
    struct stat status;
    int descriptor = pmm_open_above_stdio(kept->path, SIGNATURE_OF_PATHS);

    if (descriptor < 0)
        return pmm_errno_result();
    int result = pmm_read_keyed(descriptor, unit, wanted, count);
    if (result != PAPI_OK || descriptor <= STDERR_FILENO || !pmm_has_signature(descriptor, SIGNATURE_OF_PATHS) ||
        fstat(descriptor, &status) != 0) {
        pmm_close(descriptor);
        return result;
    }
    kept->device = status.st_dev;
    kept->inode = status.st_ino;
    kept->used = true;
    kept->descriptor = descriptor;
    return PAPI_OK;
}

int pmm_read_kept_path(const char *folder, const char *name, long long unit, const struct keyed *wanted, size_t count)
{
    struct kept_path *spare = NULL;
    char path[LONGEST_PATH];

    if (strlen(folder) + 1 + strlen(name) >= sizeof path)
        return pmm_read_keyed_file(folder, name, unit, wanted, count);
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);

    for (struct kept_path *kept = paths; kept < paths + MOST_KEPT; kept++) {
        if (kept->descriptor && strcmp(kept->path, path) == 0) {
            /* The file of a cgroup that was removed gives ENODEV, and another may have its name by now. */
            kept->used = is_ours(kept) && pmm_read_keyed(kept->descriptor, unit, wanted, count) == PAPI_OK;
            if (kept->used)
                return PAPI_OK;
            drop(kept);
        }
        if (!kept->descriptor && !spare)
            spare = kept;
    }
    if (spare) {
        memcpy(spare->path, path, sizeof path);
        int result = read_and_keep(spare, unit, wanted, count);
        if (result != PAPI_ESYS || (errno != EMFILE && errno != ENFILE))
            return result;
        pmm_forget_paths();
    }
    return pmm_read_keyed_file(folder, name, unit, wanted, count);
}

void pmm_allow_kept_paths(void)
{
    atomic_store(&detached, false);
}

/* Also when the library is unloaded. */
__attribute__((destructor)) void pmm_close_kept_paths(void)
{
    atomic_store(&detached, true);
    if (try_hold())
        pmm_release_paths();
}
