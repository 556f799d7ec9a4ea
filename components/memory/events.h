/* The event slots of the memory component; components/component.h describes them. */
#ifndef COMPONENTS_MEMORY_EVENTS_H
#define COMPONENTS_MEMORY_EVENTS_H

#include "components/component.h"

#define MEMORY_EVENT_PREFIX "memory:::"

void pmm_memory_describe(PAPI_component_info_t *info);
struct outcome pmm_memory_find_event(const char *name, int *event);
int pmm_memory_step_event(int *event, enum event_step step);
int pmm_memory_describe_event(int index, struct event_facts *facts);
struct outcome pmm_memory_check_event(int index, int domain);
struct outcome pmm_memory_open(const int *events, int count, int domain, void **counters);
struct outcome pmm_memory_aim(void *counters, struct target target);
struct outcome pmm_memory_start(void *counters);
struct outcome pmm_memory_read(void *counters, long long *values, enum after_reading then);

/* One event's figure as it stands, or PAPIMEM_UNKNOWN, for a host that keeps the starting counts itself. */
long long pmm_memory_figure(int index);

#endif
