/* Residency in a guest with swap, hugetlb pages and three NUMA nodes. CPU n is on node n. Node 2 has no memory, and
 * is nearer to 1 than to 0. */
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/residency/support.h"
#include "substrate/linux/kernel.h"

enum { BLOCK = 512, BLOCKS = 6, PAGES = BLOCKS * BLOCK, NOBODY = 65534 };

static struct page_state states[PAGES];

static void bind_to(void *memory, long long size, int mode, unsigned long nodes)
{
    assert_int_equal(syscall(SYS_mbind, memory, (long)size, (long)mode, &nodes, 8L, 0L), 0);
}

/* By the thread's policy, as mbind would split the mapping. */
static void place(char *memory, long long first, long long count, struct page_state state)
{
    unsigned long nodes = 1UL << state.node;

    assert_int_equal(syscall(SYS_set_mempolicy, (long)MPOL_BIND, &nodes, 8L), 0);
    for (long long page = first; page < first + count; page++) {
        memory[page * PAGE] = 1;
        states[page] = state;
        states[page].mapped = true;
        states[page].resident = !state.swapped;
    }
    if (state.swapped)
        assert_int_equal(madvise(memory + first * PAGE, (size_t)(count * PAGE), MADV_PAGEOUT), 0);
}

static void clear_states(void)
{
    for (long long page = 0; page < PAGES; page++)
        states[page] = (struct page_state){.mapped = true};
}

static void run_on(int cpu)
{
    cpu_set_t cpus = {0};

    CPU_SET((size_t)cpu, &cpus);
    assert_int_equal(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

/* Only an ordinary user is denied the frame numbers. */
static void become_nobody(void)
{
    assert_int_equal(setuid(NOBODY), 0);
    assert_int_equal(prctl(PR_SET_DUMPABLE, 1), 0);
}

static unsigned unless_nodes_are_told(void)
{
    return lacking & NO_MOVE_PAGES ? PAPIMEM_WITH_NODES : 0;
}

static void assert_agrees_with_the_kernel(const char *memory, long long size)
{
    papimem_residency_t got = residency_of(0, memory, size);
    papimem_residency_t truth = kernel_says(0, (uintptr_t)memory, (uintptr_t)memory + (uint64_t)size);

    assert_same_residency(&got, &truth);
}

CHILD_TEST(small_huge_and_swapped_pages_on_two_nodes, ALWAYS)
{
    char *memory = map_alone(PAGES * PAGE, 2 * MIB);
    uint64_t seed = 3;

    run_on(0);
    become_nobody();
    clear_states();
    assert_int_equal(madvise(memory, 4 * MIB, MADV_HUGEPAGE), 0);
    place(memory, 0, BLOCK, (struct page_state){.huge = true, .node = 1});
    place(memory, BLOCK, BLOCK, (struct page_state){.huge = true, .node = 0});
    for (long long page = 2LL * BLOCK; page + 40 < PAGES; page += 41) {
        struct page_state state = {.node = (int)random_below(&seed, 2), .swapped = random_below(&seed, 3) == 0};
        place(memory, page, 1 + (long long)random_below(&seed, 40), state);
    }
    assert_ranges_follow(0, memory, states, PAGES, unless_nodes_are_told());
    assert_agrees_with_the_kernel(memory, PAGES * PAGE);
}

CHILD_TEST(ranges_placed_with_mbind_and_a_hole_between, ALWAYS)
{
    char *memory = map_alone(PAGES * PAGE, PAGE);

    bind_to(memory, 1000 * PAGE, MPOL_BIND, 2);
    bind_to(memory + 1000 * PAGE, 2072 * PAGE, MPOL_BIND, 1);
    memset(memory, 1, (size_t)(PAGES * PAGE));
    assert_int_equal(munmap(memory + 1500 * PAGE, (size_t)(3 * PAGE)), 0);
    for (long long page = 0; page < PAGES; page++) {
        bool mapped = page < 1500 || page >= 1503;
        states[page] = (struct page_state){.mapped = mapped, .resident = mapped, .node = page < 1000};
    }
    assert_ranges_follow(0, memory, states, PAGES, 0);
    assert_agrees_with_the_kernel(memory, PAGES * PAGE);
}

CHILD_TEST(pages_of_hugetlbfs, ALWAYS)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_NORESERVE;
    char *memory = mmap(NULL, (size_t)(PAGES * PAGE), PROT_READ | PROT_WRITE, flags, -1, 0);

    assert_true(memory != MAP_FAILED);
    become_nobody();
    clear_states();
    place(memory, 0, BLOCK, (struct page_state){.huge = true, .node = 1});
    place(memory, 3LL * BLOCK, 2LL * BLOCK, (struct page_state){.huge = true, .node = 0});
    assert_ranges_follow(0, memory, states, PAGES, unless_nodes_are_told());
    assert_agrees_with_the_kernel(memory, PAGES * PAGE);
}

CHILD_TEST(swapped_shared_memory_is_in_no_page_table, ALWAYS)
{
    char *memory = mmap(NULL, (size_t)(PAGES * PAGE), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    run_on(0);
    clear_states();
    place(memory, 0, 1000, (struct page_state){.node = 1});
    place(memory, 1000, 100, (struct page_state){.swapped = true});
    /* Which of the other pages are the swapped ones, the kernel does not tell. */
    assert_ranges_follow(0, memory, states, PAGES, PAPIMEM_WITH_SWAPPED);
    assert_agrees_with_the_kernel(memory, PAGES * PAGE);
    place(memory, 1100, PAGES - 1100, (struct page_state){.node = 1});
    assert_ranges_follow(0, memory, states, PAGES, 0);
}

CHILD_TEST(pages_that_may_not_be_touched_have_their_node, ALWAYS)
{
    char *memory = map_alone(PAGES * PAGE, 2 * MIB);

    clear_states();
    assert_int_equal(madvise(memory, 2 * MIB, MADV_HUGEPAGE), 0);
    place(memory, 0, BLOCK, (struct page_state){.huge = true, .node = 1});
    place(memory, BLOCK, 100, (struct page_state){.node = 0});
    /* NUMA balancing does the same to them. */
    assert_int_equal(mprotect(memory, (size_t)(PAGES * PAGE), PROT_NONE), 0);
    /* A kernel that plays 3.10 cannot be known for one with the flaws of 6.1. */
    if (!(lacking & LINUX_3_10))
        assert_ranges_follow(0, memory, states, PAGES, 0);
}

static long long pages_watched(void)
{
    static char text[8192];
    int file = open("/proc/vmstat", O_RDONLY);

    assert_true(read(file, text, sizeof text - 1) > 0);
    close(file);
    return strtoll(strchr(strstr(text, "numa_pte_updates"), ' '), NULL, 10);
}

CHILD_TEST(so_have_those_that_numa_balancing_watches, lacking ? "takes seconds, so it runs once" : ALWAYS)
{
    char *memory = map_alone(PAGES * PAGE, 2 * MIB);

    run_on(0);
    clear_states();
    assert_int_equal(madvise(memory, 4 * MIB, MADV_HUGEPAGE), 0);
    place(memory, 0, 2LL * BLOCK, (struct page_state){.huge = true, .node = 1});
    place(memory, 2LL * BLOCK, 300, (struct page_state){.node = 1});
    assert_int_equal(syscall(SYS_set_mempolicy, (long)MPOL_DEFAULT, NULL, 0L), 0);
    write_file("/proc/sys/kernel", "numa_balancing", "1");
    for (long long before = pages_watched(); pages_watched() < before + 2LL * BLOCK + 300;)
        continue;
    assert_ranges_follow(0, memory, states, PAGES, 0);
    write_file("/proc/sys/kernel", "numa_balancing", "0");
}

static void *idle_on_cpu_1(void *ready)
{
    run_on(1);
    pthread_barrier_wait(ready);
    pause();
    return NULL;
}

CHILD_TEST(remote_is_what_no_thread_is_near, ALWAYS)
{
    char *memory = map_alone(PAGES * PAGE, PAGE);
    pthread_barrier_t ready;
    pthread_t thread;

    place(memory, 0, 100, (struct page_state){.node = 0});
    place(memory, 100, 7, (struct page_state){.node = 1});
    for (int cpu = 2; cpu >= 0; cpu--) {
        run_on(cpu);
        papimem_residency_t got = residency_of(0, memory, PAGES * PAGE);
        assert_int_equal(got.node_count, 2);
        assert_int_equal(got.remote, (cpu == 0 ? 7 : 100) * PAGE);
        assert_true(got.nodes[0].local == (cpu == 0) && got.nodes[1].local == (cpu != 0));
    }
    pthread_barrier_init(&ready, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, idle_on_cpu_1, &ready), 0);
    pthread_barrier_wait(&ready);
    assert_int_equal(residency_of(0, memory, PAGES * PAGE).remote, 0);
}

static void fill_node_1(void)
{
    run_on(0);
    place(map_alone(PAGES * PAGE, PAGE), 0, PAGES, (struct page_state){.node = 1});
}

CHILD_TEST(a_whole_process_agrees_with_numa_maps, ALWAYS)
{
    pid_t child = start_idle_child(fill_node_1);
    const unsigned options[] = {PAPIMEM_WITH_NODES, PAPIMEM_WITH_ALL};
    papimem_residency_t got;

    /* Until it has come to rest. */
    usleep(50000);
    papimem_residency_t truth = kernel_says(child, 0, UINT64_MAX);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(papimem_get_residency(child, 0, UINT64_MAX, options[i], &got), PAPI_OK);
        assert_int_equal(got.resident, truth.resident);
        /* numa_maps leaves out the vDSO. */
        for (int node = 0; node < 2; node++)
            assert_in_range(bytes_on(&got, node), bytes_on(&truth, node), bytes_on(&truth, node) + 2 * PAGE);
        assert_true(got.remote == bytes_on(&got, 1) && got.remote >= PAGES * PAGE);
    }
    stop_child(child);
}

CHILD_TEST(the_events_follow_the_pages, ALWAYS)
{
    static const char *const names[] = {"memory:::huge", "memory:::node_0", "memory:::node_1", "memory:::remote"};
    char *memory = map_alone(PAGES * PAGE, 2 * MIB);
    long long before[4];
    long long after[4];
    int set = PAPI_NULL;

    run_on(0);
    assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    assert_int_equal(PAPI_create_eventset(&set), PAPI_OK);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(PAPI_add_named_event(set, names[i]), PAPI_OK);
    assert_int_equal(PAPI_add_named_event(set, "memory:::node_2"), PAPI_ENOEVNT);
    assert_int_equal(PAPI_start(set), PAPI_OK);
    assert_int_equal(PAPI_read(set, before), PAPI_OK);
    assert_int_equal(madvise(memory, 4 * MIB, MADV_HUGEPAGE), 0);
    place(memory, 0, 2LL * BLOCK, (struct page_state){.node = 1});
    assert_int_equal(PAPI_stop(set, after), PAPI_OK);
    assert_int_equal(after[0] - before[0], 4 * MIB);
    assert_true(after[1] - before[1] < MIB);
    assert_in_range(after[2] - before[2], 4 * MIB, 5 * MIB);
    assert_int_equal(after[3], after[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_huge_and_swapped_pages_on_two_nodes),
        cmocka_unit_test(ranges_placed_with_mbind_and_a_hole_between),
        cmocka_unit_test(pages_of_hugetlbfs),
        cmocka_unit_test(swapped_shared_memory_is_in_no_page_table),
        cmocka_unit_test(pages_that_may_not_be_touched_have_their_node),
        cmocka_unit_test(so_have_those_that_numa_balancing_watches),
        cmocka_unit_test(remote_is_what_no_thread_is_near),
        cmocka_unit_test(a_whole_process_agrees_with_numa_maps),
        cmocka_unit_test(the_events_follow_the_pages),
    };
    return run_on_each_kernel(tests, sizeof tests / sizeof *tests);
}
