/* What the writer and the reader of pictures agree on, beside the lines that doc/holders.md describes. */
#ifndef RECORDER_HOLDERS_LINES_H
#define RECORDER_HOLDERS_LINES_H

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "recorder/holders/peak_holders.h"

/* Recordings hold these numbers. */
enum picture_type {
    PICTURE_PLAIN,
    PICTURE_WITHOUT_SAMPLER, /* stacks were asked for */
    PICTURE_WITH_STACKS,
    /* In these two only the stacks are new, and the rest is as it was last measured. */
    PICTURE_OF_OWN_PEAK, /* which the process kept, as a block went or a large one came, or at its exit */
    PICTURE_AT_END,      /* it was killed, and its blocks may have been filled further than it knew */
};

/* The most functions that are inlined at one place. */
enum { MOST_INLINED = 64 };

bool begins(const char *text, const char *beginning);
const char *base_name(const char *path);

/* The C, C++ and Fortran libraries, the loader and allocators, whose frames tell a user nothing. */
bool is_runtime_library(const char *path);

#endif
