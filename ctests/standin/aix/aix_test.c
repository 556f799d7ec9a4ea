/* What is particular to AIX: its units, its archives, and a map that is unsorted and ends in names. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <unistd.h>

#include "ctests/conformance/suite.h"
#include "ctests/standin/aix/system.h"
#include "ctests/standin/proc.h"

TEST(each_figure_is_in_bytes)
{
    papimem_process_t process;
    long long text = 0;
    long long library = 0;
    long long data = 0;

    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES | PAPIMEM_FAULTS, &process), PAPI_OK);
    const struct model *model = model_of(getpid());
    for (const struct region *region = model->regions; region < model->regions + model->count; region++) {
        if (is_text(region))
            *(region->kind == PROGRAM ? &text : &library) += (long long)(region->end - region->start);
        data += region->protection & PROT_WRITE ? (long long)resident_bytes(region) : 0;
    }
    assert_int_equal(process.text, text);
    assert_int_equal(process.library, library);
    assert_int_equal(process.anonymous, data);
    assert_int_equal(process.size, text + data + PAGED_OUT);
    assert_int_equal(process.heap, region_of_kind(model, HEAP).end - region_of_kind(model, HEAP).start);
    assert_int_equal(process.stack, MODEL_STACK_SIZE);
    assert_true(process.high_water_mark >= process.resident);
    assert_int_equal(process.minor_faults, MODEL_MINOR_FAULTS);
    assert_int_equal(process.major_faults, MODEL_MAJOR_FAULTS);
    assert_true(process.locked == PAPIMEM_UNKNOWN && process.peak == PAPIMEM_UNKNOWN);
}

TEST(another_users_process_has_only_the_tables_figures)
{
    papimem_process_t process;
    PAPI_shlib_info_t libraries;

    strangers_pid = start_twin();
    assert_int_equal(papimem_get_process(strangers_pid, PAPIMEM_SIZES, &process), PAPI_OK);
    assert_true(process.resident > 0 && process.heap == PAPIMEM_UNKNOWN && process.library == PAPIMEM_UNKNOWN);
    assert_int_equal(papimem_get_libraries(strangers_pid, &libraries), PAPI_EPERM);
    stop_child(strangers_pid);
}

static void assert_names_end_in(pid_t pid, const char *ending)
{
    PAPI_shlib_info_t libraries;

    assert_int_equal(papimem_get_libraries(pid, &libraries), PAPI_OK);
    assert_true(libraries.count >= 2);
    for (int i = 0; i < libraries.count; i++)
        assert_string_equal(libraries.map[i].name + strlen(libraries.map[i].name) - strlen(ending), ending);
    papimem_free_libraries(&libraries);
}

TEST(a_member_of_an_archive_is_named_as_ldd_does)
{
    archive_member = "shr_64.o";
    assert_names_end_in(0, "(shr_64.o)");
    assert_names_end_in(getpid(), "(shr_64.o)");
    archive_member = "";
}

TEST(long_names_outgrow_the_first_query_and_are_cut)
{
    static char member[20000];
    PAPI_shlib_info_t libraries;
    papimem_mapping_t mapping;
    char name[2 * PAPI_HUGE_STR_LEN];

    archive_member = memset(member, 'm', sizeof member - 1);
    assert_names_end_in(0, "mmm");
    assert_int_equal(papimem_get_libraries(0, &libraries), PAPI_OK);
    assert_int_equal(papimem_find_mapping(0, (uintptr_t)libraries.map->text_start, &mapping, name, sizeof name),
                     PAPI_OK);
    assert_true(mapping.flags & PAPIMEM_NAME_CUT);
    assert_string_equal(name, libraries.map->name);
    papimem_free_libraries(&libraries);
    archive_member = "";
}

TEST(a_map_that_is_cut_anywhere_is_refused)
{
    static char whole[LARGEST_PROC_FILE];
    size_t size = (size_t)proc_system.write_file(model_of(getpid()), "map", whole);
    papimem_mapping_t mapping;

    cut_file = "map";
    for (cut_size = 0; cut_size < size; cut_size += cut_size + 100 < size ? sizeof(prmap_t) / 4 : 1) {
        assert_int_equal(papimem_find_mapping(0, 0, &mapping, NULL, 0), PAPI_ESYS);
        assert_int_equal(errno, EBADMSG);
    }
    cut_file = NULL;
}

TEST(the_kernels_text_is_labelled)
{
    papimem_mapping_t mapping;
    char name[32];

    assert_int_equal(papimem_find_mapping(0, 0, &mapping, name, sizeof name), PAPI_OK);
    assert_string_equal(name, "[kernel]");
}

TEST(the_program_is_found_as_a_shell_found_it)
{
    PAPI_exe_info_t executable;
    char real[PATH_MAX];
    char folders[PATH_MAX + 32];
    const char *decoy = scratch_folder();

    assert_non_null(realpath(built("ctests/standin/aix/aix_test"), real));
    write_file(decoy, "aix_test", "another file of that name");
    snprintf(folders, sizeof folders, "%s::%.*s", decoy, (int)(strrchr(real, '/') - real), real);
    setenv("PATH", folders, 1);
    first_argument = "-a name that the program gave itself";
    assert_int_equal(pmm_substrate.executable(&executable), PAPI_OK);
    assert_string_equal(executable.fullname, real);

    setenv("PATH", decoy, 1);
    assert_int_equal(pmm_substrate.executable(&executable), PAPI_OK);
    assert_string_equal(executable.fullname, "aix_test");
    setenv("PATH", "/usr/bin:/bin", 1);
    first_argument = NULL;
}

TEST(in_the_standard_mode_no_mapping_is_replaced)
{
    char *memory = touch_memory(MIB);
    void *block;

    in_standard_mode = true;
    memory[0] = 7;
    assert_int_equal(papimem_alloc_within(MIB, (uintptr_t)memory, (uintptr_t)memory + MIB, PAPIMEM_READ, &block),
                     PAPI_ENOMEM);
    assert_int_equal(memory[0], 7);
    assert_int_equal(papimem_alloc_within(MIB, (uintptr_t)memory / 2, UINTPTR_MAX, PAPIMEM_READ, &block), PAPI_OK);
    assert_int_equal(papimem_free(block), PAPI_OK);
    in_standard_mode = false;
    munmap(memory, MIB);
}

TEST(residency_is_known_only_where_mincore_answers)
{
    enum { PAGES = 3000 };
    char *memory = map_pages(PAGES + 2, PROT_READ);
    uintptr_t start = (uintptr_t)memory + pages(1);
    papimem_residency_t residency;
    papimem_process_t process;

    munmap(memory, pages(1));
    munmap(memory + pages(PAGES + 1), pages(1));
    assert_int_equal(papimem_get_residency(0, start + 5, start + pages(PAGES) - 7, PAPIMEM_WITH_ALL, &residency),
                     PAPI_OK);
    assert_int_equal(residency.mapped, pages(PAGES) - 12);
    assert_int_equal(residency.resident, pages(PAGES / 2) - 5);
    assert_true(residency.huge == PAPIMEM_UNKNOWN && residency.node_count == PAPIMEM_UNKNOWN);
    assert_int_equal(papimem_get_residency(0, start - 1, start + 1, 0, &residency), PAPI_OK);
    assert_int_equal(residency.resident, PAPIMEM_UNKNOWN);

    pid_t twin = start_twin();
    assert_int_equal(papimem_get_residency(twin, start, start + 1, 0, &residency), PAPI_OK);
    assert_int_equal(residency.resident, PAPIMEM_UNKNOWN);
    assert_int_equal(papimem_get_residency(twin, 0, UINT64_MAX, 0, &residency), PAPI_OK);
    assert_int_equal(papimem_get_process(twin, PAPIMEM_RESIDENT, &process), PAPI_OK);
    assert_int_equal(residency.resident, process.resident);
    stop_child(twin);
    assert_int_equal(papimem_get_residency(twin, 0, UINT64_MAX, 0, &residency), PAPI_ESYS);
    munmap(memory, pages(PAGES + 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_figure_is_in_bytes),
        cmocka_unit_test(another_users_process_has_only_the_tables_figures),
        cmocka_unit_test(a_member_of_an_archive_is_named_as_ldd_does),
        cmocka_unit_test(long_names_outgrow_the_first_query_and_are_cut),
        cmocka_unit_test(a_map_that_is_cut_anywhere_is_refused),
        cmocka_unit_test(the_kernels_text_is_labelled),
        cmocka_unit_test(the_program_is_found_as_a_shell_found_it),
        cmocka_unit_test(in_the_standard_mode_no_mapping_is_replaced),
        cmocka_unit_test(residency_is_known_only_where_mincore_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
