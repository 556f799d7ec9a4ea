/* What the utilities share: options and exit. */
#ifndef UTILS_CLI_H
#define UTILS_CLI_H

#include <getopt.h>

#include "common/cli/messages.h"

#define EXIT_USAGE 2

/* getopt_long, which exits with a complaint at a bad option. `letters` begins with ":" or "+:". */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The status to exit with: a failure, with a complaint, if any output to stdout was lost. */
int cli_finish(void);

#endif
