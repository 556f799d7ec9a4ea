/* The facts are from the kernel's Documentation/admin-guide/mm/pagemap.rst and move_pages(2). mincore is of no use:
 * for a file it tells what is in the page cache, whether or not the process has it mapped. */
#include "substrate/linux/pages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "common/error.h"
#include "substrate/linux/keyed.h"
#include "substrate/linux/pagemap.h"
#include "substrate/linux/proc.h"
#include "substrate/linux/version.h"

/* A window holds the entries of the largest transparent huge page, which is 8,192 pages on arm64. */
enum { WINDOW_ENTRIES = 8192, SCANNED_RUNS = 512, QUESTIONS = 512 };

/* No machine with NUMA has a smaller page in hugetlbfs. */
enum { LEAST_HUGE_PAGE = 64 * 1024 };

/* Reading untouched memory maps the kernel's page of zeros, which is present but no part of the process. */
enum doubt { NO_DOUBT, ZEROS_OR_SHARED, ZEROS_OR_HUGE };

struct page_reader {
    int descriptor;
    pid_t thread; /* a live one */
    unsigned options;
    const struct node_list *nodes;
    uint64_t page;
    uint64_t huge_page; /* 0 until needed */
    bool can_scan;
    bool tells_exclusive;
    int result;

    const papimem_mapping_t *mapping;
    papimem_range_t range;
    struct page_tally *tally;

    papimem_range_t scanned; /* the addresses that `runs` describes */
    int run_count;
    int next_run;           /* those before it end at or below scanned.start */
    papimem_range_t window; /* the addresses that `entries` describes */
    uint64_t entries[WINDOW_ENTRIES];
    struct scanned_run runs[SCANNED_RUNS];

    /* Pages to ask move_pages about. */
    size_t question_count;
    uintptr_t addresses[QUESTIONS];
    int answers[QUESTIONS];
    struct {
        long long bytes;
        enum doubt doubt;
    } questions[QUESTIONS];
};

static uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static long long bytes_in_range(const struct page_reader *reader, uint64_t start, uint64_t end)
{
    start = start > reader->range.start ? start : reader->range.start;
    end = least(end, reader->range.end);
    return start < end ? (long long)(end - start) : 0;
}

static ssize_t read_entries(int descriptor, uint64_t first, uint64_t *entries, size_t count)
{
    ssize_t size;

    do
        size = pread(descriptor, entries, count * sizeof *entries, (off_t)(first * sizeof *entries));
    while (size < 0 && errno == EINTR);
    return size;
}

/* The entries from `start` to at least `needed_end`. If they must be read, it reads ahead towards `wanted_end`. */
static const uint64_t *entries_from(struct page_reader *reader, uint64_t start, uint64_t needed_end,
                                    uint64_t wanted_end)
{
    if (start < reader->window.start || needed_end > reader->window.end) {
        size_t count = (size_t)least((wanted_end - start + reader->page - 1) / reader->page, WINDOW_ENTRIES);
        ssize_t size = read_entries(reader->descriptor, start / reader->page, reader->entries, count);

        if (size < 0) {
            reader->result = pmm_errno_result();
            size = 0;
        }
        /* The file ends where the kernel's addresses begin, and [vsyscall] is among those. */
        memset((char *)reader->entries + size, 0, count * sizeof *reader->entries - (size_t)size);
        reader->window = (papimem_range_t){start, start + count * reader->page};
    }
    return reader->entries + (start - reader->window.start) / reader->page;
}

static uint64_t huge_page_size(struct page_reader *reader)
{
    long long size = USUAL_HUGE_PAGE;

    if (reader->huge_page)
        return reader->huge_page;
    struct keyed wanted = {"", &size};
    int result = pmm_read_keyed_file("/sys/kernel/mm/transparent_hugepage", "hpage_pmd_size", 1, &wanted, 1);
    if (result != PAPI_OK && errno != ENOENT)
        reader->result = result;
    reader->huge_page = least(size > 0 ? (uint64_t)size : USUAL_HUGE_PAGE, WINDOW_ENTRIES * reader->page);
    return reader->huge_page;
}

static void count_resident(struct page_reader *reader, long long bytes, bool exclusive)
{
    reader->tally->sure[PAGES_RESIDENT] += bytes;
    if (!exclusive)
        (reader->tells_exclusive ? reader->tally->sure : reader->tally->maybe)[PAGES_SHARED] += bytes;
}

/* The page of zeros gives EFAULT, and ENOENT on the oldest kernels. But Linux 6.1 to 6.5 answer the same for a page
 * that NUMA balancing has made inaccessible: ENOENT for a small one, EFAULT for a huge one. */
static bool means_zeros(const struct page_reader *reader, int answer, enum doubt doubt)
{
    return reader->tells_exclusive ? answer == -EFAULT && doubt == ZEROS_OR_SHARED : answer == -ENOENT;
}

static void take_answers(struct page_reader *reader)
{
    size_t count = reader->question_count;

    reader->question_count = 0;
    for (size_t i = 0; i < count; i++)
        reader->answers[i] = -ENOSYS;
    /* Without target nodes it moves nothing. Containers often refuse it, and the pages then go unanswered. */
    if (count > 0)
        syscall(SYS_move_pages, (long)reader->thread, (unsigned long)count, reader->addresses, NULL, reader->answers,
                0L);

    for (size_t i = 0; i < count; i++) {
        long long bytes = reader->questions[i].bytes;
        enum doubt doubt = reader->questions[i].doubt;
        int answer = reader->answers[i];
        int index = answer >= 0 && reader->nodes ? pmm_node_index(reader->nodes, answer) : -1;

        if (index >= 0)
            reader->tally->on_node[index] += bytes;
        if (doubt != NO_DOUBT && answer >= 0) {
            count_resident(reader, bytes, false);
        } else if (doubt != NO_DOUBT && !means_zeros(reader, answer, doubt)) {
            reader->tally->maybe[PAGES_RESIDENT] += bytes;
            reader->tally->maybe[PAGES_SHARED] += bytes;
        }
    }
}

static void ask_about(struct page_reader *reader, uint64_t address, long long bytes, enum doubt doubt)
{
    size_t next = reader->question_count++;

    reader->addresses[next] = (uintptr_t)address;
    reader->questions[next].bytes = bytes;
    reader->questions[next].doubt = doubt;
    if (reader->question_count == QUESTIONS)
        take_answers(reader);
}

/* Markers take the form of swapped pages, and that of userfaultfd cannot be told from one. */
static void count_swapped(struct page_reader *reader, uint64_t entry, long long bytes)
{
    uint64_t marks = reader->tells_exclusive ? entry : 0;

    if ((entry & ENTRY_SWAPPED) && !(marks & ENTRY_GUARD))
        (marks & ENTRY_WRITE_PROTECTED ? reader->tally->maybe : reader->tally->sure)[PAGES_SWAPPED] += bytes;
}

static void count_run(struct page_reader *reader, const struct scanned_run *run)
{
    bool present = run->categories & RUN_PRESENT;
    bool huge = present && (run->categories & RUN_HUGE);

    if (present)
        reader->tally->sure[PAGES_RESIDENT] += bytes_in_range(reader, run->start, run->end);
    if (huge)
        reader->tally->sure[PAGES_HUGE] += bytes_in_range(reader, run->start, run->end);

    if (reader->options & (present ? PAPIMEM_WITH_SHARED : PAPIMEM_WITH_SWAPPED)) {
        for (uint64_t at = run->start; at < run->end;) {
            const uint64_t *entry = entries_from(reader, at, at + reader->page, reader->range.end);
            for (uint64_t end = least(run->end, reader->window.end); at < end; at += reader->page, entry++) {
                if (!present)
                    count_swapped(reader, *entry, bytes_in_range(reader, at, at + reader->page));
                else if ((*entry & (ENTRY_PRESENT | ENTRY_EXCLUSIVE)) == ENTRY_PRESENT)
                    reader->tally->sure[PAGES_SHARED] += bytes_in_range(reader, at, at + reader->page);
            }
        }
    }
    if (present && reader->nodes) {
        uint64_t step = !huge ? reader->page : reader->mapping->inode ? LEAST_HUGE_PAGE : huge_page_size(reader);
        for (uint64_t at = run->start, end; at < run->end; at = end) {
            end = least((at | (step - 1)) + 1, run->end);
            ask_about(reader, at, bytes_in_range(reader, at, end), NO_DOUBT);
        }
    }
}

static bool scan(struct page_reader *reader, uint64_t start, uint64_t end)
{
    struct page_scan request = {
        .size = sizeof request,
        .start = start,
        .end = end,
        .runs = (uintptr_t)reader->runs,
        .run_count = SCANNED_RUNS,
        .inverted = RUN_OF_ZEROS,
        .all_of = RUN_OF_ZEROS,
        .any_of = RUN_PRESENT | RUN_SWAPPED,
        .returned = RUN_PRESENT | RUN_SWAPPED | RUN_HUGE,
    };
    int count = ioctl(reader->descriptor, PAGE_SCAN, &request);

    if (count < 0)
        return false;
    /* It stops early only for want of room. */
    reader->scanned = (papimem_range_t){start, count < SCANNED_RUNS ? end : reader->runs[count - 1].end};
    reader->run_count = count;
    reader->next_run = 0;
    return true;
}

/* Gives the address up to which it has counted. */
static uint64_t count_by_scan(struct page_reader *reader, uint64_t start, uint64_t end, uint64_t ahead)
{
    while (start < end && reader->result == PAPI_OK) {
        if ((start < reader->scanned.start || start >= reader->scanned.end) && !scan(reader, start, ahead))
            break;
        uint64_t stop = least(end, reader->scanned.end);
        for (; reader->next_run < reader->run_count && reader->runs[reader->next_run].start < stop;
             reader->next_run++) {
            const struct scanned_run *run = &reader->runs[reader->next_run];
            count_run(reader, &(struct scanned_run){run->start > start ? run->start : start, least(run->end, stop),
                                                    run->categories});
            if (run->end > stop)
                break;
        }
        reader->scanned.start = start = stop;
    }
    return start;
}

/* A huge page is aligned and wholly present. Root is also shown its frames, which must be aligned and in a row. */
static bool may_be_huge(struct page_reader *reader, uint64_t address)
{
    uint64_t size = huge_page_size(reader);
    uint64_t start = address & ~(size - 1);
    uint64_t count = size / reader->page;

    if (start < reader->mapping->start || reader->mapping->end - start < size)
        return false;
    uint64_t ahead = least(reader->mapping->end, ((reader->range.end - 1) | (size - 1)) + 1);
    const uint64_t *entries = entries_from(reader, start, start + size, ahead);
    uint64_t frame = entries[0] & ENTRY_FRAME;
    for (uint64_t i = 0; i < count; i++) {
        if (!(entries[i] & ENTRY_PRESENT) || (frame && (entries[i] & ENTRY_FRAME) != frame + i))
            return false;
    }
    return (frame & (count - 1)) == 0;
}

static void count_present(struct page_reader *reader, uint64_t address, uint64_t entry, bool huge)
{
    long long bytes = bytes_in_range(reader, address, address + reader->page);
    bool exclusive = reader->tells_exclusive && (entry & ENTRY_EXCLUSIVE);

    if (!exclusive && !((entry & ENTRY_FILE) && reader->mapping->inode)) {
        ask_about(reader, address, bytes, huge ? ZEROS_OR_HUGE : ZEROS_OR_SHARED);
        return;
    }
    count_resident(reader, bytes, exclusive);
    if (reader->nodes)
        ask_about(reader, address, bytes, NO_DOUBT);
}

static void count_by_entries(struct page_reader *reader, uint64_t start, uint64_t end)
{
    uint64_t block = huge_page_size(reader);

    while (start < end && reader->result == PAPI_OK) {
        uint64_t block_end = least(start | (block - 1), end - 1) + 1;
        bool huge = may_be_huge(reader, start);
        const uint64_t *entry = entries_from(reader, start, block_end, end);

        if (huge)
            reader->tally->maybe[PAGES_HUGE] += bytes_in_range(reader, start, block_end);
        for (; start < block_end; start += reader->page, entry++) {
            if (*entry & ENTRY_PRESENT)
                count_present(reader, start, *entry, huge);
            else if ((*entry & ENTRY_SWAPPED) && (reader->options & PAPIMEM_WITH_SWAPPED))
                count_swapped(reader, *entry, bytes_in_range(reader, start, start + reader->page));
        }
    }
}

int pmm_count_pages(struct page_reader *reader, const papimem_mapping_t *mapping, papimem_range_t range, uint64_t ahead,
                    struct page_tally *tally)
{
    uint64_t start = range.start & ~(reader->page - 1);
    uint64_t end = ((range.end - 1) | (reader->page - 1)) + 1;

    /* move_pages takes pointers of the caller's width. */
    if (end - 1 > UINTPTR_MAX)
        return pmm_system_failure(EOVERFLOW);
    memset(tally, 0, offsetof(struct page_tally, on_node));
    memset(tally->on_node, 0, reader->nodes ? (size_t)reader->nodes->count * sizeof *tally->on_node : 0);
    reader->mapping = mapping;
    reader->range = range;
    reader->tally = tally;
    if (reader->can_scan)
        start = count_by_scan(reader, start, end, ahead > end ? ahead & ~(reader->page - 1) : end);
    if (start < end)
        count_by_entries(reader, start, end);
    take_answers(reader);

    /* Swapped shared memory leaves no trace in the page tables. Its files, like some others, are on no device. */
    if ((reader->options & PAPIMEM_WITH_SWAPPED) && mapping->inode && mapping->device_major == 0)
        tally->maybe[PAGES_SWAPPED] =
            (long long)(range.end - range.start) - tally->sure[PAGES_RESIDENT] - tally->sure[PAGES_SWAPPED];
    return reader->result;
}

int pmm_confirm_pages(const struct page_reader *reader)
{
    uint64_t entry;
    ssize_t size = read_entries(reader->descriptor, 0, &entry, 1);

    return size > 0 ? PAPI_OK : pmm_system_failure(size == 0 ? ESRCH : errno);
}

static int open_pagemap(const char *path, struct proc_reader *file, void *context)
{
    struct page_reader *reader = context;
    const char *thread = strstr(path, "/task/");

    (void)file;
    reader->descriptor = pmm_open(path, 0);
    if (reader->descriptor < 0)
        return pmm_errno_result();
    int result = pmm_confirm_pages(reader);
    if (result != PAPI_OK)
        pmm_close(reader->descriptor);
    else if (thread)
        reader->thread = (pid_t)strtol(thread + strlen("/task/"), NULL, 10);
    return result;
}

static bool swap_is_empty(void)
{
    struct sysinfo system;

    return sysinfo(&system) == 0 && system.freeswap == system.totalswap;
}

int pmm_open_pages(pid_t pid, unsigned options, const struct node_list *nodes, struct page_reader **opened)
{
    struct page_reader *reader = malloc(sizeof *reader);

    if (!reader)
        return PAPI_ENOMEM;
    memset(reader, 0, offsetof(struct page_reader, entries));
    /* Memory checkers do not know that the ioctl writes there. */
    memset(reader->runs, 0, sizeof reader->runs);
    reader->question_count = 0;
    reader->thread = pid;
    reader->options = (options & PAPIMEM_WITH_SWAPPED) && swap_is_empty() ? options & ~PAPIMEM_WITH_SWAPPED : options;
    reader->nodes = nodes;
    reader->page = (uint64_t)getpagesize();

    int result = pmm_with_live_path(pid, &(struct proc_reader){.name = "pagemap"}, open_pagemap, reader);
    if (result != PAPI_OK) {
        free(reader);
        return result;
    }
    reader->can_scan = scan(reader, 0, reader->page);
    reader->tells_exclusive = reader->can_scan || kernel_is_at_least("4.2");
    *opened = reader;
    return PAPI_OK;
}

bool pmm_can_scan(const struct page_reader *reader)
{
    return reader->can_scan;
}

void pmm_close_pages(struct page_reader *reader)
{
    if (reader)
        pmm_close(reader->descriptor);
    free(reader);
}
