#include "recorder/wrapper/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/hash.h"
#include "recorder/sampler/sampler.h"
#include "recorder/wrapper/descriptors.h"

/* A sampler may be just starting or just ending, and one that is short of descriptors turns ranks away. */
enum { MOST_ATTEMPTS = 1000, RETRIES_PER_NAME = 50, RETRY_MICROSECONDS = 1000, WELCOME_MS = 10000 };

/* In a session of its own it outlives what a launcher sends to a rank's process group, and so sees the ranks die. */
static struct connection start_sampler(int listener)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct connection){-1, 0};
    pid_t sampler = fork();
    if (sampler == 0) {
        setsid();
        prctl(PR_SET_NAME, "papimem-sampler");
        close_all_but((const int[]){ends[1], listener}, 2, STDERR_FILENO + 1);
        run_sampler(ends[1], listener);
    }
    close(ends[1]);
    return (struct connection){ends[0], sampler > 0 ? sampler : 0};
}

/* Ranks in different PID namespaces cannot be read by one sampler. */
static uint64_t hash_run(const struct recording_place *place)
{
    struct stat folder = {0};
    struct stat namespace = {0};

    stat(place->folder, &folder);
    stat("/proc/self/ns/pid", &namespace);
    return pmm_hash_text(HASH_START + folder.st_ino * 65537 + namespace.st_ino * 257 + geteuid(), place->run, SIZE_MAX);
}

static struct connection meet_at(const char *name)
{
    struct sockaddr_un address;
    socklen_t size = pmm_recorder_address(name, strlen(name), &address);
    struct connection connection = {socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), 0};
    int listener = connection.socket;
    struct ucred peer;

    if (listener < 0)
        return connection;
    if (bind(listener, (struct sockaddr *)&address, size) == 0)
        connection = listen(listener, SOMAXCONN) == 0 ? start_sampler(listener) : (struct connection){-1, 0};
    else if (connect(listener, (struct sockaddr *)&address, size) != 0 ||
             getsockopt(listener, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
             peer.uid != geteuid())
        connection.socket = -1;
    if (connection.socket != listener)
        close(listener);
    return connection;
}

bool hear_sampler(struct connection *connection, struct sampler_news *news)
{
    ssize_t size = connection->socket < 0 ? 0 : recv(connection->socket, news, sizeof *news, MSG_DONTWAIT);

    if (size == sizeof *news)
        return true;
    if (connection->socket >= 0 && (size >= 0 || errno != EAGAIN)) {
        close(connection->socket);
        connection->socket = -1;
    }
    return false;
}

static bool introduce(struct connection *connection, const struct introduction *introduction, int recording,
                      struct sampler_news *welcome)
{
    welcome->kind = NEWS_RECORDED;
    if (connection->socket < 0)
        return false;
    pmm_send_message(connection->socket, NULL, 0, introduction, sizeof *introduction, recording);
    poll(&(struct pollfd){connection->socket, .events = POLLIN}, 1, WELCOME_MS);
    if (hear_sampler(connection, welcome) && welcome->kind == NEWS_WELCOME)
        return true;
    if (connection->socket >= 0)
        close(connection->socket);
    connection->socket = -1;
    return false;
}

struct connection join_sampler(const struct recording_place *place, const struct introduction *introduction,
                               int recording, struct sampler_news *welcome)
{
    struct connection connection = {-1, 0};
    uint64_t hash = place->rank >= 0 ? hash_run(place) : 0;
    long long deadline = monotonic_time() + WELCOME_MS * 1000LL;

    for (int attempt = 0; place->rank >= 0 && attempt < MOST_ATTEMPTS * RETRIES_PER_NAME && monotonic_time() < deadline;
         attempt++) {
        char name[64];

        snprintf(name, sizeof name, "papimem/sampler%d/%016llx/%d", PROTOCOL_VERSION, (unsigned long long)hash,
                 attempt / RETRIES_PER_NAME);
        connection = meet_at(name);
        if (introduce(&connection, introduction, recording, welcome) || connection.sampler)
            return connection;
        if (welcome->kind == NEWS_FULL)
            attempt += RETRIES_PER_NAME - 1 - attempt % RETRIES_PER_NAME;
        else
            usleep(RETRY_MICROSECONDS);
    }
    connection = start_sampler(-1);
    introduce(&connection, introduction, recording, welcome);
    return connection;
}

/* A sampler that has been stopped must not keep us from waiting for the job's orphans. */
void tell_sampler(const struct connection *connection, const struct wrapper_news *news)
{
    bool is_essential = news->kind != NEWS_REAPED || news->is_command;

    if (connection->socket >= 0 && is_essential)
        poll(&(struct pollfd){connection->socket, .events = POLLOUT}, 1, WELCOME_MS);
    if (connection->socket >= 0)
        pmm_send_message(connection->socket, NULL, 0, news, sizeof *news, -1);
}
