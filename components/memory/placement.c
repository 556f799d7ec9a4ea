/* Placed blocks and their register. Never calls malloc: an instrumenter may have stopped the program inside it. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/error.h"
#include "components/cancellation.h"
#include "components/lock.h"
#include "substrate/substrate.h"

enum { BUCKET_BITS = 12, FIRST_RECORDS = 1024, MORE_RECORDS = 8192 };

struct block_record {
    void *block;
    size_t size;
    struct block_record *_Atomic next;
};

static struct lock lock;
static struct block_record *_Atomic buckets[1 << BUCKET_BITS];
static struct block_record *_Atomic spare;

/* The first records need no mapping, which might land in the very gap that the caller wants next. */
static struct block_record first_records[FIRST_RECORDS];
static struct block_record *fresh = first_records;
static atomic_size_t fresh_count = FIRST_RECORDS;

static struct block_record *_Atomic *bucket_of(const void *block)
{
    return &buckets[(uint64_t)(uintptr_t)block * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

static void push(struct block_record *_Atomic *list, struct block_record *record)
{
    record->next = *list;
    *list = record;
}

static struct block_record *new_record(void)
{
    struct block_record *record = spare;

    if (record) {
        spare = record->next;
        return record;
    }
    if (fresh_count == 0) {
        void *more = mmap(NULL, MORE_RECORDS * sizeof *fresh, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        if (more == MAP_FAILED)
            return NULL;
        fresh = more;
        fresh_count = MORE_RECORDS;
    }
    return &fresh[--fresh_count];
}

static bool enrol(void *block, size_t size)
{
    pmm_lock(&lock);
    struct block_record *record = new_record();
    if (record) {
        record->block = block;
        record->size = size;
        push(bucket_of(block), record);
    }
    pmm_unlock(&lock);
    return record;
}

/* The block's size, or 0 if it is not in the register. */
static size_t strike(const void *block)
{
    struct block_record *_Atomic *link = bucket_of(block);
    size_t size = 0;

    pmm_lock(&lock);
    while (*link && (*link)->block != block)
        link = &(*link)->next;
    struct block_record *record = *link;
    if (record) {
        size = record->size;
        *link = record->next;
        push(&spare, record);
    }
    pmm_unlock(&lock);
    return size;
}

int papimem_alloc_within(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block)
{
    uintptr_t below_page = (uintptr_t)sysconf(_SC_PAGESIZE) - 1;
    int saved_errno = errno;
    void *placed = NULL;

    if (!block || size == 0 || size > SIZE_MAX - below_page || low > high ||
        (permissions & ~(PAPIMEM_READ | PAPIMEM_WRITE | PAPIMEM_EXECUTE)))
        return pmm_result(PAPI_EINVAL);
    size = (size + below_page) & ~below_page;
    high &= ~below_page;
    if (low > high || high - low < size)
        return pmm_result(PAPI_ENOMEM);

    int cancellation = pmm_defer_cancellation();
    int result = pmm_substrate.place(size, (low + below_page) & ~below_page, high, permissions, &placed);
    pmm_allow_cancellation(cancellation);
    if (result != PAPI_OK)
        return pmm_result(result);
    if (!enrol(placed, size)) {
        munmap(placed, size);
        return pmm_result(PAPI_ENOMEM);
    }
    *block = placed;
    return pmm_result_keeping(PAPI_OK, saved_errno);
}

int papimem_free(void *block)
{
    size_t size = strike(block);

    if (size == 0)
        return pmm_result(PAPI_EINVAL);
    if (munmap(block, size) == 0)
        return PAPI_OK;
    /* To split a merged mapping can exceed the limit on their number. The block then lives on. */
    int result = pmm_errno_result();
    enrol(block, size);
    return pmm_result(result);
}
