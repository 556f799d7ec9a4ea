/* An ELF object's text, data and bss, from its program headers. */
#ifndef SUBSTRATE_ELF_SEGMENTS_H
#define SUBSTRATE_ELF_SEGMENTS_H

#include <elf.h>

#include "substrate/maps/objects.h"

#if UINTPTR_MAX > 0xffffffff
typedef Elf64_Phdr elf_segment_t;
#else
typedef Elf32_Phdr elf_segment_t;
#endif

struct elf_object {
    struct loaded_object ranges;
    uintptr_t header;        /* where the start of its file is mapped */
    uintptr_t dynamic;       /* 0 if it has no dynamic section */
    uintptr_t solid_end;     /* up to here its segments leave no page free for anything else */
    uint64_t dynamic_offset; /* in its file */
    bool has_interpreter;
    bool narrow; /* of 32 bits; set by pmm_read_elf only */
};

/* `bias` is what the loader added to the addresses in the headers. */
struct elf_object pmm_describe_elf(const elf_segment_t *segments, size_t count, uintptr_t bias);

/* Copies bytes from `offset` in an object's file, or returns false. */
typedef bool (*elf_reader_t)(void *context, uint64_t offset, void *bytes, size_t size);

/* An elf_reader_t over a descriptor, in which the object begins at `start`. */
struct elf_file {
    int descriptor;
    uint64_t start;
    int error; /* errno, if a read failed for another reason than that the bytes are not there */
};
bool pmm_read_elf_file(void *context, uint64_t offset, void *bytes, size_t size);

/* Describes an object of either word size whose file begins at `header`. False if it is none. */
bool pmm_read_elf(elf_reader_t read, void *context, uintptr_t header, struct elf_object *object);

/* Linkers give a DT_DEBUG entry to programs and not to libraries, and the loader fills in that of the one it runs.
 * `offset` is where the reader has the object's dynamic section. */
enum debug_entry { NO_DEBUG_ENTRY, EMPTY_DEBUG_ENTRY, FILLED_DEBUG_ENTRY };
enum debug_entry pmm_read_debug_entry(elf_reader_t read, void *context, const struct elf_object *object,
                                      uint64_t offset);

#endif
