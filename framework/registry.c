#include "framework/registry.h"

#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "components/lock.h"
#include "framework/errors.h"
#include "papimem.h"

/* Programs take the first to be the CPU's. */
const struct component *const pmm_components[] = {
#ifdef WITH_PERF_EVENT
    &pmm_perf_event_component,
#endif
    &pmm_memory_component,
};
enum { COMPONENTS = sizeof pmm_components / sizeof(const struct component *) };
_Static_assert(COMPONENTS <= (int)MOST_COMPONENTS, "raise MOST_COMPONENTS");
const int pmm_component_count = COMPONENTS;

static const char disabled_by_program[] = "the program disabled the component";

static struct component_state {
    atomic_bool unwanted;
    atomic_bool running;
    atomic_int domain;
    int init_result;
    bool named;
    bool described;
} states[COMPONENTS];

/* Apart from the states, so that init does not touch its pages. */
static PAPI_component_info_t infos[COMPONENTS];
static struct lock info_lock;

void pmm_init_components(void)
{
    for (int i = 0; i < COMPONENTS; i++) {
        struct component_state *state = &states[i];
        state->domain = PAPI_DOM_USER;
        state->init_result = state->unwanted || !pmm_components[i]->init ? PAPI_OK : pmm_components[i]->init();
        state->running = !state->unwanted && state->init_result == PAPI_OK;
    }
}

void pmm_shut_down_components(void)
{
    pmm_lock(&info_lock);
    for (int i = COMPONENTS; i-- > 0;) {
        if (atomic_exchange(&states[i].running, false))
            pmm_components[i]->shutdown();
        states[i].unwanted = states[i].named = states[i].described = false;
        states[i].init_result = PAPI_OK;
    }
    pmm_unlock(&info_lock);
}

struct outcome pmm_component_state(int component)
{
    if (states[component].running)
        return SUCCESS;
    return outcome(PAPI_ECMP_DISABLED, states[component].unwanted ? disabled_by_program : NULL);
}

int pmm_default_domain(int component)
{
    return states[component].domain;
}

struct outcome pmm_check_granularity(int granularity, int component)
{
    if (granularity == pmm_components[component]->granularity)
        return SUCCESS;
    return outcome(PAPI_EINVAL, "the component has no other granularity than its default");
}

int pmm_find_component(const char *name, size_t length)
{
    for (int i = 0; i < COMPONENTS; i++) {
        if (strncasecmp(name, pmm_components[i]->name, length) == 0 && !pmm_components[i]->name[length])
            return i;
    }
    return PAPI_ENOCMP;
}

static void name_component(int index)
{
    const struct component *component = pmm_components[index];
    PAPI_component_info_t *info = &infos[index];

    *info = (PAPI_component_info_t){
        .version = PAPIMEM_VERSION,
        .CmpIdx = index,
        .num_mpx_cntrs = MOST_EVENTS,
        .default_domain = PAPI_DOM_USER,
        .available_domains = PAPI_DOM_ALL,
        .default_granularity = component->granularity,
        .available_granularities = component->granularity,
    };
    pmm_copy_text(info->name, sizeof info->name, component->name);
    pmm_copy_text(info->short_name, sizeof info->short_name, component->name);
    pmm_copy_text(info->description, sizeof info->description, component->description);
    states[index].named = true;
}

static void describe_component(int index)
{
    struct component_state *state = &states[index];
    PAPI_component_info_t *info = &infos[index];

    name_component(index);
    info->disabled = state->unwanted ? PAPI_ECMP_DISABLED : state->init_result;
    if (state->running) {
        info->initialized = 1;
        info->default_domain = state->domain;
        pmm_components[index]->describe(info);
    }
    if (info->disabled && !*info->disabled_reason)
        pmm_copy_text(info->disabled_reason, sizeof info->disabled_reason,
                      state->unwanted ? disabled_by_program : PAPI_strerror(info->disabled));
    /* A shortage may pass. */
    state->described = info->disabled != PAPI_ESYS && info->disabled != PAPI_ENOMEM;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    if (!pmm_is_component(component))
        return NULL;
    pmm_lock(&info_lock);
    if (PAPI_is_initialized() && !states[component].described)
        describe_component(component);
    else if (!states[component].named)
        name_component(component);
    pmm_unlock(&info_lock);
    return &infos[component];
}

int PAPI_num_components(void)
{
    return COMPONENTS;
}

int PAPI_get_component_index(const char *name)
{
    return pmm_result(name ? pmm_find_component(name, strlen(name)) : PAPI_EINVAL);
}

int PAPI_disable_component(int component)
{
    /* PAPI's code for a library that is already initialized. */
    if (PAPI_is_initialized())
        return pmm_report(outcome(PAPI_ENOINIT, "disable components before calling it"));
    if (!pmm_is_component(component))
        return pmm_report_code(PAPI_ENOCMP);
    states[component].unwanted = true;
    return PAPI_OK;
}

int PAPI_disable_component_by_name(const char *name)
{
    return name ? PAPI_disable_component(PAPI_get_component_index(name)) : pmm_report_code(PAPI_EINVAL);
}

int PAPI_set_cmp_domain(int domain, int component)
{
    if (domain < PAPI_DOM_MIN || domain > PAPI_DOM_MAX)
        return pmm_report_code(PAPI_EINVAL);
    if (!PAPI_is_initialized())
        return pmm_report_code(PAPI_ENOINIT);
    if (!pmm_is_component(component))
        return pmm_report_code(PAPI_ENOCMP);
    /* Alone it would exclude everything. */
    if (domain == PAPI_DOM_OTHER)
        return pmm_report_code(PAPI_EINVAL_DOM);
    pmm_lock(&info_lock);
    states[component].domain = infos[component].default_domain = domain;
    pmm_unlock(&info_lock);
    return PAPI_OK;
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, 0);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    if (!PAPI_is_initialized())
        return pmm_report_code(PAPI_ENOINIT);
    if (!pmm_is_component(component))
        return pmm_report_code(PAPI_ENOCMP);
    return pmm_report(pmm_check_granularity(granularity, component));
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, 0);
}
