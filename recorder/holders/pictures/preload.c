#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"
#include "recorder/holders/holders.h"

#define SAMPLER_NAME "libpapimem-stacks.so"

/* From malloc. The first folder is that of the installation, which may have been moved, and the second the build's. */
static char *find_sampler(void)
{
    static const char *const folders[] = {FROM_BINDIR_TO_LIBDIR, "../lib"};
    char *program = realpath("/proc/self/exe", NULL);
    char *found = NULL;

    for (size_t i = 0; program && !found && i < sizeof folders / sizeof *folders; i++) {
        char path[2 * PATH_MAX];

        snprintf(path, sizeof path, "%.*s/%s/papimem/" SAMPLER_NAME, (int)(strrchr(program, '/') - program), program,
                 folders[i]);
        found = realpath(path, NULL);
    }
    free(program);
    return found;
}

static void put_first(const char *variable, const char *item)
{
    const char *rest = getenv(variable);
    char *list;

    if (asprintf(&list, "%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        list = NULL;
    setenv(variable, cli_allocated(list), 1);
    free(list);
}

bool holders_preload_sampler(void)
{
    const char *preloaded = getenv("LD_PRELOAD");

    /* By a recorder further out. */
    if (preloaded && strstr(preloaded, SAMPLER_NAME))
        return true;
    char *path = find_sampler();
    bool is_usable = path && !strpbrk(path, ":;");

    if (!path) {
        cli_complain("no call stacks: " SAMPLER_NAME " was not built, or is not installed beside this program");
    } else if (!is_usable) {
        cli_complain("no call stacks: the loader cannot preload %s, which has a colon or semicolon in its path", path);
    } else if (strchr(path, ' ')) {
        /* A space ends a name in LD_PRELOAD, but not in the search path. */
        *strrchr(path, '/') = '\0';
        put_first("LD_LIBRARY_PATH", path);
        put_first("LD_PRELOAD", SAMPLER_NAME);
    } else {
        put_first("LD_PRELOAD", path);
    }
    free(path);
    return is_usable;
}
