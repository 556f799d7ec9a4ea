/* The recorder's end of substrate/linux/recorders.h. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/lines.h"
#include "substrate/job.h"
#include "substrate/linux/kernel.h"
#include "substrate/linux/recorders.h"

#define POOL_NAME "papimem-pool"

enum { PUNCH_HOLE = 3 /* FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE */, LARGEST_SHARED = 1 << 28, KEY_SIZE = 20 };
enum { MOST_POOL_UNITS = 1 << 30 };

struct memory_inbox {
    int socket;
    char key[KEY_SIZE];
    uint32_t pool_key;

    int pool;
    bool owns_pool;
    struct pool_head *head; /* NULL if there is no pool */
    unsigned entries_read;
    unsigned unfinished[64]; /* entries that a process was still writing, or was killed in */
    size_t unfinished_count;
};

ssize_t pmm_receive_message(int socket, void *text, size_t size, int *descriptor, pid_t *sender)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
    struct iovec whole = {text, size};
    struct msghdr header = {.msg_iov = &whole, .msg_iovlen = 1, .msg_control = control};
    struct ucred credentials = {0};

    *descriptor = -1;
    header.msg_controllen = sender ? sizeof control : CMSG_LEN(sizeof(int));
    ssize_t count = recvmsg(socket, &header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    for (struct cmsghdr *part = count < 0 ? NULL : CMSG_FIRSTHDR(&header); part; part = CMSG_NXTHDR(&header, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&credentials, CMSG_DATA(part), sizeof credentials);
        else if (part->cmsg_type == SCM_RIGHTS && part->cmsg_len >= CMSG_LEN(sizeof *descriptor))
            memcpy(descriptor, CMSG_DATA(part), sizeof *descriptor);
    }
    if (sender)
        *sender = credentials.pid;
    return count;
}

static void make_keys(struct memory_inbox *inbox)
{
    uint64_t secret[2] = {(uint64_t)pmm_nanoseconds(CLOCK_REALTIME), (uint64_t)getpid()};

    if (kernel_getrandom(secret, sizeof secret, GRND_NONBLOCK) < 0) {
        int random = pmm_open("/dev/urandom", 0);

        if (random >= 0 && read(random, secret, sizeof secret) < 0)
            secret[0] += (uint64_t)errno;
        pmm_close(random);
    }
    snprintf(inbox->key, sizeof inbox->key, "%016llx", (unsigned long long)secret[0]);
    inbox->pool_key = (uint32_t)secret[1];
}

static int create_nameless_file(void)
{
    char path[] = "/dev/shm/" POOL_NAME "-XXXXXX";
    int descriptor = kernel_memfd_create(POOL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (descriptor < 0 && (descriptor = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    return descriptor;
}

/* The pool is sparse, and its slices are never used twice. The seal keeps a job from pulling pages from under us. */
static void create_pool(struct memory_inbox *inbox)
{
    struct rlimit limit = {0};
    void *head = MAP_FAILED;

    getrlimit(RLIMIT_FSIZE, &limit);
    uint32_t units =
        limit.rlim_cur / POOL_UNIT < MOST_POOL_UNITS ? (uint32_t)(limit.rlim_cur / POOL_UNIT) : MOST_POOL_UNITS;
    inbox->pool = units > POOL_HEAD_UNITS ? create_nameless_file() : -1;
    /* A 32-bit kernel takes no file of 16 TiB. */
    while (inbox->pool >= 0 && units > POOL_HEAD_UNITS && ftruncate(inbox->pool, (off_t)units * POOL_UNIT) != 0)
        units /= 16;
    if (inbox->pool >= 0 && units > POOL_HEAD_UNITS)
        head = mmap(NULL, sizeof *inbox->head, PROT_READ | PROT_WRITE, MAP_SHARED, inbox->pool, 0);
    if (head == MAP_FAILED)
        return;
    fcntl(inbox->pool, F_ADD_SEALS, F_SEAL_SHRINK);
    inbox->owns_pool = true;
    inbox->head = head;
    inbox->head->unit_count = units;
    inbox->head->units_taken = POOL_HEAD_UNITS;
}

static void open_socket(struct memory_inbox *inbox, char *name, size_t size)
{
    struct sockaddr_un address;

    snprintf(name, size, "papimem/%d/%08x", (int)getpid(), (unsigned)inbox->pool_key);
    inbox->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    socklen_t address_size = pmm_recorder_address(name, strlen(name), &address);
    if (inbox->socket >= 0 && (setsockopt(inbox->socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0 ||
                               bind(inbox->socket, (struct sockaddr *)&address, address_size) != 0)) {
        close(inbox->socket);
        inbox->socket = -1;
    }
}

struct memory_inbox *pmm_open_inbox(char *environment, size_t size)
{
    struct memory_inbox *inbox = calloc(1, sizeof *inbox);
    const char *outer = getenv(RECORDERS_VARIABLE);
    struct stat status = {0};
    uint32_t outer_key;
    char name[48];

    memset(environment, 0, size);
    if (!inbox)
        return NULL;
    make_keys(inbox);
    if (pmm_open_pool(&inbox->pool, &inbox->head, &outer_key) == PAPI_OK) {
        inbox->head->inner_recorders++;
        inbox->entries_read = inbox->head->entries_taken;
    } else {
        inbox->head = NULL;
        create_pool(inbox);
    }
    open_socket(inbox, name, sizeof name);
    fstat(inbox->pool, &status);
    snprintf(environment, size - 1, "%s=/proc/%d/fd/%d:%llu:%u%c%s=%s:%s%s%s", POOL_VARIABLE, (int)getpid(),
             inbox->pool, (unsigned long long)status.st_ino, (unsigned)inbox->pool_key, '\0', RECORDERS_VARIABLE, name,
             inbox->key, outer ? " " : "", outer ? outer : "");
    return inbox;
}

int pmm_inbox_descriptor(const struct memory_inbox *inbox)
{
    return inbox->socket;
}

bool pmm_leads_to_inbox(const struct memory_inbox *inbox, const struct process_strings *environment)
{
    const char *listed = pmm_variable_of(RECORDERS_VARIABLE, environment);

    return listed && strstr(listed, inbox->key);
}

bool pmm_is_inbox_object(const struct object_sighting *sighting)
{
    return strncmp(sighting->name, "/memfd:papimem", 14) == 0 || strstr(sighting->name, "/dev/shm/" POOL_NAME);
}

static bool map_shared(int descriptor, struct shared_memory *shared)
{
    void *memory =
        shared->size == 0 || shared->size > LARGEST_SHARED || shared->pid <= 0
            ? MAP_FAILED
            : mmap(NULL, shared->size, PROT_READ, MAP_SHARED, descriptor, shared->offset < 0 ? 0 : shared->offset);

    shared->memory = memory;
    return memory != MAP_FAILED;
}

/* The pool is in reach of a program's stray pointers, so nothing in it is trusted. */
static bool take_entry(const struct memory_inbox *inbox, unsigned number, struct shared_memory *shared)
{
    const struct pool_entry *entry = &inbox->head->entries[number % POOL_ENTRIES];
    struct stat status;

    *shared = (struct shared_memory){entry->pid, entry->key == inbox->pool_key, NULL, entry->size,
                                     (long long)entry->first_unit * POOL_UNIT};
    return fstat(inbox->pool, &status) == 0 && shared->offset + (long long)shared->size <= status.st_size &&
           map_shared(inbox->pool, shared);
}

static bool is_written(const struct memory_inbox *inbox, unsigned number)
{
    return inbox->head->entries[number % POOL_ENTRIES].number == number;
}

static bool next_in_pool(struct memory_inbox *inbox, struct shared_memory *shared)
{
    const size_t room = sizeof inbox->unfinished / sizeof *inbox->unfinished;
    unsigned taken = inbox->head->entries_taken;

    for (size_t i = 0; i < room; i++) {
        unsigned number = inbox->unfinished[i];

        if (number == 0 || !is_written(inbox, number))
            continue;
        inbox->unfinished[i] = 0;
        if (take_entry(inbox, number, shared))
            return true;
    }
    if (taken - inbox->entries_read > POOL_ENTRIES)
        inbox->entries_read = taken - POOL_ENTRIES;
    while (inbox->entries_read != taken) {
        unsigned number = ++inbox->entries_read;

        if (!is_written(inbox, number))
            inbox->unfinished[inbox->unfinished_count++ % room] = number;
        else if (take_entry(inbox, number, shared))
            return true;
    }
    return false;
}

static bool next_by_socket(const struct memory_inbox *inbox, struct shared_memory *shared)
{
    char key[KEY_SIZE + 1] = "";
    bool found = false;
    int descriptor;
    pid_t sender;

    /* Anyone may send, so this must end. */
    for (int tries = 0;
         !found && tries < 64 && pmm_receive_message(inbox->socket, key, KEY_SIZE, &descriptor, &sender) >= 0;
         tries++) {
        int seals = descriptor < 0 ? -1 : fcntl(descriptor, F_GET_SEALS);
        struct stat status;

        if (strcmp(key, inbox->key) == 0 && seals >= 0 && seals & F_SEAL_SHRINK && fstat(descriptor, &status) == 0) {
            *shared = (struct shared_memory){sender, true, NULL, (size_t)status.st_size, -1};
            found = map_shared(descriptor, shared);
        }
        if (descriptor >= 0)
            close(descriptor);
        memset(key, 0, sizeof key);
    }
    return found;
}

bool pmm_next_shared_memory(struct memory_inbox *inbox, struct shared_memory *shared)
{
    return (inbox->head && next_in_pool(inbox, shared)) || (inbox->socket >= 0 && next_by_socket(inbox, shared));
}

/* Another recorder may still have to read it. */
void pmm_discard_shared_memory(struct memory_inbox *inbox, const struct shared_memory *shared)
{
    struct process_sizes sizes;

    if (shared->offset >= 0 && inbox->owns_pool && inbox->head->inner_recorders == 0 &&
        pmm_read_sizes(shared->pid, &sizes) == PAPI_ESYS && errno == ESRCH)
        fallocate(inbox->pool, PUNCH_HOLE, shared->offset,
                  (off_t)((shared->size + POOL_UNIT - 1) / POOL_UNIT * POOL_UNIT));
}

void pmm_close_inbox(struct memory_inbox *inbox)
{
    if (inbox->head && !inbox->owns_pool)
        inbox->head->inner_recorders--;
    if (inbox->head)
        munmap(inbox->head, sizeof *inbox->head);
    pmm_close(inbox->pool);
    pmm_close(inbox->socket);
    free(inbox);
}
