/* C++'s new and delete. jemalloc and tcmalloc have their own, which do not pass through malloc. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/stacks/objects.h"
#include "recorder/stacks/sampler.h"

#if __SIZEOF_SIZE_T__ == 8
#define SIZE "m"
#else
#define SIZE "j"
#endif
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

/* Each with its mangled name, and the number of word-sized arguments after the first. */
/* clang-format off */
#define NEW_OPERATORS(each)                                                                            \
    each(new_one, "_Znw" SIZE, 0) each(new_array, "_Zna" SIZE, 0)                                      \
    each(new_one_nothrow, "_Znw" SIZE NOTHROW, 1) each(new_array_nothrow, "_Zna" SIZE NOTHROW, 1)
#define ALIGNED_NEW_OPERATORS(each)                                                                    \
    each(new_aligned, "_Znw" SIZE ALIGNED, 1) each(new_aligned_array, "_Zna" SIZE ALIGNED, 1)          \
    each(new_aligned_nothrow, "_Znw" SIZE ALIGNED NOTHROW, 2)                                          \
    each(new_aligned_array_nothrow, "_Zna" SIZE ALIGNED NOTHROW, 2)
#define DELETE_OPERATORS(each)                                                                         \
    each(delete_one, "_ZdlPv", 0) each(delete_array, "_ZdaPv", 0)                                      \
    each(delete_sized, "_ZdlPv" SIZE, 1) each(delete_sized_array, "_ZdaPv" SIZE, 1)                    \
    each(delete_nothrow, "_ZdlPv" NOTHROW, 1) each(delete_array_nothrow, "_ZdaPv" NOTHROW, 1)          \
    each(delete_aligned, "_ZdlPv" ALIGNED, 1) each(delete_aligned_array, "_ZdaPv" ALIGNED, 1)          \
    each(delete_sized_aligned, "_ZdlPv" SIZE ALIGNED, 2)                                               \
    each(delete_sized_aligned_array, "_ZdaPv" SIZE ALIGNED, 2)                                         \
    each(delete_aligned_nothrow, "_ZdlPv" ALIGNED NOTHROW, 2)                                          \
    each(delete_aligned_array_nothrow, "_ZdaPv" ALIGNED NOTHROW, 2)
/* clang-format on */
#define OPERATORS(each) NEW_OPERATORS(each) ALIGNED_NEW_OPERATORS(each) DELETE_OPERATORS(each)

#define AS_NUMBER(name, symbol, more) name,
#define AS_SYMBOL(name, symbol, more) symbol,
enum operator_number { OPERATORS(AS_NUMBER) OPERATOR_COUNT };
static const char *const symbols[] = {OPERATORS(AS_SYMBOL)};

/* No ABI of Linux minds arguments that the function does not take. */
typedef void *(*new_t)(size_t, uintptr_t, uintptr_t);
typedef void (*delete_t)(void *, uintptr_t, uintptr_t);

static union definition {
    void *address; /* NULL in a C program, which may load C++ later, privately */
    new_t as_new;
    delete_t as_delete;
} definitions[OPERATOR_COUNT];

static _Atomic enum {
    UNKNOWN,
    BY_MALLOC,    /* they would call our malloc and free, so we save the detour and see the true caller */
    BY_ALLOCATOR, /* they are the allocator's */
    BY_OTHERS,    /* the program has its say, and we see what reaches malloc */
} served;
#define SERVED atomic_load_explicit(&served, memory_order_relaxed)

static bool is_our_code(uintptr_t address)
{
    struct code_object object;
    return find_code_object(address, &object) && holds_address(&object, (uintptr_t)is_our_code);
}

static bool is_ours(const char *symbol)
{
    return is_our_code((uintptr_t)dlsym(RTLD_DEFAULT, symbol));
}

static bool is_standard(void *definition)
{
    struct code_object object;
    return !definition || (find_code_object((uintptr_t)definition, &object) &&
                           (strstr(object.name, "/libstdc++.so") || strstr(object.name, "/libc++")));
}

/* At the latest before main, since dlsym clears the program's dlerror. */
__attribute__((constructor)) static RARE void find_operators(void)
{
    if (SERVED != UNKNOWN)
        return;
    int saved_errno = errno;
    bool by_malloc = find_hidden_functions() && is_ours("malloc") && is_ours("free");
    struct code_object allocator = {0};

    /* A search that fails is slow, and without the first there is none. */
    for (int i = 0; i < OPERATOR_COUNT && (i == 0 || definitions[0].address); i++) {
        definitions[i].address = dlsym(RTLD_NEXT, symbols[i]);
        by_malloc = by_malloc && is_ours(symbols[i]) && is_standard(definitions[i].address);
    }
    dlerror();
    find_code_object((uintptr_t)hidden.malloc, &allocator);
    served = by_malloc                                                      ? BY_MALLOC
             : holds_address(&allocator, (uintptr_t)definitions[0].address) ? BY_ALLOCATOR
                                                                            : BY_OTHERS;
    errno = saved_errno;
}

/* The definition that the caller would have had without us. */
static new_t private_definition(enum operator_number number, struct call call)
{
    /* Its new[] may jump to our new, which then seems to be called by us. */
    static _Thread_local __attribute__((tls_model("initial-exec"))) uintptr_t last_caller;
    struct code_object caller = {.name = ""};

    if (!is_our_code(call.return_address))
        last_caller = call.return_address;
    find_code_object(last_caller, &caller);
    const char *libraries[] = {caller.name, "libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        void *library = *libraries[i] ? dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
        union definition found = {library ? dlsym(library, symbols[number]) : NULL};

        if (library)
            hidden.dlclose(library);
        if (found.address && !is_our_code((uintptr_t)found.address))
            return found.as_new;
    }
    abort();
}

/* Only C++ can call the new-handler and throw. */
static RARE void *new_failed(enum operator_number number, size_t size, uintptr_t second, uintptr_t third,
                             struct call call)
{
    return (definitions[number].address ? definitions[number].as_new : private_definition(number, call))(size, second,
                                                                                                         third);
}

static RARE void *any_new(enum operator_number number, size_t size, uintptr_t second, uintptr_t third, struct call call)
{
    void *block = NULL;

    find_operators();
    if (definitions[number].address)
        return definitions[number].as_new(size, second, third);
    if (number < new_aligned)
        block = malloc(size ? size : 1);
    else if (posix_memalign(&block, second < sizeof block ? sizeof block : second, size ? size : 1) != 0)
        block = NULL;
    return block ? block : new_failed(number, size, second, third, call);
}

static RARE void *sampled_new(enum operator_number number, size_t size, uintptr_t second, uintptr_t third,
                              struct call call)
{
    if (SERVED == BY_ALLOCATOR)
        return note_allocation(definitions[number].as_new(size, second, third), size, call);
    void *block = note_allocation(hidden.malloc(size), size, call);
    return block ? block : new_failed(number, size, second, third, call);
}

static inline __attribute__((always_inline)) void *allocate(enum operator_number number, size_t size, uintptr_t second,
                                                            uintptr_t third, struct call call)
{
    if (SERVED == BY_MALLOC && number < new_aligned) {
        if (!goes_unsampled(size, call))
            return sampled_new(number, size, second, third, call);
        void *block = hidden.malloc(size);
        return LIKELY(block != NULL) ? block : new_failed(number, size, second, third, call);
    }
    if (SERVED != BY_ALLOCATOR || !definitions[number].address)
        return any_new(number, size, second, third, call);
    if (goes_unsampled(size, call))
        return definitions[number].as_new(size, second, third);
    return sampled_new(number, size, second, third, call);
}

static RARE void any_delete(enum operator_number number, void *block, uintptr_t second, uintptr_t third)
{
    find_operators();
    if (SERVED == BY_ALLOCATOR)
        note_release(block);
    if (SERVED != BY_MALLOC && definitions[number].address)
        definitions[number].as_delete(block, second, third);
    else
        free(block);
}

static inline void release(enum operator_number number, void *block, uintptr_t second, uintptr_t third)
{
    if (SERVED == BY_MALLOC && !may_be_sampled(block))
        hidden.free(block);
    else if (SERVED == BY_ALLOCATOR && !may_be_sampled(block) && definitions[number].address)
        definitions[number].as_delete(block, second, third);
    else
        any_delete(number, block, second, third);
}

#define PARAMETERS_0
#define PARAMETERS_1 , uintptr_t second
#define PARAMETERS_2 , uintptr_t second, uintptr_t third
#define ARGUMENTS_0  0, 0
#define ARGUMENTS_1  second, 0
#define ARGUMENTS_2  second, third

#define DEFINE_NEW(name, symbol, more)                                \
    void *our_##name(size_t size PARAMETERS_##more) REPLACES(symbol); \
    void *our_##name(size_t size PARAMETERS_##more)                   \
    {                                                                 \
        return allocate(name, size, ARGUMENTS_##more, THIS_CALL);     \
    }
#define DEFINE_DELETE(name, symbol, more)                            \
    void our_##name(void *block PARAMETERS_##more) REPLACES(symbol); \
    void our_##name(void *block PARAMETERS_##more)                   \
    {                                                                \
        release(name, block, ARGUMENTS_##more);                      \
    }

NEW_OPERATORS(DEFINE_NEW)
ALIGNED_NEW_OPERATORS(DEFINE_NEW)
DELETE_OPERATORS(DEFINE_DELETE)
