#include "substrate/linux/figures.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/error.h"
#include "common/scan.h"
#include "substrate/linux/kept.h"
#include "substrate/linux/slots.h"

enum { KIB = 1024 };

/* One read takes in all the figures of status, unless the process has very many groups. */
enum { BUFFER_SIZE = 896 };

int pmm_parse_status(struct lines *lines, void *process)
{
    papimem_process_t *figures = process;
    long long file = PAPIMEM_UNKNOWN;
    long long shmem = PAPIMEM_UNKNOWN;
    const struct {
        const char *key;
        long long *figure;
    } rows[] = {
        {"VmPeak:", &figures->peak},
        {"VmSize:", &figures->size},
        {"VmLck:", &figures->locked},
        {"VmPin:", &figures->pinned},
        {"VmHWM:", &figures->high_water_mark},
        {"VmRSS:", &figures->resident},
        {"RssAnon:", &figures->anonymous},
        {"RssFile:", &file},
        {"RssShmem:", &shmem},
        {"VmData:", &figures->heap},
        {"VmStk:", &figures->stack},
        {"VmExe:", &figures->text},
        {"VmLib:", &figures->library},
        {"VmPTE:", &figures->pte},
        {"VmSwap:", &figures->swap},
        {"HugetlbPages:", &figures->hugetlb},
    };
    const size_t count = sizeof rows / sizeof *rows;
    size_t found = 0;

    for (const char *line; found < count && (line = pmm_next_line(lines));) {
        if (found == 0 && *line != 'V')
            pmm_skip_towards(lines, 'V');
        /* An older kernel has fewer figures, and they all come before this line. */
        if (found > 0 && *line == 'T' && strncmp(line, "Threads:", 8) == 0)
            break;
        if (*line != 'V' && *line != 'R' && *line != 'H')
            continue;
        /* The rows are in the kernel's order, so the first one tried is nearly always the one. */
        for (size_t i = 0; i < count; i++) {
            size_t row = (found + i) % count;
            if (scan_keyed(line, rows[row].key, KIB, rows[row].figure)) {
                found++;
                break;
            }
        }
    }
    if (file >= 0 && shmem >= 0)
        figures->shared = file + shmem;
    return found > 0 || lines->error ? pmm_lines_result(lines) : pmm_system_failure(ESRCH);
}

/* Reads numbers of `unit` into the figures, skipping a number for each NULL. */
static bool scan_figures(const char *text, long long unit, long long *const *figures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (figures[i] && !scan_keyed(text, "", unit, figures[i]))
            return false;
        text += strspn(text, " ");
        text += strcspn(text, " ");
    }
    return true;
}

int pmm_parse_statm(struct lines *lines, void *process)
{
    papimem_process_t *figures = process;
    long long *const fields[] = {&figures->size, &figures->resident, &figures->shared};
    const char *line = pmm_next_line(lines);

    if (lines->error)
        return pmm_lines_result(lines);
    if (!line || !scan_figures(line, figures->page_size, fields, 3) || figures->shared > figures->resident)
        return pmm_system_failure(EBADMSG);
    figures->anonymous = figures->resident - figures->shared;
    return figures->size > 0 ? PAPI_OK : pmm_system_failure(ESRCH);
}

int pmm_parse_smaps(struct lines *lines, void *process)
{
    long long sum = 0;
    size_t count = 0;

    for (const char *line; (line = pmm_next_line(lines));) {
        long long pss;
        if (scan_keyed(line, "Pss:", KIB, &pss) && sum <= LLONG_MAX - pss) {
            sum += pss;
            count++;
        }
    }
    ((papimem_process_t *)process)->pss = sum;
    /* smaps_rollup has the one line; to read it again would double the cost. */
    return lines->error || count == 1 ? pmm_lines_result(lines) : pmm_confirm_whole(lines);
}

int pmm_parse_stat(struct lines *lines, void *process)
{
    papimem_process_t *figures = process;
    long long *const fields[] = {[7] = &figures->minor_faults, [9] = &figures->major_faults};
    bool found = false;

    /* The fields follow the command's name, which may hold parentheses and newlines. */
    for (const char *line; (line = pmm_next_line(lines));) {
        const char *name_end = strrchr(line, ')');
        found = name_end && scan_figures(name_end + 1, 1, fields, sizeof fields / sizeof *fields);
    }
    return found || lines->error ? pmm_lines_result(lines) : pmm_system_failure(EBADMSG);
}

static int read_sizes(pid_t pid, unsigned groups, struct proc_reader *reader)
{
    const papimem_process_t *process = reader->context;

    if (!(groups & PAPIMEM_SIZES)) {
        reader->parse = pmm_parse_statm;
        int result = pmm_read_kept(pid, KEPT_STATM, reader);
        /* status is kept open from init on, so it outlasts a shortage of descriptors. */
        if (result != PAPI_ESYS || pid != 0)
            return result;
    }
    reader->parse = pmm_parse_status;
    int result = pmm_read_kept(pid, KEPT_STATUS, reader);
    if (result != PAPI_OK || process->shared >= 0)
        return result;
    /* Before Linux 4.5, only statm divides the resident pages. */
    reader->parse = pmm_parse_statm;
    return pmm_read_kept(pid, KEPT_STATM, reader);
}

static int read_pss(pid_t pid, struct proc_reader *reader)
{
    reader->parse = pmm_parse_smaps;
    reader->name = "smaps_rollup";
    int result = pmm_read_proc(pid, reader);
    if (result != PAPI_ESYS || errno != ENOENT)
        return result;
    reader->name = "smaps";
    return pmm_read_proc(pid, reader);
}

static int read_faults(pid_t pid, struct proc_reader *reader)
{
    papimem_process_t *process = reader->context;
    struct rusage usage;

    if (pid != 0) {
        reader->parse = pmm_parse_stat;
        reader->name = "stat";
        return pmm_read_proc(pid, reader);
    }
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return pmm_errno_result();
    process->minor_faults = usage.ru_minflt;
    process->major_faults = usage.ru_majflt;
    return PAPI_OK;
}

int pmm_linux_process(pid_t pid, unsigned groups, papimem_process_t *process)
{
    char buffer[BUFFER_SIZE];
    struct proc_reader reader = {.context = process, .lines = LINES_IN(buffer)};
    int result = PAPI_OK;

    process->page_size = getpagesize();
    if (groups & (PAPIMEM_RESIDENT | PAPIMEM_SIZES))
        result = read_sizes(pid, groups, &reader);
    if (result == PAPI_OK && (groups & PAPIMEM_PSS)) {
        result = read_pss(pid, &reader);
        /* It alone needs the right to trace the process. */
        if (result == PAPI_EPERM && pid != 0 && groups != PAPIMEM_PSS) {
            process->pss = PAPIMEM_UNKNOWN;
            result = PAPI_OK;
        }
    }
    if (result == PAPI_OK && (groups & PAPIMEM_FAULTS))
        result = read_faults(pid, &reader);
    return result;
}
