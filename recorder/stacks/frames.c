/* Stacks as a tree of frames, each a place in a file, so that they keep their meaning after dlclose. */
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/text.h"
#include "recorder/stacks/objects.h"
#include "recorder/stacks/process.h"
#include "recorder/stacks/stacks.h"

/* When the table is nearly full, the rest of it is kept for the innermost frames. */
enum { CHAIN_BITS = 13, FRAMES_WHEN_FULL = 4 };

static struct frame_indexes {
    uint32_t chains[1 << CHAIN_BITS];
    struct code_object loaded[TABLE_MODULES]; /* where each module is, if that is known since the last dlclose */
    struct {
        uint32_t next;
        uint32_t stack;
    } details[TABLE_FRAMES];
} * indexes;

bool prepare_frames(void)
{
    indexes = reserve_memory(sizeof *indexes);
    return indexes;
}

static uint32_t loaded_module(uintptr_t address)
{
    static unsigned unloadings;
    static uint32_t last;

    if (unloadings != unloadings_so_far()) {
        unloadings = unloadings_so_far();
        memset(indexes->loaded, 0, own_table->head.module_count * sizeof *indexes->loaded);
    }
    if (holds_address(&indexes->loaded[last], address))
        return last;
    for (last = own_table->head.module_count - 1; last > 0 && !holds_address(&indexes->loaded[last], address);)
        last--;
    return last;
}

static void describe_module(const char *name, struct table_module *module)
{
    /* Without an interpreter, the kernel has executed the loader and not the program. */
    const char *path = *name ? name : getauxval(AT_BASE) ? "/proc/self/exe" : program_invocation_name;
    struct stat status;
    long length = 0;

    *module = (struct table_module){0};
    if (stat(path, &status) == 0) {
        module->inode = status.st_ino;
        module->size = status.st_size;
        module->modified = status.st_mtime;
    }
    if (!*name && getauxval(AT_BASE) && readlink(path, module->path, sizeof module->path - 1) > 0)
        return;
    /* libc's getcwd may allocate. */
    if (*path != '/' && (length = syscall(SYS_getcwd, module->path, sizeof module->path - 1)) > 0)
        module->path[length - 1] = '/';
    length = length > 0 ? length : 0;
    pmm_copy_text(module->path + length, sizeof module->path - (size_t)length, path);
}

static uint32_t add_module(const struct code_object *object)
{
    static struct table_module module;
    uint32_t number = 1;

    describe_module(object->name, &module);
    while (number < own_table->head.module_count &&
           (indexes->loaded[number].end || memcmp(&own_table->modules[number], &module, sizeof module) != 0))
        number++;
    if (number == TABLE_MODULES)
        return 0;
    if (number == own_table->head.module_count) {
        own_table->modules[number] = module;
        PUBLISH(modules[number]);
        own_table->head.module_count++;
        PUBLISH(head.module_count);
    }
    indexes->loaded[number] = *object;
    return number;
}

/* The object cannot be unloaded meanwhile, since this thread will return to it. */
static uint32_t module_of(uintptr_t address)
{
    uint32_t number = loaded_module(address);
    struct code_object object;

    if (number)
        return number;
    unlock_tables();
    bool found = find_code_object(address, &object);
    lock_tables();
    number = loaded_module(address);
    return number || !found ? number : add_module(&object);
}

static uint32_t number_frame(uint32_t caller, uintptr_t return_address)
{
    uint32_t module = module_of(return_address - 1);
    uint32_t offset = module ? (uint32_t)(return_address - 1 - indexes->loaded[module].bias) : 0;
    struct table_frame frame = {caller, module, offset};
    uint32_t *chain = &indexes->chains[(offset + caller * 40503U) * 2654435769U >> (32 - CHAIN_BITS)];

    for (uint32_t number = *chain; number; number = indexes->details[number].next) {
        if (memcmp(&own_table->frames[number], &frame, sizeof frame) == 0)
            return number;
    }
    if (own_table->head.frame_count == TABLE_FRAMES)
        return 0;
    uint32_t number = own_table->head.frame_count++;
    own_table->frames[number] = frame;
    indexes->details[number].next = *chain;
    PUBLISH(frames[number]);
    PUBLISH(head.frame_count);
    *chain = number;
    return number;
}

/* Recursion would make a stack of every path through a tree. So a call that recurs counts once. */
static size_t innermost_turn(const uintptr_t *addresses, size_t outer)
{
    size_t inner = 0;

    while (addresses[inner] != addresses[outer])
        inner++;
    return inner;
}

uint32_t number_stack(const uintptr_t *addresses, size_t count)
{
    struct table_head *head = &own_table->head;
    uint32_t frame = 0;

    lock_tables();
    if (count > FRAMES_WHEN_FULL &&
        (head->frame_count > TABLE_FRAMES / 8 * 7 || head->stack_count > TABLE_STACKS / 4 * 3))
        count = FRAMES_WHEN_FULL;
    while (count > 0) {
        count = innermost_turn(addresses, count - 1);
        frame = number_frame(frame, addresses[count]);
    }
    if (frame && !indexes->details[frame].stack && head->stack_count < TABLE_STACKS) {
        uint32_t number = head->stack_count++;

        own_table->stacks[number].frame = frame;
        PUBLISH(stacks[number]);
        PUBLISH(head.stack_count);
        indexes->details[frame].stack = number;
    }
    uint32_t stack = indexes->details[frame].stack;
    unlock_tables();
    return stack;
}
