/* What the tests of residency share: older kernels to play, the kernel's own figures, and memory of a known layout. */
#ifndef CTESTS_RESIDENCY_SUPPORT_H
#define CTESTS_RESIDENCY_SUPPORT_H

#include "ctests/support/child.h"
#include "papimem.h"

/* What the kernel seems to lack: PAGEMAP_SCAN and PROCMAP_QUERY; move_pages, as in a container; all since 3.10. */
enum { NO_IOCTLS = 1, NO_MOVE_PAGES = 2, LINUX_3_10 = 4 };
extern unsigned lacking;
bool kernel_scans(void);

/* Runs the cases on the kernel as it is, and as each of those. */
int run_on_each_kernel(const struct CMUnitTest *tests, size_t count);

#define NEEDS_OWN_PAGES unless_emulated("an emulator's addresses are not those of the kernel's page tables")

#define PAGE ((long long)getpagesize())
/* The size of a transparent huge page, or 0 if madvise gives none. */
long long huge_page_size(void);

/* Untouched private memory on small pages, aligned as asked, with a hole on either side. */
char *map_alone(long long size, long long alignment);

papimem_residency_t residency_of(pid_t pid, const void *start, long long size);

/* What smaps and numa_maps say of the mappings that begin in a range, read without the library's parsers. */
papimem_residency_t kernel_says(pid_t pid, uint64_t start, uint64_t end);
long long bytes_on(const papimem_residency_t *residency, int node);

/* `truth` may lack the nodes. A kernel as old as 3.10 need not tell what is shared. */
void assert_same_residency(const papimem_residency_t *got, const papimem_residency_t *truth);

/* What a page should count as. */
struct page_state {
    bool mapped;
    bool resident;
    bool huge;
    bool swapped;
    bool shared;
    int node; /* or -1 where it was not chosen */
};

/* Holds many unaligned ranges to the states of the pages, asked for one by one and all at once. The figures of
 * `may_be_unknown` options must be right or unknown. */
void assert_ranges_follow(pid_t pid, const char *memory, const struct page_state *states, long long pages,
                          unsigned may_be_unknown);

#endif
