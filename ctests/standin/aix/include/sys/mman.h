/* What AIX's sys/mman.h has beyond POSIX. */
#include_next <sys/mman.h>

/* glibc's takes other types. */
#define mincore standin_mincore
int standin_mincore(char *start, size_t size, char *pages);
