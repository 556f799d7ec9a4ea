/* What illumos's sys/mman.h has beyond POSIX. Under _XOPEN_SOURCE, older releases do not declare meminfo itself. */
#include_next <sys/mman.h>

#define MEMINFO_VLGRP     (0x02 << 16)
#define MEMINFO_VPAGESIZE (0x03 << 16)
#define MAX_MEMINFO_CNT   256
