#ifndef CTESTS_MEASURE_RECORDED_H
#define CTESTS_MEASURE_RECORDED_H

#include "components/memory/measure/steps.h"

enum { RECORDED_CURVES = 3 };

struct curve recorded_curve(int index);

#endif
