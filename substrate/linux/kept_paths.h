/* The files behind the limit, kept open from one call to the next: to open one costs ten times as much as to read it.
 * Their contents are read anew each time. */
#ifndef SUBSTRATE_LINUX_KEPT_PATHS_H
#define SUBSTRATE_LINUX_KEPT_PATHS_H

#include "substrate/linux/keyed.h"

/* False if another thread has them, or none may be kept. Nobody waits. */
bool pmm_hold_paths(void);
/* pmm_read_keyed_file, for the holder. */
int pmm_read_kept_path(const char *folder, const char *name, long long unit, const struct keyed *wanted, size_t count);
/* Closes all, for the holder who finds that the paths now lead elsewhere. */
void pmm_forget_paths(void);
/* Closes those that were not read since pmm_hold_paths. */
void pmm_release_paths(void);

void pmm_allow_kept_paths(void);
/* Closes all, and keeps none until pmm_allow_kept_paths. */
void pmm_close_kept_paths(void);

#endif
