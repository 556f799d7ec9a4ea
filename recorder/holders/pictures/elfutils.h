/* elfutils is loaded when it is first needed, since that takes longer than a short job. libelf serves while the job
 * runs. libdw, which may bring a dozen libraries with it, is loaded only for source lines at the end. */
#ifndef RECORDER_HOLDERS_PICTURES_ELFUTILS_H
#define RECORDER_HOLDERS_PICTURES_ELFUTILS_H

#include "recorder/holders/pictures/code_file.h"

/* For a list of calls: the members of a struct of pointers, and the terms of a test that fills one named `calls`. */
#define AS_POINTER(name) __typeof__(name) *(name);
#define AND_FOUND(name)  &&find_call(library, #name, &calls.name)

bool find_call(void *library, const char *name, void *pointer);

/* -1 if the file has been written to since it was opened. */
int descriptor_of_file(const struct code_file *file);
const char *path_of_file(const struct code_file *file);

#endif
