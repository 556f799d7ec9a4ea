/* Another process's libraries: the ELF files whose text it has mapped for execution. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "substrate/linux/libraries.h"
#include "substrate/linux/proc.h"
#include "substrate/linux/slots.h"

struct census {
    pid_t pid;
    struct object_set *set;
    int memory;                  /* the process's mem, or -1: Yama allows it only to a debugger */
    char program[PATH_MAX];      /* "" if ld.so started it: the kernel then takes the loader for the program */
    struct elf_object candidate; /* the last file that began, until its text shows up */
    uint64_t candidate_inode;
    bool candidate_is_program;
    struct map_walk walk;
    int result;
};

static bool is_the_program(const struct census *census, struct elf_file *image, const struct elf_object *object)
{
    bool in_memory = image->descriptor == census->memory;
    uint64_t offset = in_memory ? object->dynamic - object->header : object->dynamic_offset;

    return pmm_read_debug_entry(pmm_read_elf_file, image, object, offset) ==
           (in_memory ? FILLED_DEBUG_ENTRY : EMPTY_DEBUG_ENTRY);
}

static bool read_header(struct census *census, const papimem_mapping_t *mapping, struct elf_object *object)
{
    struct elf_file image = {.descriptor = census->memory, .start = mapping->start};
    char path[sizeof(struct proc_path) + MAPS_BUFFER_SIZE];
    struct stat status;

    if (census->memory < 0) {
        snprintf(path, sizeof path, "%s%s", pmm_proc_path(census->pid, "root").text, mapping->name);
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino != mapping->inode)
            return false;
        image = (struct elf_file){.descriptor = pmm_open(path, O_NONBLOCK)};
        image.error = image.descriptor < 0 ? errno : 0;
    }
    bool found = !image.error && pmm_read_elf(pmm_read_elf_file, &image, (uintptr_t)mapping->start, object);
    census->candidate_is_program = found && !census->program[0] && is_the_program(census, &image, object);
    if (image.error)
        census->result = pmm_system_failure(image.error);
    if (image.descriptor != census->memory)
        pmm_close(image.descriptor);
    return found;
}

static int consider(const papimem_mapping_t *mapping, void *context)
{
    struct census *census = context;
    const struct loaded_object *ranges = &census->candidate.ranges;

    if (mapping->name[0] != '/' || (mapping->flags & PAPIMEM_SHARED) || strcmp(mapping->name, census->program) == 0)
        return 0;
    /* A small library has all its segments at offset 0. */
    bool inside = mapping->inode == census->candidate_inode &&
                  (mapping->start < ranges->text_end || mapping->start < ranges->data_end);
    if (!inside && mapping->offset == 0 && (mapping->flags & PAPIMEM_READ) && strncmp(mapping->name, "/dev/", 5) != 0)
        census->candidate_inode = read_header(census, mapping, &census->candidate) ? mapping->inode : 0;

    /* A library of pure data has no text to wait for. */
    uint64_t proof = ranges->text_end ? ranges->text_start : ranges->data_start;
    if (census->result == PAPI_OK && mapping->inode == census->candidate_inode && mapping->start <= proof &&
        proof < mapping->end && (!ranges->text_end || (mapping->flags & PAPIMEM_EXECUTE))) {
        census->result = census->candidate_is_program ? PAPI_OK : pmm_add_object(census->set, ranges);
        if (census->candidate.solid_end > census->walk.from)
            census->walk.from = census->candidate.solid_end;
    }
    return census->result != PAPI_OK;
}

/* The link is dead once the main thread is, so this asks whichever thread is alive. */
static int find_program(const char *path, struct proc_reader *reader, void *context)
{
    struct census *census = context;

    (void)reader;
    if (readlink(path, census->program, sizeof census->program - 1) < 0)
        return pmm_system_failure(errno == ENOENT ? ESRCH : errno);

    struct elf_file file = {.descriptor = pmm_open(path, 0)};
    struct elf_object object;
    if (file.descriptor < 0)
        return pmm_system_failure(errno == ENOENT ? ESRCH : errno);
    if (pmm_read_elf(pmm_read_elf_file, &file, 0, &object) && object.dynamic && !object.has_interpreter &&
        pmm_read_debug_entry(pmm_read_elf_file, &file, &object, object.dynamic_offset) == NO_DEBUG_ENTRY)
        census->program[0] = '\0';
    pmm_close(file.descriptor);
    return file.error ? pmm_system_failure(file.error) : PAPI_OK;
}

static int open_memory(const char *path, struct proc_reader *reader, void *context)
{
    struct census *census = context;

    (void)reader;
    int memory = pmm_open(path, 0);
    if (memory < 0)
        return pmm_errno_result();
    /* Older kernels open that of an ended thread too. It reads as empty, where a live one refuses address 0. */
    char byte;
    if (pread(memory, &byte, 1, 0) == 0) {
        pmm_close(memory);
        return pmm_system_failure(ESRCH);
    }
    census->memory = memory;
    return PAPI_OK;
}

int pmm_add_foreign_objects(struct object_set *set, pid_t pid)
{
    struct census census = {.pid = pid, .set = set, .memory = -1};

    census.walk = (struct map_walk){.with_names = true, .visit = consider, .context = &census};
    int result = pmm_with_live_path(pid, &(struct proc_reader){.name = "exe"}, find_program, &census);
    if (result != PAPI_OK)
        return result;
    result = pmm_with_live_path(pid, &(struct proc_reader){.name = "mem"}, open_memory, &census);
    if (result == PAPI_OK || result == PAPI_EPERM)
        result = pmm_linux_mappings(pid, &census.walk);
    if (census.memory >= 0)
        pmm_close(census.memory);
    return result != PAPI_OK ? result : census.result;
}
