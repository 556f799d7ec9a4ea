/* The options of one event set: its domain, and whose events it counts. */
#ifndef FRAMEWORK_SET_OPTIONS_H
#define FRAMEWORK_SET_OPTIONS_H

#include "components/component.h"

/* As PAPI_get_opt and PAPI_set_opt. Both give PAPI_ENOIMPL for an option of another kind. */
int pmm_get_set_option(int option, PAPI_option_t *answer);
struct outcome pmm_change_set_option(int option, const PAPI_option_t *value);

#endif
