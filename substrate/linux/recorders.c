#include "substrate/linux/recorders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/error.h"
#include "common/lines.h"
#include "common/text.h"
#include "substrate/linux/slots.h"

/* A copy, as the program may change its environment while another thread marks. */
static char recorders[512];

socklen_t pmm_recorder_address(const char *name, size_t length, struct sockaddr_un *address)
{
    if (length >= sizeof address->sun_path)
        length = sizeof address->sun_path - 1;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static bool send_to_all(struct msghdr message, int flags)
{
    /* A recorder that has been stopped must not hang the job. */
    static const struct timeval patience = {.tv_sec = 1};
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool delivered = false;

    if (sender < 0)
        return false;
    setsockopt(sender, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    for (char *name = recorders, *key; (key = strchr(name, ':')); name += *name == ' ') {
        struct sockaddr_un address;
        struct iovec text = {.iov_base = key + 1, .iov_len = strcspn(key + 1, " ")};
        ssize_t sent;

        message.msg_name = &address;
        message.msg_namelen = pmm_recorder_address(name, (size_t)(key - name), &address);
        message.msg_iov = &text;
        message.msg_iovlen = 1;
        do
            sent = sendmsg(sender, &message, flags | MSG_NOSIGNAL);
        while (sent < 0 && errno == EINTR);
        delivered |= sent >= 0;
        name = key + 1 + text.iov_len;
    }
    pmm_close(sender);
    return delivered;
}

static bool hand_over(int descriptor)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);

    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    return send_to_all(message, 0);
}

/* Growing any file past the limit, a memfd too, raises SIGXFSZ. */
static bool fits_file_size_limit(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= size;
}

int pmm_linux_share_board(size_t size, void **board)
{
    const char *listed = secure_getenv(RECORDERS_VARIABLE);
    void *memory = MAP_FAILED;

    if (!listed || !fits_file_size_limit(size))
        return PAPI_ENOSUPP;
    pmm_copy_text(recorders, sizeof recorders, listed);
    int descriptor = memfd_create("papimem-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0)
        return pmm_errno_result();
    if (ftruncate(descriptor, (off_t)size) == 0 && fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    int result = memory != MAP_FAILED && hand_over(descriptor) ? PAPI_OK : pmm_errno_result();
    if (result == PAPI_OK)
        *board = memory;
    else if (memory != MAP_FAILED)
        munmap(memory, size);
    pmm_close(descriptor);
    return result;
}

void pmm_linux_wake_recorders(void)
{
    send_to_all((struct msghdr){0}, MSG_DONTWAIT);
}

/* VmHWM is the larger of the resident size and a mark that the kernel raises before it takes pages away. ru_maxrss is
 * at least that mark, for the whole process also when a thread asks; it can be higher, as it outlasts exec. */
long long pmm_linux_past_peak_bound(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 && usage.ru_maxrss > 0 ? usage.ru_maxrss * 1024LL : PAPIMEM_UNKNOWN;
}
