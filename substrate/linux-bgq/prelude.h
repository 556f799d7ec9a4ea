/* Comes before each file of a build for the compute nodes. */
#ifndef SUBSTRATE_LINUX_BGQ_PRELUDE_H
#define SUBSTRATE_LINUX_BGQ_PRELUDE_H

/* Under Clang, driver V1R2M2 would make this `static inline`, which contradicts its own prototypes. */
#define __INLINE__ extern inline __attribute__((always_inline))

/* The C library has the call, but the kernel does not. clock.c answers it. */
#define clock_gettime pmm_bgq_clock_gettime

#endif
