/* A program for stock PAPI that checks what only the plugin, or the component built into PAPI, gets right.
 * With RECORDS_ONLY, it names no call that the plugin lacks. */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                           \
    do {                                                            \
        if (!(condition)) {                                         \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
            exit(EXIT_FAILURE);                                     \
        }                                                           \
    } while (0)

#ifndef EVENTS
#define EVENTS "sde:::memory::"
#endif

enum { BLOCK = 64 << 20 };

static char zeroed[100000];

static void check_records(void)
{
    PAPI_dmem_info_t figures;
    PAPI_option_t option;

    /* Stock PAPI leaves these two at 0. */
    EXPECT(PAPI_get_dmem_info(&figures) == PAPI_OK && figures.peak >= figures.size && figures.pte > 0);

    const PAPI_exe_info_t *executable = PAPI_get_executable_info();
    EXPECT(executable && (char *)executable->address_info.bss_start < (char *)executable->address_info.bss_end);
    EXPECT(PAPI_get_opt(PAPI_EXEINFO, &option) == PAPI_OK && option.exe_info == executable);
    EXPECT(PAPI_get_opt(PAPI_HWINFO, &option) == PAPI_OK && option.hw_info == PAPI_get_hardware_info());

    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();
    EXPECT(libraries && libraries->count >= 2);
    EXPECT(PAPI_get_opt(PAPI_SHLIBINFO, &option) == PAPI_OK && option.shlib_info == libraries);
    EXPECT(PAPI_get_cmp_opt(PAPI_SHLIBINFO, &option, 0) == PAPI_OK && option.shlib_info == libraries);
    EXPECT(PAPI_get_cmp_opt(PAPI_SHLIBINFO, &option, 99) == PAPI_ECMP);

    int holders =
        (vptr_t)zeroed >= executable->address_info.bss_start && (vptr_t)zeroed < executable->address_info.bss_end;
    for (int i = 0; i < libraries->count; i++)
        holders += (vptr_t)zeroed >= libraries->map[i].bss_start && (vptr_t)zeroed < libraries->map[i].bss_end;
    EXPECT(holders == 1);
    EXPECT(PAPI_get_opt(PAPI_LIB_VERSION, NULL) == PAPI_VERSION);
}

#ifndef RECORDS_ONLY
static void check_events(void)
{
    long long before[2];
    long long after[2];
    int set = PAPI_NULL;

    EXPECT(PAPI_create_eventset(&set) == PAPI_OK);
    EXPECT(PAPI_add_named_event(set, EVENTS "resident") == PAPI_OK);
    EXPECT(PAPI_add_named_event(set, EVENTS "minor_faults") == PAPI_OK);
    EXPECT(PAPI_start(set) == PAPI_OK && PAPI_read(set, before) == PAPI_OK);
    char *volatile block = malloc(BLOCK);
    EXPECT(block);
    memset(block, 1, BLOCK);
    EXPECT(PAPI_stop(set, after) == PAPI_OK);
    free(block);
    EXPECT(before[0] > 1 << 20 && llabs(after[0] - before[0] - BLOCK) < BLOCK / 16);
    EXPECT(before[1] < 32 && after[1] >= 32);
    EXPECT(PAPI_cleanup_eventset(set) == PAPI_OK && PAPI_destroy_eventset(&set) == PAPI_OK);
}
#endif

int main(void)
{
    for (int round = 0; round < 2; round++) {
        EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
        check_records();
#ifndef RECORDS_ONLY
        check_events();
#endif
        PAPI_shutdown();
    }
    return 0;
}
