/* For the few changes in Linux that no call reveals. */
#ifndef SUBSTRATE_LINUX_VERSION_H
#define SUBSTRATE_LINUX_VERSION_H

#include <stdbool.h>
#include <string.h>
#include <sys/utsname.h>

static inline bool kernel_is_at_least(const char *release)
{
    struct utsname system;

    return uname(&system) == 0 && strverscmp(system.release, release) >= 0;
}

#endif
