/* Counting the pages of a range one by one, from pagemap and move_pages. The cost is that of the range alone. */
#ifndef SUBSTRATE_LINUX_PAGES_H
#define SUBSTRATE_LINUX_PAGES_H

#include <stdbool.h>

#include "substrate/linux/nodes.h"

enum page_kind { PAGES_RESIDENT, PAGES_HUGE, PAGES_SWAPPED, PAGES_SHARED, PAGE_KINDS };

/* Bytes of each kind. What the kernel's interfaces leave open is in `maybe`. */
struct page_tally {
    long long sure[PAGE_KINDS];
    long long maybe[PAGE_KINDS];
    long long on_node[PAPIMEM_MAX_NODES]; /* as the node list is ordered; without pages whose node was not told */
};

struct page_reader;

/* Counts the kinds that `options` asks for, and nodes if they are given. */
int pmm_open_pages(pid_t pid, unsigned options, const struct node_list *nodes, struct page_reader **opened);
void pmm_close_pages(struct page_reader *reader);

/* Whether the kernel has PAGEMAP_SCAN, which is quicker than its other ways, and tells huge pages. */
bool pmm_can_scan(const struct page_reader *reader);

/* `range` lies within `mapping`. What follows it, up to `ahead`, will be asked for next. */
int pmm_count_pages(struct page_reader *reader, const papimem_mapping_t *mapping, papimem_range_t range, uint64_t ahead,
                    struct page_tally *tally);

/* The memory of a process that has ended, or called exec, reads as empty. Fails with ESRCH if it has by now. */
int pmm_confirm_pages(const struct page_reader *reader);

#endif
