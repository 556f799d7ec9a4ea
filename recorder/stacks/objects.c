#include "recorder/stacks/objects.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/auxv.h>

typedef int (*object_visitor_t)(struct dl_phdr_info *, size_t, void *);

/* The linker sends all calls of dl_iterate_phdr here, those of our copy of the unwinder too. */
int __real_dl_iterate_phdr(object_visitor_t visit, void *context);
int __wrap_dl_iterate_phdr(object_visitor_t visit, void *context);

/* Without the later fields the unwinder does not use its cache, which counts on the loader's lock. */
#define BASIC_INFO_SIZE offsetof(struct dl_phdr_info, dlpi_adds)

/* Those that the program began with are never unloaded, so they can be visited without that lock. */
static struct dl_phdr_info first_objects[256];
static size_t first_object_count;

static bool forked;
static atomic_uint unlocked_walks;
static atomic_uint unloading;
static atomic_uint unloadings;

static int keep_first_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size, (void)context;
    memcpy(&first_objects[first_object_count++], info, BASIC_INFO_SIZE);
    return first_object_count == sizeof first_objects / sizeof *first_objects;
}

void note_first_objects(void)
{
    __real_dl_iterate_phdr(keep_first_object, NULL);
}

void note_fork_of_loader(void)
{
    forked = true;
    unlocked_walks = 0;
    unloading = 0;
}

void begin_unloading(void)
{
    unloading++;
    while (unlocked_walks > 0)
        sched_yield();
}

void end_unloading(void)
{
    unloadings++;
    /* It is 0 already if a destructor has forked. */
    for (unsigned count = unloading; count > 0 && !atomic_compare_exchange_weak(&unloading, &count, count - 1);)
        continue;
}

unsigned unloadings_so_far(void)
{
    return unloadings;
}

#ifdef __GLIBC__
/* The list that debuggers read. A library's headers are at its bias, unless it is prelinked or is the vDSO. */
static int walk_without_lock(object_visitor_t visit, void *context)
{
    int result = 0;

    for (const struct link_map *map = _r_debug.r_map; map && result == 0; map = map->l_next) {
        struct dl_phdr_info info = {.dlpi_addr = map->l_addr, .dlpi_name = map->l_name};
        const ElfW(Ehdr) *header = (const void *)map->l_addr;

        if (!map->l_prev) {
            info.dlpi_phdr = (const void *)getauxval(AT_PHDR);
            info.dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
        } else if (header && strchr(map->l_name, '/') && (uintptr_t)map->l_ld - map->l_addr < INT32_MAX &&
                   memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
            info.dlpi_phdr = (const void *)(map->l_addr + header->e_phoff);
            info.dlpi_phnum = header->e_phnum;
        }
        result = visit(&info, BASIC_INFO_SIZE, context);
    }
    return result;
}
#else /* musl frees its lock in a child. */
#define walk_without_lock __real_dl_iterate_phdr
#endif

int __wrap_dl_iterate_phdr(object_visitor_t visit, void *context)
{
    for (size_t i = 0; i < first_object_count; i++) {
        if (visit(&first_objects[i], BASIC_INFO_SIZE, context))
            return 1;
    }
    if (forked) {
        unlocked_walks++;
        bool is_safe = unloading == 0;
        int result = is_safe ? walk_without_lock(visit, context) : 0;
        unlocked_walks--;
        if (is_safe)
            return result;
    }
    return __real_dl_iterate_phdr(visit, context);
}

/* glibc 2.35 can do it without a lock, and its unwinder then takes none either. */
#ifdef DLFO_EH_SEGMENT_TYPE
bool find_code_object(uintptr_t address, struct code_object *object)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    *object = (struct code_object){(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end,
                                   found.dlfo_link_map->l_addr, found.dlfo_link_map->l_name};
    return true;
}
#else
struct object_search {
    uintptr_t address;
    struct code_object *found;
};

static int check_object(struct dl_phdr_info *info, size_t size, void *context)
{
    struct object_search *search = context;
    struct code_object object = {UINTPTR_MAX, 0, info->dlpi_addr, info->dlpi_name ? info->dlpi_name : ""};

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;

        if (info->dlpi_phdr[i].p_type != PT_LOAD)
            continue;
        object.start = start < object.start ? start : object.start;
        object.end = start + info->dlpi_phdr[i].p_memsz;
    }
    if (!holds_address(&object, search->address))
        return 0;
    *search->found = object;
    return 1;
}

bool find_code_object(uintptr_t address, struct code_object *object)
{
    return __wrap_dl_iterate_phdr(check_object, &(struct object_search){address, object}) != 0;
}
#endif
