/* What is particular to Solaris: its units, and a map that is read whole into memory which it may itself list. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <unistd.h>

#include "ctests/conformance/suite.h"
#include "ctests/standin/proc.h"
#include "ctests/standin/solaris/system.h"

TEST(each_figure_is_in_bytes)
{
    papimem_process_t process;
    papimem_process_t truth = {0};

    locked_pages = 3;
    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES | PAPIMEM_FAULTS, &process), PAPI_OK);
    const struct model *model = model_of(getpid());
    for (const struct region *region = model->regions; region < model->regions + model->count; region++) {
        long long size = (long long)(page_end(region) - page_start(region));
        bool writable = region->protection & PROT_WRITE;

        truth.size += size;
        *(writable ? &truth.anonymous : &truth.shared) += (long long)resident_bytes(region);
        truth.heap += writable && region->kind != STACK ? size : 0;
        *(region->kind == PROGRAM ? &truth.text : &truth.library) += is_text(region) ? size : 0;
    }
    assert_int_equal(process.size, truth.size);
    assert_int_equal(process.anonymous, truth.anonymous);
    assert_int_equal(process.shared, truth.shared);
    assert_int_equal(process.heap, truth.heap);
    assert_int_equal(process.text, truth.text);
    assert_int_equal(process.library, truth.library);
    assert_int_equal(process.stack, MODEL_STACK_SIZE);
    assert_int_equal(process.locked, pages(3));
    assert_int_equal(process.minor_faults, MODEL_MINOR_FAULTS);
    assert_int_equal(process.major_faults, MODEL_MAJOR_FAULTS);
    assert_int_equal(process.high_water_mark, PAPIMEM_UNKNOWN);
}

TEST(another_users_process_has_only_its_totals)
{
    papimem_process_t process;
    papimem_mapping_t mapping;

    strangers_pid = start_twin();
    assert_int_equal(papimem_get_process(strangers_pid, PAPIMEM_SIZES, &process), PAPI_OK);
    assert_true(process.resident > 0 && process.anonymous == PAPIMEM_UNKNOWN && process.heap == PAPIMEM_UNKNOWN);
    assert_int_equal(papimem_find_mapping(strangers_pid, 0, &mapping, NULL, 0), PAPI_EPERM);
    stop_child(strangers_pid);
}

TEST(a_map_that_ends_below_the_stack_is_refused)
{
    papimem_mapping_t mapping;

    cut_file = "map";
    for (cut_size = 0; cut_size <= 2 * sizeof(prmap_t); cut_size += sizeof(prmap_t) / 2) {
        assert_int_equal(papimem_find_mapping(0, 0, &mapping, NULL, 0), PAPI_ESYS);
        assert_int_equal(errno, EBADMSG);
    }
    cut_file = NULL;
}

static int add_size(const papimem_mapping_t *mapping, void *total)
{
    *(uint64_t *)total += mapping->end - mapping->start;
    return 0;
}

struct view {
    uint64_t mapped;
    papimem_process_t process;
};

static int look(const papimem_mapping_t *mapping, void *context)
{
    struct view *view = context;

    (void)mapping;
    assert_int_equal(papimem_walk_mappings(0, 0, add_size, &view->mapped), PAPI_OK);
    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES, &view->process), PAPI_OK);
    return 1;
}

/* As in a signal handler that interrupts a walk. The inner call's room lands between two like mappings. */
TEST(a_call_inside_another_does_not_see_its_own_room)
{
    size_t room = 256 * KIB;
    char *memory = touch_memory(3 * room);
    struct view outer = {0};
    struct view inner = {0};

    munmap(memory + room, room);
    look(NULL, &outer);
    assert_int_equal(papimem_walk_mappings(0, 0, look, &inner), PAPI_OK);
    assert_int_equal(inner.mapped, outer.mapped);
    assert_int_equal(inner.process.size, outer.process.size);
    assert_int_equal(inner.process.heap, outer.process.heap);
    munmap(memory, 3 * room);
}

struct request {
    char *memory;
    size_t size;
    void *block;
};

static int place(const papimem_mapping_t *mapping, void *context)
{
    struct request *request = context;
    uintptr_t low = (uintptr_t)request->memory;

    (void)mapping;
    assert_int_equal(papimem_alloc_within(request->size, low, low + 3 * request->size, PAPIMEM_READ, &request->block),
                     PAPI_OK);
    return 1;
}

TEST(the_room_does_not_take_the_gap_that_is_sought)
{
    struct request request = {.memory = touch_memory(3 * MIB), .size = MIB};

    munmap(request.memory + MIB, MIB);
    assert_int_equal(papimem_walk_mappings(0, 0, place, &request), PAPI_OK);
    assert_ptr_equal(request.block, request.memory + MIB);
    assert_int_equal(papimem_free(request.block), PAPI_OK);
    munmap(request.memory, 3 * MIB);
}

TEST(no_block_lies_where_the_heap_will_grow)
{
    void *block;

    assert_true(sbrk((intptr_t)pages(1)) != (void *)-1);
    uintptr_t heap_end = (uintptr_t)sbrk(0);
    assert_int_equal(papimem_alloc_within(1, heap_end, heap_end + MIB, PAPIMEM_READ, &block), PAPI_ENOMEM);
    assert_int_equal(papimem_alloc_within(1, heap_end, UINTPTR_MAX, PAPIMEM_READ, &block), PAPI_OK);
    assert_true(sbrk(MIB) != (void *)-1);
    assert_int_equal(papimem_free(block), PAPI_OK);
}

TEST(residency_is_exact_across_holes_and_page_sizes)
{
    char *memory = map_pages(4 * LARGE_PAGE / pages(1), PROT_READ | PROT_WRITE);
    char *large = memory + (2 * LARGE_PAGE - (uintptr_t)memory % LARGE_PAGE);
    char *readable = large + LARGE_PAGE + pages(3);
    papimem_residency_t residency;

    /* Two small pages, a large one, a hole of three, and eight of which the first four are resident. */
    munmap(large - pages(3), pages(1));
    munmap(large + LARGE_PAGE, pages(3));
    assert_true(mmap(readable, pages(8), PROT_READ, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) == readable);
    uintptr_t start = (uintptr_t)large - pages(2) + 100;
    uintptr_t end = (uintptr_t)readable + pages(8) - 1;
    pid_t twin = start_twin();
    for (int own = 0; own <= 1; own++) {
        assert_int_equal(papimem_get_residency(own ? 0 : twin, start, end, PAPIMEM_WITH_ALL, &residency), PAPI_OK);
        assert_int_equal(residency.mapped, LARGE_PAGE + pages(10) - 101);
        assert_int_equal(residency.resident, LARGE_PAGE + pages(6) - 100);
        assert_int_equal(residency.huge, LARGE_PAGE);
        assert_true(residency.swapped == PAPIMEM_UNKNOWN && residency.remote == PAPIMEM_UNKNOWN);
        assert_int_equal(residency.node_count, own ? 2 : PAPIMEM_UNKNOWN);
    }
    assert_true(residency.nodes[0].node == 1 && residency.nodes[1].node == 2);
    assert_int_equal(residency.nodes[0].bytes, LARGE_PAGE / 2 + pages(3));
    assert_int_equal(residency.nodes[1].bytes, LARGE_PAGE / 2 + pages(3) - 100);
    stop_child(twin);
    assert_int_equal(papimem_get_residency(twin, start, end, 0, &residency), PAPI_ESYS);
    munmap(memory, 4 * LARGE_PAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_figure_is_in_bytes),
        cmocka_unit_test(another_users_process_has_only_its_totals),
        cmocka_unit_test(a_map_that_ends_below_the_stack_is_refused),
        cmocka_unit_test(a_call_inside_another_does_not_see_its_own_room),
        cmocka_unit_test(the_room_does_not_take_the_gap_that_is_sought),
        cmocka_unit_test(no_block_lies_where_the_heap_will_grow),
        cmocka_unit_test(residency_is_exact_across_holes_and_page_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
