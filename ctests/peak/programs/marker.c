/* Programs that mark regions in ways that could harm them, or mislead the recorder. The argument names one. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <papimem.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, THREADS = 256, CALLS = 1024, NAMES = 2000, FORKS = 600 };

static pthread_barrier_t meeting;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void *take(size_t mebibytes)
{
    char *block = mmap(NULL, mebibytes * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require(block != MAP_FAILED);
    return memset(block, 1, mebibytes * MIB);
}

static void mark_new_names(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];

        snprintf(name, sizeof name, "step %d", i);
        require(papimem_region_begin(name) == PAPI_OK && papimem_region_end(name) == PAPI_OK);
    }
}

/* Any socket is fatal, from before the first mark. */
static void filtered(void)
{
#ifdef SYS_socket
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    require(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules}) == 0);
#endif
    mark_new_names(3);
}

static void ignore(int signal)
{
    (void)signal;
}

/* Every system call that waits is interrupted, and more processes mark than a socket's queue would hold. */
static void interrupted(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    for (int i = 0; i < FORKS; i++) {
        if (fork() == 0) {
            mark_new_names(1);
            _exit(EXIT_SUCCESS);
        }
        wait(NULL);
    }
    mark_new_names(NAMES);
}

static void *mark_often(void *unused)
{
    for (int i = 0; i < CALLS; i++)
        require(PAPI_hl_region_begin("step") == PAPI_OK && PAPI_hl_region_end("step") == PAPI_OK);
    pthread_barrier_wait(&meeting);
    return unused;
}

static void crowd(void)
{
    pthread_t threads[THREADS];
    papimem_process_t process;

    pthread_barrier_init(&meeting, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, mark_often, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    require(papimem_get_process(0, PAPIMEM_SIZES, &process) == PAPI_OK);
    printf("%lld\n", process.high_water_mark / MIB);
}

/* It marks last before the rise, and first after it. */
static void *idle(void *unused)
{
    papimem_region_begin("idle");
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    papimem_region_end("idle");
    return unused;
}

static void idle_thread(void)
{
    pthread_t thread;

    pthread_barrier_init(&meeting, NULL, 2);
    papimem_region_begin("grow");
    require(pthread_create(&thread, NULL, idle, NULL) == 0);
    pthread_barrier_wait(&meeting);
    take(80);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
    papimem_region_end("grow");
}

static void *wait_in_region(void *unused)
{
    papimem_region_begin("left open");
    pthread_barrier_wait(&meeting);
    pause();
    return unused;
}

static void cancelled_thread(void)
{
    pthread_t thread;

    pthread_barrier_init(&meeting, NULL, 2);
    require(pthread_create(&thread, NULL, wait_in_region, NULL) == 0);
    pthread_barrier_wait(&meeting);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    take(80);
}

/* As a pool of workers does: they are forked inside a region, mark their own, and are terminated. */
static void pool(void)
{
    pid_t workers[2];
    int ready[2];
    char byte;

    require(pipe(ready) == 0 && papimem_region_begin("map") == PAPI_OK);
    for (int i = 0; i < 2; i++) {
        if ((workers[i] = fork()) == 0) {
            mark_new_names(1);
            require(write(ready[1], "", 1) == 1);
            pause();
        }
        require(read(ready[0], &byte, 1) == 1);
    }
    for (int i = 0; i < 2; i++)
        require(kill(workers[i], SIGTERM) == 0 && waitpid(workers[i], NULL, 0) > 0);
    papimem_region_end("map");
}

static void exit_with_value(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    _exit(info->si_code == SI_QUEUE ? info->si_value.sival_int : EXIT_FAILURE);
}

/* Exits with the value that comes with a signal. */
static void receiver(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = exit_with_value, .sa_flags = SA_SIGINFO}, NULL);
    require(puts("ready") >= 0 && fflush(stdout) == 0);
    pause();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"filtered", filtered},       {"interrupted", interrupted},           {"crowd", crowd},
                    {"idle-thread", idle_thread}, {"cancelled-thread", cancelled_thread}, {"pool", pool},
                    {"receiver", receiver}};

    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        if (argc == 2 && strcmp(argv[1], programs[i].name) == 0)
            return programs[i].run(), EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}
