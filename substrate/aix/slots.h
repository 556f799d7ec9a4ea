/* AIX's slots of the substrate table. */
#ifndef SUBSTRATE_AIX_SLOTS_H
#define SUBSTRATE_AIX_SLOTS_H

#include "substrate/substrate.h"

int pmm_aix_hardware(struct machine *machine);

int pmm_aix_process(pid_t pid, unsigned groups, papimem_process_t *process);

int pmm_aix_executable(PAPI_exe_info_t *executable);
/* Replaces the loader's name for the program with its real path, if that can be found. */
int pmm_aix_find_program(char name[PAPI_HUGE_STR_LEN]);
int pmm_aix_libraries(pid_t pid, const struct library_list *earlier, struct library_list *list);

int pmm_aix_mappings(pid_t pid, struct map_walk *walk);
int pmm_aix_place(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block);
int pmm_aix_residency(pid_t pid, struct residency_walk *walk);

#endif
