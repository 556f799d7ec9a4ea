/* The memory in which a process keeps its sampled allocations for papi_mem_run to read, also after its death.
 * Entry 0 of each array stands for none. An entry is complete before it is counted, and the reader trusts none. */
#ifndef RECORDER_STACKS_TABLE_H
#define RECORDER_STACKS_TABLE_H

#include <stdatomic.h>
#include <stdint.h>

#define STACK_TABLE_MAGIC "papistk1"

enum { TABLE_MODULES = 1024, TABLE_FRAMES = 1 << 18, TABLE_STACKS = 1 << 16, TABLE_BLOCKS = 1 << 18 };

/* A smaller block is taken to be resident: it shares its pages with its neighbours and with malloc's headers. */
enum { SMALLEST_WEIGHED_BLOCK = 8192 };

struct table_module {
    uint64_t inode; /* these three tell whether the file has been replaced; 0 if they could not be read */
    int64_t size;
    int64_t modified;
    char path[1000];
};

struct table_frame {
    uint32_t caller; /* lower than the frame's own number */
    uint32_t module;
    uint32_t offset; /* of the call, as an address in the module's file */
};

struct stack_bytes {
    int64_t allocated;
    int64_t resident; /* when the process last looked */
    int64_t unseen;   /* in blocks that it has not looked at yet */
};

struct table_stack {
    uint32_t frame;       /* the innermost */
    uint32_t peak_number; /* if it is not the table's, the stack has not changed since the peak */
    struct stack_bytes now;
    struct stack_bytes at_peak;
};

struct table_block {
    uint64_t address; /* 0 in a free entry */
    uint64_t size;
    uint64_t weight; /* the bytes of all the blocks that it stands for, with the allocator's overhead */
    uint32_t stack;
    uint32_t is_mapping; /* from mmap, not from malloc */
};

struct table_head {
    uint64_t address;        /* of the table in its process, which tells that no other program has been executed */
    int64_t peak_time;       /* nanoseconds of CLOCK_MONOTONIC */
    uint32_t peak_number;    /* rises at a new high of the resident bytes, before a release or a large block */
    uint32_t allocator_maps; /* malloc is not libc's, so any anonymous mapping may be its own */
    uint32_t has_exited;     /* and looked at all its blocks then */
    uint32_t module_count;
    uint32_t frame_count;
    uint32_t stack_count;
    uint32_t block_count;
    uint32_t large_changes; /* counts the large blocks that came or went */
};

struct stack_table {
    char magic[8];
    struct table_head head;
    struct table_module modules[TABLE_MODULES];
    struct table_frame frames[TABLE_FRAMES];
    struct table_stack stacks[TABLE_STACKS];
    struct table_block blocks[TABLE_BLOCKS];
};

#endif
