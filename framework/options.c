/* PAPI_get_opt and its kin. */
#include <stddef.h>

#include "components/memory/memory.h"
#include "framework/errors.h"
#include "framework/registry.h"

static int get_component_option(int option, PAPI_option_t *answer, int component)
{
    switch (option) {
    case PAPI_DEFDOM:
        return pmm_default_domain(component);
    case PAPI_DEFGRN:
        return pmm_components[component]->granularity;
    case PAPI_MAX_MPX_CTRS:
        return MOST_EVENTS;
    case PAPI_MAX_HWCTRS:
        return PAPI_get_component_info(component)->num_cntrs;
    case PAPI_COMPONENTINFO:
        if (!answer)
            return PAPI_EINVAL;
        answer->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component);
        return PAPI_OK;
    case PAPI_SHLIBINFO:
        return pmm_memory_option(option, answer);
    default:
        return PAPI_EINVAL;
    }
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *answer, int component)
{
    if (!pmm_is_component(component))
        return pmm_report_code(PAPI_ECMP);
    return pmm_report_code(PAPI_is_initialized() ? get_component_option(option, answer, component) : PAPI_ENOINIT);
}

int PAPI_get_opt(int option, PAPI_option_t *answer)
{
    if (option == PAPI_LIB_VERSION)
        return PAPI_VERSION;
    if (option == PAPI_DEBUG && answer) {
        answer->debug = (PAPI_debug_option_t){.level = pmm_debug_level()};
        return PAPI_OK;
    }
    if (!PAPI_is_initialized())
        return pmm_report_code(PAPI_ENOINIT);
    int result = pmm_memory_option(option, answer);
    return pmm_report_code(result == PAPI_ENOIMPL ? get_component_option(option, answer, 0) : result);
}

int PAPI_num_cmp_hwctrs(int component)
{
    return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(0);
}
