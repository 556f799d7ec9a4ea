/* The executable and the library list. XCOFF loads data and bss as one range, which is given as data. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ldr.h>

#include "common/error.h"
#include "substrate/aix/map.h"
#include "substrate/aix/slots.h"
#include "substrate/posix/library_list.h"

enum { FIRST_QUERY_SIZE = 8 * 1024, LARGEST_QUERY_SIZE = 64 * 1024 * 1024 };

/* The caller's modules, the executable first, for free(); or NULL with errno set. */
static struct ld_info *query_loader(void)
{
    int error = ENOMEM;

    for (unsigned size = FIRST_QUERY_SIZE; error == ENOMEM && size <= LARGEST_QUERY_SIZE; size *= 2) {
        struct ld_info *modules = malloc(size);
        if (!modules)
            break;
        if (loadquery(L_GETINFO, modules, size) >= 0)
            return modules;
        error = errno;
        free(modules);
    }
    errno = error;
    return NULL;
}

static struct loaded_object ranges_of(const struct ld_info *module)
{
    uintptr_t text = (uintptr_t)module->ldinfo_textorg;
    uintptr_t data = module->ldinfo_datasize ? (uintptr_t)module->ldinfo_dataorg : 0;

    return (struct loaded_object){text, text + module->ldinfo_textsize, data, data + module->ldinfo_datasize, 0, 0};
}

/* The field is declared with two characters, and fortified string functions would believe it. */
static const char *object_of(const struct ld_info *module)
{
    return (const char *)module + offsetof(struct ld_info, ldinfo_filename);
}

int pmm_aix_executable(PAPI_exe_info_t *executable)
{
    struct ld_info *program = query_loader();

    if (!program)
        return pmm_errno_result();
    struct loaded_object ranges = ranges_of(program);
    pmm_set_ranges(&executable->address_info, &ranges);
    pmm_aix_object_name(object_of(program), executable->fullname);
    free(program);
    return pmm_aix_find_program(executable->fullname);
}

static int append(PAPI_shlib_info_t *list, struct loaded_object ranges, const char *object)
{
    char name[PAPI_HUGE_STR_LEN];

    pmm_aix_object_name(object, name);
    return pmm_append_library(list, &ranges, name);
}

static int list_own(PAPI_shlib_info_t *list)
{
    struct ld_info *modules = query_loader();
    int result = PAPI_OK;

    if (!modules)
        return pmm_errno_result();
    for (const struct ld_info *module = modules; result == PAPI_OK && module->ldinfo_next;) {
        module = (const void *)((const char *)module + module->ldinfo_next);
        result = append(list, ranges_of(module), object_of(module));
    }
    free(modules);
    return result;
}

static bool is_same_object(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0 && strcmp(a + strlen(a) + 1, b + strlen(b) + 1) == 0;
}

static struct loaded_object ranges_in_map(const struct aix_map *map, const prmap_t *text)
{
    struct loaded_object ranges = {.text_start = (uintptr_t)text->pr_vaddr,
                                   .text_end = (uintptr_t)text->pr_vaddr + text->pr_size};

    for (const prmap_t *data = map->begin; data < map->end && !ranges.data_end; data++) {
        if ((data->pr_mflags & MA_WRITE) && is_same_object(pmm_aix_object(map, data), pmm_aix_object(map, text))) {
            ranges.data_start = (uintptr_t)data->pr_vaddr;
            ranges.data_end = ranges.data_start + data->pr_size;
        }
    }
    return ranges;
}

static int list_foreign(pid_t pid, PAPI_shlib_info_t *list)
{
    struct aix_map map;
    int result = pmm_read_aix_map(pid, &map);

    if (result != PAPI_OK)
        return result;
    for (const prmap_t *record = map.begin; result == PAPI_OK && record < map.end; record++) {
        if (pmm_is_library_text(record))
            result = append(list, ranges_in_map(&map, record), pmm_aix_object(&map, record));
    }
    pmm_release_room(&map.room);
    return result;
}

int pmm_aix_libraries(pid_t pid, const struct library_list *earlier, struct library_list *list)
{
    (void)earlier;
    *list = (struct library_list){.stamp.known = false};
    return pmm_finish_libraries(&list->info, pid ? list_foreign(pid, &list->info) : list_own(&list->info));
}
