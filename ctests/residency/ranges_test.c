/* Residency on any machine. What needs NUMA nodes, swap or hugetlb is in guest/. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/residency/support.h"

enum { PAGES = 3000 };

static struct page_state states[PAGES];

static void set_states(long long first, long long count, struct page_state state)
{
    state.node = -1;
    for (long long page = first; page < first + count; page++)
        states[page] = state;
}

/* Runs of written pages, of pages that were only read and so are the kernel's zeros, of untouched ones, and holes. */
static char *map_patchwork(bool with_holes)
{
    char *memory = map_alone(PAGES * PAGE, PAGE);
    uint64_t seed = 7;

    for (long long page = 0, count; page < PAGES; page += count) {
        uint64_t kind = page < 1500 ? (uint64_t)page % 2 * 2 : random_below(&seed, with_holes ? 4 : 3);
        count = page < 1500 ? 1 : 1 + (long long)random_below(&seed, 60);
        count = count < PAGES - page ? count : PAGES - page;
        char *run = memory + page * PAGE;
        for (volatile char *at = run; at < run + count * PAGE && kind < 2; at += PAGE)
            kind == 0 ? (void)(*at = 1) : (void)*at;
        set_states(page, count, (struct page_state){.mapped = kind != 3, .resident = kind == 0});
    }
    return memory;
}

static void punch_holes(char *memory)
{
    for (long long page = 0; page < PAGES; page++)
        assert_true(states[page].mapped || munmap(memory + page * PAGE, (size_t)PAGE) == 0);
}

static char *memory_of_child;

static void make_childs_patchwork(void)
{
    punch_holes(memory_of_child);
}

CHILD_TEST(unaligned_ranges_of_a_patchwork_are_exact, NEEDS_OWN_PAGES)
{
    assert_ranges_follow(0, map_patchwork(false), states, PAGES, 0);
}

CHILD_TEST(another_process_has_holes_and_shares_what_neither_has_written, NEEDS_OWN_PAGES)
{
    memory_of_child = map_patchwork(true);
    pid_t child = start_idle_child(make_childs_patchwork);

    for (long long page = 0; page < PAGES; page++) {
        states[page].shared = states[page].resident && page % 7 != 0;
        if (page % 7 == 0)
            memory_of_child[page * PAGE] = 2;
    }
    /* Nothing but move_pages tells a shared page from the page of zeros. */
    if (lacking & NO_MOVE_PAGES) {
        papimem_residency_t whole = residency_of(child, memory_of_child, PAGES * PAGE);
        uint64_t start = (uintptr_t)memory_of_child;
        assert_int_equal(whole.resident, kernel_says(child, start, start + (uint64_t)(PAGES * PAGE)).resident);
    } else {
        assert_ranges_follow(child, memory_of_child, states, PAGES, 0);
    }
    stop_child(child);
}

/* mincore would count them all. */
CHILD_TEST(a_cached_file_is_resident_only_where_the_process_has_touched_it, NEEDS_OWN_PAGES)
{
    int file = open_text("");

    for (long long page = 0; page < 1024; page++)
        assert_int_equal(pwrite(file, "x", 1, page * PAGE), 1);
    volatile char *memory = mmap(NULL, (size_t)(1024 * PAGE), PROT_READ, MAP_SHARED, file, 0);
    assert_int_equal(residency_of(0, (const char *)memory + 1, 1023 * PAGE).resident, 0);
    (void)memory[0];
    papimem_residency_t got = residency_of(0, (const char *)memory, 1024 * PAGE);
    papimem_residency_t truth = kernel_says(0, (uintptr_t)memory, (uintptr_t)memory + 1);
    assert_in_range(got.resident, PAGE, 512 * PAGE);
    assert_same_residency(&got, &truth);
}

static const char *without_huge_pages(void)
{
    return NEEDS_OWN_PAGES ? NEEDS_OWN_PAGES : huge_page_size() != 2 * MIB ? "needs transparent huge pages" : NULL;
}

CHILD_TEST(huge_pages_are_told_from_small_ones, without_huge_pages())
{
    long long block = 2 * MIB / PAGE;
    char *memory = map_alone(5 * block * PAGE, 2 * MIB);

    set_states(0, 5 * block, (struct page_state){.mapped = true});
    assert_int_equal(madvise(memory, 10 * MIB, MADV_HUGEPAGE), 0);
    memory[0] = memory[6 * MIB] = 1;
    assert_int_equal(madvise(memory, 10 * MIB, MADV_NOHUGEPAGE), 0);
    memset(memory + 2 * MIB, 1, 128 * KIB);
    set_states(block, 128 * KIB / PAGE, (struct page_state){.mapped = true, .resident = true});
    if (kernel_says(0, (uintptr_t)memory, (uintptr_t)memory + 1).huge != 4 * MIB) {
        print_message("skip: %s: the kernel had no huge page to spare\n", __func__);
        return;
    }
    set_states(0, block, (struct page_state){.mapped = true, .resident = true, .huge = true});
    set_states(3 * block, block, states[0]);
    assert_ranges_follow(0, memory, states, 5 * block, 0);

    /* Without the scan, only root can tell a full block of small pages from a huge one. */
    memset(memory + 2 * MIB, 1, 2 * MIB);
    set_states(block, block, (struct page_state){.mapped = true, .resident = true});
    assert_ranges_follow(0, memory, states, 5 * block, kernel_scans() ? 0 : PAPIMEM_WITH_HUGE);
}

CHILD_TEST(a_huge_page_of_zeros_is_not_resident, without_huge_pages())
{
    volatile char *memory = map_alone(4 * MIB, 2 * MIB);

    assert_int_equal(madvise((char *)memory, 4 * MIB, MADV_HUGEPAGE), 0);
    assert_int_equal(memory[0] + memory[2 * MIB], 0);
    set_states(0, 4 * MIB / PAGE, (struct page_state){.mapped = true});
    assert_ranges_follow(0, (const char *)memory, states, 4 * MIB / PAGE, 0);
}

struct map {
    pid_t pid;
    size_t count;
    papimem_range_t ranges[512];
    long long resident;
};

static int keep_range(const papimem_mapping_t *mapping, void *context)
{
    struct map *map = context;

    map->ranges[map->count++] = (papimem_range_t){mapping->start, mapping->end};
    return map->count == sizeof map->ranges / sizeof *map->ranges;
}

static int check_mapping(size_t index, const papimem_residency_t *got, void *context)
{
    struct map *map = context;
    papimem_residency_t truth = kernel_says(map->pid, map->ranges[index].start, map->ranges[index].end);

    assert_int_equal(got->resident, truth.resident);
    assert_int_equal(got->huge, truth.huge);
    map->resident += got->resident;
    return 0;
}

static void fill(void)
{
    touch_memory(5 * MIB);
}

CHILD_TEST(a_whole_process_and_each_of_its_mappings_agree_with_smaps, native_and_plain("maps terabytes"))
{
    struct map map = {.pid = start_idle_child(fill)};
    papimem_residency_t whole;

    assert_int_equal(kill(map.pid, SIGSTOP), 0);
    assert_int_equal(waitpid(map.pid, NULL, WUNTRACED), map.pid);
    papimem_residency_t truth = kernel_says(map.pid, 0, UINT64_MAX);
    assert_int_equal(papimem_walk_mappings(map.pid, 0, keep_range, &map), PAPI_OK);
    for (unsigned options = PAPIMEM_WITH_HUGE; options; options = options == PAPIMEM_WITH_ALL ? 0 : PAPIMEM_WITH_ALL) {
        map.resident = 0;
        assert_int_equal(papimem_walk_residency(map.pid, map.ranges, map.count, options, check_mapping, &map), PAPI_OK);
        assert_int_equal(map.resident, truth.resident);
        assert_int_equal(papimem_get_residency(map.pid, 0, UINT64_MAX, options, &whole), PAPI_OK);
        assert_int_equal(whole.resident, truth.resident);
        assert_int_equal(whole.huge, truth.huge);
    }
    assert_int_equal(whole.swapped, truth.swapped);
    /* smaps also lists the kernel's page of system calls. */
    assert_in_range(whole.mapped, truth.mapped - PAGE, truth.mapped);
    assert_int_equal(kill(map.pid, SIGCONT), 0);
    stop_child(map.pid);
}

CHILD_TEST(a_vast_reservation_is_passed_over, sizeof(void *) < 8 ? "needs 64 bits" : native_and_plain("maps 64 GiB"))
{
    char *memory = mmap(NULL, (size_t)(65536 * MIB), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    assert_true(memory != MAP_FAILED);
    papimem_residency_t got = residency_of(0, memory + 1, 65536 * MIB - 2);
    assert_int_equal(got.mapped, 65536 * MIB - 2);
    assert_int_equal(got.resident + got.huge + got.swapped + got.shared, 0);
}

static int end_process(size_t index, const papimem_residency_t *got, void *context)
{
    assert_int_equal(index, 0);
    assert_int_equal(got->resident, PAGE);
    stop_child(*(pid_t *)context);
    return 0;
}

CHILD_TEST(a_process_that_ends_meanwhile_is_an_error_and_not_empty, NEEDS_OWN_PAGES)
{
    uint64_t start = (uintptr_t)touch_memory((size_t)(8 * PAGE));
    papimem_range_t ranges[] = {{start, start + (uint64_t)PAGE}, {start, start + 4 * (uint64_t)PAGE}};
    papimem_residency_t got;
    pid_t child = start_idle_child(NULL);

    assert_int_equal(papimem_walk_residency(child, ranges, 2, PAPIMEM_WITH_ALL, end_process, &child), PAPI_ESYS);
    assert_int_equal(errno, ESRCH);
    assert_int_equal(papimem_get_residency(child, 0, UINT64_MAX, PAPIMEM_WITH_ALL, &got), PAPI_ESYS);
    assert_int_equal(errno, ESRCH);
    assert_int_equal(got.resident, PAPIMEM_UNKNOWN);

    if ((child = fork()) == 0)
        _exit(0);
    assert_int_equal(waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
    assert_int_equal(papimem_get_residency(child, 0, UINT64_MAX, 0, &got), PAPI_ESYS);
    assert_int_equal(errno, ESRCH);
}

static void *ask_after_main(void *unused)
{
    (void)unused;
    while (access("/proc/self/exe", F_OK) == 0)
        usleep(1000);
    char *memory = map_patchwork(false);
    assert_ranges_follow(0, memory, states, PAGES, 0);
    assert_ranges_follow(getpid(), memory, states, PAGES, 0);
    end_child();
}

CHILD_TEST(the_main_thread_may_have_ended, native_and_plain("ends the main thread"))
{
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, ask_after_main, NULL), 0);
    pthread_exit(NULL);
}

static int stop_at_once(size_t index, const papimem_residency_t *got, void *visits)
{
    assert_int_equal(index + (size_t)got->resident, 0);
    assert_int_equal(got->huge, PAPIMEM_UNKNOWN);
    assert_int_equal(got->node_count, PAPIMEM_UNKNOWN);
    return ++*(int *)visits;
}

CHILD_TEST(arguments_are_checked_and_a_visitor_can_stop, NEEDS_OWN_PAGES)
{
    papimem_range_t ranges[] = {{UINT64_MAX - 5, UINT64_MAX}, {7, 7}, {2, 1}};
    papimem_residency_t got;
    int visits = 0;

    assert_int_equal(papimem_get_residency(0, 2, 1, 0, &got), PAPI_EINVAL);
    assert_int_equal(papimem_get_residency(-1, 1, 2, 0, &got), PAPI_EINVAL);
    assert_int_equal(papimem_get_residency(0, 1, 2, 0x40, &got), PAPI_EINVAL);
    assert_int_equal(papimem_get_residency(0, 1, 2, 0, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_walk_residency(0, NULL, 1, 0, stop_at_once, &visits), PAPI_EINVAL);
    assert_int_equal(papimem_walk_residency(0, ranges, 1, 0, NULL, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_walk_residency(0, ranges, 3, 0, stop_at_once, &visits), PAPI_EINVAL);
    assert_int_equal(papimem_walk_residency(0, NULL, 0, 0, stop_at_once, &visits), PAPI_OK);
    errno = EDOM;
    assert_int_equal(papimem_walk_residency(0, ranges, 2, 0, stop_at_once, &visits), PAPI_OK);
    assert_int_equal(errno, EDOM);
    assert_int_equal(visits, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unaligned_ranges_of_a_patchwork_are_exact),
        cmocka_unit_test(another_process_has_holes_and_shares_what_neither_has_written),
        cmocka_unit_test(a_cached_file_is_resident_only_where_the_process_has_touched_it),
        cmocka_unit_test(huge_pages_are_told_from_small_ones),
        cmocka_unit_test(a_huge_page_of_zeros_is_not_resident),
        cmocka_unit_test(a_whole_process_and_each_of_its_mappings_agree_with_smaps),
        cmocka_unit_test(a_vast_reservation_is_passed_over),
        cmocka_unit_test(a_process_that_ends_meanwhile_is_an_error_and_not_empty),
        cmocka_unit_test(the_main_thread_may_have_ended),
        cmocka_unit_test(arguments_are_checked_and_a_visitor_can_stop),
    };
    return run_on_each_kernel(tests, sizeof tests / sizeof *tests);
}
