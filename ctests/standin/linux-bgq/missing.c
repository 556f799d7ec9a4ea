/* Calls that the C library has and the compute node kernel lacks: those of the driver's
 * cnk/src/syscalls/unimplemented.cc that shared code might reach for, and the *at calls, which are past the end of its
 * table. */
#include <errno.h>

#undef clock_gettime

/* No header is included, so that one form serves for all. */
#define MISSING(call)   \
    int call(void);     \
    int call(void)      \
    {                   \
        errno = ENOSYS; \
        return -1;      \
    }

MISSING(clock_gettime)
MISSING(clock_getres)
MISSING(clock_nanosleep)
MISSING(faccessat)
MISSING(fchdir)
MISSING(fdatasync)
MISSING(fstatat)
MISSING(mincore)
MISSING(mkdirat)
MISSING(openat)
MISSING(readlinkat)
MISSING(renameat)
MISSING(unlinkat)
