/* The memory component's entry in the table, and the options that it answers. */
#include "components/component.h"

#include <stdlib.h>

#include "components/memory/events.h"
#include "components/memory/memory.h"
#include "substrate/substrate.h"

/* A record that cannot be filled now is tried again by its getter, and the other calls work without it. */
static int init(void)
{
    PAPI_option_t unused;

    pmm_substrate.attach();
    pmm_executable_record(&unused.exe_info);
    pmm_hardware_record(&unused.hw_info);
    return PAPI_OK;
}

static void shut_down(void)
{
    pmm_release_libraries();
    pmm_substrate.detach();
}

const struct component pmm_memory_component = {
    .name = "memory",
    .description = "Memory use, limit and hierarchy",
    .granularity = PAPI_GRN_PROC,
    .init = init,
    .shutdown = shut_down,
    .describe = pmm_memory_describe,
    .find_event = pmm_memory_find_event,
    .step_event = pmm_memory_step_event,
    .describe_event = pmm_memory_describe_event,
    .check_event = pmm_memory_check_event,
    .open = pmm_memory_open,
    .close = free,
    .aim = pmm_memory_aim,
    .start = pmm_memory_start,
    .read = pmm_memory_read,
};

int pmm_memory_option(int option, PAPI_option_t *answer)
{
    PAPI_hw_info_t *hardware;
    int result;

    switch (option) {
    case PAPI_HWINFO:
        return answer ? pmm_hardware_record(&answer->hw_info) : PAPI_EINVAL;
    case PAPI_EXEINFO:
        return answer ? pmm_executable_record(&answer->exe_info) : PAPI_EINVAL;
    case PAPI_SHLIBINFO:
        return answer ? pmm_libraries_record(&answer->shlib_info) : PAPI_EINVAL;
    case PAPI_CLOCKRATE:
    case PAPI_MAX_CPUS:
        result = pmm_hardware_record(&hardware);
        if (result != PAPI_OK)
            return result;
        return option == PAPI_CLOCKRATE ? hardware->cpu_max_mhz : hardware->ncpu;
    default:
        return PAPI_ENOIMPL;
    }
}
