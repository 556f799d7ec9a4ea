/* The compute node kernel's slots of the substrate table. */
#ifndef SUBSTRATE_LINUX_BGQ_SLOTS_H
#define SUBSTRATE_LINUX_BGQ_SLOTS_H

#include <unistd.h>

#include "substrate/maps/objects.h"

/* CNK answers for the caller alone. */
static inline bool pmm_is_caller(pid_t pid)
{
    return pid == 0 || pid == getpid();
}

/* Known from before main, and so signal-safe. */
const struct loaded_object *pmm_bgq_program(void);

int pmm_bgq_hardware(struct machine *machine);

int pmm_bgq_process(pid_t pid, unsigned groups, papimem_process_t *process);
int pmm_bgq_limit(pid_t pid, papimem_limit_t *limit);

int pmm_bgq_executable(PAPI_exe_info_t *executable);
int pmm_bgq_libraries(pid_t pid, const struct library_list *earlier, struct library_list *list);

int pmm_bgq_mappings(pid_t pid, struct map_walk *walk);

#endif
