#include "substrate/linux/epoch.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "substrate/linux/kernel.h"

/* The kernel zeroes it in a child. Without that service it is NULL, and the pid serves as the epoch. */
static struct identity {
    atomic_uint epoch;
    _Atomic pid_t pid;
} * identity;

/* Above every pid. */
static atomic_uint next_epoch = 1U << 31;

/* Before 2.25, glibc's getpid remembers the parent's after a raw clone. */
static pid_t true_pid(void)
{
    return (pid_t)syscall(SYS_getpid);
}

/* The first process of a PID namespace may fork the first of another. Their inodes are above every pid. */
static unsigned epoch_by_pid(void)
{
    int saved_errno = errno;
    pid_t pid = true_pid();
    struct stat pid_namespace;
    bool is_first = pid == 1 && stat("/proc/self/ns/pid", &pid_namespace) == 0;

    errno = saved_errno;
    return is_first ? (unsigned)pid_namespace.st_ino : (unsigned)pid;
}

unsigned pmm_linux_epoch(void)
{
    if (!identity)
        return epoch_by_pid();
    unsigned epoch = atomic_load(&identity->epoch);
    if (epoch)
        return epoch;
    atomic_store(&identity->pid, true_pid());
    atomic_compare_exchange_strong(&identity->epoch, &epoch, atomic_fetch_add(&next_epoch, 1));
    return atomic_load(&identity->epoch);
}

bool pmm_in_borrowed_memory(void)
{
    return identity ? atomic_load(&identity->pid) == getppid()
                    : kernel_kcmp(true_pid(), getppid(), KERNEL_KCMP_VM, 0, 0) == 0;
}

AT_LOAD(0) static void watch_for_forks(void)
{
    int saved_errno = errno;
    void *page = mmap(NULL, sizeof *identity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (page != MAP_FAILED) {
        /* qemu-user agrees to any advice, even to nonsense, and follows none. */
        if (madvise(page, sizeof *identity, MADV_WIPEONFORK) == 0 && madvise(page, sizeof *identity, -1) != 0)
            identity = page;
        else
            munmap(page, sizeof *identity);
    }
    errno = saved_errno;
}
