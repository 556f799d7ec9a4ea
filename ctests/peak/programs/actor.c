/* Acts out its arguments, so that a test can write a job in a line:
 *
 *     begin NAME, read NAME, end NAME   the high-level calls; a failure is printed
 *     grow MIB, share MIB               maps and touches private or shared memory
 *     drop                              unmaps the last of that
 *     rewrite                           touches it again
 *     creep                             grows until it is killed
 *     touch FILE, await FILE            for the test to keep step with it
 *     repeat COUNT                      begins and ends that many regions, each of a new name
 *     fork                              both go on, and the child touches what is shared; the parent waits at its end
 *     count SIGNAL, tell                counts the arrivals of a signal, and prints the number
 *     await-signal SIGNAL               returns once that has come
 *     raise SIGNAL, exec PROGRAM ...
 */
#include <fcntl.h>
#include <papi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, STRIDE = 4096, LONGEST_WAIT_MS = 60000 };

static volatile char *block;
static size_t block_size;
static int block_flags;
static volatile sig_atomic_t arrivals;

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static void touch_block(void)
{
    for (size_t i = 0; i < block_size; i += STRIDE)
        block[i] = 1;
}

static void map_block(int mebibytes, int flags)
{
    block_size = (size_t)mebibytes * MIB;
    block_flags = flags;
    block = mmap(NULL, block_size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        abort();
    touch_block();
}

static void call(int (*function)(const char *), const char *verb, const char *name)
{
    int result = function(name);

    if (result != PAPI_OK)
        dprintf(STDOUT_FILENO, "%s %s: %d\n", verb, name, result);
}

static void await(const char *path)
{
    for (int waited = 0; access(path, F_OK) != 0; waited += 2) {
        if (waited > LONGEST_WAIT_MS)
            abort();
        usleep(2000);
    }
}

static void repeat(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];

        snprintf(name, sizeof name, "step %d", i);
        call(PAPI_hl_region_begin, "begin", name);
        call(PAPI_hl_region_end, "end", name);
    }
}

static void count_arrival(int signal)
{
    (void)signal;
    arrivals++;
}

static void await_signal(int signal)
{
    sigset_t awaited;

    sigemptyset(&awaited);
    sigaddset(&awaited, signal);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    sigwait(&awaited, &signal);
}

#define IS(word) (strcmp(verb, word) == 0)

static void act_on(const char *verb, const char *object)
{
    if (IS("begin"))
        call(PAPI_hl_region_begin, verb, object);
    else if (IS("read"))
        call(PAPI_hl_read, verb, object);
    else if (IS("end"))
        call(PAPI_hl_region_end, verb, object);
    else if (IS("grow") || IS("share"))
        map_block(number(object), IS("grow") ? MAP_PRIVATE : MAP_SHARED);
    else if (IS("touch"))
        close(creat(object, 0600));
    else if (IS("await"))
        await(object);
    else if (IS("await-signal"))
        await_signal(number(object));
    else if (IS("repeat"))
        repeat(number(object));
    else if (IS("count"))
        sigaction(number(object), &(struct sigaction){.sa_handler = count_arrival}, NULL);
    else if (!IS("raise") || raise(number(object)) != 0)
        abort();
}

/* A sanitizer checks for leaks in a process of its own, which a recording would show. */
__attribute__((visibility("default"))) int has_no_leak_check(void) __asm__("__lsan_is_turned_off");

int has_no_leak_check(void)
{
    return 1;
}

int main(int argc, char **argv)
{
    for (int next = 1; next < argc;) {
        const char *verb = argv[next++];

        if (IS("drop")) {
            munmap((void *)block, block_size);
        } else if (IS("rewrite")) {
            touch_block();
        } else if (IS("creep")) {
            for (;;)
                map_block(1, MAP_PRIVATE);
        } else if (IS("fork")) {
            if (fork() == 0 && block_flags == MAP_SHARED)
                touch_block();
        } else if (IS("tell")) {
            dprintf(STDOUT_FILENO, "%d\n", (int)arrivals);
        } else if (next == argc || (IS("exec") && execvp(argv[next], argv + next) != 0)) {
            abort();
        } else {
            act_on(verb, argv[next++]);
        }
    }
    while (wait(NULL) > 0)
        continue;
    return EXIT_SUCCESS;
}
