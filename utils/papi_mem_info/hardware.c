/* Getting the hardware's records, and the words for their constants. */
#include "utils/papi_mem_info/hardware.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "utils/cli.h"

static void require_hardware(int result)
{
    if (result < 0)
        cli_die(EXIT_FAILURE, "cannot read the hardware: %s",
                result == PAPI_ESYS ? strerror(errno) : PAPI_strerror(result));
}

const papimem_hierarchy_t *read_hierarchy(const char *folder, const char *name)
{
    const papimem_hierarchy_t *hierarchy;
    papimem_error_t error;

    if (!folder)
        require_hardware(papimem_get_hierarchy(&hierarchy));
    else if (papimem_replay_hierarchy(folder, &hierarchy, &error) != PAPI_OK)
        cli_die(EXIT_FAILURE, "cannot replay '%s': %s", name, error.text);
    return hierarchy;
}

const PAPI_hw_info_t *read_summary(void)
{
    PAPI_option_t answer;

    require_hardware(PAPI_library_init(PAPI_VER_CURRENT));
    require_hardware(PAPI_get_opt(PAPI_HWINFO, &answer));
    return answer.hw_info;
}

void capture_machine(const char *folder)
{
    papimem_error_t error;

    if (papimem_capture_hierarchy(folder, &error) != PAPI_OK)
        cli_die(EXIT_FAILURE, "cannot capture to '%s': %s", folder, error.text);
}

const char *type_name(int type)
{
    return type == PAPI_MH_TYPE_DATA ? "data" : type == PAPI_MH_TYPE_INST ? "instruction" : "unified";
}

const char *source_name(int source)
{
    static const char *const names[] = {
        [PAPIMEM_FROM_CPUID] = "cpuid",   [PAPIMEM_FROM_SYSFS] = "sysfs", [PAPIMEM_FROM_FIRMWARE] = "firmware",
        [PAPIMEM_FROM_SYSTEM] = "system", [PAPIMEM_FROM_TABLE] = "table",
    };
    return names[source];
}

const char *write_policy_name(int policy)
{
    return policy == PAPIMEM_WRITE_THROUGH ? "write-through" : policy == PAPIMEM_WRITE_BACK ? "write-back" : NULL;
}

const char *replacement_name(int policy)
{
    return policy == PAPIMEM_LRU ? "lru" : policy == PAPIMEM_PSEUDO_LRU ? "pseudo-lru" : NULL;
}

const char *accesses_name(int accesses)
{
    return accesses == PAPIMEM_LOADS_ONLY ? "loads" : accesses == PAPIMEM_STORES_ONLY ? "stores" : NULL;
}
