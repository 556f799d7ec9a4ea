/* Running prtconf, the one process that the library ever starts. */
#ifndef SUBSTRATE_SOLARIS_PRTCONF_H
#define SUBSTRATE_SOLARIS_PRTCONF_H

#include "substrate/hardware/failure.h"

/* The terminated output of `prtconf -pv`, for free(); or NULL, with the failure recorded. The caller holds
 * cancellation off. */
char *pmm_run_prtconf(struct failure *failure);

#endif
