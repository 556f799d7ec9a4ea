/* Linux's slots of the substrate table. */
#ifndef SUBSTRATE_LINUX_SLOTS_H
#define SUBSTRATE_LINUX_SLOTS_H

#include "substrate/substrate.h"

int pmm_linux_hardware(struct machine *machine);
int pmm_linux_capture(struct capture *capture);

int pmm_linux_process(pid_t pid, unsigned groups, papimem_process_t *process);

int pmm_linux_limit(pid_t pid, papimem_limit_t *limit);
/* The same, with /proc and the cgroup mounts taken from below `root`. */
int pmm_linux_limit_below(const char *root, pid_t pid, papimem_limit_t *limit);

int pmm_linux_executable(PAPI_exe_info_t *executable);
struct loader_stamp pmm_linux_loader_stamp(void);
int pmm_linux_libraries(pid_t pid, const struct library_list *earlier, struct library_list *list);

int pmm_linux_mappings(pid_t pid, struct map_walk *walk);
int pmm_linux_residency(pid_t pid, struct residency_walk *walk);
int pmm_linux_place(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block);

int pmm_linux_share_with_recorders(size_t size, void **memory);
int pmm_linux_thread_id(void);
long long pmm_linux_past_peak_bound(long long *thread_faults);

#endif
