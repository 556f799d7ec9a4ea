/* The lines that tell of one process. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "common/bounds.h"
#include "common/launcher.h"
#include "common/text.h"
#include "recorder/sampler/facts.h"
#include "recorder/sampler/sampler.h"

enum { SLIGHT_DIVISOR = 100, SLIGHT_BYTES = 1 << 20, CLOSE_DIVISOR = 20 };

/* Around a launcher, only the tasks know how many they are and what they were given. */
static void learn_from_task(struct client *client, const struct process_strings *environment)
{
    long long requested = requested_memory(pmm_variable_of, environment);

    describe_job(pmm_variable_of, environment, client->introduction.source == SOURCE_TREE, write_to_log, &client->log);
    client->introduction.requested = requested == RECORD_NONE ? client->introduction.requested : requested;
    client->knows_ranks = true;
}

void log_image(struct sampler *sampler, struct job_process *member, bool is_first)
{
    struct client *client = member->client;
    struct process_strings environment = pmm_read_environment(member->watch.pid);
    char command[RECORD_TEXT_SIZE];

    read_command(member->watch.pid, command, sizeof command);
    /* Both are blank in a process that ends while they are read, and for a moment during exec. */
    bool is_whole = *command && (environment.size > 0 || member->state.image == 0 || member->has_blank_image);
    member->has_blank_image = !is_whole;
    if (!*command && member->number == 0)
        pmm_copy_text(command, sizeof command, client->introduction.command);
    bool is_launcher = pmm_is_launcher(command);
    long rank = is_launcher ? -1 : pmm_launcher_rank(pmm_variable_of, &environment);
    /* A script between a one-task step and mpirun has the step's rank, as the wrapper has. */
    if (rank < 0 && !is_launcher)
        rank = client->introduction.rank;
    client->has_launcher |= is_launcher;
    if (is_first || is_whole)
        log_record(&client->log, &(struct record){RECORD_PROCESS, .process = member->number, .pid = member->watch.pid,
                                                  .parent = member->state.parent, .rank = rank, .text = command});
    if (is_whole && rank >= 0 && client->introduction.rank < 0 && !client->knows_ranks)
        learn_from_task(client, &environment);
    if (is_whole)
        replace_enclosing(&member->regions, pmm_variable_of(REGION_VARIABLE, &environment), sampler->now,
                          member->logged_peak);
    free(environment.text);
}

static bool is_near(long long seen, long long peak)
{
    return seen > 0 && peak - seen < greater(SLIGHT_BYTES, peak / SLIGHT_DIVISOR);
}

/* What the process's own marks have seen of a peak tells its region, also those of an earlier image. */
static long long region_of_peak(struct job_process *member, long long peak, long long otherwise)
{
    struct marks_view view = view_marks(&member->regions);

    if (is_near(view.high_water_mark, peak))
        return view.rise_region;
    return peak >= member->logged_peak && is_near(member->logged_peak, peak) &&
                   member->logged_peak_region != RECORD_NONE
               ? member->logged_peak_region
               : otherwise;
}

static void raise_logged_peak(struct job_process *member, long long peak, long long region)
{
    if (peak <= member->logged_peak)
        return;
    member->logged_peak = peak;
    member->logged_peak_region = region;
}

static void log_high(struct job_process *member, long long peak, long long share, long long region)
{
    raise_logged_peak(member, peak, region);
    log_record(&member->client->log, &(struct record){RECORD_HIGH, .process = member->number, .resident = peak,
                                                      .share = share, .region = region});
}

void log_last_of_marks(struct sampler *sampler, struct job_process *member)
{
    struct marks_view view = view_marks(&member->regions);

    if (view.high_water_mark > member->logged_peak)
        log_high(member, view.high_water_mark, RECORD_NONE, view.rise_region);
    log_regions(&member->regions, &(struct process_sighting){INT64_MAX, RECORD_NONE, RECORD_NONE,
                                                             sampler->accounts.rules.counter_error, true});
}

/* A peak that no sample has shown, or one that a sample shows only after its region has ended. */
static void log_peak(struct job_process *member, const struct tick_figures *figures, long long resident)
{
    const struct account *account = &member->account;
    long long marked = view_marks(&member->regions).high_water_mark;
    long long peak = greater(account->highest, marked);
    long long region = region_of_peak(member, peak, member->region);

    if (figures->riser == account)
        log_high(member, account->highest, figures->riser_share, region);
    if (peak > member->logged_peak && peak > resident)
        log_high(member, peak, region == member->region ? RECORD_NONE : account->share, region);
    else if (marked > member->logged_peak && region != member->region)
        log_high(member, marked, positive(account->share - positive(resident - marked)), region);
}

void log_member(struct sampler *sampler, struct job_process *member, const struct tick_figures *figures)
{
    const struct account *account = &member->account;
    const struct record *last = &member->sample;
    struct log *log = &member->client->log;
    long long resident = account->has_ended ? last->resident : resident_size(&account->counted.sizes);
    long long not_anonymous = account->share - account->anonymous_share;

    bool was_read = member->read_at == sampler->now;
    if (account->has_ended)
        member->region = view_marks(&member->regions).innermost;
    if ((was_read || account->has_ended) && !has_aliases(account))
        log_peak(member, figures, account->has_ended ? 0 : resident);
    /* Once it has ended, its last size stands, but has no share. */
    if (resident > 0 &&
        (resident != last->resident || account->share != last->share || member->region != last->region)) {
        member->sample = (struct record){RECORD_SAMPLE, .process = member->number, .resident = resident,
                                         .share = account->share, .region = member->region};
        raise_logged_peak(member, resident, member->region);
        log_record(log, &member->sample);
    }
    if (!account->has_ended && llabs(not_anonymous - member->logged_not_anonymous) >
                                   greater(SLIGHT_BYTES / 4, account->share / SLIGHT_DIVISOR / 4)) {
        log_value(log, SERIES_NOT_ANONYMOUS, member->number, not_anonymous);
        member->logged_not_anonymous = not_anonymous;
    }
    if (was_read && !account->has_ended)
        log_regions(&member->regions,
                    &(struct process_sighting){member->read_began, resident, account->counted.sizes.high_water_mark,
                                               sampler->accounts.rules.counter_error, false});
}

static void log_missed(struct job_process *member, long long peak, long long region)
{
    log_record(&member->client->log,
               &(struct record){RECORD_MISSED, .resident = peak, .process = member->number, .region = region});
}

/* The accounting may come a tick after the process's memory was seen to go. */
static long long own_exit_peak(struct job_process *member)
{
    const struct account *account = &member->account;
    bool is_close = account->exit_peak - account->highest < account->highest / CLOSE_DIVISOR;

    /* It must be known as the launcher's, or it would be taken for the job's. */
    bool is_lone_launcher = member->client->has_launcher && member->client->process_count == 1;

    if (account->exit_peak == 0)
        return RECORD_NONE;
    if (account->owns_exit_peak || (account->reading.child_faults == 0 && (is_close || is_lone_launcher))) {
        if (account->exit_peak > member->logged_peak)
            log_high(member, account->exit_peak, RECORD_NONE,
                     region_of_peak(member, account->exit_peak, member->region));
        return greater(account->exit_peak, account->highest);
    }
    log_missed(member, account->exit_peak, RECORD_NONE);
    return RECORD_NONE;
}

void log_member_end(struct sampler *sampler, struct job_process *member)
{
    struct client *client = member->client;
    const struct marks *marks = member->regions.marks;
    int status = member->wait_status;
    long long end = member->end_time ? member->end_time : sampler->now;
    long long peak = own_exit_peak(member);

    if (marks && marks->process.command_peak > 0)
        log_missed(member, marks->process.command_peak, member->regions.name_count - 1);
    log_regions(&member->regions,
                &(struct process_sighting){INT64_MAX, RECORD_NONE, peak, sampler->accounts.rules.counter_error, true});
    replace_marks(&member->regions, NULL);
    replace_enclosing(&member->regions, NULL, end, member->logged_peak);
    holders_forget(client->holders, member->number, member->watch.pid);
    client->left_running += !member->account.has_ended;
    if (member->account.has_ended)
        log_record(&client->log,
                   &(struct record){RECORD_EXIT, .process = member->number, .time = log_time(&client->log, end),
                                    .region = member->region,
                                    .status = status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : RECORD_NONE,
                                    .signal = status >= 0 && WIFSIGNALED(status) ? WTERMSIG(status) : RECORD_NONE});
}
