/* A run as the page's script takes it. Only script/data.js reads this, so the two change together. */
#ifndef UTILS_PAPI_MEM_REPORT_PAGE_DATA_H
#define UTILS_PAPI_MEM_REPORT_PAGE_DATA_H

#include "utils/papi_mem_report/views.h"

void put_page_data(struct json *json, const struct run *run);

#endif
