#include "plugin/built_in/records.h"

#include <string.h>

/* PAPI's own headers, in the order that they need. */
#include "papi.h"
#include "papi_internal.h"
#include "papi_memory.h"
#include "papi_vector.h"

#include "components/lock.h"
#include "components/memory/memory.h"

/* The rest of the component is compiled with our papi.h, and hands these records over as they are. */
_Static_assert(PAPI_VERSION_MAJOR(PAPI_VERSION) == 7, "the memory component knows the records of PAPI 7 only");

static struct lock lock;
static int (*papis_update_libraries)(papi_mdi_t *);

/* PAPI_get_dmem_info needs no init. The priority puts this ahead of a program's own constructors. */
__attribute__((constructor(200))) static void take_over_figures(void)
{
    _papi_os_vector.get_dmem_info = pmm_dmem_record;
}

/* PAPI frees the list at shutdown, so it is a copy from PAPI's allocator. */
static int copy_libraries(PAPI_shlib_info_t *papis, const PAPI_shlib_info_t *ours)
{
    size_t size = (size_t)ours->count * sizeof *ours->map;

    /* PAPI has one list for all threads: leave it where it is for as long as it is right. */
    if (papis->count == ours->count && (size == 0 || memcmp(papis->map, ours->map, size) == 0))
        return PAPI_OK;
    PAPI_address_map_t *copy = size ? papi_malloc(size) : NULL;
    if (size && !copy)
        return PAPI_ENOMEM;
    if (copy)
        memcpy(copy, ours->map, size);
    PAPI_address_map_t *old = papis->map;
    *papis = (PAPI_shlib_info_t){copy, ours->count};
    if (old)
        papi_free(old);
    return PAPI_OK;
}

static int update_libraries(papi_mdi_t *system)
{
    PAPI_shlib_info_t *ours;
    int result = pmm_libraries_record(&ours);

    if (result != PAPI_OK)
        return result;
    pmm_lock(&lock);
    result = copy_libraries(&system->shlib_info, ours);
    pmm_unlock(&lock);
    return result;
}

/* The CPU's vendor, model and clock rate stay PAPI's, since its counters and timers are set up by them. */
static void copy_hardware(PAPI_hw_info_t *papis, const PAPI_hw_info_t *ours)
{
    papis->ncpu = ours->ncpu;
    papis->threads = ours->threads;
    papis->cores = ours->cores;
    papis->sockets = ours->sockets;
    papis->nnodes = ours->nnodes;
    papis->totalcpus = ours->totalcpus;
    papis->mem_hierarchy = ours->mem_hierarchy;
}

void pmm_take_over_records(void)
{
    PAPI_hw_info_t *hardware;
    PAPI_exe_info_t *executable;

    if (pmm_hardware_record(&hardware) == PAPI_OK)
        copy_hardware(&_papi_hwi_system_info.hw_info, hardware);
    if (pmm_executable_record(&executable) == PAPI_OK)
        _papi_hwi_system_info.exe_info = *executable;
    /* A forked child is initialized again without a shutdown. */
    if (_papi_os_vector.update_shlib_info != update_libraries)
        papis_update_libraries = _papi_os_vector.update_shlib_info;
    _papi_os_vector.update_shlib_info = update_libraries;
}

void pmm_give_back_records(void)
{
    if (papis_update_libraries)
        _papi_os_vector.update_shlib_info = papis_update_libraries;
}
