/* Where the pages of a range are. */
#include <errno.h>
#include <string.h>

#include "common/error.h"
#include "components/cancellation.h"
#include "substrate/substrate.h"

struct visit {
    struct residency_walk walk;     /* first, so that a pointer to it is one to the whole */
    papimem_residency_visitor_t to; /* NULL leaves the one residency where it is */
    void *context;
};

static void set_unknown(papimem_residency_t *residency)
{
    _Static_assert(~PAPIMEM_UNKNOWN == 0, "all bits set");
    memset(residency, 0xff, offsetof(papimem_residency_t, nodes));
}

static long long remote_bytes(const papimem_residency_t *residency)
{
    long long sum = 0;

    for (int i = 0; i < residency->node_count; i++) {
        if (residency->nodes[i].local < 0 && residency->nodes[i].bytes > 0)
            return PAPIMEM_UNKNOWN;
        sum += residency->nodes[i].local ? 0 : residency->nodes[i].bytes;
    }
    return residency->node_count < 0 ? PAPIMEM_UNKNOWN : sum;
}

static bool report(struct residency_walk *walk, size_t index)
{
    const struct visit *visit = (const struct visit *)walk;

    walk->residency->remote = remote_bytes(walk->residency);
    if (!visit->to)
        return false;
    bool more = visit->to(index, walk->residency, visit->context) == 0;
    set_unknown(walk->residency);
    return more;
}

static int walk_ranges(pid_t pid, struct residency_walk *walk)
{
    set_unknown(walk->residency);
    if (pid < 0 || (walk->options & ~PAPIMEM_WITH_ALL))
        return PAPI_EINVAL;
    for (size_t i = 0; i < walk->count; i++) {
        if (walk->ranges[i].start > walk->ranges[i].end)
            return PAPI_EINVAL;
    }
    if (!pmm_substrate.residency)
        return PAPI_ENOSUPP;

    int cancellation = pmm_defer_cancellation();
    int result = pmm_substrate.residency(pid, walk);
    pmm_allow_cancellation(cancellation);
    if (result != PAPI_OK)
        set_unknown(walk->residency);
    return result;
}

int papimem_get_residency(pid_t pid, uint64_t start, uint64_t end, unsigned options, papimem_residency_t *residency)
{
    papimem_range_t range = {start, end};
    struct visit visit = {.walk = {&range, 1, options, residency, report}};
    int saved_errno = errno;

    return pmm_result_keeping(residency ? walk_ranges(pid, &visit.walk) : PAPI_EINVAL, saved_errno);
}

int papimem_walk_residency(pid_t pid, const papimem_range_t *ranges, size_t count, unsigned options,
                           papimem_residency_visitor_t visit, void *context)
{
    papimem_residency_t residency;
    struct visit each = {{ranges, count, options, &residency, report}, visit, context};
    int saved_errno = errno;

    return pmm_result_keeping(visit && (ranges || count == 0) ? walk_ranges(pid, &each.walk) : PAPI_EINVAL,
                              saved_errno);
}
