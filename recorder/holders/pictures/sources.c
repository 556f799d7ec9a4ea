/* Source lines and inlined functions. Each unit that holds some of the addresses is walked once: libdw's own search
 * would walk it for each, and needs an index that clang does not write. */
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/holders/lines.h"
#include "recorder/holders/pictures/demangle.h"
#include "recorder/holders/pictures/elfutils.h"

/* clang-format off */
#define LIBDW_CALLS(each)                                                                                         \
    each(dwfl_begin) each(dwfl_end) each(dwfl_report_elf) each(dwfl_report_end) each(dwfl_standard_find_debuginfo) \
    each(dwfl_module_getdwarf) each(dwarf_nextcu) each(dwarf_offdie) each(dwarf_child) each(dwarf_siblingof)      \
    each(dwarf_tag) each(dwarf_ranges) each(dwarf_attr_integrate) each(dwarf_formstring) each(dwarf_formudata)    \
    each(dwarf_getsrc_die) each(dwarf_linesrc) each(dwarf_lineno) each(dwarf_getsrcfiles) each(dwarf_filesrc)
/* clang-format on */

static struct {
    LIBDW_CALLS(AS_POINTER)
} calls;

enum { DEEPEST_SCOPE = 256 };

struct place {
    bool has_unit;
    Dwarf_Die unit;
    Dwarf_Die *functions; /* outermost first */
    size_t count;
};

struct source_search {
    struct code_file *file;
    const uint64_t *addresses;
    struct place *places;
    size_t count;
    Dwarf_Addr bias;
};

static size_t first_from(const struct source_search *search, Dwarf_Addr address)
{
    size_t low = 0;

    for (size_t high = search->count; low < high;) {
        size_t middle = (low + high) / 2;

        if (search->addresses[middle] - search->bias < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void enter_scope(struct place *place, Dwarf_Die *scope, int tag)
{
    if (tag == DW_TAG_compile_unit) {
        place->has_unit = true;
        place->unit = *scope;
        return;
    }
    if (tag == DW_TAG_subprogram)
        place->count = 0;
    if (place->count < MOST_INLINED)
        APPEND(place->functions, place->count, *scope);
}

/* False if it covers none of the addresses. */
static bool note_scope(struct source_search *search, Dwarf_Die *scope, int tag)
{
    Dwarf_Addr base, start, end;
    bool covers = false;

    for (ptrdiff_t next = 0; (next = calls.dwarf_ranges(scope, next, &base, &start, &end)) > 0;) {
        /* The linker leaves the functions that it has dropped at 0. */
        for (size_t i = first_from(search, start); start > 1 && i < search->count; i++) {
            if (search->addresses[i] - search->bias >= end)
                break;
            enter_scope(&search->places[i], scope, tag);
            covers = true;
        }
    }
    return covers;
}

/* Functions are also inside modules, classes and other functions whose addresses they do not share. */
static void walk_unit(struct source_search *search, Dwarf_Die *unit)
{
    Dwarf_Die path[DEEPEST_SCOPE];
    size_t depth = calls.dwarf_child(unit, path) == 0;

    while (depth > 0) {
        Dwarf_Die *scope = &path[depth - 1];
        int tag = calls.dwarf_tag(scope);
        bool matters = tag != DW_TAG_inlined_subroutine;

        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
            matters |= note_scope(search, scope, tag);
        if (matters && depth < DEEPEST_SCOPE && calls.dwarf_child(scope, scope + 1) == 0) {
            depth++;
            continue;
        }
        while (depth > 0 && calls.dwarf_siblingof(&path[depth - 1], &path[depth - 1]) != 0)
            depth--;
    }
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    return calls.dwarf_formstring(calls.dwarf_attr_integrate(entry, name, &(Dwarf_Attribute){0}));
}

static long long figure_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Word value;
    Dwarf_Attribute attribute;

    return calls.dwarf_formudata(calls.dwarf_attr_integrate(entry, name, &attribute), &value) == 0 ? (long long)value
                                                                                                   : RECORD_NONE;
}

/* Only the mangled name tells the class, namespace or module. */
static char *name_of(Dwarf_Die *function)
{
    const char *mangled = text_of(function, DW_AT_linkage_name);
    const char *name = text_of(function, DW_AT_name);

    mangled = mangled ? mangled : text_of(function, DW_AT_MIPS_linkage_name);
    if (mangled && (!name || *mangled == '_'))
        return plain_name(mangled, false);
    if (!name)
        return NULL;
    return cli_allocated(strndup(name, begins(name, "operator") ? SIZE_MAX : strcspn(name, "<")));
}

static const char *file_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    long long number = figure_of(inlined, DW_AT_call_file);
    Dwarf_Files *files;

    return number >= 0 && calls.dwarf_getsrcfiles(unit, &files, NULL) == 0
               ? calls.dwarf_filesrc(files, (size_t)number, NULL, NULL)
               : NULL;
}

static void tell_place(const struct source_search *search, size_t index, source_visitor_t visit, void *context)
{
    struct place *place = &search->places[index];
    Dwarf_Line *row = calls.dwarf_getsrc_die(&place->unit, search->addresses[index] - search->bias);
    struct source_frame source = {.file = row ? calls.dwarf_linesrc(row, NULL, NULL) : NULL};
    int line = 0;

    source.line = row && calls.dwarf_lineno(row, &line) == 0 ? line : 0;
    for (size_t depth = 0; depth == 0 || depth < place->count; depth++) {
        Dwarf_Die *function = place->count > 0 ? &place->functions[place->count - 1 - depth] : NULL;
        char *name = function ? name_of(function) : NULL;

        if (!name && depth + 1 >= place->count)
            name = function_at(search->file, search->addresses[index]);
        source.function = name;
        source.line = source.line > 0 ? source.line : RECORD_NONE;
        visit(index, depth, &source, context);
        free(name);
        if (depth + 1 < place->count)
            source =
                (struct source_frame){NULL, file_of_call(&place->unit, function), figure_of(function, DW_AT_call_line)};
    }
}

static void search_units(struct source_search *search, Dwarf *dwarf, source_visitor_t visit, void *context)
{
    Dwarf_Off next;
    size_t header_size;

    search->places = cli_allocated(calloc(search->count, sizeof *search->places));
    for (Dwarf_Off at = 0; calls.dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0; at = next) {
        Dwarf_Die unit;

        if (calls.dwarf_offdie(dwarf, at + header_size, &unit) && note_scope(search, &unit, DW_TAG_compile_unit))
            walk_unit(search, &unit);
    }
    for (size_t i = 0; i < search->count; i++) {
        if (search->places[i].has_unit)
            tell_place(search, i, visit, context);
        free(search->places[i].functions);
    }
    free(search->places);
}

static bool load_libdw(void)
{
    static bool tried, loaded;

    if (!tried) {
        /* It would wait for a server, which compute nodes cannot reach. The job has its environment by now. */
        unsetenv("DEBUGINFOD_URLS");
        void *library = dlopen("libdw.so.1", RTLD_LAZY);
        loaded = library LIBDW_CALLS(AND_FOUND);
    }
    tried = true;
    return loaded;
}

void visit_sources(struct code_file *file, const uint64_t *addresses, size_t count, source_visitor_t visit,
                   void *context)
{
    struct source_search search = {.file = file, .addresses = addresses, .count = count};

    if (count == 0 || descriptor_of_file(file) < 0 || !load_libdw())
        return;
    Dwfl_Callbacks callbacks = {.find_debuginfo = calls.dwfl_standard_find_debuginfo};
    Dwfl *session = cli_allocated(calls.dwfl_begin(&callbacks));
    int copy = fcntl(descriptor_of_file(file), F_DUPFD_CLOEXEC, 0);
    Dwfl_Module *module = copy < 0 ? NULL : calls.dwfl_report_elf(session, "", path_of_file(file), copy, 0, true);

    calls.dwfl_report_end(session, NULL, NULL);
    Dwarf *dwarf = module ? calls.dwfl_module_getdwarf(module, &search.bias) : NULL;
    if (dwarf)
        search_units(&search, dwarf, visit, context);
    if (!module && copy >= 0)
        close(copy);
    calls.dwfl_end(session);
}
