#include "recorder/holders/pictures/names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/lines.h"
#include "common/proc_path.h"
#include "recorder/holders/lines.h"

struct module_key {
    long long path, inode, size, modified;
};

struct code_key {
    long long module, offset;
};

struct holder_key {
    long long kind, name, frame;
};

static long long text_number(struct holder_names *names, const char *text)
{
    bool is_new;

    if (!text)
        return RECORD_NONE;
    long long number = (long long)number_of(&names->texts, text, strlen(text) + 1, &is_new);
    if (is_new)
        names->write(&(struct record){.kind = RECORD_TEXT, .number = number, .text = text}, names->context);
    return number;
}

static int open_if_same(const char *path, const struct module_identity *identity)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino != identity->inode ||
        (identity->size && (status.st_size != identity->size || status.st_mtime != identity->modified)))
        return -1;
    return pmm_open(path, O_NONBLOCK);
}

/* The process may be in a container, and its program may have been deleted. */
static struct code_file *open_module(pid_t pid, const struct module_identity *identity)
{
    char inside[RECORD_TEXT_SIZE];
    int descriptor = open_if_same(identity->path, identity);

    snprintf(inside, sizeof inside, "%s%s", pmm_proc_path(pid, "root").text, identity->path);
    if (descriptor < 0)
        descriptor = open_if_same(inside, identity);
    if (descriptor < 0)
        descriptor = open_if_same(pmm_proc_path(pid, "exe").text, identity);
    return descriptor < 0 ? NULL : open_code_file(identity->path, descriptor);
}

long long module_number(struct holder_names *names, pid_t pid, const struct module_identity *identity)
{
    struct module_key key = {text_number(names, identity->path), (long long)identity->inode, identity->size,
                             identity->modified};
    bool is_new;
    size_t number = number_of(&names->modules, &key, sizeof key, &is_new);

    if (is_new)
        APPEND(names->files, (size_t){number}, open_module(pid, identity));
    return (long long)number;
}

static long long path_of_module(const struct holder_names *names, long long module)
{
    return module < 0 ? RECORD_NONE : ((const struct module_key *)key_of(&names->modules, (size_t)module))->path;
}

static void write_source(struct holder_names *names, long long code, size_t depth, const struct source_frame *source)
{
    struct record record = {.kind = RECORD_SOURCE, .code = code, .depth = (long long)depth, .line = source->line};

    record.function = text_number(names, source->function);
    record.file = text_number(names, source->file);
    names->write(&record, names->context);
}

static long long code_number(struct holder_names *names, long long module, long long offset)
{
    bool is_new;
    long long number =
        (long long)number_of(&names->codes, &(struct code_key){module, offset}, sizeof(struct code_key), &is_new);

    if (!is_new)
        return number;
    names->write(
        &(struct record){
            .kind = RECORD_CODE, .number = number, .module = path_of_module(names, module), .offset = offset},
        names->context);
    /* Now, since the recorder may be killed with the job. */
    char *function = module >= 0 && names->files[module] ? function_at(names->files[module], (uint64_t)offset) : NULL;
    if (function)
        write_source(names, number, 0, &(struct source_frame){function, NULL, RECORD_NONE});
    free(function);
    return number;
}

long long frame_number(struct holder_names *names, long long caller, long long module, long long offset)
{
    long long key[] = {caller, code_number(names, module, offset)};
    bool is_new;
    long long number = (long long)number_of(&names->frames, key, sizeof key, &is_new);

    if (is_new)
        names->write(&(struct record){.kind = RECORD_FRAME, .number = number, .parent = caller, .code = key[1]},
                     names->context);
    return number;
}

long long holder_number(struct holder_names *names, enum holder_kind kind, const char *name, long long frame)
{
    struct holder_key key = {kind, text_number(names, name), frame};
    bool is_new;
    long long number = (long long)number_of(&names->holders, &key, sizeof key, &is_new);

    if (is_new)
        names->write(
            &(struct record){.kind = RECORD_HOLDER, .number = number, .type = kind, .name = key.name, .frame = frame},
            names->context);
    return number;
}

enum holder_kind kind_of_holder(const struct holder_names *names, long long holder)
{
    return (enum holder_kind)((const struct holder_key *)key_of(&names->holders, (size_t)holder))->kind;
}

struct module_codes {
    struct holder_names *names;
    long long module;
    uint64_t *offsets;
    size_t count;
};

static void take_source(size_t index, size_t depth, const struct source_frame *source, void *context)
{
    const struct module_codes *codes = context;

    write_source(codes->names, code_number(codes->names, codes->module, (long long)codes->offsets[index]), depth,
                 source);
}

static int compare_offsets(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void write_sources(struct holder_names *names)
{
    for (size_t module = 0; module < names->modules.count; module++) {
        struct module_codes codes = {.names = names, .module = (long long)module};

        if (!names->files[module] ||
            is_runtime_library(key_of(&names->texts, (size_t)path_of_module(names, codes.module))))
            continue;
        for (size_t i = 0; i < names->codes.count; i++) {
            const struct code_key *code = key_of(&names->codes, i);

            if (code->module == codes.module)
                APPEND(codes.offsets, codes.count, (uint64_t)code->offset);
        }
        if (codes.count > 0)
            qsort(codes.offsets, codes.count, sizeof *codes.offsets, compare_offsets);
        visit_sources(names->files[module], codes.offsets, codes.count, take_source, &codes);
        free(codes.offsets);
        close_code_file(names->files[module]);
        names->files[module] = NULL;
    }
}

void free_holder_names(struct holder_names *names)
{
    for (size_t i = 0; i < names->modules.count; i++)
        close_code_file(names->files[i]);
    free(names->files);
    free_numbering(&names->texts);
    free_numbering(&names->modules);
    free_numbering(&names->codes);
    free_numbering(&names->frames);
    free_numbering(&names->holders);
}
