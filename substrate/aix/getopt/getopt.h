/* getopt_long for the utilities, as AIX's libc has none. Options are spelled in full. */
#ifndef SUBSTRATE_AIX_GETOPT_H
#define SUBSTRATE_AIX_GETOPT_H

#include <unistd.h>

enum { no_argument, required_argument };

struct option {
    const char *name;
    int has_arg;
    int *flag; /* NULL */
    int val;
};

int getopt_long(int argc, char **argv, const char *letters, const struct option *options, int *index);

#endif
