#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder/holders/lines.h"
#include "recorder/holders/pictures/demangle.h"
#include "recorder/holders/pictures/elfutils.h"

struct elfutils elfutils;

struct symbol {
    uint64_t start;
    uint64_t end;
    const char *name;
    bool is_global;
};

struct symbols {
    bool is_read;
    struct symbol *sorted;
    size_t count;
};

struct code_file {
    Dwfl *session;
    Dwfl_Module *module;
    int descriptor;
    struct stat status;
    bool has_fortran;
    struct symbols functions;
    bool has_statics;
    struct static_range *statics;
    size_t static_count;
};

static bool find_call(void *library, const char *name, void *pointer)
{
    void *call = dlsym(library, name);

    memcpy(pointer, &call, sizeof call);
    return call;
}

static bool load_elfutils(void)
{
    static bool tried, loaded;

    if (tried)
        return loaded;
    tried = true;
    /* It would wait for a server, which compute nodes cannot reach. The job has its environment by now. */
    unsetenv("DEBUGINFOD_URLS");
    void *library = dlopen("libdw.so.1", RTLD_LAZY);
#define FIND(name) &&find_call(library, #name, &elfutils.name)
    loaded = library ELFUTILS_CALLS(FIND);
    return loaded;
}

struct code_file *open_code_file(const char *path, int descriptor)
{
    static Dwfl_Callbacks callbacks;
    struct code_file *file = cli_allocated(calloc(1, sizeof *file));

    file->descriptor = descriptor;
    if (fstat(descriptor, &file->status) == 0 && load_elfutils()) {
        callbacks.find_debuginfo = elfutils.dwfl_standard_find_debuginfo;
        file->session = elfutils.dwfl_begin(&callbacks);
    }
    if (file->session) {
        file->module = elfutils.dwfl_report_elf(file->session, path, path, descriptor, 0, true);
        elfutils.dwfl_report_end(file->session, NULL, NULL);
    }
    if (file->module)
        return file;
    close(descriptor);
    close_code_file(file);
    return NULL;
}

void close_code_file(struct code_file *file)
{
    if (!file)
        return;
    if (file->session)
        elfutils.dwfl_end(file->session);
    for (size_t i = 0; i < file->static_count; i++)
        free(file->statics[i].name);
    free(file->statics);
    free(file->functions.sorted);
    free(file);
}

Dwfl_Module *module_of_file(const struct code_file *file)
{
    struct stat now;

    return fstat(file->descriptor, &now) == 0 && now.st_size == file->status.st_size &&
                   now.st_mtim.tv_sec == file->status.st_mtim.tv_sec &&
                   now.st_mtim.tv_nsec == file->status.st_mtim.tv_nsec
               ? file->module
               : NULL;
}

/* Of several names for one address, the global one comes last. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *one = left, *other = right;
    return one->start != other->start ? COMPARE(one->start, other->start) : one->is_global - other->is_global;
}

static struct symbols read_symbols(struct code_file *file, unsigned type, uint64_t least_size)
{
    struct symbols symbols = {.is_read = true};

    for (int i = elfutils.dwfl_module_getsymtab(file->module); i-- > 1;) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name = elfutils.dwfl_module_getsym_info(file->module, i, &entry, &address, NULL, NULL, NULL);

        if (!name)
            continue;
        file->has_fortran |= strncmp(name, "_gfortran_", strlen("_gfortran_")) == 0 || strcmp(name, "MAIN__") == 0 ||
                             strncmp(name, "for_alloc", strlen("for_alloc")) == 0;
        if ((unsigned)GELF_ST_TYPE(entry.st_info) == type && entry.st_shndx != SHN_UNDEF &&
            entry.st_size >= least_size) {
            struct symbol symbol = {address, address + entry.st_size, name, GELF_ST_BIND(entry.st_info) == STB_GLOBAL};
            APPEND(symbols.sorted, symbols.count, symbol);
        }
    }
    if (symbols.count > 0)
        qsort(symbols.sorted, symbols.count, sizeof *symbols.sorted, compare_symbols);
    return symbols;
}

char *function_at(struct code_file *file, uint64_t address)
{
    size_t low = 0;

    if (!module_of_file(file))
        return NULL;
    if (!file->functions.is_read)
        file->functions = read_symbols(file, STT_FUNC, 1);
    for (size_t high = file->functions.count; low < high;) {
        size_t middle = (low + high) / 2;

        if (file->functions.sorted[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || address >= file->functions.sorted[low - 1].end)
        return NULL;
    return plain_name(file->functions.sorted[low - 1].name, file->has_fortran);
}

static void add_static(struct code_file *file, uint64_t start, uint64_t end, const char *symbol)
{
    if (start >= end)
        return;
    struct static_range range = {start, end, symbol ? plain_name(symbol, file->has_fortran) : NULL};
    APPEND(file->statics, file->static_count, range);
}

static void divide_segment(struct code_file *file, const GElf_Phdr *segment, const struct symbols *objects,
                           uint64_t origin)
{
    uint64_t reached = segment->p_vaddr;
    uint64_t end = segment->p_vaddr + segment->p_memsz;

    for (size_t i = 0; i < objects->count; i++) {
        const struct symbol *object = &objects->sorted[i];

        if (object->start < reached || object->end > end)
            continue;
        add_static(file, reached - origin, object->start - origin, NULL);
        add_static(file, object->start - origin, object->end - origin, object->name);
        reached = object->end;
    }
    add_static(file, reached - origin, end - origin, NULL);
}

static void read_statics(struct code_file *file)
{
    Elf *elf = elfutils.dwfl_module_getelf(file->module, &(GElf_Addr){0});
    struct symbols objects = {0};
    uint64_t origin = UINT64_MAX;
    size_t count;

    for (size_t i = 0; elf && elfutils.elf_getphdrnum(elf, &count) == 0 && i < count; i++) {
        GElf_Phdr segment;

        if (!elfutils.gelf_getphdr(elf, (int)i, &segment) || segment.p_type != PT_LOAD)
            continue;
        if (origin == UINT64_MAX)
            origin = segment.p_vaddr - segment.p_offset;
        if (!(segment.p_flags & PF_W) || segment.p_memsz < LARGE_STATIC)
            continue;
        if (!objects.is_read)
            objects = read_symbols(file, STT_OBJECT, LARGE_STATIC);
        divide_segment(file, &segment, &objects, origin);
    }
    free(objects.sorted);
}

const struct static_range *static_ranges_of(struct code_file *file, size_t *count)
{
    if (!file->has_statics && module_of_file(file))
        read_statics(file);
    file->has_statics = true;
    *count = file->static_count;
    return file->statics;
}
