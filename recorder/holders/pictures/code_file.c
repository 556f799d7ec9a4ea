#include <dlfcn.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder/holders/lines.h"
#include "recorder/holders/pictures/demangle.h"
#include "recorder/holders/pictures/elfutils.h"

/* clang-format off */
#define LIBELF_CALLS(each)                                                                                   \
    each(elf_version) each(elf_begin) each(elf_end) each(elf_getphdrnum) each(gelf_getphdr) each(elf_nextscn) \
    each(gelf_getshdr) each(elf_getdata) each(gelf_getsym) each(elf_strptr)
/* clang-format on */

static struct {
    LIBELF_CALLS(AS_POINTER)
} calls;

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
    Elf *elf;
    char *path;
    int descriptor;
    struct stat status;
    bool has_fortran;
    struct symbols functions;
    bool has_statics;
    struct static_range *statics;
    size_t static_count;
};

bool find_call(void *library, const char *name, void *pointer)
{
    void *call = dlsym(library, name);

    memcpy(pointer, &call, sizeof call);
    return call;
}

static bool load_libelf(void)
{
    static bool tried, loaded;

    if (!tried) {
        void *library = dlopen("libelf.so.1", RTLD_LAZY);
        loaded = library LIBELF_CALLS(AND_FOUND) && calls.elf_version(EV_CURRENT) != EV_NONE;
    }
    tried = true;
    return loaded;
}

struct code_file *open_code_file(const char *path, int descriptor)
{
    struct code_file *file = cli_allocated(calloc(1, sizeof *file));

    file->descriptor = descriptor;
    file->path = cli_allocated(strdup(path));
    if (fstat(descriptor, &file->status) == 0 && load_libelf())
        file->elf = calls.elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (file->elf)
        return file;
    close_code_file(file);
    return NULL;
}

void close_code_file(struct code_file *file)
{
    if (!file)
        return;
    if (file->elf)
        calls.elf_end(file->elf);
    close(file->descriptor);
    free(file->path);
    for (size_t i = 0; i < file->static_count; i++)
        free(file->statics[i].name);
    free(file->statics);
    free(file->functions.sorted);
    free(file);
}

/* It is mapped, so reading it after a change could fault. */
int descriptor_of_file(const struct code_file *file)
{
    struct stat now;
    bool is_same = fstat(file->descriptor, &now) == 0 && now.st_size == file->status.st_size &&
                   now.st_mtim.tv_sec == file->status.st_mtim.tv_sec &&
                   now.st_mtim.tv_nsec == file->status.st_mtim.tv_nsec;

    return is_same ? file->descriptor : -1;
}

const char *path_of_file(const struct code_file *file)
{
    return file->path;
}

/* Of several names for one address, the global one comes last. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *one = left, *other = right;
    return one->start != other->start ? COMPARE(one->start, other->start) : one->is_global - other->is_global;
}

/* All symbols, or in a stripped file those that it exports. */
static Elf_Data *symbol_table(Elf *elf, size_t *section_of_names)
{
    Elf_Scn *found = NULL;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL;
         (section = calls.elf_nextscn(elf, section)) && calls.gelf_getshdr(section, &header);) {
        if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !found)) {
            found = section;
            *section_of_names = header.sh_link;
        }
    }
    return found ? calls.elf_getdata(found, NULL) : NULL;
}

static bool is_of_fortran(const char *symbol)
{
    return begins(symbol, "_gfortran_") || begins(symbol, "for_alloc") || strcmp(symbol, "MAIN__") == 0;
}

static struct symbols read_symbols(struct code_file *file, unsigned type, uint64_t least_size)
{
    struct symbols symbols = {.is_read = true};
    size_t names = 0;
    Elf_Data *table = symbol_table(file->elf, &names);
    GElf_Sym entry;

    for (int i = 1; table && calls.gelf_getsym(table, i, &entry); i++) {
        bool is_wanted = (unsigned)GELF_ST_TYPE(entry.st_info) == type && entry.st_size >= least_size;
        const char *name = calls.elf_strptr(file->elf, names, entry.st_name);

        if (!name)
            continue;
        file->has_fortran = file->has_fortran || is_of_fortran(name);
        if (is_wanted && entry.st_shndx != SHN_UNDEF) {
            struct symbol symbol = {entry.st_value, entry.st_value + entry.st_size, name,
                                    GELF_ST_BIND(entry.st_info) == STB_GLOBAL};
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

    if (descriptor_of_file(file) < 0)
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
    struct symbols objects = {0};
    uint64_t origin = UINT64_MAX;
    size_t count;

    for (size_t i = 0; calls.elf_getphdrnum(file->elf, &count) == 0 && i < count; i++) {
        GElf_Phdr segment;

        if (!calls.gelf_getphdr(file->elf, (int)i, &segment) || segment.p_type != PT_LOAD)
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
    if (!file->has_statics && descriptor_of_file(file) >= 0)
        read_statics(file);
    file->has_statics = true;
    *count = file->static_count;
    return file->statics;
}
