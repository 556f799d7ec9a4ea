/* Native events: libpfm4's names, numbered in the order in which they are first met. */
#ifndef COMPONENTS_PERF_EVENT_NATIVES_H
#define COMPONENTS_PERF_EVENT_NATIVES_H

#include "components/perf_event/group.h"

struct outcome pmm_find_native(const char *name, int *event);
int pmm_step_native(int *event, enum event_step step);
int pmm_describe_native(int event, struct event_facts *facts);
struct outcome pmm_encode_native(int event, int domain, struct event_terms *terms);

/* Sets num_native_events and pmu_names. */
struct outcome pmm_count_natives(PAPI_component_info_t *info);
void pmm_forget_natives(void);

#endif
