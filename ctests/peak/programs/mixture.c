/* Jobs whose peak and need follow from how they are written. Each part is a process that takes memory in one way. All
 * parts meet once they have it, and hold it together for a while.
 *
 *     mixture PART:MIB...        prints the peak and the need in MiB, and runs those parts
 *     mixture seed NUMBER MIB    the same for some parts of up to that size
 *     mixture neighbour MIB      takes and frees memory of several kinds until it is killed
 *
 * The current folder must be on a disk for the part "input". */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "substrate/linux/kernel.h"

#define MIB ((size_t)1 << 20)

enum { WORKERS = 4, MOST_PARTS = 8, HOLD_MICROSECONDS = 400000, READINGS = 8 };

static pthread_barrier_t *meeting;

static void require(bool holds, const char *what)
{
    if (!holds)
        err(EXIT_FAILURE, "%s", what);
}

static char *map(size_t size, int flags, int file)
{
    char *block = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);

    require(block != MAP_FAILED, "mmap");
    return block;
}

static char *touch(char *block, size_t size)
{
    for (size_t at = 0; at < size; at += (size_t)getpagesize())
        ((volatile char *)block)[at] = 1;
    return block;
}

static char *take(size_t size)
{
    return touch(map(size, MAP_PRIVATE, -1), size);
}

static int fill(int file, size_t size)
{
    static const char chunk[1 << 16];

    for (size_t done = 0; done < size; done += sizeof chunk)
        require(write(file, chunk, sizeof chunk) == sizeof chunk, "write");
    return file;
}

static void reap(void)
{
    for (int status; wait(&status) > 0;) {
        if (status != 0)
            exit(EXIT_FAILURE);
    }
}

static void hold(void)
{
    pthread_barrier_wait(meeting);
    usleep(HOLD_MICROSECONDS);
    pthread_barrier_wait(meeting);
}

/* Each worker touches the block from its own place on, so much of it. With `stay`, they hold it too. */
static void in_workers(char *block, size_t stride, size_t size, bool stay)
{
    for (size_t i = 0; i < WORKERS; i++) {
        if (fork() != 0)
            continue;
        touch(block + i * stride, size);
        if (stay)
            hold();
        _exit(EXIT_SUCCESS);
    }
    if (stay)
        hold();
    reap();
}

static void plain(size_t size)
{
    take(size);
    hold();
}

static void idle_forks(size_t size)
{
    in_workers(take(size), 0, 0, true);
}

static void copies(size_t size)
{
    char *data = take(size / (WORKERS + 1));

    for (int round = 0; round < 5; round++)
        in_workers(data, 0, 0, false);
    in_workers(data, 0, size / (WORKERS + 1), true);
}

static void undumpable(size_t size)
{
    prctl(PR_SET_DUMPABLE, 0L);
    idle_forks(size);
}

static void window(size_t size)
{
    in_workers(map(size, MAP_SHARED, -1), 0, size, true);
}

static void left_window(size_t size)
{
    in_workers(map(size, MAP_SHARED, -1), size / WORKERS, size / WORKERS, false);
    hold();
}

/* Most of it is never touched. */
static void sparse_window(size_t size)
{
    in_workers(map(4 * size, MAP_SHARED | MAP_NORESERVE, -1), 0, size, true);
}

/* As a ring buffer or a garbage collector does. */
static void aliases(size_t size)
{
    char path[] = "/dev/shm/papimem-test-XXXXXX";
    int file = mkstemp(path);

    require(file >= 0 && unlink(path) == 0 && ftruncate(file, (off_t)size) == 0, path);
    char *views[] = {map(size, MAP_SHARED, file), map(size, MAP_SHARED, file), map(size, MAP_SHARED, file)};
    close(file);
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        touch(views[i], size);
    hold();
}

static void holes(size_t size)
{
    char *block = map(4 * size, MAP_SHARED | MAP_NORESERVE, -1);

    for (size_t part = 0; part < 3; part++)
        require(madvise(touch(block + part * size, size), size, MADV_REMOVE) == 0, "madvise");
    touch(block + 3 * size, size);
    hold();
}

static void memfd(size_t size)
{
    char path[] = "/dev/shm/papimem-test-XXXXXX";
    int file = kernel_memfd_create("data", 0);

    if (file < 0 && (file = mkstemp(path)) >= 0)
        unlink(path);
    fill(file, size);
    hold();
}

static void reserved(size_t size)
{
    char path[] = "/dev/shm/papimem-test-XXXXXX";
    int file = mkstemp(path);

    require(file >= 0 && unlink(path) == 0 && posix_fallocate(file, 0, (off_t)size) == 0, "fallocate");
    hold();
}

/* Each is written by a process that is gone at once. */
static void tmpfs_files(size_t size)
{
    enum { FILES = 8 };
    char folder[] = "/dev/shm/papimem-test-XXXXXX";

    require(mkdtemp(folder) && chdir(folder) == 0, folder);
    for (char name[] = "a"; *name < 'a' + FILES; ++*name) {
        if (fork() == 0)
            _exit(close(fill(creat(name, 0600), size / FILES)));
        reap();
    }
    hold();
    for (char name[] = "a"; *name < 'a' + FILES; ++*name)
        unlink(name);
    rmdir(folder);
}

static void segment(size_t size)
{
    int id = shmget(IPC_PRIVATE, size, 0600);

    require(id >= 0 && shmdt(touch(shmat(id, NULL, 0), size)) == 0, "shmget");
    hold();
    shmctl(id, IPC_RMID, NULL);
}

/* A page that lies alone needs a page of page table to itself. */
static void page_tables(size_t size)
{
    size_t page = (size_t)getpagesize();
    size_t reach = page / sizeof(uint64_t) * page;
    size_t count = size / 2 / page;
    char *sparse = map(count * reach, MAP_PRIVATE | MAP_NORESERVE, -1);

    madvise(sparse, count * reach, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        sparse[i * reach] = 1;
    hold();
}

static void read_through(const volatile char *text, size_t size)
{
    for (size_t at = 0; at < size; at += (size_t)getpagesize())
        (void)text[at];
}

static void input(size_t size)
{
    char path[] = "input-XXXXXX";
    int file = mkstemp(path);

    require(file >= 0 && unlink(path) == 0 && fsync(fill(file, size)) == 0, path);
    const volatile char *text = map(size, MAP_PRIVATE, file);
    pid_t reader = fork();
    read_through(text, size);
    pthread_barrier_wait(meeting);
    /* Some machines drop idle pages of files at any time. */
    for (int round = 0; round < READINGS; round++) {
        read_through(text, size);
        usleep(HOLD_MICROSECONDS / READINGS);
    }
    pthread_barrier_wait(meeting);
    if (reader == 0)
        _exit(EXIT_SUCCESS);
    reap();
}

static void lazy(size_t size)
{
    require(madvise(take(size / 2), size / 2, MADV_FREE) == 0, "madvise");
    plain(size / 2);
}

static void hugetlb(size_t size)
{
    touch(map(size / 2, MAP_PRIVATE | MAP_HUGETLB, -1), size / 2);
    char *shared = map(size / 2, MAP_SHARED | MAP_HUGETLB, -1);
    in_workers(shared, 0, size / 2, true);
}

static const struct part {
    const char *name;
    void (*run)(size_t size);
    unsigned processes; /* that meet */
    unsigned needed_halves;
} parts[] = {
    {"plain", plain, 1, 2},
    {"idle-forks", idle_forks, WORKERS + 1, 2},
    {"copies", copies, WORKERS + 1, 2},
    {"window", window, WORKERS + 1, 2},
    {"left-window", left_window, 1, 2},
    {"sparse-window", sparse_window, WORKERS + 1, 2},
    {"memfd", memfd, 1, 2},
    {"aliases", aliases, 1, 2},
    {"holes", holes, 1, 2},
    {"reserved", reserved, 1, 2},
    {"tmpfs-files", tmpfs_files, 1, 2},
    {"segment", segment, 1, 2},
    {"page-tables", page_tables, 1, 2},
    {"undumpable", undumpable, WORKERS + 1, 2},
    {"input", input, 2, 0},
    {"lazy", lazy, 1, 1},
    {"hugetlb", hugetlb, WORKERS + 1, 2}, /* last, as it needs a pool and so is in no seeded mixture */
};
enum { PARTS = sizeof parts / sizeof *parts };

struct chosen_part {
    const struct part *part;
    size_t mebibytes;
};

static size_t next_below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

static _Noreturn void be_neighbour(size_t mebibytes)
{
    for (uint64_t seed = 1;;) {
        size_t size = (1 + next_below(&seed, mebibytes)) * MIB;
        size_t kind = next_below(&seed, 3);
        char path[] = "/dev/shm/papimem-neighbour-XXXXXX";
        int file = kind == 0 ? mkstemp(path) : -1;
        char *block = kind == 0 ? NULL : touch(map(size, kind == 1 ? MAP_PRIVATE : MAP_SHARED, -1), size);
        sigset_t ending;

        /* The file must not be left behind. */
        sigemptyset(&ending);
        sigaddset(&ending, SIGTERM);
        sigprocmask(SIG_BLOCK, &ending, NULL);
        if (file >= 0)
            close(fill(file, size));
        usleep((useconds_t)next_below(&seed, 200000));
        block ? munmap(block, size) : unlink(path);
        sigprocmask(SIG_UNBLOCK, &ending, NULL);
    }
}

static size_t choose(int argc, char **argv, struct chosen_part *chosen)
{
    uint64_t seed = argc == 4 && strcmp(argv[1], "seed") == 0 ? strtoull(argv[2], NULL, 10) * 7919 : 0;
    size_t count = seed ? 2 + next_below(&seed, 3) : (size_t)argc - 1;

    require(count > 0 && count <= MOST_PARTS, "the number of parts");
    for (size_t i = 0; i < count; i++) {
        if (seed) {
            size_t largest = strtoul(argv[3], NULL, 10);

            chosen[i].part = &parts[next_below(&seed, PARTS - 1)];
            chosen[i].mebibytes = 20 * (1 + next_below(&seed, largest / 20));
            continue;
        }
        const char *name = strsep(&argv[i + 1], ":");
        for (chosen[i].part = parts; strcmp(chosen[i].part->name, name) != 0;)
            require(++chosen[i].part < parts + PARTS, name);
        chosen[i].mebibytes = strtoul(argv[i + 1], NULL, 10);
    }
    return count;
}

int main(int argc, char **argv)
{
    struct chosen_part chosen[MOST_PARTS];
    pthread_barrierattr_t between_processes;
    unsigned processes = 0;
    size_t peak = 0;
    size_t needed = 0;

    if (argc == 3 && strcmp(argv[1], "neighbour") == 0)
        be_neighbour(strtoul(argv[2], NULL, 10));
    size_t count = choose(argc, argv, chosen);
    for (size_t i = 0; i < count; i++) {
        processes += chosen[i].part->processes;
        peak += chosen[i].mebibytes;
        needed += chosen[i].mebibytes * chosen[i].part->needed_halves / 2;
    }
    dprintf(STDOUT_FILENO, "%zu %zu", peak, needed);
    for (size_t i = 0; i < count; i++)
        dprintf(STDOUT_FILENO, " %s:%zu%s", chosen[i].part->name, chosen[i].mebibytes, i + 1 < count ? "" : "\n");

    meeting = (void *)map(sizeof *meeting, MAP_SHARED, -1);
    pthread_barrierattr_init(&between_processes);
    pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(meeting, &between_processes, processes);
    for (size_t i = 0; i < count; i++) {
        if (fork() == 0) {
            chosen[i].part->run(chosen[i].mebibytes * MIB);
            _exit(EXIT_SUCCESS);
        }
    }
    reap();
    return EXIT_SUCCESS;
}
