/* How a process shares memory with the papi_mem_run processes that record it, without ever waiting for them.
 *
 * The usual way is the pool: one large sparse file that the recorder holds open. POOL_VARIABLE is PATH:INODE:KEY,
 * where the path leads through /proc to that descriptor. A process opens it, takes a slice and adds an entry. That
 * needs only open and mmap, which a seccomp filter leaves alone. Recorders inside one another use the outermost's.
 *
 * From a user or PID namespace the path is closed, so a process then sends a sealed memfd of its own to the abstract
 * datagram sockets that RECORDERS_VARIABLE lists as NAME:KEY, separated by spaces. Anyone can see a name, so the
 * message holds the key. */
#ifndef SUBSTRATE_LINUX_RECORDERS_H
#define SUBSTRATE_LINUX_RECORDERS_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define POOL_VARIABLE      "PAPIMEM_POOL"
#define RECORDERS_VARIABLE "PAPIMEM_RECORDERS"

/* Slices are whole units, which no page is larger than. The first units hold the head. */
enum { POOL_UNIT = 1 << 18, POOL_ENTRIES = 16384, POOL_HEAD_UNITS = 2 };

struct pool_entry {
    atomic_uint number; /* counts the entries from 1, and is written last */
    int32_t pid;
    uint32_t first_unit;
    uint32_t size;
    uint32_t key; /* of the innermost recorder */
};

struct pool_head {
    uint32_t unit_count;
    atomic_uint units_taken;
    atomic_uint entries_taken;
    atomic_uint inner_recorders;
    struct pool_entry entries[POOL_ENTRIES]; /* a ring */
};

/* Opens the pool that the environment names, and maps its head. */
int pmm_open_pool(int *descriptor, struct pool_head **head, uint32_t *key);

#endif
