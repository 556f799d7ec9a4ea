/* The storage behind a papimem_measurement_t. */
#ifndef COMPONENTS_MEMORY_MEASURE_RESULT_H
#define COMPONENTS_MEMORY_MEASURE_RESULT_H

#include "components/memory/measure/steps.h"
#include "substrate/hardware/failure.h"

enum { MAX_LEVELS = MAX_STEPS + 1 };

#define UNKNOWN_SIZE      ((papimem_measured_size_t){.measured = PAPIMEM_UNKNOWN, .claimed = PAPIMEM_UNKNOWN})
#define UNKNOWN_BANDWIDTH ((papimem_bandwidth_t){PAPIMEM_UNKNOWN, PAPIMEM_UNKNOWN})

struct measure_result {
    papimem_measurement_t shown; /* first, so that it leads back here; it has the counts of levels, TLBs and paths */
    papimem_measured_level_t levels[MAX_LEVELS];
    papimem_measured_tlb_t tlbs[MAX_STEPS];
    papimem_measured_path_t *paths;
    struct curve curve;
    char kernel[16];
};

/* Both give NULL after recording a failure. */
struct measure_result *pmm_begin_result(struct failure *failure);
papimem_measured_path_t *pmm_add_path(struct measure_result *result, struct failure *failure);

/* Completes the public record; or, after a failure, frees it and gives NULL. */
const papimem_measurement_t *pmm_finish_result(struct measure_result *result, const struct failure *failure);

#endif
