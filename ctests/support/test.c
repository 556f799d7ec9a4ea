#include "ctests/support/test.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static char scratch_root[] = "/tmp/papimem-test-XXXXXX";
static pid_t scratch_owner;

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

bool under_emulator(void)
{
    return is_set("EMULATOR");
}

bool under_sanitizer(void)
{
    return is_set("SANITIZER");
}

bool in_guest(void)
{
    return is_set("PAPIMEM_TEST_GUEST");
}

bool on_old_kernel(void)
{
    return is_set("PAPIMEM_TEST_OLD_KERNEL");
}

bool pages_are_emulated(void)
{
    return under_emulator() && sysconf(_SC_PAGESIZE) != 4096;
}

/* Before 6.2, Linux adds a thread's pages to the count after 64 faults, each of which may map 16 pages of a file.
 * Since then, each CPU holds back a batch. */
long long resident_lag(void)
{
    struct utsname system;
    long long page = sysconf(_SC_PAGESIZE);

    uname(&system);
    return strverscmp(system.release, "6.2") < 0 ? 64 * 16 * page : 32 * page * sysconf(_SC_NPROCESSORS_ONLN);
}

const char *built(const char *path)
{
    static char whole[PATH_MAX];

    snprintf(whole, sizeof whole, "%s/%s", is_set("BUILD") ? getenv("BUILD") : "build", path);
    return whole;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        remove_tree(scratch_root);
}

const char *scratch_folder(void)
{
    static char folders[1024][sizeof scratch_root + 8];
    static size_t count;

    if (!scratch_owner) {
        assert_non_null(mkdtemp(scratch_root));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    assert_true(count < sizeof folders / sizeof *folders);
    char *folder = folders[count++];
    snprintf(folder, sizeof *folders, "%s/XXXXXX", scratch_root);
    assert_non_null(mkdtemp(folder));
    return folder;
}

void write_file(const char *folder, const char *path, const char *text)
{
    char whole[PATH_MAX];

    snprintf(whole, sizeof whole, "%s/%s", folder, path);
    for (char *slash = whole + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(whole, 0755);
        *slash = '/';
    }
    FILE *file = fopen(whole, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

int open_text(const char *text)
{
    FILE *file = tmpfile();

    assert_non_null(file);
    fputs(text, file);
    int descriptor = dup(fileno(file));
    assert_int_equal(fclose(file), 0);
    return descriptor;
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (*seed >> 16) % bound;
}
