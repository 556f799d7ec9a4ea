/* The analysis complains in the name of the utility that it is part of. */
#include "common/cli/messages.h"

const char cli_program[] = "test";
