/* The record behind PAPI_get_hardware_info. */
#include "components/lock.h"
#include "components/memory/memory.h"
#include "substrate/hardware/machine.h"
#include "substrate/substrate.h"

static struct once filled;
static PAPI_hw_info_t hardware;

static int fill(void)
{
    struct machine machine;

    pmm_begin_machine(&machine, REFERENCE_CPU);
    pmm_note_result(&machine.failure, pmm_substrate.hardware(&machine));
    int result = pmm_finish_machine(&machine);
    if (result == PAPI_OK)
        hardware = machine.summary;
    return result;
}

/* Once filled it is never written again, so a pointer to it outlasts PAPI_shutdown. */
int pmm_hardware_record(PAPI_hw_info_t **record)
{
    int result = pmm_once(&filled, fill);

    if (result == PAPI_OK)
        *record = &hardware;
    return result;
}
