/* Apart from the other getters, since it needs no init: a static program that calls only this links little else.
 * The plugin links this file too. */
#include "components/memory/memory.h"

int PAPI_get_dmem_info(PAPI_dmem_info_t *figures)
{
    return pmm_dmem_record(figures);
}
