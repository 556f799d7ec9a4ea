/* cgroup, mountinfo, meminfo and the files of the memory controller. */
#include <string.h>

#include "ctests/fuzz/fuzz.h"
#include "substrate/linux/slots.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    papimem_limit_t limit;

    memset(&limit, 0xff, sizeof limit);
    if (pmm_linux_limit_below(as_tree(data, size), 0, &limit) == PAPI_OK)
        assert(limit.usage >= PAPIMEM_UNKNOWN && limit.headroom >= PAPIMEM_UNKNOWN &&
               (limit.headroom <= limit.limit || limit.limit < 0));
    return 0;
}
