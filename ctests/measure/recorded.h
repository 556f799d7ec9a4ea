#ifndef CTESTS_MEASURE_RECORDED_H
#define CTESTS_MEASURE_RECORDED_H

#include "components/memory/measure/steps.h"

enum { RECORDED_CURVES = 2 };

struct curve recorded_curve(int index);

#endif
