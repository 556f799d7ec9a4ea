/* What a holder is called, and the part of its stack that a user wants to see. */
#include <stdlib.h>
#include <string.h>

#include "recorder/holders/report/pictures.h"

enum { DEEPEST_STACK = 512, CALLERS_IN_NAME = 2, NAME_SIZE = 512 };

static const struct {
    const char *word;
    const char *name;
} kinds[HOLDER_KINDS] = {
    [HOLDER_UNEXPLAINED] = {"unexplained", "unexplained"},
    [HOLDER_ALLOCATION] = {"allocation", "smaller allocations"},
    [HOLDER_ALLOCATOR] = {"allocator", "kept by the allocator after free"},
    [HOLDER_HEAP] = {"heap", "heap"},
    [HOLDER_ANONYMOUS] = {"anonymous", "other anonymous memory"},
    [HOLDER_THREAD_STACKS] = {"thread_stacks", "thread stacks"},
    [HOLDER_STATIC] = {"static", "static data"},
    [HOLDER_FILE] = {"file", "other mapped files"},
    [HOLDER_SHARED] = {"shared", "shared memory"},
    [HOLDER_HUGETLB] = {"hugetlb", "hugetlb pages"},
    [HOLDER_PAGE_TABLES] = {"page_tables", "page tables"},
    [HOLDER_KERNEL] = {"kernel", "other kernel memory"},
};

const char *holder_kind_word(enum holder_kind kind)
{
    return kinds[kind].word;
}

const char *name_of_kind(enum holder_kind kind)
{
    return kinds[kind].name;
}

/* In rising order of what a frame tells the user. */
enum origin { OF_RUNTIME, OF_LIBRARY, OF_USER };

static bool begins_with_any(const char *text, const char *const *beginnings)
{
    for (; text && *beginnings; beginnings++) {
        if (begins(text, *beginnings))
            return true;
    }
    return false;
}

static enum origin origin_of(const char *module, const struct source_frame *source)
{
    static const char *const runtime_functions[] = {
        "std::", "__gnu_cxx::", "operator new", "_gfortran", "for_alloc", "__libc_start", "alloc::", "__rust_", NULL};
    static const char *const system_folders[] = {"/usr/lib", "/lib/",         "/lib64/", "/usr/bin/",
                                                 "/bin/",    "/usr/include/", NULL};

    if (!module || is_runtime_library(module) || begins_with_any(source->function, runtime_functions) ||
        strcmp(source->function, "_start") == 0 || (source->file && strstr(source->file, "/include/c++/")))
        return OF_RUNTIME;
    return begins_with_any(module, system_folders) || begins_with_any(source->file, system_folders) || !source->file
               ? OF_LIBRARY
               : OF_USER;
}

static const char *module_and_offset(struct pictures *pictures, const struct recorded_code *code)
{
    char text[NAME_SIZE];

    if (!code->module)
        return kept_text(&pictures->texts, "code in no file");
    snprintf(text, sizeof text, "%.256s+0x%llx", base_name(code->module), (unsigned long long)code->offset);
    return kept_text(&pictures->texts, text);
}

static size_t list_frames(struct pictures *pictures, const struct pictured_file *file, long long frame,
                          struct source_frame *stack, enum origin *origins)
{
    size_t depth = 0;

    for (; frame >= 0 && depth + MOST_INLINED <= DEEPEST_STACK; frame = file->frames[frame].caller) {
        const struct recorded_code *code = &file->codes[file->frames[frame].code];

        for (size_t i = 0; i == 0 || i < code->count; i++, depth++) {
            stack[depth] = code->count > 0 ? code->sources[i] : (struct source_frame){.line = RECORD_NONE};
            if (!stack[depth].function)
                stack[depth].function = module_and_offset(pictures, code);
            origins[depth] = origin_of(code->module, &stack[depth]);
            if (strcmp(stack[depth].function, "main") == 0)
                return depth + 1;
        }
    }
    /* What starts a process or a thread. A stripped program's _start has no name, but it calls libc. */
    if (depth > 2 && origins[depth - 2] == OF_RUNTIME && origins[depth - 1] == OF_LIBRARY)
        depth--;
    while (depth > 1 && origins[depth - 1] == OF_RUNTIME)
        depth--;
    return depth;
}

static char *name_of_stack(const struct source_frame *stack, const enum origin *origins, size_t depth)
{
    char name[(CALLERS_IN_NAME + 2) * NAME_SIZE];
    int length = snprintf(name, NAME_SIZE, "%.256s", stack->function);
    const char *callee = stack->function;

    if (stack->file && stack->line > 0)
        length += snprintf(name + length, NAME_SIZE, " (%.256s:%lld)", base_name(stack->file), stack->line);
    for (size_t i = 1, shown = 0; i < depth && shown < CALLERS_IN_NAME; i++) {
        if (origins[i] == OF_RUNTIME || stack[i].function == callee || strstr(stack[i].function, "+0x"))
            continue;
        callee = stack[i].function;
        length += snprintf(name + length, NAME_SIZE, " < %.256s", callee);
        shown++;
    }
    return cli_allocated(strdup(name));
}

void describe_holder(struct pictures *pictures, const struct pictured_file *file,
                     const struct recorded_holder *recorded, struct holder *holder)
{
    struct source_frame stack[DEEPEST_STACK];
    enum origin origins[DEEPEST_STACK];
    size_t depth = list_frames(pictures, file, recorded->frame, stack, origins);
    size_t first = 0;

    holder->kind = recorded->kind;
    if (depth == 0) {
        holder->name = cli_allocated(strdup(recorded->name ? recorded->name : name_of_kind(recorded->kind)));
        return;
    }
    for (size_t i = 1; i < depth; i++)
        first = origins[i] > origins[first] ? i : first;
    holder->name = name_of_stack(stack + first, origins + first, depth - first);
    holder->depth = depth - first;
    holder->stack =
        memcpy(cli_allocated(malloc(holder->depth * sizeof *stack)), stack + first, holder->depth * sizeof *stack);
}
