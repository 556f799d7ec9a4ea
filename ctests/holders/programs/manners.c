/* manners CASE [ARGUMENT...]: does what an allocation sampler could upset, and exits with 0 if all went as usual. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOLDER       static __attribute__((noinline)) void
#define MIB          ((size_t)1 << 20)
#define EXPECT(test) ((test) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #test), _exit(1)))

static void *volatile kept;
static atomic_bool done;

/* A macro, so that the allocation is its user's. */
#define HOLD(size) (kept = malloc(size), EXPECT(kept), memset(kept, 1, size), kept = NULL)

static void churn(size_t rounds)
{
    for (size_t i = 0; i < rounds; i++) {
        void *volatile block = malloc(i % 7 ? 1 + i * 37 % 5000 : MIB);
        free(block);
    }
}

static void map_and_unmap(void)
{
    EXPECT(munmap(mmap(NULL, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), MIB) == 0);
}

static void wait_for_children(void)
{
    for (int status; wait(&status) > 0;)
        EXPECT(status == 0);
}

static void keeps_errno(void)
{
    volatile size_t vast = SIZE_MAX / 2 - 1;

    EXPECT(!dlerror());
    errno = EDOM;
    churn(20000);
    map_and_unmap();
    EXPECT(errno == EDOM);
    kept = malloc(2 * MIB);
    EXPECT(!realloc(kept, vast) && errno == ENOMEM);
    free(kept);
    errno = 0;
    EXPECT(!calloc(vast, 4) && errno == ENOMEM);
    EXPECT(munmap(&done + 1 - (uintptr_t)&done % 2, MIB) != 0 && errno == EINVAL);
}

static void *use_little_stack(void *unused)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size;

    EXPECT(pthread_getattr_np(pthread_self(), &attributes) == 0 &&
           pthread_attr_getstack(&attributes, &bottom, &size) == 0);
    /* One page is left, about what the loader takes to bind a function. */
    volatile char *used = __builtin_alloca((size_t)((char *)&size - (char *)bottom) - 4096);
    *used = 1;
    churn(1000);
    map_and_unmap();
    return unused;
}

static void respects_small_stacks(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    EXPECT(pthread_create(&thread, &attributes, use_little_stack, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static int linger(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)object, (void)size, (void)context;
    churn(50);
    return 1;
}

static void *stay_busy(void *unused)
{
    while (!done) {
        dl_iterate_phdr(linger, NULL);
        map_and_unmap();
    }
    return unused;
}

static void on_alarm(int number)
{
    int saved_errno = errno;

    (void)number;
    map_and_unmap();
    errno = saved_errno;
}

/* Other threads are inside the sampler and the loader at the fork, and a signal handler interrupts them there. */
static void forks_among_threads(void)
{
    pthread_t threads[3];

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    on_alarm(0);
    for (size_t i = 0; i < 3; i++)
        EXPECT(pthread_create(&threads[i], NULL, stay_busy, NULL) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int i = 0; i < 100; i++) {
        if (fork() == 0) {
            free(kept = strndup("from a library that has no frame in the table yet", 9));
            churn(200);
            _exit(0);
        }
    }
    wait_for_children();
    done = true;
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

HOLDER inherited(void)
{
    HOLD(40 * MIB);
}

HOLDER in_worker(size_t number)
{
    HOLD(number * 10 * MIB);
}

/* The third worker never allocates, and the second is made by the bare system call. */
static void has_workers(void)
{
    inherited();
    for (size_t i = 1; i <= 3; i++) {
        if ((i == 2 ? syscall(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L) : fork()) != 0)
            continue;
        if (i < 3)
            in_worker(i);
        usleep(500000);
        _exit(0);
    }
    wait_for_children();
}

/* Each library comes to lie where the last one was. */
static void loads_and_unloads(char **words)
{
    for (; *words; words += 2) {
        void *library = dlopen(words[0], RTLD_NOW);
        void (*hold_in_library)(void);
        bool (*fail)(void);

        EXPECT(library);
        memcpy(&hold_in_library, &(void *){dlsym(library, words[1])}, sizeof hold_in_library);
        memcpy(&fail, &(void *){dlsym(library, "fail")}, sizeof fail);
        hold_in_library();
        EXPECT(fail() && dlclose(library) == 0);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
HOLDER grow_tree(int depth)
{
    if (depth > 0) {
        grow_tree(depth - 1);
        grow_tree(depth - 1);
    }
    HOLD(1016);
}

/* Frees all but each 64th block of 64 MiB, so that malloc cannot give the rest back. */
HOLDER fragments(void)
{
    static void *volatile blocks[16384];

    for (size_t i = 0; i < 16384; i++)
        blocks[i] = memset(malloc(4080), 1, 4080);
    for (size_t i = 0; i < 16384; i++) {
        if (i % 64 != 63)
            free(blocks[i]);
    }
    inherited();
    usleep(300000);
}

static void *use_stack(void *unused)
{
    memset(kept = __builtin_alloca(6 * MIB), 1, 6 * MIB);
    kept = NULL;
    usleep(300000);
    return unused;
}

/* 12 MiB of stacks, 20 of heap, 40 in a large block, and a file. */
static void uses_each_kind(const char *path)
{
    FILE *file = fopen(path, "re");
    pthread_t threads[2];

    EXPECT(file && fseek(file, 0, SEEK_END) == 0);
    EXPECT(mmap(NULL, (size_t)ftell(file), PROT_READ, MAP_SHARED | MAP_POPULATE, fileno(file), 0) != MAP_FAILED);
    for (size_t i = 0; i < 20 << 10; i++)
        HOLD(1016);
    inherited();
    for (size_t i = 0; i < 2; i++)
        EXPECT(pthread_create(&threads[i], NULL, use_stack, NULL) == 0);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    EXPECT(argc > 1);
    if (strcmp(argv[1], "errno") == 0)
        keeps_errno();
    else if (strcmp(argv[1], "small-stack") == 0)
        respects_small_stacks();
    else if (strcmp(argv[1], "forks") == 0)
        forks_among_threads();
    else if (strcmp(argv[1], "workers") == 0)
        has_workers();
    else if (strcmp(argv[1], "plugins") == 0)
        loads_and_unloads(argv + 2);
    else if (strcmp(argv[1], "tree") == 0)
        grow_tree(14);
    else if (strcmp(argv[1], "fragments") == 0)
        fragments();
    else
        uses_each_kind(argv[2]);
    return 0;
}
