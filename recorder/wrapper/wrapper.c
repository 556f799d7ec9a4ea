#include "recorder/wrapper/wrapper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli/messages.h"
#include "common/text.h"
#include "components/memory/marks.h"
#include "recorder/sampler/facts.h"
#include "recorder/sampler/sampler.h"
#include "recorder/wrapper/connection.h"
#include "recorder/wrapper/descriptors.h"
#include "recorder/wrapper/signals.h"

enum {
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    FIRST_CHECK_MS = 10,
    LONGEST_CHECK_MS = 250,
    USUAL_ANSWER_MS = 3000,
    ANSWER_MS = 120000
};

struct wrapper {
    struct signal_relay relay;
    struct connection connection;
    const struct recording_place *place;
    pid_t command;
    struct wrapper_news ending;
};

static _Noreturn void fail_to_run(const char *program, int cause)
{
    cli_die(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE, "cannot run '%s': %s", program, strerror(cause));
}

/* False with errno set. */
static bool start_command(struct wrapper *wrapper, char **arguments)
{
    int failure = 0;
    int report[2];

    if (pipe2(report, O_CLOEXEC) != 0 || (wrapper->command = fork()) < 0)
        return false;
    if (wrapper->command == 0) {
        /* A job outlives its recorder, but whoever kills a phase means its command. */
        if (!wrapper->place)
            prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
        restore_signals(&wrapper->relay);
        execvp(arguments[0], arguments);
        _exit(write(report[1], &errno, sizeof errno) < 0 ? EXIT_OWN_FAILURE : EXIT_FAILURE);
    }
    close(report[1]);
    bool failed = read(report[0], &failure, sizeof failure) > 0;
    close(report[0]);
    if (failed)
        waitpid(wrapper->command, NULL, 0);
    errno = failure;
    return !failed;
}

static void complain_of_disk(const struct recording_place *place, int error)
{
    cli_complain("cannot write %s: %s; the job goes on", place->path, strerror(error));
}

/* Its own faults and those of its children are told apart only until it has been waited for. */
static void reap(struct wrapper *wrapper, pid_t pid)
{
    struct wrapper_news news = {NEWS_REAPED, pid, pid == wrapper->command, .time = monotonic_time()};
    struct process_watch watch = pmm_watch_process(pid, false);
    struct process_state state = {0};
    struct rusage usage;

    pmm_read_state(&watch, &state);
    if (wait4(pid, &news.wait_status, 0, &usage) < 0)
        return;
    news.peak = usage.ru_maxrss * 1024LL;
    news.faults = state.faults;
    news.child_faults = state.faults > 0 ? state.child_faults : usage.ru_minflt + usage.ru_majflt;
    if (pid == wrapper->connection.sampler)
        wrapper->connection.sampler = 0;
    else if (pid != wrapper->relay.sentinel)
        tell_sampler(&wrapper->connection, &news);
    if (news.is_command)
        wrapper->ending = news;
}

/* True if the command had stopped. */
static bool attend_to_children(struct wrapper *wrapper)
{
    siginfo_t child = {0};

    for (; !wrapper->ending.is_command && waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid;
         child.si_pid = 0)
        reap(wrapper, child.si_pid);
    if (wrapper->ending.is_command || waitid(P_PID, (id_t)wrapper->command, &child, WSTOPPED | WNOHANG) != 0 ||
        !child.si_pid)
        return false;
    stop_with_command(&wrapper->relay, wrapper->command, child.si_status);
    return true;
}

static void wait_for_command(struct wrapper *wrapper)
{
    struct signal_relay *relay = &wrapper->relay;
    struct sampler_news news;

    close_all_but((const int[]){relay->signals, relay->line, relay->terminal, wrapper->connection.socket}, 4,
                  STDERR_FILENO);
    struct error_stream stream = watch_error_stream();
    for (int gap = FIRST_CHECK_MS;;) {
        int wait = relay_signals(relay, wrapper->command);
        bool has_stopped = attend_to_children(wrapper);

        if (wrapper->ending.is_command)
            break;
        if (has_stopped)
            continue;
        struct pollfd sources[] = {{relay->signals, .events = POLLIN},
                                   {relay->line, .events = POLLIN},
                                   {wrapper->connection.socket, .events = POLLIN}};
        /* Nothing tells us when the command closes a stream or leaves our group, which it mostly does at its start. */
        if (poll(sources, 3, wait < 0 && (stream.is_watched || relay->terminal >= 0) ? gap : wait) == 0) {
            check_error_stream(&stream, wrapper->command);
            share_terminal(relay, wrapper->command);
            gap = 2 * gap < LONGEST_CHECK_MS ? 2 * gap : LONGEST_CHECK_MS;
        }
        if (sources[2].revents && hear_sampler(&wrapper->connection, &news) && news.kind == NEWS_CANNOT_WRITE)
            complain_of_disk(wrapper->place, news.error);
    }
    relay_to_parent(relay, wrapper->command);
    restore_error_stream(&stream);
}

/* Without a command, a signal ends the recording; after one, it ends the wait. */
static void wait_for_answer(struct wrapper *wrapper, struct recording_result *result)
{
    bool is_leaving = wrapper->command != 0;
    int waited = 0;

    while (!result->has_answer && wrapper->connection.socket >= 0) {
        struct pollfd sources[] = {{wrapper->connection.socket, .events = POLLIN},
                                   {wrapper->relay.signals, .events = POLLIN}};

        /* The signal that ended the job may still be on its way to us. */
        if (is_leaving && poll(sources, 1, USUAL_ANSWER_MS) == 0 &&
            (is_asked_to_end(&wrapper->relay) || (waited += USUAL_ANSWER_MS) > ANSWER_MS))
            return;
        if (!is_leaving && poll(sources, 2, -1) > 0 && is_asked_to_end(&wrapper->relay)) {
            tell_sampler(&wrapper->connection, &(struct wrapper_news){.kind = NEWS_LEAVING});
            is_leaving = true;
        }
        if (!hear_sampler(&wrapper->connection, &result->answer))
            continue;
        if (result->answer.error)
            complain_of_disk(wrapper->place, result->answer.error);
        result->has_answer = result->answer.kind == NEWS_RECORDED;
    }
    if (result->has_answer && result->answer.is_last && wrapper->connection.sampler)
        waitpid(wrapper->connection.sampler, NULL, 0);
}

static void add_to_header(const struct record *record, void *context)
{
    struct introduction *introduction = context;
    size_t length = strlen(introduction->header);

    if (length + RECORD_LINE_SIZE < sizeof introduction->header)
        pmm_format_record(record, introduction->header + length);
}

static void write_header(struct introduction *introduction, const struct recording_place *place,
                         const struct process_strings *environment)
{
    environment_t lookup = environment->text ? pmm_variable_of : pmm_own_environment;
    long long wall_clock = pmm_nanoseconds(CLOCK_REALTIME) / 1000;
    char host[256] = "";

    introduction->origin = monotonic_time();
    introduction->requested = requested_memory(lookup, environment);
    gethostname(host, sizeof host - 1);
    add_to_header(&(struct record){RECORD_FORMAT, .format = RECORDING_FORMAT}, introduction);
    add_to_header(&(struct record){RECORD_RUN, .text = place->run}, introduction);
    add_to_header(&(struct record){RECORD_HOST, .wall_clock = wall_clock, .monotonic = introduction->origin,
                                   .duration = introduction->interval, .text = host},
                  introduction);
    write_number_fact(FACT_RANK, place->rank, add_to_header, introduction);
    write_fact(FACT_COMMAND, introduction->command, add_to_header, introduction);
    /* Of a job that was already running, only one rank may be meant. */
    describe_job(lookup, environment, introduction->source == SOURCE_TREE, add_to_header, introduction);
}

static void name_job(const struct recording_request *request, struct introduction *introduction)
{
    char *text = introduction->command;
    size_t used = 0;

    for (char **word = request->command; word && *word && used < sizeof introduction->command; word++)
        used += (size_t)snprintf(text + used, sizeof introduction->command - used, used ? " %s" : "%s", *word);
    if (request->pid)
        read_command(request->pid, text, sizeof introduction->command);
    if (request->cgroup)
        pmm_copy_text(text, sizeof introduction->command, request->cgroup);
}

static void check_target(const struct recording_request *request, struct introduction *introduction)
{
    struct process_sizes sizes;
    struct cgroup_watch *cgroup = request->cgroup ? pmm_watch_cgroup_folder(request->cgroup) : NULL;
    long long cpu_time;

    if (request->pid &&
        (pmm_read_cpu_time(request->pid, &cpu_time) != PAPI_OK || pmm_read_sizes(request->pid, &sizes) != PAPI_OK))
        cli_die(EXIT_OWN_FAILURE, "cannot record process %d: %s", (int)request->pid, strerror(errno));
    if (request->cgroup &&
        (!cgroup || !pmm_copy_text(introduction->cgroup, sizeof introduction->cgroup, request->cgroup)))
        cli_die(EXIT_OWN_FAILURE, "cannot record '%s': it is not the folder of a memory cgroup", request->cgroup);
    pmm_end_cgroup_watch(cgroup);
}

static void join(struct wrapper *wrapper, const struct recording_request *request, struct recording_result *result)
{
    struct introduction *introduction = cli_allocated(calloc(1, sizeof *introduction));
    struct process_strings environment =
        request->pid ? pmm_read_environment(request->pid) : (struct process_strings){0};

    introduction->source = request->command ? SOURCE_TREE : request->pid ? SOURCE_PID : SOURCE_CGROUP;
    introduction->pid = getpid();
    introduction->sentinel = wrapper->relay.sentinel;
    introduction->interval = request->interval;
    introduction->interval_is_fixed = request->interval_is_fixed;
    check_target(request, introduction);
    name_job(request, introduction);
    bool is_rank = request->command && !pmm_is_launcher(introduction->command);
    introduction->rank = is_rank ? pmm_launcher_rank(pmm_own_environment, NULL) : -1;

    int recording = create_recording(&result->place, request->folder, introduction->rank,
                                     environment.text ? pmm_variable_of : pmm_own_environment, &environment);
    if (recording < 0 && errno != ENOSPC && errno != EDQUOT)
        cli_die(EXIT_OWN_FAILURE, "cannot record in '%s': %s", request->folder ? request->folder : result->place.folder,
                strerror(errno));
    if (recording < 0)
        complain_of_disk(&result->place, errno);
    introduction->with_stacks = request->with_stacks && holders_preload_sampler();
    write_header(introduction, &result->place, &environment);
    free(environment.text);
    wrapper->connection = join_sampler(&result->place, introduction, recording, &result->answer);
    if (wrapper->connection.socket < 0)
        cli_complain("cannot start the sampler: %s; the job goes on", strerror(errno));
    for (char *setting = result->answer.environment; wrapper->connection.socket >= 0 && *setting;
         setting += strlen(setting) + 1) {
        char *value = setting + strcspn(setting, "=");

        *value = '\0';
        setenv(setting, value + 1, true);
        *value = '=';
    }
    if (recording >= 0)
        close(recording);
    free(introduction);
}

void record_job(const struct recording_request *request, struct recording_result *result)
{
    struct wrapper wrapper = {.place = &result->place};

    fill_closed_streams();
    begin_relay(&wrapper.relay, request->command ? request->argv : NULL);
    join(&wrapper, request, result);
    /* Orphans come to us, and so stay in the tree. */
    prctl(PR_SET_CHILD_SUBREAPER, 1L);
    if (request->command && !start_command(&wrapper, request->command)) {
        int cause = errno;

        discard_recording(&result->place);
        end_relay(&wrapper.relay);
        fail_to_run(request->command[0], cause);
    }
    tell_sampler(&wrapper.connection,
                 &(struct wrapper_news){NEWS_STARTED, .pid = request->command ? wrapper.command : request->pid});
    if (request->command)
        wait_for_command(&wrapper);
    result->wait_status = wrapper.ending.wait_status;
    wait_for_answer(&wrapper, result);
    end_relay(&wrapper.relay);
}

int run_as_region(const char *name, char **command, char **argv)
{
    struct wrapper wrapper = {.connection.socket = -1};

    fill_closed_streams();
    /* The recorder may be on another node, which a launcher will bring the name to. */
    setenv(REGION_VARIABLE, name, true);
    if (!pmm_marks_wanted()) {
        execvp(command[0], command);
        fail_to_run(command[0], errno);
    }
    begin_relay(&wrapper.relay, argv);
    papimem_region_begin(name);
    bool has_started = start_command(&wrapper, command);
    int cause = errno;
    if (has_started)
        wait_for_command(&wrapper);
    pmm_mark_command_peak(wrapper.ending.peak);
    papimem_region_end(name);
    end_relay(&wrapper.relay);
    if (!has_started)
        fail_to_run(command[0], cause);
    return wrapper.ending.wait_status;
}
