/* old_kernel COMMAND...: runs it with the system calls, and the requests within them, that Linux 3.10 lacked refused
 * as that kernel refuses them. The files of /proc and /sys stay as they are. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "substrate/linux/kernel.h"

#define LOAD(offset)  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define LOAD_CALL     LOAD(offsetof(struct seccomp_data, nr))
#define LOAD_LOW(arg) LOAD(offsetof(struct seccomp_data, args[arg]) + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0))
#define REFUSE(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))

/* Refuses a call whose argument, under the mask, is from `first` to `last`. */
#define REFUSE_REQUESTS(call, arg, mask, first, last, error)                                         \
    LOAD_CALL, BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 5), LOAD_LOW(arg),                       \
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask), BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first, 0, 2), \
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, last, 1, 0), REFUSE(error)

/* An ioctl's type and number are its low 16 bits. */
enum { PAGEMAP_SCAN_REQUEST = 'f' << 8 | 16, PROCMAP_QUERY_REQUEST = 'f' << 8 | 17, PIDFD_REQUESTS = 0xff00 };

static struct sock_filter filter[] = {
    /* The last call to be added before 3.10. */
    LOAD_CALL,
    BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SYS_finit_module, 0, 1),
    REFUSE(ENOSYS),
    REFUSE_REQUESTS(SYS_madvise, 2, ~0U, MADV_FREE, MADV_FREE, EINVAL),
    REFUSE_REQUESTS(SYS_madvise, 2, ~0U, MADV_WIPEONFORK, 99, EINVAL),
    REFUSE_REQUESTS(SYS_fcntl, 1, ~0U, F_OFD_GETLK, F_OFD_SETLKW, EINVAL),
    REFUSE_REQUESTS(SYS_fcntl, 1, ~0U, F_ADD_SEALS, ~0U, EINVAL),
    REFUSE_REQUESTS(SYS_openat, 2, O_TMPFILE, O_TMPFILE, O_TMPFILE, EISDIR),
    REFUSE_REQUESTS(SYS_ioctl, 1, 0xffff, PAGEMAP_SCAN_REQUEST, PROCMAP_QUERY_REQUEST, ENOTTY),
    REFUSE_REQUESTS(SYS_ioctl, 1, 0xff00, PIDFD_REQUESTS, PIDFD_REQUESTS, ENOTTY),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
};

int main(int argc, char **argv)
{
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

    if (argc < 2) {
        fputs("usage: old_kernel COMMAND...\n", stderr);
        return EXIT_FAILURE;
    }
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 &&
        setenv("PAPIMEM_TEST_OLD_KERNEL", "1", 1) == 0)
        execvp(argv[1], argv + 1);
    perror("old_kernel");
    return EXIT_FAILURE;
}
