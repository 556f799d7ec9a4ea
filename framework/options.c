/* PAPI_get_opt, PAPI_set_opt and their kin. */
#include <stddef.h>

#include "components/memory/memory.h"
#include "framework/errors.h"
#include "framework/registry.h"
#include "framework/set_options.h"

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
        answer->debug = pmm_debug_option();
        return PAPI_OK;
    }
    if (!PAPI_is_initialized())
        return pmm_report_code(PAPI_ENOINIT);
    int result = pmm_memory_option(option, answer);
    if (result == PAPI_ENOIMPL)
        result = pmm_get_set_option(option, answer);
    return pmm_report_code(result == PAPI_ENOIMPL ? get_component_option(option, answer, 0) : result);
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    if (option != PAPI_DEBUG && !PAPI_is_initialized())
        return pmm_report_code(PAPI_ENOINIT);
    if (!value)
        return pmm_report_code(PAPI_EINVAL);
    if (option == PAPI_DEBUG)
        return pmm_set_debug_option(value->debug);
    if (option == PAPI_DEFDOM)
        return PAPI_set_cmp_domain(value->defdomain.domain, value->defdomain.def_cidx);
    if (option == PAPI_DEFGRN)
        return PAPI_set_cmp_granularity(value->defgranularity.granularity, value->defgranularity.def_cidx);
    struct outcome changed = pmm_change_set_option(option, value);
    return pmm_report(changed.code == PAPI_ENOIMPL ? outcome(PAPI_EINVAL, "papimem does not have that option")
                                                   : changed);
}

int PAPI_attach(int set, unsigned long thread)
{
    return PAPI_set_opt(PAPI_ATTACH, &(PAPI_option_t){.attach = {set, thread}});
}

int PAPI_detach(int set)
{
    return PAPI_set_opt(PAPI_DETACH, &(PAPI_option_t){.attach = {.eventset = set}});
}

int PAPI_num_cmp_hwctrs(int component)
{
    return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(0);
}
