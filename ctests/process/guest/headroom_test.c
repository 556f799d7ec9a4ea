/* Headroom against the kernel itself, in a guest without swap: under any load and any kind of limit, a process can
 * touch 90% of it and cannot touch 120%. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support/child.h"
#include "papimem.h"
#include "substrate/linux/kernel.h"

#define CGROUPS "/sys/fs/cgroup"
#define DISK    "/dev/nvme0n1"

enum bound { OWN_MAX, ANCESTORS_MAX, HIGH, ADDRESS_SPACE, DATA, OVERCOMMIT, BOUNDS };
enum { ROUNDS = 2 * BOUNDS, REFUSED = 42 };

static char job[64];

static papimem_limit_t own_limit(void)
{
    papimem_limit_t limit;

    assert_int_equal(papimem_get_limit(0, &limit), PAPI_OK);
    return limit;
}

static void put_number(const char *folder, const char *name, long long number)
{
    char text[32];

    snprintf(text, sizeof text, "%lld", number);
    write_file(folder, name, text);
}

static long long number_in(const char *folder, const char *name, const char *key)
{
    char text[4096] = "";

    snprintf(text, sizeof text, "%s/%s", folder, name);
    int file = open(text, O_RDONLY);
    memset(text, 0, sizeof text);
    assert_true(read(file, text, sizeof text - 1) > 0);
    close(file);
    return strtoll(strstr(text, key) + strlen(key), NULL, 10);
}

static void join_new_job(void)
{
    snprintf(job, sizeof job, CGROUPS "/job%d", (int)getpid());
    assert_int_equal(mkdir(job, 0755), 0);
    write_file(job, "cgroup.subtree_control", "+memory");
    write_file(job, "task/cgroup.procs", "0");
}

/* The cache of a disk lasts while it is open. */
static void use_disk(long long offset, long long size, int reads)
{
    static char block[256 * KIB];
    int disk = open(DISK, O_RDWR);

    for (int pass = 0; pass < (reads ? reads : 1); pass++) {
        for (long long at = offset; at < offset + size; at += (long long)sizeof block)
            assert_true((reads ? pread(disk, block, sizeof block, at) : pwrite(disk, block, sizeof block, at)) > 0);
    }
}

static void look_up_absent_names(long long count)
{
    int folder = open("/sys/kernel", O_DIRECTORY);

    for (long long i = 0; i < count; i++) {
        char name[256];
        snprintf(name, sizeof name, "%d-%0200lld", (int)getpid(), i);
        assert_int_not_equal(faccessat(folder, name, F_OK, 0), 0);
    }
}

static long long some_mib(uint64_t *seed, uint64_t most)
{
    return (1 + (long long)random_below(seed, most)) * MIB;
}

static void take_on_load(uint64_t *seed)
{
    touch_memory((size_t)some_mib(seed, 12));
    assert_int_equal(fallocate(kernel_memfd_create("load", 0), 0, 0, some_mib(seed, 12)), 0);
    long long freed = some_mib(seed, 8);
    assert_int_equal(madvise(touch_memory((size_t)freed), (size_t)freed, MADV_FREE), 0);
    use_disk(0, some_mib(seed, 16), 3);
    use_disk(32 * MIB, some_mib(seed, 8), 1);
    use_disk(48 * MIB, some_mib(seed, 4), 0);
    long long locked = some_mib(seed, 6);
    assert_true(mmap(NULL, (size_t)locked, PROT_READ, MAP_SHARED | MAP_LOCKED, open(DISK, O_RDONLY), 56 * MIB) !=
                MAP_FAILED);
    look_up_absent_names((long long)random_below(seed, 12000));
}

static void set_bound(enum bound bound, long long room)
{
    papimem_process_t process;
    long long charged = number_in(job, "memory.current", "");

    assert_int_equal(papimem_get_process(0, PAPIMEM_SIZES, &process), PAPI_OK);
    if (bound == ADDRESS_SPACE || bound == DATA) {
        rlim_t most = (rlim_t)((bound == DATA ? process.heap : process.size) + 4 * room);
        assert_int_equal(setrlimit(bound == DATA ? RLIMIT_DATA : RLIMIT_AS, &(struct rlimit){most, most}), 0);
    } else if (bound == OVERCOMMIT) {
        put_number("/proc/sys/vm", "admin_reserve_kbytes", 1024);
        put_number("/proc/sys/vm", "overcommit_kbytes",
                   number_in("/proc", "meminfo", "Committed_AS:") + 6 * room / KIB);
        put_number("/proc/sys/vm", "overcommit_memory", 2);
    } else {
        put_number(job,
                   bound == OWN_MAX ? "task/memory.max"
                   : bound == HIGH  ? "memory.high"
                                    : "memory.max",
                   charged + room);
    }
}

/* Past memory.high the kernel refuses nothing, but stalls the process. */
static void allocate_or_exit(long long size, enum bound bound)
{
    enum { STEP = 256 * KIB };
    char *memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long long high = bound == HIGH ? number_in(job, "memory.high", "") : 0;

    if (memory == MAP_FAILED)
        _exit(REFUSED);
    madvise(memory, (size_t)size, MADV_NOHUGEPAGE);
    for (long long at = 0; at < size; at += 4096) {
        memory[at] = 1;
        if (high && at % STEP == 0 && number_in(job, "memory.current", "") > high + 2LL * STEP)
            _exit(REFUSED);
    }
}

TEST(ninety_percent_of_the_headroom_can_be_had_and_a_fifth_more_cannot)
{
    volatile int *passed = mmap(NULL, sizeof *passed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    for (int round = 0; round < ROUNDS; round++) {
        enum bound bound = round % BOUNDS;
        int status;

        *passed = 0;
        fflush(NULL);
        pid_t child = fork();
        if (child == 0) {
            uint64_t seed = (uint64_t)round + 1;
            become_child();
            join_new_job();
            take_on_load(&seed);
            /* A fifth of the headroom must be well above the unwritten cache, which a fast disk frees. */
            set_bound(bound, (bound <= ANCESTORS_MAX ? 8 : 4) * MIB + some_mib(&seed, 4));
            long long headroom = own_limit().headroom;
            assert_in_range(headroom, 4 * MIB, 64 * MIB);
            allocate_or_exit(headroom * 9 / 10, bound);
            *passed = 90;
            allocate_or_exit(headroom * 3 / 10, bound);
            _exit(0);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        put_number("/proc/sys/vm", "overcommit_memory", 0);
        bool stopped = bound <= ANCESTORS_MAX ? WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL
                                              : WIFEXITED(status) && WEXITSTATUS(status) == REFUSED;
        if (*passed != 90 || !stopped)
            fail_msg("round %d passed %d%% and ended with status %#x", round, *passed, (unsigned)status);
    }
}

CHILD_TEST(a_file_that_is_read_again_and_again_is_not_usage, ALWAYS)
{
    join_new_job();
    use_disk(0, 48 * MIB, 3);
    assert_true(number_in(job, "memory.stat", "\nactive_file") + number_in(job, "memory.stat", "inactive_file") >
                40 * MIB);
    assert_in_range(own_limit().usage, 1, 3 * MIB);
}

CHILD_TEST(nor_are_failed_look_ups, ALWAYS)
{
    join_new_job();
    put_number(job, "memory.max", 64 * MIB);
    look_up_absent_names(30000);
    assert_true(number_in(job, "memory.current", "") > 10 * MIB);
    assert_in_range(own_limit().headroom, 61 * MIB, 64 * MIB);
}

CHILD_TEST(each_change_shows_at_the_next_call, ALWAYS)
{
    char task[96];

    assert_int_equal(own_limit().limit, PAPIMEM_UNLIMITED);
    join_new_job();
    assert_int_equal(own_limit().limit, PAPIMEM_UNLIMITED);
    put_number(job, "memory.max", 90 * MIB);
    assert_int_equal(own_limit().limit, 90 * MIB);
    put_number(job, "task/memory.max", 80 * MIB);
    assert_int_equal(own_limit().limit, 80 * MIB);

    /* Another cgroup of the same name. */
    write_file(CGROUPS, "cgroup.procs", "0");
    snprintf(task, sizeof task, "%s/task", job);
    assert_int_equal(rmdir(task), 0);
    write_file(job, "task/cgroup.procs", "0");
    assert_int_equal(own_limit().limit, 90 * MIB);

    /* The same cgroup, with new files. */
    write_file(job, "cgroup.subtree_control", "-memory");
    write_file(job, "cgroup.subtree_control", "+memory");
    put_number(task, "memory.max", 70 * MIB);
    assert_int_equal(own_limit().limit, 70 * MIB);
}

CHILD_TEST(a_limit_above_a_bind_mount_or_a_namespace_is_unknown, ALWAYS)
{
    char task[96];

    join_new_job();
    put_number(job, "memory.max", 90 * MIB);
    assert_int_equal(own_limit().limit, 90 * MIB);
    snprintf(task, sizeof task, "%s/task", job);
    assert_int_equal(unshare(CLONE_NEWNS), 0);
    assert_int_equal(mount(task, CGROUPS, NULL, MS_BIND, NULL), 0);
    assert_int_equal(own_limit().limit, PAPIMEM_UNKNOWN);
    assert_int_equal(own_limit().headroom, PAPIMEM_UNKNOWN);
    put_number(CGROUPS, "memory.max", 80 * MIB);
    assert_int_equal(own_limit().limit, 80 * MIB);

    write_file(CGROUPS, "memory.max", "max");
    assert_int_equal(unshare(CLONE_NEWCGROUP), 0);
    assert_int_equal(own_limit().limit, PAPIMEM_UNKNOWN);
    assert_true(own_limit().usage > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ninety_percent_of_the_headroom_can_be_had_and_a_fifth_more_cannot),
        cmocka_unit_test(a_file_that_is_read_again_and_again_is_not_usage),
        cmocka_unit_test(nor_are_failed_look_ups),
        cmocka_unit_test(each_change_shows_at_the_next_call),
        cmocka_unit_test(a_limit_above_a_bind_mount_or_a_namespace_is_unknown),
    };
    if (!in_guest())
        return print_error("this changes the machine's settings: run make test-vm-memory\n"), 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
