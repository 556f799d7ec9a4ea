#include "framework/init.h"

#include <stdatomic.h>

#include "papi.h"

static atomic_int init_level = PAPI_NOT_INITED;

int PAPI_is_initialized(void)
{
    return init_level;
}

void pmm_mark_initialized(int level)
{
    init_level |= level;
}

bool pmm_mark_shut_down(void)
{
    return atomic_exchange(&init_level, PAPI_NOT_INITED) != PAPI_NOT_INITED;
}
