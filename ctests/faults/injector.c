/* A seccomp filter hands each system call of one thread to the first thread, which lets it go on or answers it. */
#include "ctests/faults/injector.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/support/test.h"

static struct fault *_Atomic armed;
static _Thread_local bool is_victim;
static atomic_int listener;
static atomic_long blocks;

static bool is_due(struct fault *fault, long system_call)
{
    if (fault->passes-- > 0)
        return false;
    disarm();
    fault->struck = true;
    fault->system_call = system_call;
    return true;
}

void disarm(void)
{
    armed = NULL;
}

long live_blocks(void)
{
    return under_sanitizer() ? 0 : blocks;
}

#if defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif
/* The sanitizer's runtime calls these before it can check anything. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#define ALLOCATOR UNCHECKED __attribute__((visibility("default")))

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void REAL(free)(void *block);

UNCHECKED static bool allocation_fails(void)
{
    struct fault *fault = armed;
    bool fails = fault && is_victim && fault->kind == FAIL_ALLOCATION && is_due(fault, -1);

    if (fails)
        errno = ENOMEM;
    return fails;
}

UNCHECKED static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

ALLOCATOR void *malloc(size_t size)
{
    return allocation_fails() ? NULL : counted(REAL(malloc)(size));
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc has its own */
ALLOCATOR void *calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : counted(REAL(calloc)(count, size));
}

ALLOCATOR void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);
    return allocation_fails() ? NULL : REAL(realloc)(block, size);
}

ALLOCATOR void free(void *block)
{
    blocks -= block != NULL;
    REAL(free)(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#endif

const char *injection_is_unfit(void)
{
    struct seccomp_notif_sizes sizes;

    if (under_emulator() || sizeof(long) < 8 || syscall(SYS_seccomp, SECCOMP_GET_NOTIF_SIZES, 0, &sizes) != 0)
        return "needs seccomp's notifications, in a native 64-bit build";
    return NULL;
}

static bool can_fail(const struct seccomp_data *call)
{
    switch (call->nr) {
    case SYS_brk:
    case SYS_clock_gettime:
    case SYS_close:
    case SYS_futex:
    case SYS_geteuid:
    case SYS_getpid:
    case SYS_getppid:
    case SYS_gettid:
    case SYS_getuid:
    case SYS_rt_sigprocmask:
    case SYS_sched_yield:
        return false;
    case SYS_fcntl:
        return call->args[1] != F_GETFL;
    case SYS_ioctl:
        /* Like F_GETFL it tells whose a descriptor is, and fails only for one that is not a counter's. */
        return (unsigned)call->args[1] != (unsigned)PERF_EVENT_IOC_ID;
    case SYS_madvise:
#ifdef SYS_mmap
    case SYS_mmap:
#endif
    case SYS_mprotect:
    case SYS_munmap:
        /* They may be the sanitizer's own. */
        return !under_sanitizer();
    default:
        return true;
    }
}

/* A counter gives its whole record or nothing. */
static bool reads_file(const struct seccomp_data *call)
{
    struct stat status;

    return (call->nr == SYS_read || call->nr == SYS_pread64) && fstat((int)call->args[0], &status) == 0 &&
           S_ISREG(status.st_mode) && lseek((int)call->args[0], 0, SEEK_CUR) >= 0;
}

/* We share the victim's memory and descriptors, so we can read in its place. */
static long long read_short(const struct seccomp_data *call)
{
    enum { BYTES = 7 };
    long count =
        syscall(call->nr, call->args[0], call->args[1], call->args[2] < BYTES ? call->args[2] : BYTES, call->args[3]);

    return count < 0 ? -errno : count;
}

static void judge(const struct seccomp_data *call, struct seccomp_notif_resp *verdict)
{
    struct fault *fault = armed;

    verdict->flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    if (!fault || fault->kind == FAIL_ALLOCATION ||
        !(fault->kind == CUT_READ_SHORT ? reads_file(call) : can_fail(call)) || !is_due(fault, call->nr))
        return;
    if (fault->kind == CALL_HOOK) {
        fault->hook();
        return;
    }
    verdict->flags = 0;
    verdict->val = fault->kind == CUT_READ_SHORT ? read_short(call) : -fault->kind;
    verdict->error = verdict->val < 0 ? (int)verdict->val : 0;
}

struct victim {
    struct fault *fault;
    void (*body)(void);
};

static void *run_victim(void *context)
{
    const struct victim *victim = context;
    struct sock_filter notify_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);

    /* malloc sets up the thread's arena on first use. */
    void *volatile first = malloc(1);
    free(first);
    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                            &(struct sock_fprog){1, &notify_all});
    is_victim = true;
    armed = victim->fault;
    victim->body();
    disarm();
    return NULL;
}

void run_with_fault(struct fault *fault, void (*body)(void))
{
    struct victim victim = {fault, body};
    pthread_t thread;

    listener = 0;
    assert_int_equal(pthread_create(&thread, NULL, run_victim, &victim), 0);
    while (listener == 0)
        sched_yield();
    for (struct seccomp_notif notice = {0}; notice.data.nr != SYS_exit;) {
        notice = (struct seccomp_notif){0};
        assert_int_equal(ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice), 0);
        struct seccomp_notif_resp verdict = {.id = notice.id};
        judge(&notice.data, &verdict);
        assert_int_equal(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &verdict), 0);
    }
    assert_int_equal(pthread_join(thread, NULL), 0);
    close(listener);
}
