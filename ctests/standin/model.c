#include "ctests/standin/model.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/conformance/faults.h"

#pragma weak call_fails
#pragma weak standin_adapt_mmap

static struct model mapped;
static struct model own;
static struct model child;
static char program_path[4096];
static uintptr_t heap_start;

bool standin_call_fails(void)
{
    return call_fails && call_fails();
}

static uintptr_t round_up(uintptr_t address)
{
    uintptr_t page = (uintptr_t)getpagesize();
    return (address + page - 1) / page * page;
}

uintptr_t page_start(const struct region *region)
{
    return region->start - region->start % (uintptr_t)getpagesize();
}

uintptr_t page_end(const struct region *region)
{
    return round_up(region->end);
}

size_t resident_bytes(const struct region *region)
{
    size_t size = page_end(region) - page_start(region);
    return region->protection & PROT_WRITE ? size : region->protection ? round_up(size / 2) : 0;
}

const struct region *region_at(const struct model *model, uint64_t address)
{
    for (const struct region *region = model->regions; region < model->regions + model->count; region++)
        if (page_start(region) <= address && address < page_end(region))
            return region;
    return NULL;
}

bool is_text(const struct region *region)
{
    return region->path && (region->protection & (PROT_EXEC | PROT_WRITE)) == PROT_EXEC;
}

unsigned access_flags(const struct region *region)
{
    return (region->protection & PROT_READ ? 4U : 0) | (region->protection & PROT_WRITE ? 2U : 0) |
           (region->protection & PROT_EXEC ? 1U : 0);
}

struct region region_of_kind(const struct model *model, enum region_kind kind)
{
    for (size_t i = 0; i < model->count; i++) {
        if (model->regions[i].kind == kind)
            return model->regions[i];
    }
    return (struct region){.kind = kind};
}

static void remove_at(struct model *model, size_t at)
{
    memmove(&model->regions[at], &model->regions[at + 1], (--model->count - at) * sizeof *model->regions);
}

/* Joins a mapping to like neighbours, as kernels do. */
static void insert(struct model *model, struct region region)
{
    struct region *regions = model->regions;
    size_t at = model->count++;

    if (model->count > MOST_REGIONS)
        abort();
    for (; at > 0 && regions[at - 1].start > region.start; at--)
        regions[at] = regions[at - 1];
    regions[at] = region;
    for (size_t i = at + 1; i > 0 && i >= at; i--) {
        if (i < model->count && regions[i].kind == MAPPED && regions[i - 1].kind == MAPPED &&
            regions[i - 1].end == regions[i].start && regions[i - 1].protection == regions[i].protection) {
            regions[i - 1].end = regions[i].end;
            remove_at(model, i);
        }
    }
}

static void forget(uintptr_t start, uintptr_t end)
{
    for (size_t i = mapped.count; i-- > 0;) {
        struct region below = mapped.regions[i];
        struct region above = below;

        if (below.start >= end || below.end <= start)
            continue;
        remove_at(&mapped, i);
        below.end = start;
        above.start = end;
        if (below.start < below.end)
            insert(&mapped, below);
        if (above.start < above.end)
            insert(&mapped, above);
    }
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    if (standin_adapt_mmap)
        standin_adapt_mmap(&addr, &flags);

    char *got = HOST(mmap)(addr, len, prot, flags, fd, offset);
    /* Older kernels and emulators take MAP_FIXED_NOREPLACE as a hint. */
    if (flags & MAP_FIXED_NOREPLACE && got != addr) {
        if (got != MAP_FAILED)
            HOST(munmap)(got, len);
        errno = ENOMEM;
        return MAP_FAILED;
    }
    if (got != MAP_FAILED) {
        struct region region = {(uintptr_t)got, round_up((uintptr_t)got + len), 0, prot, MAPPED, NULL};
        forget(region.start, region.end);
        insert(&mapped, region);
    }
    return got;
}

int munmap(void *addr, size_t len)
{
    forget((uintptr_t)addr, round_up((uintptr_t)addr + len));
    return HOST(munmap)(addr, len);
}

static bool is_vdso(const struct dl_phdr_info *info)
{
    return strncmp(info->dlpi_name, "linux-", 6) == 0;
}

struct iteration {
    int (*callback)(struct dl_phdr_info *, size_t, void *);
    void *data;
};

static int call_unless_vdso(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct iteration *iteration = context;
    return is_vdso(info) ? 0 : iteration->callback(info, size, iteration->data);
}

int dl_iterate_phdr(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data)
{
    return HOST(dl_iterate_phdr)(call_unless_vdso, &(struct iteration){callback, data});
}

static int add_segments(struct dl_phdr_info *info, size_t size, void *model)
{
    bool library = info->dlpi_name[0];

    (void)size;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        int protection =
            PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);

        if (segment->p_type == PT_LOAD)
            insert(model, (struct region){start, start + segment->p_memsz, segment->p_offset, protection,
                                          library ? LIBRARY : PROGRAM, library ? info->dlpi_name : program_path});
    }
    return 0;
}

static void survey(struct model *model)
{
    uintptr_t stack_end = round_up(getauxval(AT_RANDOM));
    uintptr_t heap_end = round_up((uintptr_t)sbrk(0));

    model->count = mapped.count;
    memcpy(model->regions, mapped.regions, mapped.count * sizeof *mapped.regions);
    dl_iterate_phdr(add_segments, model);
    insert(model, (struct region){stack_end - MODEL_STACK_SIZE, stack_end, 0, PROT_READ | PROT_WRITE, STACK, NULL});
    if (heap_end > heap_start)
        insert(model, (struct region){heap_start, heap_end, 0, PROT_READ | PROT_WRITE, HEAP, NULL});
}

static void before_fork(void)
{
    survey(&child);
}

__attribute__((constructor)) static void begin(void)
{
    heap_start = round_up((uintptr_t)sbrk(0));
    if (HOST(readlink)("/proc/self/exe", program_path, sizeof program_path - 1) < 0)
        abort();
    pthread_atfork(before_fork, NULL, NULL);
}

const struct model *model_of(pid_t pid)
{
    siginfo_t end = {.si_signo = 0};

    if (pid == getpid()) {
        own.pid = pid;
        survey(&own);
        return &own;
    }
    if (waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0)
        return NULL;
    child.pid = pid;
    child.zombie = end.si_pid == pid;
    return &child;
}
