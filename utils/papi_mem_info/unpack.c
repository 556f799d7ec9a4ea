#include "utils/papi_mem_info/unpack.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/removal.h"
#include "utils/cli.h"

/* The limit of a replay for one file. */
enum { LARGEST_FILE = 64 << 20, NO_TAR = 127 };

static const char *given;
static char scratch[PATH_MAX];

struct path {
    char text[PATH_MAX];
};

static _Noreturn void refuse(const char *cause)
{
    cli_die(EXIT_FAILURE, "cannot replay '%s': %s", given, cause);
}

static void require(bool succeeded)
{
    if (!succeeded)
        cli_die(EXIT_FAILURE, "cannot unpack '%s' in %s: %s", given, scratch, strerror(errno));
}

static struct path path_in(const char *folder, const char *name)
{
    struct path path;

    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        refuse(strerror(ENAMETOOLONG));
    return path;
}

void discard_unpacked(void)
{
    if (*scratch)
        pmm_remove_tree(scratch);
    *scratch = '\0';
}

static void make_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    struct path pattern = path_in(parent && *parent ? parent : "/tmp", "papimem-XXXXXX");

    if (!mkdtemp(pattern.text))
        cli_die(EXIT_FAILURE, "cannot make a folder for '%s' as %s: %s", given, pattern.text, strerror(errno));
    memcpy(scratch, pattern.text, sizeof scratch);
    atexit(discard_unpacked);
}

/* Terminated. The input may be a pipe, so it is read once. */
static char *read_given(size_t *size)
{
    FILE *file = strcmp(given, "-") == 0 ? stdin : fopen(given, "rb");
    char *bytes = NULL;

    if (!file)
        refuse(strerror(errno));
    *size = 0;
    for (size_t room = 1 << 16; !bytes || !feof(file); room *= 2) {
        bytes = cli_allocated(realloc(bytes, room + 2));
        *size += fread(bytes + *size, 1, room + 1 - *size, file);
        if (ferror(file))
            refuse(strerror(errno));
        if (*size > LARGEST_FILE)
            refuse("is larger than the limit of 64 MiB");
    }
    fclose(file);
    bytes[*size] = '\0';
    return bytes;
}

static void save(const char *name, const char *bytes, size_t size)
{
    FILE *file = fopen(path_in(scratch, name).text, "wb");

    require(file && fwrite(bytes, 1, size, file) == size);
    require(fclose(file) == 0);
}

/* Its name in a capture. The replay finds what is wrong with it, such as `cpuid` run without -r. */
static const char *name_of_text(const char *text)
{
    static const char *const kinds[][2] = {
        {"eax=0x|vendor_id *= *\"", "cpuid.txt"},
        {"Node 0x|System Peripherals", "prtconf.txt"},
        {"(processor|cpu)[[:blank:]]*[0-9]*:", "proc/cpuinfo"},
    };

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        regex_t pattern;

        if (regcomp(&pattern, kinds[i][0], REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
            refuse(strerror(ENOMEM));
        bool matches = regexec(&pattern, text, 0, NULL, 0) == 0;
        regfree(&pattern);
        if (matches)
            return kinds[i][1];
    }
    refuse("not a capture, a tar archive of one, or the output of `cpuid -r` or `prtconf -pv`");
}

/* tar itself keeps members from leaving the folder, and a replay follows no link out of it. */
static void run_tar(const char *folder)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        int nowhere = open("/dev/null", O_WRONLY);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGEST_FILE, LARGEST_FILE});
        signal(SIGXFSZ, SIG_IGN);
        if (chdir(folder) == 0 && dup2(nowhere, STDOUT_FILENO) >= 0 && dup2(nowhere, STDERR_FILENO) >= 0)
            execlp("tar", "tar", "-xomf", "../archive", (char *)NULL);
        _exit(NO_TAR);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == NO_TAR))
        refuse("tar cannot be run here; unpack the archive and name the folder");
    if (status != 0)
        refuse("tar cannot unpack it: it is damaged, is neither plain text nor a tar archive, or holds a file of over "
               "64 MiB");
}

/* An archive has the capture's files at its top, or in a folder that is all it holds. */
static bool enter_only_folder(struct path *folder)
{
    DIR *entries = opendir(folder->text);
    struct path only = {""};
    struct stat status;
    int count = 0;

    require(entries);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        count++;
        if (strcmp(entry->d_name, "sys") != 0 && strcmp(entry->d_name, "proc") != 0)
            only = path_in(folder->text, entry->d_name);
    }
    closedir(entries);
    if (count != 1 || lstat(only.text, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    *folder = only;
    return true;
}

const char *unpack_capture(const char *path)
{
    static struct path folder;
    struct stat status;
    size_t size;

    if (strcmp(path, "-") != 0 && (stat(path, &status) != 0 || S_ISDIR(status.st_mode)))
        return path;
    given = path;

    char *bytes = read_given(&size);
    if (size == 0)
        refuse("is empty");
    if (strncmp(bytes, "\xff\xfe", 2) == 0 || strncmp(bytes, "\xfe\xff", 2) == 0)
        refuse("is UTF-16; save it as UTF-8");
    /* Every format that tar reads has a zero byte before its last. */
    const char *name = strlen(bytes) + 1 >= size ? name_of_text(bytes) : NULL;
    make_scratch();
    folder = path_in(scratch, name ? "." : "unpacked");
    require(mkdir(path_in(scratch, name ? "proc" : "unpacked").text, S_IRWXU) == 0);
    save(name ? name : "archive", bytes, size);
    free(bytes);
    if (name)
        return folder.text;
    run_tar(folder.text);
    while (enter_only_folder(&folder))
        continue;
    return folder.text;
}
