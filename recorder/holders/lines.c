#include "recorder/holders/lines.h"

#include <string.h>

bool begins(const char *text, const char *beginning)
{
    return strncmp(text, beginning, strlen(beginning)) == 0;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

bool is_runtime_library(const char *path)
{
    static const char *const beginnings[] = {
        "libc.so",    "libc-2.",     "libc.musl",   "ld-linux",    "ld-2.",        "ld-musl",           "ld64.so",
        "libpthread", "libdl.so",    "libstdc++",   "libc++",      "libgcc_s",     "libgfortran",       "libifcore",
        "libflang",   "libjemalloc", "libtcmalloc", "libmimalloc", "libtbbmalloc", "libpapimem-stacks",
    };

    for (size_t i = 0; i < sizeof beginnings / sizeof *beginnings; i++) {
        if (begins(base_name(path), beginnings[i]))
            return true;
    }
    return false;
}
