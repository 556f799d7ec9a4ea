#include "components/memory/measure/result.h"

#include <stdlib.h>

#include "common/array.h"

struct measure_result *pmm_begin_result(struct failure *failure)
{
    struct measure_result *result = pmm_resize(failure, NULL, 1, sizeof *result);

    if (result) {
        *result = (struct measure_result){0};
        result->shown.line_size = UNKNOWN_SIZE;
    }
    return result;
}

papimem_measured_path_t *pmm_add_path(struct measure_result *result, struct failure *failure)
{
    papimem_measured_path_t *path = pmm_extend(&result->paths, result->shown.path_count, sizeof *path);

    if (path)
        result->shown.path_count++;
    else
        pmm_fail(failure, PAPI_ENOMEM, "", "out of memory");
    return path;
}

const papimem_measurement_t *pmm_finish_result(struct measure_result *result, const struct failure *failure)
{
    if (!result || failure->result != PAPI_OK) {
        papimem_free_measurement((papimem_measurement_t *)result);
        return NULL;
    }

    papimem_measurement_t *shown = &result->shown;
    shown->kernel = result->kernel;
    shown->levels = result->levels;
    shown->tlbs = result->tlbs;
    shown->paths = result->paths;
    shown->curve = result->curve.points;
    shown->curve_count = result->curve.count;
    shown->noisy = shown->line_size.verdict == PAPIMEM_TOO_NOISY;
    for (size_t i = 0; i < shown->level_count; i++)
        shown->noisy |= result->levels[i].disturbed || result->levels[i].size.verdict == PAPIMEM_TOO_NOISY;
    for (size_t i = 0; i < shown->tlb_count; i++)
        shown->noisy |= result->tlbs[i].reach.verdict == PAPIMEM_TOO_NOISY;
    return shown;
}

void papimem_free_measurement(const papimem_measurement_t *measurement)
{
    struct measure_result *result = (struct measure_result *)measurement;

    if (result)
        free(result->paths);
    free(result);
}
