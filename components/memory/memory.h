/* The memory component, as its hosts see it. It defines no PAPI_* name, as those are PAPI's own in one of them. */
#ifndef COMPONENTS_MEMORY_MEMORY_H
#define COMPONENTS_MEMORY_MEMORY_H

#include "papi.h"

/* All of PAPI_get_dmem_info. */
int pmm_dmem_record(PAPI_dmem_info_t *figures);

/* The records behind PAPI's other getters, filled by the component's init or else on first use. */
int pmm_hardware_record(PAPI_hw_info_t **record);
int pmm_executable_record(PAPI_exe_info_t **record);
int pmm_libraries_record(PAPI_shlib_info_t **record);

/* Answers PAPI_HWINFO, PAPI_EXEINFO, PAPI_SHLIBINFO, PAPI_CLOCKRATE and PAPI_MAX_CPUS as PAPI_get_opt does;
 * PAPI_ENOIMPL for any other option. */
int pmm_memory_option(int option, PAPI_option_t *answer);

/* Lets go of the calling thread's library list, and of the latest one. */
void pmm_release_libraries(void);

#endif
