/* A measurement as text, for a capture. doc/measure.md has the format. */
#ifndef COMPONENTS_MEMORY_MEASURE_RECORD_H
#define COMPONENTS_MEMORY_MEASURE_RECORD_H

#include <stdio.h>

#include "components/memory/measure/result.h"

#define MEASURED_FILE "measured.txt"

/* Errors stay in the stream's flag. */
void pmm_write_measurement(FILE *stream, const papimem_measurement_t *measurement);

/* NULL after recording a failure. */
const papimem_measurement_t *pmm_parse_measurement(const char *text, struct failure *failure);

#endif
