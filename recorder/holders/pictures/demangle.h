/* Symbols as their authors wrote them. */
#ifndef RECORDER_HOLDERS_PICTURES_DEMANGLE_H
#define RECORDER_HOLDERS_PICTURES_DEMANGLE_H

#include <stdbool.h>

/* From malloc. A C++ name loses its parameters and template arguments, and a Fortran module's is "module::name".
 * In a file that `has_fortran`, a last underscore is taken for the compiler's. */
char *plain_name(const char *symbol, bool has_fortran);

#endif
