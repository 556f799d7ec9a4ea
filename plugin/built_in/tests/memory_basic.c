/* The memory component's events and records, through PAPI's own calls. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "papi.h"
#include "papi_test.h"

#define EXPECT(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, #condition, 1))

enum { BLOCK = 64 << 20 };

static char zeroed[100000];

/* Without the component, PAPI leaves these two at 0. */
static void check_figures(void)
{
    PAPI_dmem_info_t figures;

    EXPECT(PAPI_get_dmem_info(&figures) == PAPI_OK && figures.peak >= figures.size && figures.pte > 0);
}

static void check_ranges(void)
{
    const PAPI_address_map_t *program = &PAPI_get_executable_info()->address_info;
    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();

    EXPECT(libraries);
    const PAPI_address_map_t *first = libraries->map;
    EXPECT(PAPI_get_shared_lib_info()->map == first);
    EXPECT(zeroed >= (char *)program->bss_start && zeroed + sizeof zeroed <= (char *)program->bss_end);
}

static void check_events(void)
{
    long long before[2];
    long long after[2];
    int set = PAPI_NULL;

    EXPECT(PAPI_create_eventset(&set) == PAPI_OK);
    EXPECT(PAPI_add_named_event(set, "memory:::size") == PAPI_OK);
    EXPECT(PAPI_add_named_event(set, "memory:::resident") == PAPI_OK);
    EXPECT(PAPI_add_named_event(set, "memory:::nothing") == PAPI_ENOEVNT);
    EXPECT(PAPI_add_named_event(set, "memory:::minor_faults") == PAPI_OK);
    EXPECT(PAPI_remove_named_event(set, "memory:::size") == PAPI_OK);
    EXPECT(PAPI_start(set) == PAPI_OK && PAPI_read(set, before) == PAPI_OK);
    char *volatile block = malloc(BLOCK);
    EXPECT(block);
    memset(block, 1, BLOCK);
    EXPECT(PAPI_read(set, after) == PAPI_OK);
    EXPECT(before[0] > 0 && llabs(after[0] - before[0] - BLOCK) < BLOCK / 16);
    EXPECT(before[1] < 32 && after[1] >= 32);

    /* A reset clears counts, and leaves levels as they are. */
    EXPECT(PAPI_reset(set) == PAPI_OK && PAPI_stop(set, after) == PAPI_OK && after[0] > BLOCK && after[1] < 32);
    free(block);
    EXPECT(PAPI_cleanup_eventset(set) == PAPI_OK && PAPI_destroy_eventset(&set) == PAPI_OK);
}

static void init_and_check(void)
{
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    check_figures();
    check_ranges();
    check_events();
}

int main(int argc, char **argv)
{
    int status;

    tests_quiet(argc, argv);
    check_figures();
    init_and_check();
    PAPI_shutdown();
    init_and_check();

    pid_t child = fork();
    if (child == 0) {
        init_and_check();
        PAPI_shutdown();
        _exit(EXIT_SUCCESS);
    }
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    test_pass(__FILE__);
}
