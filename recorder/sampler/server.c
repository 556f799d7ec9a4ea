/* The sampler's loop: wrappers that come and go, processes that end, and the time for the next tick. */
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "recorder/sampler/sampler.h"

/* An event's number is a pid, or a descriptor plus this. */
#define DESCRIPTOR_EVENT ((uint64_t)1 << 32)

enum {
    EVENTS_AT_ONCE = 256,
    SPARE_DESCRIPTORS = 16,
    LONGEST_SILENCE = 20000000,
    CHECKS_FOR_KILL = 20,
    CHECK_GAP = 1000,
    ACCOUNTING_MS = 20,
    GROWN_ACCOUNTING_MS = 250,
    TIME_TO_DIE = 5000000
};

enum { FREE_PROBES = 3, CHECKS_FOR_VICTIMS = 1000000 / CHECK_GAP };

struct server {
    struct sampler sampler;
    int listener;
    rlim_t descriptor_limit;
    struct sampler_news welcome;
    struct sampler_news result; /* holds the ranks so far */
    bool has_had_failure;
    long long next_probe;
    unsigned probes_in_vain; /* that led to a tick, since the peak last rose */
    long long peak_at_probe;
    long long used_hugetlb; /* at the last probe; PAPIMEM_UNKNOWN if the node has no pool */
};

static void watch_descriptor(const struct server *server, int descriptor)
{
    if (descriptor >= 0)
        epoll_ctl(server->sampler.events, EPOLL_CTL_ADD, descriptor,
                  &(struct epoll_event){EPOLLIN, {.u64 = DESCRIPTOR_EVENT + (uint64_t)descriptor}});
}

static void tell(const struct client *client, const struct sampler_news *news)
{
    if (client->socket >= 0)
        send(client->socket, news, sizeof *news, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void add_client(struct server *server, int socket)
{
    struct client *client = cli_allocated(calloc(1, sizeof *client));

    client->socket = socket;
    client->log.descriptor = -1;
    watch_descriptor(server, socket);
    APPEND(server->sampler.clients, server->sampler.client_count, client);
}

static void accept_client(struct server *server)
{
    int socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;

    if (socket < 0)
        return;
    bool is_full = (rlim_t)socket + SPARE_DESCRIPTORS > server->descriptor_limit ||
                   server->result.rank_count + server->sampler.client_count >= MOST_CLIENTS;
    if (!is_full && getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        peer.uid == geteuid()) {
        add_client(server, socket);
        return;
    }
    tell(&(struct client){.socket = socket}, &(struct sampler_news){.kind = NEWS_FULL});
    close(socket);
}

static void welcome(struct server *server, struct client *client, int recording)
{
    struct sampler *sampler = &server->sampler;
    const struct introduction *introduction = &client->introduction;

    client->is_introduced = true;
    client->log = (struct log){.descriptor = recording, .origin = introduction->origin};
    log_text(&client->log, introduction->header);
    client->holders = holders_open(introduction->with_stacks);
    holders_begin(client->holders, introduction->origin, write_to_log, &client->log);
    server->result.ranks[server->result.rank_count++] = (int32_t)introduction->rank;
    if (sampler->pace.interval == 0) {
        sampler->pace = begin_pace(introduction->interval, introduction->interval_is_fixed, introduction->with_stacks,
                                   monotonic_time());
        begin_survey_state(&sampler->survey, introduction->source != SOURCE_TREE);
        /* What the counters show before the job starts is others'. */
        begin_tick(sampler);
        sampler->discovery.newest_pid = pmm_newest_pid(&sampler->discovery.newest_pid_descriptor);
        begin_enclosure(sampler);
        read_enclosure(sampler);
        sampler->oom_kills_on_node = sampler->accounts.wider.node.oom_kills;
        if (introduction->source == SOURCE_TREE)
            update_accounts(&sampler->accounts);
    }
    tell(client, &server->welcome);
}

/* Where the kernel kills a whole cgroup, a small command ends before the large process that was the cause. */
static void await_victims(struct sampler *sampler)
{
    const struct enclosure *enclosure = &sampler->enclosure;

    for (int check = 0; enclosure->cgroup && check < CHECKS_FOR_VICTIMS; check++) {
        long long kills = pmm_count_oom_kills(enclosure->cgroup) - enclosure->oom_kills + sampler->unexplained_kills;
        size_t ended = 0;

        for (size_t i = 0; i < sampler->accounts.count && kills > 1; i++) {
            struct job_process *member = member_at(sampler, i);

            if (!member->account.has_ended)
                read_member(sampler, member, false);
            ended += member->account.has_ended && (member->is_finished || member->wait_status >= 0);
        }
        if (kills <= 1 || kills <= (long long)ended || ended == sampler->accounts.count)
            return;
        usleep(CHECK_GAP);
    }
}

static void take_news(struct sampler *sampler, struct client *client, const struct wrapper_news *news)
{
    if (news->kind == NEWS_STARTED) {
        begin_tick(sampler);
        client->has_started = true;
        client->command = news->pid;
        job_sources[client->introduction.source].begin(sampler, client, news->pid);
        sampler->pace.moved_at = sampler->now;
    } else if (news->kind == NEWS_REAPED) {
        take_wrapper_news(sampler, client, news);
        if (news->is_command && WIFSIGNALED(news->wait_status))
            await_victims(sampler);
    }
    client->has_failed |= news->is_command && news->wait_status != 0;
    client->is_leaving |= news->kind == NEWS_LEAVING || news->is_command;
    sampler->next_tick = lesser(sampler->next_tick,
                                news->kind == NEWS_REAPED && !client->is_leaving ? earliest_tick(&sampler->pace) : 0);
}

void await_exit_accounting(struct sampler *sampler, const struct job_process *member)
{
    struct pollfd line = {member->client->socket, .events = POLLIN};
    struct wrapper_news news;
    const struct accounts *job = &sampler->accounts;
    long long grown = (member->account.reading.faults - member->account.counted.faults) * job->rules.page_size;
    bool may_be_peak = grown > tolerance(job) / 2 && job->held + grown > job->peak;

    while (!member->is_finished && poll(&line, 1, may_be_peak ? GROWN_ACCOUNTING_MS : ACCOUNTING_MS) == 1 &&
           recv(line.fd, &news, sizeof news, MSG_DONTWAIT) == sizeof news)
        take_news(sampler, member->client, &news);
}

static bool is_dying(struct job_process *member)
{
    struct process_state state;

    return pmm_read_state(&member->watch, &state) == PAPI_OK && !state.is_zombie &&
           (state.is_doomed || state.size == 0 || state.wait_status > 0);
}

/* A launcher kills a rank's processes at about the same time, and their end is worth recording. */
static bool was_killed_with_wrapper(struct sampler *sampler, const struct client *client)
{
    struct job_process *command = client->has_started ? find_member(sampler, client->command) : NULL;
    long long deadline = monotonic_time() + TIME_TO_DIE;

    if (!command)
        return false;
    read_member(sampler, command, false);
    for (int check = 0; !command->account.has_ended && !is_dying(command) && check < CHECKS_FOR_KILL; check++)
        usleep(CHECK_GAP);
    bool was_gone = command->account.has_ended || is_dying(command);
    for (size_t i = 0; i < sampler->accounts.count; i++) {
        while (member_at(sampler, i)->client == client && is_dying(member_at(sampler, i)) &&
               monotonic_time() < deadline)
            usleep(CHECK_GAP);
    }
    read_member(sampler, command, false);
    return command->wait_status < 0 ? was_gone : WIFSIGNALED(command->wait_status);
}

static void hear_client(struct server *server, struct client *client)
{
    struct wrapper_news news = {0};
    int recording;
    ssize_t size;

    do {
        void *message = client->is_introduced ? (void *)&news : &client->introduction;

        size = pmm_receive_message(client->socket, message,
                                   client->is_introduced ? sizeof news : sizeof client->introduction, &recording, NULL);
        if (size > 0 && client->is_introduced)
            take_news(&server->sampler, client, &news);
        else if (size > 0)
            welcome(server, client, recording);
    } while (size > 0);
    if (size < 0 && errno == EAGAIN)
        return;
    close(client->socket);
    client->socket = -1;
    /* The recording of a job that goes on stops here, and without its end line. */
    if (!client->is_leaving && !was_killed_with_wrapper(&server->sampler, client))
        client->log.has_lost_records = true;
    client->is_leaving = true;
    server->sampler.next_tick = 0;
}

static void take_event(struct server *server, uint64_t number, long long time)
{
    struct sampler *sampler = &server->sampler;
    struct job_process *member = number < DESCRIPTOR_EVENT ? find_member(sampler, (pid_t)number) : NULL;

    if (member)
        notice_end(member, time);
    if (number < DESCRIPTOR_EVENT) {
        bool is_awaited = member && !member->is_finished;

        if (!is_awaited && (!sampler->pace.is_fixed || sampler->accounts.count == 1))
            sampler->next_tick = lesser(sampler->next_tick, earliest_tick(&sampler->pace));
        return;
    }
    int descriptor = (int)(number - DESCRIPTOR_EVENT);
    if (descriptor == server->listener)
        accept_client(server);
    if (sampler->inbox && descriptor == pmm_inbox_descriptor(sampler->inbox))
        take_shared_memory(sampler);
    for (size_t i = 0; i < sampler->client_count; i++) {
        if (sampler->clients[i]->socket == descriptor)
            hear_client(server, sampler->clients[i]);
    }
}

/* The kernel lists processes in the order in which they ended. */
static void wait_for_events(struct server *server, long long until)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    long long wait = lesser(positive(until - monotonic_time()), LONGEST_SILENCE);
    int count = epoll_wait(server->sampler.events, events, EVENTS_AT_ONCE, (int)((wait + 999) / 1000));
    long long time = monotonic_time();

    for (int i = 0; i < count; i++)
        take_event(server, events[i].data.u64, time + i);
}

/* A recording without its end line says that the job may have gone on. */
static void dismiss(struct server *server, struct client *client)
{
    struct sampler *sampler = &server->sampler;
    struct sampler_news *result = &server->result;

    if (client->has_started) {
        holders_finish(client->holders);
        if (client->socket >= 0 || client->left_running == 0)
            log_record(&client->log, &(struct record){.kind = RECORD_END});
    }
    result->kind = NEWS_RECORDED;
    result->is_whole = !client->has_started || flush_log(&client->log);
    result->error = client->has_heard_of_error ? 0 : client->log.error;
    result->is_last = sampler->client_count == 0;
    result->is_first_failure = client->has_failed && !server->has_had_failure;
    result->left_running = client->left_running;
    result->peak = sampler->accounts.peak;
    server->has_had_failure |= client->has_failed;
    sampler->speaker = sampler->speaker == client ? NULL : sampler->speaker;
    close_log(&client->log);
    tell(client, result);
    if (client->socket >= 0)
        close(client->socket);
    if (client->holders)
        holders_close(client->holders);
    pmm_end_cgroup_watch(client->cgroup);
    free(client);
}

static void attend_to_clients(struct server *server)
{
    struct sampler *sampler = &server->sampler;

    /* A rank that leaves may read them all for its summary. */
    for (size_t i = 0; i < sampler->client_count; i++)
        flush_log(&sampler->clients[i]->log);
    for (size_t i = sampler->client_count; i-- > 0;) {
        struct client *client = sampler->clients[i];
        bool is_empty = client->has_started && client->member_count == 0;

        if (client->is_leaving && client->member_count == 0) {
            memmove(sampler->clients + i, sampler->clients + i + 1,
                    (--sampler->client_count - i) * sizeof(struct client *));
            dismiss(server, client);
            continue;
        }
        if (client->log.error && !client->has_heard_of_error) {
            tell(client, &(struct sampler_news){NEWS_CANNOT_WRITE, .error = client->log.error});
            client->has_heard_of_error = true;
        }
        if (is_empty && job_sources[client->introduction.source].ends_with_last_process) {
            client->is_leaving = true;
            sampler->next_tick = 0;
        }
    }
}

/* It must not be tied to the CPU of the rank that started it, nor be short of descriptors. */
static void make_room(struct server *server)
{
    struct rlimit limit = {0};
    cpu_set_t cpus;

    memset(&cpus, 0xff, sizeof cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    getrlimit(RLIMIT_NOFILE, &limit);
    server->descriptor_limit = setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0
                                   ? limit.rlim_max
                                   : limit.rlim_cur;
}

/* No other counter moves with it. */
static bool hugetlb_has_risen(struct server *server)
{
    long long before = server->used_hugetlb;

    if (before != PAPIMEM_UNKNOWN)
        server->used_hugetlb = pmm_read_used_hugetlb();
    return server->used_hugetlb > before;
}

static bool is_time_for_tick(struct server *server)
{
    struct sampler *sampler = &server->sampler;
    long long now = monotonic_time();

    if (now >= sampler->next_tick || now - sampler->now >= LONGEST_SILENCE)
        return true;
    if (now < server->next_probe)
        return false;
    server->next_probe = now + sampler->pace.interval;
    if (sampler->accounts.peak > server->peak_at_probe + tolerance(&sampler->accounts)) {
        server->peak_at_probe = sampler->accounts.peak;
        server->probes_in_vain = 0;
    }
    /* A few slow ticks must not blind us to growth. The budget holds once that has proved to be a neighbour's. */
    bool is_affordable = server->probes_in_vain < FREE_PROBES || now >= earliest_tick(&sampler->pace);
    bool is_due = is_affordable ? hugetlb_has_risen(server) || is_survey_behind(&sampler->pace, &sampler->accounts) ||
                                      wider_counters_moved(sampler)
                                : may_have_new_peak(sampler);
    server->probes_in_vain += is_due && server->probes_in_vain < FREE_PROBES;
    return is_due;
}

void run_sampler(int first, int listener)
{
    struct server *server = cli_allocated(calloc(1, sizeof *server));
    struct sampler *sampler = &server->sampler;

    sampler->events = epoll_create1(EPOLL_CLOEXEC);
    sampler->accounts.rules = pmm_memory_rules();
    sampler->discovery.newest_pid_descriptor = sampler->enclosure.node_descriptor = -1;
    sampler->next_tick = sampler->time_left = server->next_probe = LLONG_MAX;
    server->listener = listener;
    server->used_hugetlb = pmm_read_used_hugetlb();
    make_room(server);
    sampler->inbox = pmm_open_inbox(server->welcome.environment, sizeof server->welcome.environment);
    watch_descriptor(server, listener);
    watch_descriptor(server, sampler->inbox ? pmm_inbox_descriptor(sampler->inbox) : -1);
    add_client(server, first);

    while (sampler->client_count > 0 && sampler->events >= 0) {
        wait_for_events(server, lesser(sampler->next_tick, server->next_probe));
        if (is_time_for_tick(server)) {
            sampler->next_tick = LLONG_MAX;
            take_tick(sampler);
            /* Where ticks are costly and so lie far apart, the node's counters are read in between. */
            bool are_far_apart = sampler->next_tick - sampler->now > 4 * sampler->pace.interval && sampler->speaker;
            server->next_probe = are_far_apart ? sampler->now + sampler->pace.interval : LLONG_MAX;
        }
        attend_to_clients(server);
    }
    if (sampler->inbox)
        pmm_close_inbox(sampler->inbox);
    end_survey_state(&sampler->survey);
    end_enclosure(&sampler->enclosure);
    free_discovery(&sampler->discovery);
    free(sampler->accounts.accounts);
    free(sampler->unplaced);
    free(sampler->clients);
    free(server);
    exit(EXIT_SUCCESS);
}
