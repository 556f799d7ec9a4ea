/* The stand-in for AIX. Its map lists loaded objects alone, as the examples in the procmap manual do. */
#include "ctests/standin/aix/system.h"

#include <errno.h>
#include <procinfo.h>
#include <string.h>
#include <sys/ldr.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <unistd.h>

#include "ctests/standin/proc.h"

const char *archive_member = "";
const char *first_argument;
bool in_standard_mode;

static bool is_data(const struct region *region)
{
    return region->path && (region->protection & PROT_WRITE);
}

/* Writes the path and the member's name, and gives their size. The loader has no path for the program. */
static size_t write_names(char *bytes, const struct region *region, bool for_loader)
{
    const char *path = region->path ? region->path : "/";
    char *end = stpcpy(stpcpy(bytes, region->kind == PROGRAM && for_loader ? strrchr(path, '/') + 1 : path) + 1,
                       region->kind == LIBRARY ? archive_member : "");
    return (size_t)(end + 1 - bytes);
}

static ssize_t write_map(const struct model *model, char *bytes)
{
    prmap_t *record = (prmap_t *)bytes;
    size_t size = (model->count + 2) * sizeof *record;

    memset(bytes, 0, size);
    *record++ = (prmap_t){.pr_size = 4096, .pr_mflags = MA_KERNTEXT | MA_READ | MA_EXEC};
    /* Backwards, since the records come in no order. */
    for (const struct region *region = model->regions + model->count; region-- > model->regions;) {
        if (!is_text(region) && !is_data(region))
            continue;
        *record++ = (prmap_t){.pr_size = region->end - region->start,
                              .pr_vaddr = (void *)region->start,
                              .pr_mflags = access_flags(region) | (region->kind == PROGRAM ? MA_MAINEXEC : 0),
                              .pr_pathoff = (uint32_t)size};
        size += write_names(bytes + size, region, false);
    }
    return (ssize_t)size;
}

static ssize_t write_file(const struct model *model, const char *name, char *bytes)
{
    struct region heap = region_of_kind(model, HEAP);
    struct region stack = region_of_kind(model, STACK);

    if (model->zombie || model->pid == strangers_pid)
        return model->zombie ? -ENOENT : -EACCES;
    if (strcmp(name, "map") == 0)
        return write_map(model, bytes);
    if (strcmp(name, "status") != 0)
        return -ENOENT;
    *(pstatus_t *)bytes = (pstatus_t){.pr_brkbase = (void *)heap.start,
                                      .pr_brksize = heap.end - heap.start,
                                      .pr_stkbase = (void *)stack.start,
                                      .pr_stksize = stack.end - stack.start};
    return sizeof(pstatus_t);
}

static const char *linked_file(const struct model *model, const char *name)
{
    return strcmp(name, "a.out") == 0 ? region_of_kind(model, PROGRAM).path : NULL;
}

const struct proc_system proc_system = {.write_file = write_file, .linked_file = linked_file};

/* At its worst: a hint counts for nothing. */
void standin_adapt_mmap(void **address, int *flags)
{
    if (!(*flags & MAP_FIXED))
        *address = NULL;
    else if (!in_standard_mode)
        *flags ^= MAP_FIXED | MAP_FIXED_NOREPLACE;
}

/* As its manual says, it answers only for what mmap has made. */
int mincore(char *start, size_t size, char *pages)
{
    const struct model *model = model_of(getpid());
    size_t page = (size_t)getpagesize();

    if (standin_call_fails())
        return -1;
    for (uintptr_t at = (uintptr_t)start; at < (uintptr_t)start + size; at += page) {
        const struct region *region = region_at(model, at);
        if (at % page != 0 || !region || region->kind != MAPPED) {
            errno = at % page != 0 ? EINVAL : ENOMEM;
            return -1;
        }
        /* The other bits are undefined. */
        *pages++ = (char)(0x7e | (at < region->start + resident_bytes(region)));
    }
    return 0;
}

int getargs(void *entry, int entry_size, char *arguments, int size)
{
    if (standin_call_fails())
        return -1;
    if (entry_size != sizeof(struct procentry64) || ((struct procentry64 *)entry)->pi_pid != getpid()) {
        errno = ESRCH;
        return -1;
    }
    strncpy(arguments, first_argument ? first_argument : program_invocation_name, (size_t)size);
    return 0;
}

int getprocs64(void *entries, int entry_size, void *files, int files_size, pid_t *cursor, int count)
{
    struct procentry64 *entry = entries;

    if (standin_call_fails())
        return -1;
    if (entry_size != sizeof *entry || files || files_size || count != 1) {
        errno = EINVAL;
        return -1;
    }
    /* In place of a process that is gone comes another. */
    const struct model *model = model_of(*cursor) ? model_of(*cursor) : model_of(getpid());
    *entry = (struct procentry64){.pi_pid = model->pid,
                                  .pi_state = model->zombie ? SZOMB : 0,
                                  .pi_majflt = MODEL_MAJOR_FAULTS,
                                  .pi_minflt = MODEL_MINOR_FAULTS};
    for (const struct region *region = model->regions; region < model->regions + model->count; region++) {
        if (region->protection & PROT_WRITE) {
            entry->pi_drss += resident_bytes(region) / 4096;
        } else if (region->kind == PROGRAM && is_text(region)) {
            entry->pi_trss += resident_bytes(region) / 4096;
            entry->pi_tsize += region->end - region->start;
        }
    }
    entry->pi_dvm = entry->pi_drss + PAGED_OUT / 4096;
    *cursor = model->pid + 1;
    return 1;
}

/* The record for an object whose text is `text`, with its names. */
static size_t write_module(const struct model *model, const struct region *text, char *bytes)
{
    struct ld_info module = {.ldinfo_textorg = (void *)text->start, .ldinfo_textsize = text->end - text->start};
    size_t head = offsetof(struct ld_info, ldinfo_filename);

    for (const struct region *data = text; data < model->regions + model->count && !module.ldinfo_dataorg; data++) {
        if (is_data(data) && data->path == text->path) {
            module.ldinfo_dataorg = (void *)data->start;
            module.ldinfo_datasize = data->end - data->start;
        }
    }
    module.ldinfo_next = (unsigned)(head + write_names(bytes + head, text, true) + 7) / 8 * 8;
    memcpy(bytes, &module, head);
    return module.ldinfo_next;
}

int loadquery(int request, void *buffer, unsigned size)
{
    static _Alignas(struct ld_info) char modules[LARGEST_PROC_FILE];
    const struct model *model = model_of(getpid());
    size_t used = 0;
    size_t last = 0;

    if (standin_call_fails())
        return -1;
    for (enum region_kind kind = PROGRAM; kind <= LIBRARY; kind++) {
        for (const struct region *region = model->regions + model->count; region-- > model->regions;) {
            if (region->kind == kind && is_text(region)) {
                last = used;
                used += write_module(model, region, modules + used);
            }
        }
    }
    ((struct ld_info *)(modules + last))->ldinfo_next = 0;
    if (request != L_GETINFO || used > size) {
        errno = request != L_GETINFO ? EINVAL : ENOMEM;
        return -1;
    }
    memcpy(buffer, modules, used);
    return 0;
}
