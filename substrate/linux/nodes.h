/* The NUMA nodes that have memory, as a process sees them. */
#ifndef SUBSTRATE_LINUX_NODES_H
#define SUBSTRATE_LINUX_NODES_H

#include "papimem.h"

struct node_list {
    int count; /* PAPIMEM_UNKNOWN if sysfs is hidden, or there are too many */
    papimem_node_bytes_t nodes[PAPIMEM_MAX_NODES];
};

/* Sets each node's number and `local`, and 0 bytes. /sys is taken from below `root`, which is "" but in tests. */
int pmm_list_nodes(const char *root, pid_t pid, struct node_list *list);

/* Where a node is in the list, or -1. */
int pmm_node_index(const struct node_list *list, long long node);

#endif
