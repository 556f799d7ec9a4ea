#include "common/removal.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

/* musl descends no deeper than this. */
enum { OPEN_FOLDERS = 256 };

static int allow_writing(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if ((kind == FTW_D || kind == FTW_DNR) && (status->st_mode & S_IRWXU) != S_IRWXU)
        chmod(path, S_IRWXU);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void pmm_remove_tree(const char *path)
{
    nftw(path, allow_writing, OPEN_FOLDERS, FTW_PHYS);
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
