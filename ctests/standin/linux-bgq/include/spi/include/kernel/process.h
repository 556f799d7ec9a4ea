/* Stands in for the Blue Gene/Q driver's process.h. No offset is claimed. */
#ifndef STANDIN_KERNEL_PROCESS_H
#define STANDIN_KERNEL_PROCESS_H

#include <hwi/include/common/compiler_support.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct {
        uint32_t FreqMHz;
    } Kernel_Config;
    struct {
        uint32_t DDRSizeMB;
    } DDR_Config;
} Personality_t;

/* 0 or -1. */
int Kernel_GetPersonality(Personality_t *personality, size_t size);

/* The driver declares it without __INLINE__ and defines it with. */
uint64_t Kernel_GetJobID(void);
__INLINE__ uint64_t Kernel_GetJobID(void)
{
    return 1;
}

#endif
