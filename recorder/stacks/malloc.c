/* The malloc family, mmap and dlclose, as the program sees them. */
#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/stacks/objects.h"
#include "recorder/stacks/sampler.h"

#define UNPACK(...) __VA_ARGS__

/* A function that returns a new block of `bytes`. */
#define ALLOCATES(name, parameters, arguments, bytes)                                                \
    static RARE void *sampled_##name(UNPACK parameters, struct call call)                            \
    {                                                                                                \
        return note_allocation(find_hidden_functions() ? hidden.name arguments : NULL, bytes, call); \
    }                                                                                                \
    void *our_##name parameters REPLACES(#name);                                                     \
    void *our_##name parameters                                                                      \
    {                                                                                                \
        if (goes_unsampled(bytes, THIS_CALL))                                                        \
            return hidden.name arguments;                                                            \
        return sampled_##name(UNPACK arguments, THIS_CALL);                                          \
    }

ALLOCATES(malloc, (size_t size), (size), size)
ALLOCATES(calloc, (size_t count, size_t size), (count, size), (count * size))
ALLOCATES(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATES(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATES(valloc, (size_t size), (size), size)
#ifdef __GLIBC__
ALLOCATES(pvalloc, (size_t size), (size), size)
#endif

int our_posix_memalign(void **block, size_t alignment, size_t size) REPLACES("posix_memalign");
int our_posix_memalign(void **block, size_t alignment, size_t size)
{
    if (goes_unsampled(size, THIS_CALL))
        return hidden.posix_memalign(block, alignment, size);
    int error = find_hidden_functions() ? hidden.posix_memalign(block, alignment, size) : ENOMEM;
    note_allocation(error ? NULL : *block, size, THIS_CALL);
    return error;
}

static RARE void sampled_free(void *block)
{
    note_release(block);
    hidden.free(block);
}

void our_free(void *block) REPLACES("free");
void our_free(void *block)
{
    if (may_be_sampled(block))
        sampled_free(block);
    else
        hidden.free(block);
}

static RARE void *sampled_realloc(void *block, size_t size, bool unsampled, struct call call)
{
    struct sample earlier = may_be_sampled(block) ? note_release(block) : (struct sample){0};
    void *moved = find_hidden_functions() ? hidden.realloc(block, size) : NULL;

    if (!moved && size > 0 && earlier.block.address)
        undo_release(&earlier);
    return unsampled ? moved : note_allocation(moved, size, call);
}

void *our_realloc(void *block, size_t size) REPLACES("realloc");
void *our_realloc(void *block, size_t size)
{
    bool unsampled = goes_unsampled(size, THIS_CALL);

    if (unsampled && !may_be_sampled(block))
        return hidden.realloc(block, size);
    return sampled_realloc(block, size, unsampled, THIS_CALL);
}

/* The recorder names shared memory, files and hugetlb by other means. */
static void *map(void *address, size_t size, int protection, int flags, int descriptor, off_t offset, struct call call)
{
    if (!find_hidden_functions()) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    void *start = hidden.mmap(address, size, protection, flags, descriptor, offset);
    if (start == MAP_FAILED || is_allocator_code(call.return_address))
        return start;
    if ((flags & (MAP_ANONYMOUS | MAP_SHARED | MAP_HUGETLB)) == MAP_ANONYMOUS)
        note_mapping(start, size, call);
    else if (flags & MAP_FIXED)
        note_unmapping(start, size);
    return start;
}

#ifdef __GLIBC__
typedef __off_t plain_offset_t;
#else
typedef off_t plain_offset_t;
#endif

void *our_mmap(void *address, size_t size, int protection, int flags, int file, plain_offset_t offset) REPLACES("mmap");
void *our_mmap(void *address, size_t size, int protection, int flags, int file, plain_offset_t offset)
{
    return map(address, size, protection, flags, file, offset, THIS_CALL);
}

void *our_mmap64(void *address, size_t size, int protection, int flags, int file, off_t offset) REPLACES("mmap64");
void *our_mmap64(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return map(address, size, protection, flags, file, offset, THIS_CALL);
}

int our_munmap(void *start, size_t size) REPLACES("munmap");
int our_munmap(void *start, size_t size)
{
    if (!find_hidden_functions())
        return (int)syscall(SYS_munmap, start, size);
    if (!is_allocator_code(THIS_CALL.return_address))
        note_unmapping(start, size);
    return hidden.munmap(start, size);
}

void *our_mremap(void *start, size_t size, size_t new_size, int flags, ...) REPLACES("mremap");
void *our_mremap(void *start, size_t size, size_t new_size, int flags, ...)
{
    enum { KEEPS_OLD_RANGE = 4 }; /* MREMAP_DONTUNMAP */
    va_list more;

    va_start(more, flags);
    void *target = flags & (MREMAP_FIXED | KEEPS_OLD_RANGE) ? va_arg(more, void *) : NULL;
    va_end(more);
    if (!find_hidden_functions())
        return (void *)syscall(SYS_mremap, start, size, new_size, flags, target);

    bool noted = !is_allocator_code(THIS_CALL.return_address) && note_unmapping(start, size);
    void *moved = hidden.mremap(start, size, new_size, flags, target);
    if (noted && (moved == MAP_FAILED || flags & KEEPS_OLD_RANGE))
        note_mapping(start, size, THIS_CALL);
    if (noted && moved != MAP_FAILED)
        note_mapping(moved, new_size, THIS_CALL);
    else if (moved != MAP_FAILED && flags & MREMAP_FIXED)
        note_unmapping(moved, new_size);
    return moved;
}

int our_dlclose(void *handle) REPLACES("dlclose");
int our_dlclose(void *handle)
{
    find_hidden_functions();
    begin_unloading();
    int result = hidden.dlclose(handle);
    end_unloading();
    return result;
}
