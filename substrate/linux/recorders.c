#include "substrate/linux/recorders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "common/error.h"
#include "common/lines.h"
#include "common/scan.h"
#include "common/text.h"
#include "substrate/job.h"
#include "substrate/linux/kernel.h"
#include "substrate/linux/slots.h"

socklen_t pmm_recorder_address(const char *name, size_t length, struct sockaddr_un *address)
{
    if (length >= sizeof address->sun_path)
        length = sizeof address->sun_path - 1;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

int pmm_send_message(int socket, const struct sockaddr_un *address, socklen_t address_size, const void *text,
                     size_t size, int descriptor)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    struct iovec part = {(void *)text, size};
    struct msghdr message = {
        .msg_name = (void *)address, .msg_namelen = address_size, .msg_iov = &part, .msg_iovlen = 1};

    if (descriptor >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof descriptor);
        memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    }
    return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? pmm_errno_result() : PAPI_OK;
}

/* On another node the path may lead to anything, and merely opening that could disturb it. */
int pmm_open_pool(int *descriptor, struct pool_head **head, uint32_t *key)
{
    const char *text = secure_getenv(POOL_VARIABLE);
    char path[64];
    size_t length = text ? strcspn(text, ":") : 0;
    uint64_t inode;
    uint64_t number;
    struct stat status;

    if (length == 0 || length >= sizeof path || !text[length])
        return PAPI_ENOSUPP;
    pmm_copy_text(path, length + 1, text);
    text += length + 1;
    if (!scan_number(&text, 10, &inode) || *text++ != ':' || !scan_number(&text, 10, &number) ||
        stat(path, &status) != 0 || status.st_ino != inode || !S_ISREG(status.st_mode) || status.st_nlink != 0 ||
        status.st_size < (off_t)sizeof **head)
        return PAPI_ENOSUPP;
    *key = (uint32_t)number;
    *descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (*descriptor < 0)
        return PAPI_ESYS;
    *head = mmap(NULL, sizeof **head, PROT_READ | PROT_WRITE, MAP_SHARED, *descriptor, 0);
    if (*head != MAP_FAILED)
        return PAPI_OK;
    pmm_close(*descriptor);
    return PAPI_ESYS;
}

/* As the recorder's /proc has it, which getpid need not be. */
static int32_t own_pid(void)
{
    char link[16] = "";
    const char *text = link;
    uint64_t pid;

    return readlink("/proc/self", link, sizeof link - 1) > 0 && scan_number(&text, 10, &pid) ? (int32_t)pid : getpid();
}

static int take_slice(size_t size, void **memory)
{
    uint32_t units = (uint32_t)((size + POOL_UNIT - 1) / POOL_UNIT);
    struct pool_head *head;
    int descriptor;
    uint32_t key;
    int result = pmm_open_pool(&descriptor, &head, &key);

    if (result != PAPI_OK)
        return result;
    uint32_t first =
        head->units_taken < head->unit_count ? atomic_fetch_add(&head->units_taken, units) : head->unit_count;
    *memory = (uint64_t)first + units > head->unit_count
                  ? MAP_FAILED
                  : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)first * POOL_UNIT);
    if (*memory != MAP_FAILED) {
        int32_t pid = own_pid();
        unsigned number = ++head->entries_taken;
        struct pool_entry *entry = &head->entries[number % POOL_ENTRIES];

        entry->pid = pid;
        entry->first_unit = first;
        entry->size = (uint32_t)size;
        entry->key = key;
        entry->number = number;
    }
    munmap(head, sizeof *head);
    pmm_close(descriptor);
    return *memory == MAP_FAILED ? PAPI_ENOMEM : PAPI_OK;
}

static bool send_to_all(const char *recorders, int descriptor)
{
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool delivered = false;

    for (const char *name = recorders, *key; sender >= 0 && (key = strchr(name, ':')); name += *name == ' ') {
        struct sockaddr_un address;
        socklen_t size = pmm_recorder_address(name, (size_t)(key - name), &address);
        size_t length = strcspn(++key, " ");

        delivered |= pmm_send_message(sender, &address, size, key, length, descriptor) == PAPI_OK;
        name = key + length;
    }
    if (sender >= 0)
        pmm_close(sender);
    return delivered;
}

/* Growing any file past the limit, a memfd too, raises SIGXFSZ. */
static bool fits_file_size_limit(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= size;
}

static int send_memfd(const char *recorders, size_t size, void **memory)
{
    int descriptor = kernel_memfd_create("papimem", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (descriptor < 0)
        return pmm_errno_result();
    *memory = MAP_FAILED;
    if (ftruncate(descriptor, (off_t)size) == 0 && fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    int result = *memory != MAP_FAILED && send_to_all(recorders, descriptor) ? PAPI_OK : pmm_errno_result();
    if (result != PAPI_OK && *memory != MAP_FAILED)
        munmap(*memory, size);
    pmm_close(descriptor);
    return result;
}

/* A filter may kill for a socket, so under one only a process in a user namespace tries that: a container. */
static bool may_send(void)
{
    char map[64] = "";

    if (prctl(PR_GET_SECCOMP, 0L, 0L, 0L, 0L) <= 0)
        return true;
    int descriptor = pmm_open("/proc/self/uid_map", 0);
    if (descriptor < 0)
        return false;
    bool is_mapped = read(descriptor, map, sizeof map - 1) >= 0 && !strstr(map, "4294967295");
    pmm_close(descriptor);
    return is_mapped;
}

int pmm_linux_share_with_recorders(size_t size, void **memory)
{
    const char *recorders = secure_getenv(RECORDERS_VARIABLE);

    if (take_slice(size, memory) == PAPI_OK)
        return PAPI_OK;
    return recorders && may_send() && fits_file_size_limit(size) ? send_memfd(recorders, size, memory) : PAPI_ENOSUPP;
}

int pmm_linux_thread_id(void)
{
    return kernel_gettid();
}

/* VmHWM is the larger of the resident size and a mark that the kernel raises before it takes pages away. ru_maxrss is
 * at least that mark, for the whole process also when a thread asks; it can be higher, as it outlasts exec. */
long long pmm_linux_past_peak_bound(long long *thread_faults)
{
    struct rusage usage;

    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return PAPIMEM_UNKNOWN;
    *thread_faults = usage.ru_minflt + usage.ru_majflt;
    return usage.ru_maxrss > 0 ? usage.ru_maxrss * 1024LL : PAPIMEM_UNKNOWN;
}
