#include "substrate/linux/rlimits.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "common/error.h"
#include "common/scan.h"
#include "substrate/linux/proc.h"
#include "substrate/linux/version.h"

struct rlimits {
    struct rlimit size;
    struct rlimit data;
};

/* Each column is a number or "unlimited". */
static bool scan_rlimit(const char *line, const char *key, struct rlimit *limit)
{
    rlim_t *const columns[] = {&limit->rlim_cur, &limit->rlim_max};

    if (strncmp(line, key, strlen(key)) != 0)
        return false;
    line += strlen(key);
    for (size_t i = 0; i < 2; i++) {
        uint64_t number;
        *columns[i] = scan_number(&line, 10, &number) ? number : RLIM_INFINITY;
        line += strcspn(line, " ");
    }
    return true;
}

static int parse_limits(struct lines *lines, void *context)
{
    struct rlimits *limits = context;
    int found = 0;

    for (const char *line; found < 2 && (line = pmm_next_line(lines));) {
        found += scan_rlimit(line, "Max data size", &limits->data);
        found += scan_rlimit(line, "Max address space", &limits->size);
    }
    return found == 2 || lines->error ? pmm_lines_result(lines) : pmm_system_failure(ESRCH);
}

static long long in_bytes(rlim_t limit)
{
    return limit >= PAPIMEM_UNLIMITED ? PAPIMEM_UNLIMITED : (long long)limit;
}

int pmm_read_rlimits(pid_t pid, papimem_limit_t *limit)
{
    struct rlimits limits = {0};

    if (pid != 0) {
        /* Anyone may read this file, where prlimit serves the same user only. */
        char buffer[2048];
        int result = pmm_read_proc(pid, &(struct proc_reader){"limits", parse_limits, &limits, LINES_IN(buffer)});
        if (result != PAPI_OK)
            return result;
    } else if (getrlimit(RLIMIT_AS, &limits.size) != 0 || getrlimit(RLIMIT_DATA, &limits.data) != 0) {
        return pmm_errno_result();
    }
    limit->size_limit = in_bytes(limits.size.rlim_cur);
    /* For Valgrind's sake, mmap takes a soft limit of 0 to mean the hard one. */
    limit->heap_limit = in_bytes(limits.data.rlim_cur ? limits.data.rlim_cur : limits.data.rlim_max);
    /* Before, it bound only brk, and malloc went on with mmap. */
    if (limit->heap_limit != PAPIMEM_UNLIMITED && !kernel_is_at_least("4.7"))
        limit->heap_limit = PAPIMEM_UNLIMITED;
    return PAPI_OK;
}
