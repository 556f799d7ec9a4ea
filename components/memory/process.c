/* A process's figures and its limit. */
#include <errno.h>
#include <string.h>

#include "common/error.h"
#include "components/cancellation.h"
#include "components/memory/memory.h"
#include "substrate/substrate.h"

#define ALL_GROUPS (PAPIMEM_FAULTS | PAPIMEM_RESIDENT | PAPIMEM_SIZES | PAPIMEM_PSS)

/* The records hold nothing but long longs. */
static void set_unknown(void *record, size_t size)
{
    _Static_assert(~PAPIMEM_UNKNOWN == 0, "all bits set");
    memset(record, 0xff, size);
}

int papimem_get_process(pid_t pid, unsigned groups, papimem_process_t *process)
{
    int saved_errno = errno;

    if (!process || pid < 0 || groups == 0 || (groups & ~ALL_GROUPS))
        return pmm_result(PAPI_EINVAL);
    set_unknown(process, sizeof *process);
    int cancellation = pmm_defer_cancellation();
    int result = pmm_substrate.process(pid, groups, process);
    pmm_allow_cancellation(cancellation);
    if (result != PAPI_OK)
        set_unknown(process, sizeof *process);
    return pmm_result_keeping(result, saved_errno);
}

int papimem_get_limit(pid_t pid, papimem_limit_t *limit)
{
    int saved_errno = errno;

    if (!limit || pid < 0)
        return pmm_result(PAPI_EINVAL);
    set_unknown(limit, sizeof *limit);
    int cancellation = pmm_defer_cancellation();
    int result = pmm_substrate.limit(pid, limit);
    pmm_allow_cancellation(cancellation);
    if (result != PAPI_OK)
        set_unknown(limit, sizeof *limit);
    return pmm_result_keeping(result, saved_errno);
}

static long long in_kib(long long bytes)
{
    return bytes < 0 ? PAPI_EINVAL : bytes / 1024;
}

int pmm_dmem_record(PAPI_dmem_info_t *figures)
{
    papimem_process_t process;

    if (!figures)
        return pmm_result(PAPI_EINVAL);
    int result = papimem_get_process(0, PAPIMEM_SIZES, &process);
    *figures = (PAPI_dmem_info_t){
        .peak = in_kib(process.peak),
        .size = in_kib(process.size),
        .resident = in_kib(process.resident),
        .high_water_mark = in_kib(process.high_water_mark),
        .shared = in_kib(process.shared),
        .text = in_kib(process.text),
        .library = in_kib(process.library),
        .heap = in_kib(process.heap),
        .locked = in_kib(process.locked),
        .stack = in_kib(process.stack),
        .pagesize = process.page_size,
        .pte = in_kib(process.pte),
    };
    return result;
}
