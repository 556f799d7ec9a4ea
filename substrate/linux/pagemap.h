/* The kernel's layouts for /proc/PID/pagemap. No header has the entries' bits, and older ones lack the ioctl. */
#ifndef SUBSTRATE_LINUX_PAGEMAP_H
#define SUBSTRATE_LINUX_PAGEMAP_H

#include <stdint.h>
#include <sys/ioctl.h>

/* The file has one entry for each page. */
#define ENTRY_FRAME           ((1ULL << 55) - 1) /* 0 without CAP_SYS_ADMIN */
#define ENTRY_EXCLUSIVE       (1ULL << 56)       /* mapped once; Linux 4.2 */
#define ENTRY_WRITE_PROTECTED (1ULL << 57)       /* by userfaultfd; 5.13 */
#define ENTRY_GUARD           (1ULL << 58)       /* 6.15 */
#define ENTRY_FILE            (1ULL << 61)       /* of a file or of shared memory */
#define ENTRY_SWAPPED         (1ULL << 62)
#define ENTRY_PRESENT         (1ULL << 63)

/* PAGEMAP_SCAN, of Linux 6.7, gives runs of like pages. These are struct pm_scan_arg and struct page_region. */
struct page_scan {
    uint64_t size;
    uint64_t flags;
    uint64_t start;
    uint64_t end;
    uint64_t stopped_at;
    uint64_t runs;
    uint64_t run_count;
    uint64_t most_pages;
    uint64_t inverted; /* categories that must be absent, where all_of or any_of names them */
    uint64_t all_of;
    uint64_t any_of;
    uint64_t returned;
};

struct scanned_run {
    uint64_t start;
    uint64_t end;
    uint64_t categories;
};

#define PAGE_SCAN _IOWR('f', 16, struct page_scan)
enum { RUN_PRESENT = 1 << 3, RUN_SWAPPED = 1 << 4, RUN_OF_ZEROS = 1 << 5, RUN_HUGE = 1 << 6 };

/* sysfs tells the size of a transparent huge page from Linux 4.10. Before, it is a multiple of this. */
#if defined __x86_64__ || defined __i386__
enum { USUAL_HUGE_PAGE = 2 << 20 };
#else
enum { USUAL_HUGE_PAGE = 1 << 20 };
#endif

#endif
