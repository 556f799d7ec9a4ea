/* The components of this build, and which of them are on. */
#ifndef FRAMEWORK_REGISTRY_H
#define FRAMEWORK_REGISTRY_H

#include "components/component.h"

enum { MOST_COMPONENTS = 8 };

extern const struct component *const pmm_components[];
extern const int pmm_component_count;

static inline bool pmm_is_component(int component)
{
    return component >= 0 && component < pmm_component_count;
}

void pmm_init_components(void);
void pmm_shut_down_components(void);

/* PAPI_ECMP_DISABLED unless the component's slots may be called. */
struct outcome pmm_component_state(int component);
int pmm_default_domain(int component);
/* A component has one granularity, and refuses any other. */
struct outcome pmm_check_granularity(int granularity, int component);

/* The index, or PAPI_ENOCMP. `name` need not be terminated. */
int pmm_find_component(const char *name, size_t length);

#endif
