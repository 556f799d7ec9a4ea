/* The calls of papimem_hierarchy.h. */
#include <stdlib.h>

#include "components/cancellation.h"
#include "substrate/hardware/capture.h"
#include "substrate/substrate.h"

/* `folder` is NULL for this machine. */
static int build(const char *folder, const papimem_hierarchy_t **hierarchy, papimem_error_t *error)
{
    struct failure failure = {0};
    int cancellation = pmm_defer_cancellation();
    struct machine *machine = pmm_resize(&failure, NULL, 1, sizeof *machine);

    *hierarchy = NULL;
    if (machine) {
        pmm_begin_machine(machine, EVERY_CPU);
        if (folder)
            pmm_replay(folder, machine);
        else
            pmm_note_result(&machine->failure, pmm_substrate.hardware(machine));
        if (pmm_finish_machine(machine) == PAPI_OK) {
            *hierarchy = &machine->hierarchy;
        } else {
            failure = machine->failure;
            papimem_free_hierarchy(&machine->hierarchy);
        }
    }
    pmm_allow_cancellation(cancellation);
    return pmm_hand_over_failure(&failure, error);
}

int papimem_get_hierarchy(const papimem_hierarchy_t **hierarchy)
{
    return hierarchy ? build(NULL, hierarchy, NULL) : pmm_refuse_missing_argument(NULL);
}

int papimem_replay_hierarchy(const char *folder, const papimem_hierarchy_t **hierarchy, papimem_error_t *error)
{
    return folder && hierarchy ? build(folder, hierarchy, error) : pmm_refuse_missing_argument(error);
}

void papimem_free_hierarchy(const papimem_hierarchy_t *hierarchy)
{
    struct machine *machine = (struct machine *)hierarchy; /* its first member */

    if (machine)
        pmm_release_machine(machine);
    free(machine);
}

int papimem_capture_hierarchy(const char *folder, papimem_error_t *error)
{
    struct capture capture;

    if (!folder)
        return pmm_refuse_missing_argument(error);
    int cancellation = pmm_defer_cancellation();
    if (pmm_begin_capture(&capture, folder) == PAPI_OK)
        pmm_note_result(&capture.failure, pmm_substrate.capture(&capture));
    pmm_finish_capture(&capture);
    pmm_allow_cancellation(cancellation);
    return pmm_hand_over_failure(&capture.failure, error);
}
