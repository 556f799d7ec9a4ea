/* The measured latencies over the sizes that the hardware claims. */
#ifndef UTILS_PAPI_MEM_INFO_CHART_H
#define UTILS_PAPI_MEM_INFO_CHART_H

#include "papimem.h"
#include "papimem_measure.h"
#include "utils/papi_mem_info/svg.h"

enum { CHART_WIDTH = 560, CHART_HEIGHT = 320 };

/* The area is at least that large, and the curve has two points or more. */
void draw_chart(FILE *svg, const papimem_measurement_t *measurement, struct box_area area);

#endif
