/* Our own /proc files, kept open: opening costs more than reading, and descriptors may run out. Signal-safe. */
#ifndef SUBSTRATE_LINUX_KEPT_H
#define SUBSTRATE_LINUX_KEPT_H

#include <fcntl.h>

#include "substrate/linux/proc.h"

enum kept_file { KEPT_STATUS, KEPT_STATM, KEPT_MAPS, KEPT_FILES };

/* pmm_read_proc, through the kept descriptor when pid is 0. Sets the reader's name. */
int pmm_read_kept(pid_t pid, enum kept_file file, struct proc_reader *reader);

/* Opens the files that must outlast a shortage of descriptors. */
void pmm_keep_files(void);
/* Closes all, and keeps none until pmm_keep_files. */
void pmm_close_kept_files(void);

/* For others who keep descriptors. An emulator hands out a copy of some files, which lacks the signature. */
#define SIGNATURE_OF_PATHS (O_APPEND | O_DSYNC)
int pmm_open_above_stdio(const char *path, int signature);
bool pmm_has_signature(int descriptor, int signature);

#endif
