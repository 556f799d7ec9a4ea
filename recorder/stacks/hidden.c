/* The allocator and the system calls that stand behind our replacements. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "recorder/stacks/objects.h"
#include "recorder/stacks/sampler.h"

static void free_first(void *block)
{
    if (block && find_hidden_functions())
        hidden.free(block);
}

struct hidden_functions hidden = {.free = free_first};

#define FIND(function, name) memcpy(&hidden.function, &(void *){dlsym(RTLD_NEXT, name)}, sizeof(void *))

/* The first call comes before there is a second thread, since starting one allocates. */
bool find_hidden_functions(void)
{
    static volatile enum { UNKNOWN, SEARCHING, FOUND } state;

    if (LIKELY(state != UNKNOWN))
        return state == FOUND;
    int saved_errno = errno;
    state = SEARCHING;
    FIND(malloc, "malloc");
    FIND(free, "free");
    FIND(calloc, "calloc");
    FIND(realloc, "realloc");
    FIND(posix_memalign, "posix_memalign");
    FIND(aligned_alloc, "aligned_alloc");
    FIND(memalign, "memalign");
    FIND(valloc, "valloc");
    FIND(malloc_usable_size, "malloc_usable_size");
#ifdef __GLIBC__
    FIND(pvalloc, "pvalloc");
    FIND(mmap, "mmap64");
#else
    FIND(mmap, "mmap");
#endif
    FIND(munmap, "munmap");
    FIND(mremap, "mremap");
    FIND(dlclose, "dlclose");
    state = FOUND;
    errno = saved_errno;
    return true;
}

static struct code_object allocator;
static bool allocator_is_libc;

void find_allocator(void)
{
    find_code_object((uintptr_t)hidden.malloc, &allocator);
    allocator_is_libc = holds_address(&allocator, (uintptr_t)strerror);
}

bool is_allocator_code(uintptr_t address)
{
    return !allocator_is_libc && holds_address(&allocator, address);
}

size_t footprint_of(void *block, size_t size)
{
    /* A wrapper that leaves malloc_usable_size to libc may hand out blocks that libc does not know. */
    if (!holds_address(&allocator, (uintptr_t)hidden.malloc_usable_size))
        return size;
    size_t usable = hidden.malloc_usable_size(block);
    return (usable > size ? usable : size) + (allocator_is_libc ? sizeof(size_t) : 0);
}

/* AddressSanitizer would refuse to start behind another library. */
const char *sanitizer_options(void) REPLACES("__asan_default_options");
const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}
