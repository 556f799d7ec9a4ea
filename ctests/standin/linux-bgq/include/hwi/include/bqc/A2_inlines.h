/* Stands in for the Blue Gene/Q driver's A2_inlines.h. */
#ifndef STANDIN_A2_INLINES_H
#define STANDIN_A2_INLINES_H

#include <stdint.h>

uint64_t GetTimeBase(void);

#endif
