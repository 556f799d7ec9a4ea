/* The stand-in for Blue Gene/Q's compute node kernel. */
#include "ctests/standin/linux-bgq/system.h"

#include <errno.h>
#include <hwi/include/bqc/A2_inlines.h>
#include <inttypes.h>
#include <spi/include/kernel/memory.h>
#include <spi/include/kernel/process.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "ctests/standin/proc.h"

/* Adds no terminator, and gives the offset after the line. */
static size_t overwrite(char *text, size_t offset, const char *line)
{
    while (*line)
        text[offset++] = *line++;
    return offset;
}

/* Anonymous mmaps have no lines of their own, and the file keeps the tail of any longer text before it. */
static ssize_t write_file(const struct model *model, const char *name, char *bytes)
{
    static const char devices[] = "ff0000000000000-ff0000040000000 rw-s 00000000 00:00 0 [mmio]\n";
    static char text[64 * 1024];
    static size_t longest;
    size_t size = 0;

    if (model->pid != getpid() || strcmp(name, "maps") != 0)
        return -ENOENT;
    for (const struct region *region = model->regions; region < model->regions + model->count; region++) {
        char line[256];
        const char *access = region->kind != PROGRAM ? "rwxp" : is_text(region) ? "r-xs" : "rw-p";

        if (region->kind == MAPPED)
            continue;
        snprintf(line, sizeof line, "%" PRIxPTR "-%" PRIxPTR " %s 00000000 00:00 0 %s\n", page_start(region),
                 page_end(region), access,
                 region->path           ? region->path
                 : region->kind == HEAP ? "[heap0]"
                                        : "[heap_and_stack]");
        size = overwrite(text, size, line);
    }
    size = overwrite(text, size, devices);
    longest = size > longest ? size : longest;
    memcpy(bytes, text, longest);
    return (ssize_t)longest;
}

const struct proc_system proc_system = {.has_self = true, .write_file = write_file};

/* Libraries and mmaps are carved from the heap. */
static uint64_t heap_size(void)
{
    const struct model *model = model_of(getpid());
    uint64_t size = 0;

    for (const struct region *region = model->regions; region < model->regions + model->count; region++)
        size += region->kind == PROGRAM || region->kind == STACK ? 0 : page_end(region) - page_start(region);
    return size;
}

int Kernel_GetMemorySize(enum KERNEL_MEMSIZETYPE type, uint64_t *size)
{
    static uint64_t highest;
    uint64_t heap = heap_size();
    bool main_thread_only =
        type == KERNEL_MEMSIZE_STACK || type == KERNEL_MEMSIZE_STACKAVAIL || type == KERNEL_MEMSIZE_HEAPAVAIL;

    if (standin_call_fails())
        return errno;
    if (main_thread_only && gettid() != getpid())
        return EINVAL;
    highest = heap > highest ? heap : highest;
    switch (type) {
    case KERNEL_MEMSIZE_HEAP:
        *size = heap;
        return 0;
    case KERNEL_MEMSIZE_HEAPMAX:
        *size = highest;
        return 0;
    case KERNEL_MEMSIZE_STACK:
    case KERNEL_MEMSIZE_ESTSTACK:
        *size = MODEL_STACK_SIZE;
        return 0;
    case KERNEL_MEMSIZE_HEAPAVAIL:
    case KERNEL_MEMSIZE_ESTHEAPAVAIL:
        *size = REGION_SIZE - MODEL_STACK_SIZE - heap;
        return 0;
    default:
        return EINVAL;
    }
}

int Kernel_GetPersonality(Personality_t *personality, size_t size)
{
    if (standin_call_fails() || size != sizeof *personality)
        return -1;
    *personality = (Personality_t){.Kernel_Config.FreqMHz = NODE_MHZ, .DDR_Config.DDRSizeMB = NODE_MIB};
    return 0;
}

uint64_t GetTimeBase(void)
{
    struct timespec now;

    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000) * NODE_MHZ;
}
