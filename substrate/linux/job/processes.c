/* The figures of another process, from /proc. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "common/error.h"
#include "common/scan.h"
#include "substrate/job.h"
#include "substrate/linux/kernel.h"
#include "substrate/linux/keyed.h"
#include "substrate/linux/proc.h"

/* The fields of stat, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS,
    STAT_CHILD_MINOR_FAULTS,
    STAT_MAJOR_FAULTS,
    STAT_CHILD_MAJOR_FAULTS,
    STAT_THREADS = 20,
    STAT_START_TIME = 22,
    STAT_SIZE,
    STAT_RESIDENT,
    STAT_CODE_START = 26,
    STAT_STACK_START = 28,
    STAT_PENDING_SIGNALS = 31,
    STAT_MAY_TRACE = 35, /* wchan, which is 0 to those who may not */
    STAT_ENVIRONMENT_END = 51,
    STAT_EXIT_CODE
};

enum { PF_EXITING = 4, PF_FORKNOEXEC = 0x40, PIDFD_INFO_EXIT = 8 };
enum { KIB = 1024, STRINGS_LIMIT = 8 << 20, SPARE_DESCRIPTORS = 32 };

static int keep_if_spare(int descriptor)
{
    struct rlimit limit;

    if (descriptor < 0 ||
        (getrlimit(RLIMIT_NOFILE, &limit) == 0 && 2 * ((rlim_t)descriptor + SPARE_DESCRIPTORS) < limit.rlim_cur))
        return descriptor;
    close(descriptor);
    return -1;
}

struct process_watch pmm_watch_process(pid_t pid, bool keep)
{
    struct process_watch watch = {pid, -1, -1, -1};

    if (keep) {
        watch.ending = keep_if_spare(kernel_pidfd_open(pid));
        watch.state = keep_if_spare(pmm_open(pmm_proc_path(pid, "stat").text, 0));
    }
    if (watch.state >= 0)
        watch.traffic = keep_if_spare(pmm_open(pmm_proc_path(pid, "io").text, 0));
    return watch;
}

void pmm_end_watch(struct process_watch *watch)
{
    const int descriptors[] = {watch->state, watch->traffic, watch->ending};

    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    *watch = pmm_watch_process(watch->pid, false);
}

/* The clock's id is made as clock_getcpuclockid makes it, which would cost a second system call. */
int pmm_read_cpu_time(pid_t pid, long long *nanoseconds)
{
    enum { SCHEDULER_CLOCK = 2 };
    struct timespec time;

    if (clock_gettime((clockid_t)(~(unsigned)pid << 3 | SCHEDULER_CLOCK), &time) != 0)
        return pmm_system_failure(ESRCH);
    *nanoseconds = time.tv_sec * 1000000000LL + time.tv_nsec;
    return PAPI_OK;
}

/* A file that one read takes in whole. */
static int read_small_file(pid_t pid, const char *name, int kept, char *text, size_t size)
{
    int descriptor = kept >= 0 ? kept : pmm_open(pmm_proc_path(pid, name).text, 0);
    ssize_t count = descriptor < 0 ? -1 : pread(descriptor, text, size - 1, 0);
    long long time;

    if (descriptor >= 0 && kept < 0)
        pmm_close(descriptor);
    text[count > 0 ? count : 0] = '\0';
    if (count > 0)
        return PAPI_OK;
    /* hidepid conceals a process as if it were gone. */
    if (count == 0 || errno == ENOENT)
        errno = pmm_read_cpu_time(pid, &time) == PAPI_OK ? EACCES : ESRCH;
    return pmm_errno_result();
}

static int read_stat(pid_t pid, const char *name, int kept, struct process_state *state)
{
    char text[2048];
    uint64_t fields[STAT_EXIT_CODE + 1] = {0};
    int result = read_small_file(pid, name, kept, text, sizeof text);

    if (result != PAPI_OK)
        return result;
    const char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < 4)
        return pmm_system_failure(EBADMSG);
    const char *next = name_end + 3;
    for (int field = STAT_PARENT; *next == ' ' && field <= STAT_EXIT_CODE; field++) {
        next += 1 + (next[1] == '-');
        scan_number(&next, 10, &fields[field]);
    }
    uint64_t layout = fields[STAT_CODE_START] + fields[STAT_STACK_START] + fields[STAT_ENVIRONMENT_END];
    /* A main thread that has ended is a zombie too, while the others run on. */
    bool is_last_thread = fields[STAT_THREADS] <= 1;
    bool tells_status = fields[STAT_EXIT_CODE] != 0 || (fields[STAT_MAY_TRACE] != 0 && is_last_thread);
    *state = (struct process_state){
        .parent = (pid_t)fields[STAT_PARENT],
        .start_time = fields[STAT_START_TIME],
        .image = fields[STAT_ENVIRONMENT_END] ? layout : 0,
        .is_forked = fields[STAT_FLAGS] & PF_FORKNOEXEC,
        .is_stopped = name_end[2] == 'T',
        .is_doomed = fields[STAT_PENDING_SIGNALS] >> (SIGKILL - 1) & 1,
        .is_zombie = (name_end[2] == 'Z' || name_end[2] == 'X') && is_last_thread,
        .wait_status = fields[STAT_FLAGS] & PF_EXITING && tells_status ? (int)fields[STAT_EXIT_CODE] : -1,
        .size = (long long)fields[STAT_SIZE],
        .resident = (long long)fields[STAT_RESIDENT] * getpagesize(),
        .faults = (long long)(fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS]),
        .child_faults = (long long)(fields[STAT_CHILD_MINOR_FAULTS] + fields[STAT_CHILD_MAJOR_FAULTS]),
    };
    return PAPI_OK;
}

int pmm_read_state(const struct process_watch *watch, struct process_state *state)
{
    return read_stat(watch->pid, "stat", watch->state, state);
}

int pmm_read_thread_faults(pid_t pid, pid_t thread, long long *faults)
{
    struct process_state state = {0};
    char name[32];

    snprintf(name, sizeof name, "task/%d/stat", (int)thread);
    int result = read_stat(pid, name, -1, &state);
    *faults = state.faults;
    return result;
}

static int parse_sizes(struct lines *lines, void *context)
{
    struct process_sizes *sizes = context;
    const struct keyed wanted[] = {{"VmSize:", &sizes->size},
                                   {"VmHWM:", &sizes->high_water_mark},
                                   {"RssAnon:", &sizes->anonymous},
                                   {"RssFile:", &sizes->mapped[OBJECT_FILE]},
                                   {"RssShmem:", &sizes->mapped[OBJECT_SHARED]},
                                   {"VmPTE:", &sizes->page_tables},
                                   {"VmSwap:", &sizes->swapped},
                                   {"HugetlbPages:", &sizes->mapped[OBJECT_HUGETLB]}};

    *sizes = (struct process_sizes){.anonymous = PAPIMEM_UNKNOWN};
    int result = pmm_parse_keyed(lines, KIB, wanted, sizeof wanted / sizeof *wanted);
    return result == PAPI_OK && sizes->size == 0 ? pmm_system_failure(ESRCH) : result;
}

int pmm_read_sizes(pid_t pid, struct process_sizes *sizes)
{
    char buffer[2048];
    papimem_process_t process;
    int result = pmm_read_proc(pid, &(struct proc_reader){"status", parse_sizes, sizes, LINES_IN(buffer)});

    if (result != PAPI_OK || sizes->anonymous != PAPIMEM_UNKNOWN)
        return result;
    /* Before Linux 4.5, files are not told from shared memory. As the latter, they are never counted twice. */
    result = papimem_get_process(pid, PAPIMEM_RESIDENT, &process);
    sizes->anonymous = process.anonymous;
    sizes->mapped[OBJECT_SHARED] = process.shared;
    return result;
}

int pmm_read_traffic(const struct process_watch *watch, struct process_traffic *traffic)
{
    char text[512];
    long long written = 0;
    long long from_disk = 0;
    long long to_disk = 0;
    int result = read_small_file(watch->pid, "io", watch->traffic, text, sizeof text);

    if (result != PAPI_OK)
        return result;
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        scan_keyed(line, "wchar:", 1, &written);
        scan_keyed(line, "read_bytes:", 1, &from_disk);
        scan_keyed(line, "write_bytes:", 1, &to_disk);
    }
    *traffic = (struct process_traffic){written - to_disk, from_disk + to_disk};
    return PAPI_OK;
}

enum { PSS, PSS_ANONYMOUS, ANONYMOUS, LAZY_FREE, SWAP, SWAP_PSS, SMAPS_FIGURES };

/* Before Linux 5.3 a mapping's PSS is not divided, and its anonymous pages are taken to have the least of it. */
static void add_mapping(struct process_sharing *sharing, long long *figures, long long resident)
{
    long long of_anonymous = figures[PSS] - (resident - figures[ANONYMOUS]);

    if (figures[PSS_ANONYMOUS] >= 0)
        of_anonymous = figures[PSS_ANONYMOUS];
    sharing->anonymous += figures[ANONYMOUS] + (figures[ANONYMOUS] > 0 || figures[SWAP_PSS] > 0 ? figures[SWAP] : 0);
    sharing->proportional += (of_anonymous > 0 ? of_anonymous : 0) + figures[SWAP_PSS];
    sharing->lazily_freed += figures[LAZY_FREE];
    memset(figures, 0, SMAPS_FIGURES * sizeof *figures);
    figures[PSS_ANONYMOUS] = PAPIMEM_UNKNOWN;
}

static int parse_sharing(struct lines *lines, void *context)
{
    static const char *const keys[] = {"Pss:", "Pss_Anon:", "Anonymous:", "LazyFree:", "Swap:", "SwapPss:"};
    struct process_sharing *sharing = context;
    long long figures[SMAPS_FIGURES] = {[PSS_ANONYMOUS] = PAPIMEM_UNKNOWN};
    long long resident = 0;
    size_t mappings = 0;

    *sharing = (struct process_sharing){0};
    for (const char *line; (line = pmm_next_line(lines));) {
        long long next;

        if (scan_keyed(line, "Rss:", KIB, &next)) {
            add_mapping(sharing, figures, resident);
            resident = next;
            mappings++;
        }
        for (int i = 0; i < SMAPS_FIGURES && !scan_keyed(line, keys[i], KIB, &figures[i]); i++)
            continue;
    }
    bool is_undivided_rollup = mappings == 1 && figures[PSS_ANONYMOUS] < 0;
    add_mapping(sharing, figures, resident);
    if (is_undivided_rollup)
        return PAPI_ENOSUPP;
    return lines->error || mappings == 1 ? pmm_lines_result(lines) : pmm_confirm_whole(lines);
}

int pmm_read_sharing(pid_t pid, struct process_sharing *sharing)
{
    char buffer[8192];
    struct proc_reader reader = {"smaps_rollup", parse_sharing, sharing, LINES_IN(buffer)};
    int result = pmm_read_proc(pid, &reader);

    reader.name = "smaps";
    return result == PAPI_ENOSUPP || (result == PAPI_ESYS && errno == ENOENT) ? pmm_read_proc(pid, &reader) : result;
}

/* PIDFD_GET_INFO tells of an exit from Linux 6.15 on. */
int pmm_read_ending(const struct process_watch *watch, int *wait_status)
{
    struct {
        uint64_t mask;
        uint64_t cgroup;
        uint32_t ids[11];
        int32_t exit_code;
    } info = {.mask = PIDFD_INFO_EXIT};

    if (syscall(SYS_ioctl, (long)watch->ending, _IOWR(0xff, 11, info), &info) != 0 || !(info.mask & PIDFD_INFO_EXIT))
        return PAPI_ENOSUPP;
    *wait_status = info.exit_code;
    return PAPI_OK;
}

int pmm_borrows_memory(pid_t child, pid_t parent)
{
    int order = kernel_kcmp(child, parent, KERNEL_KCMP_VM, 0, 0);

    return order < 0 ? pmm_errno_result() : order == 0;
}

bool pmm_is_own_user(pid_t pid)
{
    struct stat status;

    return stat(pmm_proc_path(pid, "").text, &status) == 0 && status.st_uid == geteuid();
}

/* The names of pipes and sockets tell them apart. stat could make a network file system write its cache back. */
bool pmm_holds_same_file(pid_t pid, int descriptor)
{
    struct proc_path path = pmm_proc_path(0, "fd/");
    char ours[PATH_MAX] = "";
    bool found = false;

    snprintf(path.text + strlen(path.text), 16, "%d", descriptor);
    ssize_t length = readlink(path.text, ours, sizeof ours);
    DIR *folder = opendir(pmm_proc_path(pid, "fd").text);
    if (!folder)
        return true;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        char theirs[PATH_MAX];

        found = length > 0 && readlinkat(dirfd(folder), entry->d_name, theirs, sizeof theirs) == length &&
                memcmp(ours, theirs, (size_t)length) == 0;
    }
    closedir(folder);
    return found;
}

static int read_whole(const char *path, struct proc_reader *reader, void *context)
{
    struct process_strings *strings = context;
    int descriptor = pmm_open(path, 0);

    (void)reader;
    if (descriptor < 0)
        return pmm_errno_result();
    for (size_t room = 16384; room <= STRINGS_LIMIT; room *= 2) {
        char *text = realloc(strings->text, room + 1);
        if (!text)
            break;
        ssize_t count = read(descriptor, text + strings->size, room - strings->size);
        strings->text = text;
        strings->size += count > 0 ? (size_t)count : 0;
        text[strings->size] = '\0';
        if (strings->size < room)
            break;
    }
    close(descriptor);
    return strings->size > 0 ? PAPI_OK : pmm_system_failure(ESRCH);
}

static struct process_strings read_strings(pid_t pid, const char *name)
{
    struct process_strings strings = {0};

    pmm_with_live_path(pid, &(struct proc_reader){.name = name}, read_whole, &strings);
    return strings;
}

struct process_strings pmm_read_arguments(pid_t pid)
{
    return read_strings(pid, "cmdline");
}

struct process_strings pmm_read_environment(pid_t pid)
{
    return read_strings(pid, "environ");
}

const char *pmm_next_string(const struct process_strings *strings, const char *previous)
{
    size_t next = previous ? (size_t)(previous - strings->text) + strlen(previous) + 1 : 0;

    return next < strings->size ? strings->text + next : NULL;
}

const char *pmm_variable_of(const char *name, const void *environment)
{
    size_t length = strlen(name);

    for (const char *entry = NULL; (entry = pmm_next_string(environment, entry));) {
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    }
    return NULL;
}

int pmm_list_processes(pid_visitor_t visit, void *context)
{
    DIR *proc = opendir("/proc");

    if (!proc)
        return pmm_errno_result();
    for (const struct dirent *entry; (entry = readdir(proc));) {
        const char *name = entry->d_name;
        uint64_t pid;

        if (scan_number(&name, 10, &pid))
            visit((pid_t)pid, context);
    }
    closedir(proc);
    return PAPI_OK;
}

/* It is the last field of loadavg, which a container may replace with a file of its own. */
pid_t pmm_newest_pid(int *descriptor)
{
    char text[128];
    uint64_t pid;

    if (*descriptor == -1) {
        struct stat proc;
        struct stat file;

        *descriptor = pmm_open("/proc/loadavg", 0);
        if (*descriptor >= 0 &&
            (fstat(*descriptor, &file) != 0 || stat("/proc", &proc) != 0 || file.st_dev != proc.st_dev)) {
            close(*descriptor);
            *descriptor = -2;
        }
    }
    const char *field = *descriptor >= 0 && read_small_file(0, "", *descriptor, text, sizeof text) == PAPI_OK
                            ? strrchr(text, ' ')
                            : NULL;
    return field && scan_number(&field, 10, &pid) ? (pid_t)pid : 0;
}
