/* Solaris's slots of the substrate table. */
#ifndef SUBSTRATE_SOLARIS_SLOTS_H
#define SUBSTRATE_SOLARIS_SLOTS_H

#include "substrate/substrate.h"

int pmm_solaris_hardware(struct machine *machine);
int pmm_solaris_capture(struct capture *capture);

int pmm_solaris_process(pid_t pid, unsigned groups, papimem_process_t *process);

int pmm_solaris_executable(PAPI_exe_info_t *executable);
int pmm_solaris_libraries(pid_t pid, const struct library_list *earlier, struct library_list *list);

int pmm_solaris_mappings(pid_t pid, struct map_walk *walk);
int pmm_solaris_residency(pid_t pid, struct residency_walk *walk);

#endif
