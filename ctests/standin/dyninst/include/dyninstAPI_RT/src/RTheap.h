/* Stands in for Dyninst's RTheap.h: its guard, and the types that rtheap.h also has. */
#ifndef _RT_HEAP_H /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define _RT_HEAP_H /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef unsigned long Address;
typedef unsigned char RT_Boolean;

typedef struct {
    Address pr_vaddr;
    unsigned long pr_size;
} dyninstmm_t;

int DYNINSTgetMemoryMap(unsigned *count, dyninstmm_t **map);

#endif
