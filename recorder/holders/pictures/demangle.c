#include "recorder/holders/pictures/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/holders/lines.h"

/* elfutils leaves this to the C++ library, which is there wherever C++ programs run. */
static char *demangle_cxx(const char *symbol)
{
    static char *(*demangle)(const char *, char *, size_t *, int *);
    static bool searched;

    if (!searched) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
        memcpy(&demangle, &(void *){library ? dlsym(library, "__cxa_demangle") : NULL}, sizeof demangle);
        searched = true;
    }
    return demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
}

/* Drops all that is in brackets, the result type and qualifiers. */
static void shorten_cxx(char *name)
{
    char *end = name;
    int depth = 0;
    bool in_operator = false;
    bool had_parameters = false;

    for (const char *next = name; *next; next++) {
        if (depth == 0 && begins(next, "(anonymous namespace)::")) {
            next += strlen("(anonymous namespace):");
        } else if (depth == 0 && begins(next, "operator") && (next == name || strchr(": ", next[-1]))) {
            const char *sign = next + strlen("operator");
            size_t length = (size_t)(sign - next) + (begins(sign, "()") ? 2 : strspn(sign, "<>=-[]"));

            memmove(end, next, length);
            end += length;
            next += length - 1;
            in_operator = *sign == ' ';
        } else if (strchr("<([", *next)) {
            had_parameters |= depth++ == 0 && *next == '(';
            in_operator = false;
        } else if (strchr(">)]", *next)) {
            depth -= depth > 0;
        } else if (depth == 0 && *next == ' ' && !in_operator) {
            if (had_parameters && !strchr(next, '('))
                break;
            if (begins(next, " const::"))
                next += strlen("const");
            else if (next[1] != '<')
                end = name;
        } else if (depth == 0) {
            *end++ = *next;
        }
    }
    *end = '\0';
}

/* `mark` is no shorter than two colons. */
static bool join_module(char *name, size_t prefix, const char *mark)
{
    char *middle = strstr(name + prefix, mark);

    if (!middle)
        return false;
    memmove(middle + 2, middle + strlen(mark), strlen(middle + strlen(mark)) + 1);
    middle[0] = middle[1] = ':';
    memmove(name, name + prefix, strlen(name + prefix) + 1);
    return true;
}

/* Flang writes _QMmodulePname: lower case, after capitals that tell what each part is. */
static char *demangle_flang(const char *symbol)
{
    char *name = cli_allocated(calloc(2, strlen(symbol)));
    char *end = name;

    for (symbol += strlen("_Q"); *symbol; symbol++) {
        if (*symbol < 'A' || *symbol > 'Z')
            *end++ = *symbol;
        else if (end > name && end[-1] != ':')
            end = stpcpy(end, "::");
    }
    return name;
}

char *plain_name(const char *symbol, bool has_fortran)
{
    char *name = cli_allocated(strdup(strcmp(symbol, "__BLNK__") == 0 ? "blank COMMON" : symbol));
    char *demangled = NULL;

    /* What follows is the compiler's or the linker's: .constprop.0, ._omp_fn.1, @GLIBC_2.17. */
    name[*name ? 1 + strcspn(name + 1, ".@") : 0] = '\0';
    if (begins(name, "_Z") && (demangled = demangle_cxx(name)))
        shorten_cxx(demangled);
    else if (begins(name, "_Q") && name[2] >= 'A' && name[2] <= 'Z')
        demangled = demangle_flang(name);
    if (demangled) {
        free(name);
        return demangled;
    }
    if (begins(name, "__") && join_module(name, 2, "_MOD_"))
        return name;
    size_t length = strlen(name);
    if (has_fortran && length > 1 && name[length - 1] == '_' && name[length - 2] != '_') {
        name[length - 1] = '\0';
        join_module(name, 0, "_mp_"); /* Intel's */
    }
    return name;
}
