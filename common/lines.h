/* Reads the kernel's text files line by line, in the caller's buffer. Signal-safe, which stdio is not. */
#ifndef COMMON_LINES_H
#define COMMON_LINES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct lines {
    char *buffer;
    size_t size;
    int descriptor;
    bool streamed; /* set after pmm_lines_begin for a file that has no pread */
    size_t length; /* of the last line */
    bool cut;      /* the last line was longer than the buffer, and its rest is skipped */
    int error;     /* an errno value; 0 when the lines ended with the file */

    /* For a descriptor that others may read too. Their read makes the kernel write the text anew, so going on at
     * our offset would splice two texts: if *traffic is no longer quiet_traffic, the lines end with EAGAIN. */
    const atomic_uint *traffic;
    unsigned quiet_traffic;

    size_t start;
    size_t end;
    off_t offset;
};

#define LINES_IN(array) ((struct lines){.buffer = (array), .size = sizeof(array)})

/* Begins at the top of a file. The descriptor's own position is not used or moved, unless `streamed`. */
void pmm_lines_begin(struct lines *lines, int descriptor);

/* The next line without its newline, or NULL after the last. The caller may write to it. */
char *pmm_next_line(struct lines *lines);

/* A short cut past lines that do not begin with `initial`. It may stop early, but never skips one that does. */
void pmm_skip_towards(struct lines *lines, char initial);

/* PAPI_OK, or the code for the error that ended the lines, with errno set. */
int pmm_lines_result(const struct lines *lines);

/* open(2) for reading, closed on exec, and tried again if a signal interrupts it. */
int pmm_open(const char *path, int flags);
/* close(2) that keeps errno. */
void pmm_close(int descriptor);

#endif
