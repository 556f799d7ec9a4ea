/* The path of the running program. The loader has it as it was typed, or only its last part, and /proc has the file
 * but no link to it. So the likely places are tried, and the one that holds that same file is taken. */
#include <errno.h>
#include <limits.h>
#include <procinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "common/text.h"
#include "substrate/aix-solaris/records.h"
#include "substrate/aix/slots.h"

/* Not every release of procinfo.h declares it. */
int getargs(void *entry, int entry_size, char *arguments, int size); /* NOLINT(readability-redundant-declaration) */

struct program_search {
    struct stat program;
    char *found;
    int error; /* that says nothing of the place that was tried */
};

/* /proc gives its files a device of its own. */
static bool try_path(struct program_search *search, const char *path)
{
    struct stat status;
    char real[PATH_MAX];

    if (!realpath(path, real))
        return false;
    if (stat(real, &status) != 0) {
        search->error = errno;
        return false;
    }
    if (status.st_ino != search->program.st_ino || status.st_size != search->program.st_size)
        return false;
    pmm_copy_text(search->found, PAPI_HUGE_STR_LEN, real);
    return true;
}

static bool try_as_a_shell_would(struct program_search *search, const char *command)
{
    const char *folders = getenv("PATH");
    char path[PATH_MAX];

    if (try_path(search, command))
        return true;
    for (size_t length; folders && *folders && !strchr(command, '/'); folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        if (snprintf(path, sizeof path, "%.*s/%s", (int)length, folders, command) < (int)sizeof path &&
            try_path(search, path))
            return true;
    }
    return false;
}

int pmm_aix_find_program(char name[PAPI_HUGE_STR_LEN])
{
    struct program_search search = {.found = name};
    struct procentry64 entry = {.pi_pid = getpid()};
    char arguments[PATH_MAX] = "";

    if (stat(pmm_procfs_path(0, "object/a.out").text, &search.program) != 0)
        return errno == ENOENT ? PAPI_OK : pmm_errno_result();
    if (getargs(&entry, sizeof entry, arguments, sizeof arguments - 1) != 0)
        return pmm_errno_result();
    if (try_as_a_shell_would(&search, arguments) || try_as_a_shell_would(&search, name))
        return PAPI_OK;
    return search.error ? pmm_system_failure(search.error) : PAPI_OK;
}
