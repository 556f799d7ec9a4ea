/* Dyninst's runtime-heap interface over papimem. Link with -lpapimem-rtheap. */
#ifndef PAPIMEM_RTHEAP_H
#define PAPIMEM_RTHEAP_H

#include <stddef.h>

/* Inside Dyninst's runtime the types are its own, whichever header comes first. */
#if (defined(os_linux) || defined(os_freebsd)) && defined(__has_include)
#if __has_include("dyninstAPI_RT/src/RTheap.h")
#include "dyninstAPI_RT/src/RTheap.h"
#endif
#endif

#define DYNINST_MAP_ENTRIES 1024

#ifdef __cplusplus
extern "C" {
#endif

#ifndef _RT_HEAP_H
typedef unsigned long Address;
typedef unsigned char RT_Boolean;

typedef struct {
    Address pr_vaddr;
    unsigned long pr_size;
} dyninstmm_t;
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Sizes must be multiples of it. */
extern int DYNINSTheap_align;
/* No block lies outside these. */
extern Address DYNINSTheap_loAddr;
extern Address DYNINSTheap_hiAddr;
/* For callers that map memory themselves. */
extern int DYNINSTheap_mmapFlags;

RT_Boolean DYNINSTheap_useMalloc(void *low, void *high);
int DYNINSTheap_mmapFdOpen(void);
void DYNINSTheap_mmapFdClose(int descriptor);

/* *map is the caller's array of DYNINST_MAP_ENTRIES. Returns 1 if all mappings fit, 0 if only the lowest did,
 * and -1, with *count untouched, on error. Safe in a signal handler. */
int DYNINSTgetMemoryMap(unsigned *count, dyninstmm_t **map);

/* Zeroed memory to read, write and execute, inside [low, high). Returns (void *)-1 for a size that is not
 * aligned, and NULL for any other failure. As in Dyninst, a size of 0 gives a block too, and on x86-64 a `low` of 0
 * prefers the second GiB. */
void *DYNINSTos_malloc(size_t size, void *low, void *high);

/* 0, for an unknown pointer too; -1 if the block could not be unmapped. */
int DYNINSTos_free(void *block);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
