#include "utils/papi_mem_run/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/hash.h"
#include "substrate/linux/recorders.h"
#include "utils/cli.h"

/* The recorders of a run take the first free seat each. */
enum { MOST_PEERS = 1024, NAME_SIZE = 64 };
/* They leave one at a time, or ranks that end together would each take itself for the last. */
enum { DOOR = -1, MOST_KNOCKS = 2000, KNOCK_MICROSECONDS = 1000 };
static const char sharing_changed[] = "sharing";

static int listener = -1;
static unsigned long long table;
static long own_seat;
static long seats;
static char key[20];

static socklen_t seat_address(long seat, char name[NAME_SIZE], struct sockaddr_un *address)
{
    snprintf(name, NAME_SIZE, "papimem/%016llx/%ld", table, seat);
    return pmm_recorder_address(name, strlen(name), address);
}

static bool take_seat(char name[NAME_SIZE])
{
    for (own_seat = 0;; own_seat++) {
        struct sockaddr_un address;
        socklen_t size = seat_address(own_seat, name, &address);

        if (bind(listener, (struct sockaddr *)&address, size) == 0)
            return true;
        if (errno != EADDRINUSE)
            return false;
    }
}

static bool announce(const char *name)
{
    const char *outer = getenv(RECORDERS_VARIABLE);
    unsigned long long secret;
    char *listed;

    if (getrandom(&secret, sizeof secret, 0) != sizeof secret)
        return false;
    snprintf(key, sizeof key, "%016llx", secret);
    if (asprintf(&listed, "%s:%s%s%s", name, key, outer ? " " : "", outer ? outer : "") < 0)
        return false;
    bool announced = setenv(RECORDERS_VARIABLE, listed, true) == 0;
    free(listed);
    return announced;
}

static void close_channel(void)
{
    if (listener >= 0)
        close(listener);
    listener = -1;
}

int open_channel(const struct log_place *place, const struct launch *launch)
{
    struct stat folder = {0};
    char name[NAME_SIZE];

    stat(place->folder, &folder);
    table = pmm_hash_text(HASH_START + folder.st_ino, place->run, SIZE_MAX);
    seats = launch->rank < 0 ? 0 : launch->size > 0 && launch->size < MOST_PEERS ? launch->size : MOST_PEERS;
    listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0 ||
        !take_seat(name) || !announce(name)) {
        cli_complain("cannot listen for regions: %s; the job goes on", strerror(errno));
        close_channel();
    }
    return listener;
}

/* The seal keeps the sender from pulling the pages from under us. */
static const struct marks *map_board(int descriptor)
{
    int seals = fcntl(descriptor, F_GET_SEALS);
    struct stat status;

    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(descriptor, &status) != 0 ||
        status.st_size != sizeof(struct marks))
        return NULL;
    void *board = mmap(NULL, sizeof(struct marks), PROT_READ, MAP_SHARED, descriptor, 0);
    return board == MAP_FAILED ? NULL : board;
}

bool next_message(struct message *message)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
    char text[sizeof key + 1] = "";
    struct msghdr header = {.msg_iov = &(struct iovec){text, sizeof key},
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    struct ucred sender = {0};
    int descriptor = -1;

    if (recvmsg(listener, &header, MSG_CMSG_CLOEXEC) < 0)
        return false;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&header); part; part = CMSG_NXTHDR(&header, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&sender, CMSG_DATA(part), sizeof sender);
        else if (part->cmsg_type == SCM_RIGHTS && part->cmsg_len >= CMSG_LEN(sizeof descriptor))
            memcpy(&descriptor, CMSG_DATA(part), sizeof descriptor);
    }
    *message = (struct message){MESSAGE_IGNORED, .pid = sender.pid};
    if (strcmp(text, key) == 0 && sender.pid > 0) {
        message->kind = MESSAGE_FROM_PROCESS;
        message->board = descriptor < 0 ? NULL : map_board(descriptor);
    } else if (strcmp(text, sharing_changed) == 0 && sender.uid == getuid()) {
        message->kind = MESSAGE_SHARING_CHANGED;
    }
    if (descriptor >= 0)
        close(descriptor);
    return true;
}

bool tell_peers(void)
{
    int sender = seats > 1 ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    bool found = false;

    if (sender < 0)
        return false;
    for (long seat = 0; seat < seats; seat++) {
        struct sockaddr_un address;
        char name[NAME_SIZE];
        socklen_t size = seat_address(seat, name, &address);

        if (seat != own_seat)
            found |=
                sendto(sender, sharing_changed, sizeof sharing_changed, 0, (struct sockaddr *)&address, size) > 0 ||
                errno == EAGAIN;
    }
    close(sender);
    return found;
}

bool leave_peers(void)
{
    int door = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address;
    char name[NAME_SIZE];
    socklen_t size = seat_address(DOOR, name, &address);

    for (int knocks = 0;
         knocks < MOST_KNOCKS && door >= 0 && bind(door, (struct sockaddr *)&address, size) != 0 && errno == EADDRINUSE;
         knocks++)
        usleep(KNOCK_MICROSECONDS);
    close_channel();
    bool is_last = !tell_peers();
    if (door >= 0)
        close(door);
    return is_last;
}
