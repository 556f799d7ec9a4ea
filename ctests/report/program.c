/* The analysis complains in the name of the utility that it is part of. */
#include "utils/cli.h"

const char cli_program[] = "test";
