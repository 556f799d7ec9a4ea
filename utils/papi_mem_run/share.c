#include "utils/papi_mem_run/share.h"

#include <errno.h>

#include "common/error.h"
#include "common/scan.h"
#include "substrate/linux/proc.h"

enum { RSS, PSS, PSS_ANONYMOUS, ANONYMOUS, FIGURES };

static long long counted_by_job; /* the sum of part_of_shared */

static long long within(long long lowest, long long value, long long highest)
{
    value = value < highest ? value : highest;
    return value > lowest ? value : lowest;
}

static int add_up_smaps(struct lines *lines, void *context)
{
    static const char *const keys[FIGURES] = {"Rss:", "Pss:", "Pss_Anon:", "Anonymous:"};
    long long sums[FIGURES] = {0};
    bool is_split = false;

    for (const char *line; (line = pmm_next_line(lines));) {
        for (int i = 0; i < FIGURES; i++) {
            long long figure;

            if (scan_keyed(line, keys[i], 1024, &figure)) {
                sums[i] += figure;
                is_split |= i == PSS_ANONYMOUS;
            }
        }
    }
    /* Before Linux 5.3, anonymous pages are taken to be private as far as the PSS allows. */
    long long of_anonymous = is_split ? sums[PSS_ANONYMOUS] : within(0, sums[PSS], sums[ANONYMOUS]);
    *(struct sharing *)context =
        (struct sharing){sums[ANONYMOUS] - of_anonymous, sums[RSS] - sums[ANONYMOUS], sums[PSS] - of_anonymous};
    return sums[RSS] > 0 || lines->error ? pmm_lines_result(lines) : pmm_system_failure(ESRCH);
}

bool read_sharing(pid_t pid, struct sharing *sharing)
{
    char buffer[4096];
    struct proc_reader reader = {
        .name = "smaps_rollup", .parse = add_up_smaps, .context = sharing, .lines = LINES_IN(buffer)};
    int result = pmm_read_proc(pid, &reader);

    reader.name = "smaps";
    return result == PAPI_OK || (errno == ENOENT && pmm_read_proc(pid, &reader) == PAPI_OK);
}

void set_sharing(struct sharing *own, struct sharing next)
{
    counted_by_job += next.part_of_shared - own->part_of_shared;
    *own = next;
}

/* New shared pages may be counted in another process already, so they wait for the next reading. Only what this
 * process holds beyond all that the job counts is sure to be new. */
void carry_sharing(struct sharing *own, long long shared, bool sees_whole_job)
{
    long long part = own->part_of_shared;

    if (shared < own->shared)
        part = (long long)((double)part * (double)shared / (double)own->shared);
    else if (sees_whole_job)
        part += within(0, shared - counted_by_job, shared - own->shared);
    set_sharing(own, (struct sharing){own->forked, shared, part});
}

long long share_of(const struct sharing *sharing, const papimem_process_t *figures)
{
    return within(0, figures->anonymous - sharing->forked, figures->anonymous) +
           within(0, sharing->part_of_shared, figures->shared);
}
