/* The section about what was measured. */
#ifndef UTILS_PAPI_MEM_INFO_MEASURED_H
#define UTILS_PAPI_MEM_INFO_MEASURED_H

#include "common/json.h"
#include "papimem.h"

/* These three exit with a complaint if they fail. */
const papimem_measurement_t *measure_machine(void);
void capture_measurement(const char *folder, const papimem_measurement_t *measurement);
/* NULL if the capture has none, unless it is `required`. `name` is what the user calls the capture. */
const papimem_measurement_t *replay_measurement(const char *folder, const char *name, bool required);

void show_measured_tables(const papimem_measurement_t *measurement);
void write_measured_json(const papimem_measurement_t *measurement, struct json *json);

#endif
