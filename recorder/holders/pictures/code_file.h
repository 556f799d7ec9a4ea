/* The symbols and source lines of programs and libraries. Addresses are those of the file. */
#ifndef RECORDER_HOLDERS_PICTURES_CODE_FILE_H
#define RECORDER_HOLDERS_PICTURES_CODE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "recorder/holders/peak_holders.h"

struct code_file;

/* Takes over the descriptor. NULL if it is no ELF file, or there is no elfutils. */
struct code_file *open_code_file(const char *path, int descriptor);
void close_code_file(struct code_file *file);

enum { LARGE_STATIC = 256 * 1024 };

/* A large object, or the writable data between such. */
struct static_range {
    uint64_t start; /* from where the file's first page is mapped */
    uint64_t end;
    char *name; /* or NULL */
};

/* In order. None unless the writable data is large. They last as long as the file. */
const struct static_range *static_ranges_of(struct code_file *file, size_t *count);

/* From malloc, or NULL. */
char *function_at(struct code_file *file, uint64_t address);

/* Called for each function that is inlined at an address, from depth 0 outwards, and for the one that they are in. */
typedef void (*source_visitor_t)(size_t index, size_t depth, const struct source_frame *source, void *context);
/* The addresses rise. */
void visit_sources(struct code_file *file, const uint64_t *addresses, size_t count, source_visitor_t visit,
                   void *context);

#endif
