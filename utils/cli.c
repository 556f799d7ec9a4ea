#include "utils/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int option = getopt_long(argc, argv, letters, options, NULL);

    if (option == ':')
        cli_die(EXIT_USAGE, "option '%s' needs a value; see --help", argv[optind - 1]);
    if (option == '?' && strncmp(argv[optind - 1], "--", 2) == 0)
        cli_die(EXIT_USAGE, "unknown option '%s'; see --help", argv[optind - 1]);
    if (option == '?')
        cli_die(EXIT_USAGE, "unknown option '-%c'; see --help", optopt);
    return option;
}

int cli_finish(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    cli_complain("cannot write the output: %s", strerror(errno));
    return EXIT_FAILURE;
}
