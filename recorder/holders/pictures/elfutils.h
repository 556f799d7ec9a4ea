/* elfutils is loaded when a file is first read: most jobs never need it, and it takes longer than a short one. */
#ifndef RECORDER_HOLDERS_PICTURES_ELFUTILS_H
#define RECORDER_HOLDERS_PICTURES_ELFUTILS_H

#include <elfutils/libdwfl.h>

#include "recorder/holders/pictures/code_file.h"

/* clang-format off */
#define ELFUTILS_CALLS(each)                                                                                    \
    each(dwfl_begin) each(dwfl_end) each(dwfl_report_elf) each(dwfl_report_end) each(dwfl_module_getelf)        \
    each(dwfl_standard_find_debuginfo) each(dwfl_module_getsymtab) each(dwfl_module_getsym_info)                \
    each(dwfl_module_getdwarf) each(elf_getphdrnum) each(gelf_getphdr) each(dwarf_nextcu) each(dwarf_offdie)    \
    each(dwarf_child) each(dwarf_siblingof) each(dwarf_tag) each(dwarf_ranges) each(dwarf_attr_integrate)       \
    each(dwarf_formstring) each(dwarf_formudata) each(dwarf_getsrc_die) each(dwarf_linesrc) each(dwarf_lineno)  \
    each(dwarf_getsrcfiles) each(dwarf_filesrc)
/* clang-format on */

#define AS_POINTER(name) __typeof__(name) *(name);
extern struct elfutils {
    ELFUTILS_CALLS(AS_POINTER)
} elfutils;

/* NULL if the file has been written to since it was opened, when reading it could fault. */
Dwfl_Module *module_of_file(const struct code_file *file);

#endif
