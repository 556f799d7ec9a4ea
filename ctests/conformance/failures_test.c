/* Each system call of each slot fails in turn: the slot gives the right answer or an error code, leaks no
 * descriptor, and works the next time. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "ctests/conformance/faults.h"
#include "ctests/conformance/suite.h"

/* Calls a slot, and folds the parts of its answer that cannot change into *digest. */
typedef int (*question_t)(uint64_t *digest);

static pid_t subject;
static char *gapped;

static void fold(uint64_t *digest, uint64_t value)
{
    *digest = *digest * 1099511628211U + value;
}

static void fold_text(uint64_t *digest, const char *text)
{
    for (; *text; text++)
        fold(digest, (unsigned char)*text);
}

static void fold_object(uint64_t *digest, const PAPI_address_map_t *object)
{
    fold_text(digest, object->name);
    fold(digest, (uintptr_t)object->text_end);
    fold(digest, (uintptr_t)object->data_end);
}

static void fail_each_call(question_t ask)
{
    static const int errors[] = {ENOMEM, EMFILE, EINTR, EACCES, CUT_SHORT};
    uint64_t truth = 0;
    int faults = 0;

    assert_int_equal(ask(&truth), PAPI_OK);
    int descriptors = count_descriptors();
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        bool struck = true;
        for (int passes = 0; struck; passes++) {
            uint64_t digest = 0;
            arm_fault(passes, errors[i]);
            int result = ask(&digest);
            struck = disarm_fault();
            faults += struck;

            bool refused = struck && (result == PAPI_ESYS || result == PAPI_ENOMEM || result == PAPI_EPERM);
            if (!refused && (result != PAPI_OK || digest != truth))
                fail_msg("call %d failing with %d gave result %d and another answer", passes, errors[i], result);
            /* A failure may cost the library some that it kept. */
            assert_true(count_descriptors() <= descriptors);
        }
    }
    print_message("%d faults\n", faults);
}

static int ask_figures(uint64_t *digest)
{
    papimem_process_t process;
    int result = read_process(0, PAPIMEM_SIZES | PAPIMEM_FAULTS, &process);

    fold(digest, (uint64_t)process.text);
    fold(digest, (uint64_t)process.library);
    fold(digest, process.resident > 0 && process.stack > 0 && process.heap >= 0);
    return result;
}

static int ask_limit(uint64_t *digest)
{
    papimem_limit_t limit;
    int result = read_limit(0, &limit);

    fold(digest, (uint64_t)limit.node_total);
    fold(digest, (uint64_t)limit.limit);
    return result;
}

static int ask_hardware(uint64_t *digest)
{
    const papimem_hierarchy_t *hierarchy;
    int result = papimem_get_hierarchy(&hierarchy);

    if (result == PAPI_OK) {
        fold_text(digest, geometry(hierarchy->summary).text);
        fold(digest, hierarchy->cpus.count + hierarchy->instance_count + hierarchy->huge_page_count);
    }
    papimem_free_hierarchy(hierarchy);
    return result;
}

static int ask_executable(uint64_t *digest)
{
    PAPI_exe_info_t executable = {0};
    int result = pmm_substrate.executable(&executable);

    fold_text(digest, executable.fullname);
    fold_object(digest, &executable.address_info);
    return result;
}

static int ask_libraries(uint64_t *digest)
{
    struct library_list list;
    int result = pmm_substrate.libraries(subject, NULL, &list);

    if (result != PAPI_OK)
        return result;
    for (int i = 0; i < list.info.count; i++)
        fold_object(digest, &list.info.map[i]);
    free(list.info.map);
    return result;
}

static int fold_file(const papimem_mapping_t *mapping, void *digest)
{
    if (mapping->name[0] == '/') {
        fold_text(digest, mapping->name);
        fold(digest, mapping->end + mapping->inode);
    }
    return 0;
}

static int ask_mappings(uint64_t *digest)
{
    return pmm_substrate.mappings(0, &(struct map_walk){.with_names = true, .visit = fold_file, .context = digest});
}

static int ask_place(uint64_t *digest)
{
    void *block = NULL;
    int result = pmm_substrate.place(pages(1), (uintptr_t)gapped, (uintptr_t)gapped + pages(8), PAPIMEM_READ, &block);

    fold(digest, (uintptr_t)block);
    if (result == PAPI_OK)
        munmap(block, pages(1));
    return result;
}

TEST(figures_and_limit)
{
    fail_each_call(ask_figures);
    fail_each_call(ask_limit);
}

TEST(hardware)
{
    skip_if(strcmp(pmm_substrate.name, "linux") == 0, "discovery goes on without a file that it cannot read");
    fail_each_call(ask_hardware);
}

TEST(executable_libraries_and_mappings)
{
    fail_each_call(ask_executable);
    fail_each_call(ask_libraries);
    fail_each_call(ask_mappings);
}

TEST(libraries_of_another_process)
{
    skip_if(!abilities().other_processes, "the system answers only for the caller");
    subject = start_twin();
    fail_each_call(ask_libraries);
    stop_child(subject);
    subject = 0;
}

TEST(placement)
{
    skip_if(!abilities().placement, "the system cannot place memory");
    gapped = map_pages(8, PROT_READ);
    munmap(gapped + pages(5), pages(1));
    fail_each_call(ask_place);
    munmap(gapped, pages(8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_and_limit),
        cmocka_unit_test(hardware),
        cmocka_unit_test(executable_libraries_and_mappings),
        cmocka_unit_test(libraries_of_another_process),
        cmocka_unit_test(placement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
