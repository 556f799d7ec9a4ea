/* What Linux has gained since 3.10, or glibc since 2.17, so that a build on such a system still uses a newer kernel.
 * The calls fail as system calls do: -1, with ENOSYS from an older kernel and often EPERM from a container's filter.
 * ctests/old/kernel_test.sh holds the numbers to the headers of each CPU. */
#ifndef SUBSTRATE_LINUX_KERNEL_H
#define SUBSTRATE_LINUX_KERNEL_H

#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

/* Until Linux 5.1 each CPU numbered its calls in its own way. */
#if defined __x86_64__ && !defined __ILP32__
enum { CALL_KCMP = 312, CALL_GETRANDOM = 318, CALL_MEMFD_CREATE = 319, CALL_STATX = 332 };
#elif defined __i386__
enum { CALL_KCMP = 349, CALL_GETRANDOM = 355, CALL_MEMFD_CREATE = 356, CALL_STATX = 383 };
#elif defined __aarch64__ || defined __riscv
enum { CALL_KCMP = 272, CALL_GETRANDOM = 278, CALL_MEMFD_CREATE = 279, CALL_STATX = 291 };
#elif defined __ARM_EABI__
enum { CALL_KCMP = 378, CALL_GETRANDOM = 384, CALL_MEMFD_CREATE = 385, CALL_STATX = 397 };
#elif defined __powerpc__
enum { CALL_KCMP = 354, CALL_GETRANDOM = 359, CALL_MEMFD_CREATE = 360, CALL_STATX = 383 };
#elif defined __s390__
enum { CALL_KCMP = 343, CALL_GETRANDOM = 349, CALL_MEMFD_CREATE = 350, CALL_STATX = 379 };
#elif defined __sparc__
enum { CALL_KCMP = 341, CALL_GETRANDOM = 347, CALL_MEMFD_CREATE = 348, CALL_STATX = 360 };
#else /* Other CPUs need the headers of Linux 5.1. */
enum { CALL_KCMP = SYS_kcmp, CALL_GETRANDOM = SYS_getrandom, CALL_MEMFD_CREATE = SYS_memfd_create };
enum { CALL_STATX = SYS_statx };
#endif

/* Since then they share one numbering, which Alpha, IA-64, MIPS and x32 shift. */
#ifdef SYS_pidfd_send_signal
enum { CALL_PIDFD_SEND_SIGNAL = SYS_pidfd_send_signal };
#else
enum { CALL_PIDFD_SEND_SIGNAL = 424 };
#endif
enum {
    CALL_PIDFD_OPEN = CALL_PIDFD_SEND_SIGNAL + 10,
    CALL_CLOSE_RANGE = CALL_PIDFD_SEND_SIGNAL + 12,
    CALL_PIDFD_GETFD = CALL_PIDFD_SEND_SIGNAL + 14,
};

#ifndef O_TMPFILE /* 3.11 */
#ifdef __sparc__
#define O_TMPFILE (0x2000000 | O_DIRECTORY)
#else
#define O_TMPFILE (0x400000 | O_DIRECTORY)
#endif
#endif

#ifndef F_OFD_GETLK /* 3.15 */
#define F_OFD_GETLK  36
#define F_OFD_SETLK  37
#define F_OFD_SETLKW 38
#endif

#ifndef MFD_CLOEXEC /* 3.17 */
#define MFD_CLOEXEC       1U
#define MFD_ALLOW_SEALING 2U
#endif

#ifndef F_ADD_SEALS /* 3.17 */
#define F_ADD_SEALS   1033
#define F_GET_SEALS   1034
#define F_SEAL_SEAL   1
#define F_SEAL_SHRINK 2
#define F_SEAL_GROW   4
#define F_SEAL_WRITE  8
#endif

#ifndef GRND_NONBLOCK /* 3.17 */
#define GRND_NONBLOCK 0x01
#endif

#ifndef MADV_FREE /* 4.5 */
#define MADV_FREE 8
#endif

#ifndef CLONE_NEWCGROUP /* 4.6 */
#define CLONE_NEWCGROUP 0x02000000
#endif

#ifndef AT_STATX_DONT_SYNC /* 4.11 */
#define AT_STATX_DONT_SYNC 0x4000
#endif

#ifndef MADV_WIPEONFORK /* 4.14 */
#define MADV_WIPEONFORK 18
#endif

#ifndef MAP_FIXED_NOREPLACE /* 4.17; older kernels ignore it and take the address as a hint */
#define MAP_FIXED_NOREPLACE 0x100000
#endif

#ifndef MADV_PAGEOUT /* 5.4 */
#define MADV_PAGEOUT 21
#endif

#ifndef MADV_POPULATE_WRITE /* 5.14 */
#define MADV_POPULATE_READ  22
#define MADV_POPULATE_WRITE 23
#endif

#ifndef MADV_COLLAPSE /* 6.1 */
#define MADV_COLLAPSE 25
#endif

/* The bits of `mask` below, and the kinds that kcmp compares. */
enum { KERNEL_STATX_BASIC_STATS = 0x7ff, KERNEL_STATX_BTIME = 0x800, KERNEL_STATX_MNT_ID = 0x1000 };
enum { KERNEL_KCMP_FILE = 0, KERNEL_KCMP_VM = 1 };

struct kernel_statx {
    uint32_t mask;
    uint32_t block_size;
    uint64_t attributes;
    uint32_t links;
    uint32_t user;
    uint32_t group;
    uint16_t mode;
    uint64_t inode;
    uint64_t size;
    uint64_t blocks; /* of 512 bytes */
    uint64_t attributes_mask;
    struct {
        int64_t seconds;
        uint32_t nanoseconds;
        uint32_t spare;
    } accessed, born, changed, modified;
    uint32_t special_major;
    uint32_t special_minor;
    uint32_t device_major;
    uint32_t device_minor;
    uint64_t mount_id; /* 5.8 */
    uint64_t spare[13];
};
_Static_assert(sizeof(struct kernel_statx) == 256, "the kernel's layout");

/* Any Linux has it; glibc names it from 2.30. */
static inline pid_t kernel_gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* 3.5, where it is configured. 0 if both processes have the same resource. */
static inline int kernel_kcmp(pid_t one, pid_t other, int kind, unsigned long index, unsigned long other_index)
{
    return (int)syscall(CALL_KCMP, (long)one, (long)other, (long)kind, index, other_index);
}

/* 3.17 */
static inline ssize_t kernel_getrandom(void *buffer, size_t size, unsigned flags)
{
    return (ssize_t)syscall(CALL_GETRANDOM, buffer, size, (unsigned long)flags);
}

/* 3.17 */
static inline int kernel_memfd_create(const char *name, unsigned flags)
{
    return (int)syscall(CALL_MEMFD_CREATE, name, (unsigned long)flags);
}

/* 4.11 */
static inline int kernel_statx(int folder, const char *path, int flags, unsigned mask, struct kernel_statx *status)
{
    return (int)syscall(CALL_STATX, (long)folder, path, (long)flags, (unsigned long)mask, status);
}

/* 5.1 */
static inline int kernel_pidfd_send_signal(int pidfd, int signal_number)
{
    return (int)syscall(CALL_PIDFD_SEND_SIGNAL, (long)pidfd, (long)signal_number, NULL, 0L);
}

/* 5.3. The descriptor closes on exec. */
static inline int kernel_pidfd_open(pid_t pid)
{
    return (int)syscall(CALL_PIDFD_OPEN, (long)pid, 0L);
}

/* 5.6. The copy closes on exec. */
static inline int kernel_pidfd_getfd(int pidfd, int descriptor)
{
    return (int)syscall(CALL_PIDFD_GETFD, (long)pidfd, (long)descriptor, 0L);
}

/* 5.9 */
static inline int kernel_close_range(unsigned first, unsigned last, unsigned flags)
{
    return (int)syscall(CALL_CLOSE_RANGE, (unsigned long)first, (unsigned long)last, (unsigned long)flags);
}

#endif
