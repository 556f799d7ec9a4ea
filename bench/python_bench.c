/* The Python package against psutil, both in Debian's Python. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/bench.h"

static double time_statement(const char *statement)
{
    static const char script[] =
        "import sys, timeit, contextlib, psutil, papimem\n"
        "me = psutil.Process()\n"
        "print(min(timeit.repeat(sys.argv[1], number=2000, repeat=15, globals=globals())) / 2000)";

    return run_timing_command((const char *[]){"/usr/bin/python3", "-B", "-c", script, statement, NULL});
}

int main(void)
{
    char package[PATH_MAX];

    snprintf(package, sizeof package, "%s/python", getenv("BUILD") ? getenv("BUILD") : "build");
    require(setenv("PYTHONPATH", package, 1) == 0);
    print_row("Python: resident size", time_statement("papimem.resident()"), "psutil memory_info",
              time_statement("me.memory_info()"));
    print_row("Python: all process figures", time_statement("papimem.process()"), "splitting status in Python",
              time_statement("with open('/proc/self/status') as f: dict(line.split(':', 1) for line in f)"));
    print_row("Python: limit and headroom", time_statement("papimem.limit()"), "psutil, meminfo alone",
              time_statement("psutil.virtual_memory()"));
    print_row("Python: a region, not recorded", time_statement("with papimem.region('a'): pass"), "an empty with block",
              time_statement("with contextlib.nullcontext(): pass"));
    return 0;
}
