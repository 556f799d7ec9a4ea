/* The sections about the hardware. */
#ifndef UTILS_PAPI_MEM_INFO_HARDWARE_H
#define UTILS_PAPI_MEM_INFO_HARDWARE_H

#include "common/json.h"
#include "papimem.h"

/* These three exit with a complaint if they fail. `folder` is the capture that the user calls `name`, or NULL for
 * this machine. */
const papimem_hierarchy_t *read_hierarchy(const char *folder, const char *name);
const PAPI_hw_info_t *read_summary(void);
void capture_machine(const char *folder);

void show_papi_layout(const PAPI_hw_info_t *summary);
void show_hardware_tables(const papimem_hierarchy_t *hierarchy);
void write_hardware_json(const papimem_hierarchy_t *hierarchy, struct json *json);

/* The words that the tables and the JSON share; NULL for what is not known. */
const char *type_name(int type);
const char *source_name(int source);
const char *write_policy_name(int policy);
const char *replacement_name(int policy);
const char *accesses_name(int accesses);

#endif
