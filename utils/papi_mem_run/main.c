/* papi_mem_run: its options, and the summary at the end. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "papimem.h"
#include "recorder/analysis/summary.h"
#include "utils/cli.h"
#include "utils/papi_mem_run/channel.h"
#include "utils/papi_mem_run/command.h"
#include "utils/papi_mem_run/sampler.h"
#include "utils/papi_mem_run/tree.h"

const char cli_program[] = "papi_mem_run";

static const char usage[] = "Usage: papi_mem_run [-o DIR] [-i MS] -- COMMAND [ARGUMENT]...\n"
                            "Run a command, record the memory of all its processes, and tell its peak.\n"
                            "\n"
                            "  -o, --output DIR     record in this folder, not in a new one\n"
                            "  -i, --interval MS    sample this often (default 50; less often for many processes)\n"
                            "  --help               show this text\n"
                            "  --version            show the version\n"
                            "\n"
                            "Both 'mpirun papi_mem_run -o DIR -- ./app' and 'papi_mem_run -- mpirun ./app' work.\n"
                            "papi_mem_report DIR shows the details.\n";

enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127, LONGEST_INTERVAL_MS = 3600000 };

/* In a larger job, every node listing every rank's file would burden the file system. */
enum { MOST_RANKS_SUMMED = 2048 };

struct request {
    const char *folder;
    long long interval;
    bool chose_interval;
    char **command;
};

static long long parse_interval(const char *text)
{
    char *end;
    long long milliseconds = strtoll(text, &end, 10);

    if (*end || milliseconds < 1 || milliseconds > LONGEST_INTERVAL_MS)
        cli_die(EXIT_USAGE, "-i needs whole milliseconds from 1 to %d, not '%s'", LONGEST_INTERVAL_MS, text);
    return milliseconds * 1000;
}

static struct request parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"interval", required_argument, NULL, 'i'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    struct request request = {.interval = 50000};

    for (int option; (option = cli_next_option(argc, argv, "+:o:i:hV", options)) != -1;) {
        if (option == 'o') {
            request.folder = optarg;
        } else if (option == 'i') {
            request.interval = parse_interval(optarg);
            request.chose_interval = true;
        } else {
            fputs(option == 'h' ? usage : "papi_mem_run (papimem) " PAPIMEM_VERSION "\n", stdout);
            exit(cli_finish());
        }
    }
    if (optind == argc)
        cli_die(EXIT_USAGE, "no command given; see --help");
    request.command = argv + optind;
    return request;
}

static void summarize_files(const struct log_place *place, bool whole_node, const char *prefix)
{
    char name_prefix[sizeof place->run + 1];
    struct catalog catalog;
    struct run run = {0};
    size_t first = 0;
    size_t count = 0;

    snprintf(name_prefix, sizeof name_prefix, "%s.", place->run);
    bool listed = list_recordings(whole_node ? place->folder : place->path, name_prefix, &catalog);
    for (size_t i = 0; listed && i < catalog.count; i++) {
        if (strcmp(catalog.headers[i].host, place->host) == 0 && count++ == 0)
            first = i;
    }
    if (count > 0 && load_run(catalog.headers + first, count, &run))
        print_summary(stderr, prefix, &run);
    free_run(&run);
    free_catalog(&catalog);
}

/* The node's last recorder speaks for all. One whose command failed cannot wait: the launcher will kill the rest. */
static void summarize(const struct log_place *place, const struct launch *launch, const struct outcome *outcome,
                      bool is_last)
{
    bool whole_node = is_last && launch->rank >= 0 && launch->size <= MOST_RANKS_SUMMED;
    char prefix[64];

    if (!is_last && outcome->wait_status == 0)
        return;
    if (whole_node || launch->rank < 0)
        snprintf(prefix, sizeof prefix, "%s: ", cli_program);
    else
        snprintf(prefix, sizeof prefix, "%s: rank %ld alone: ", cli_program, launch->rank);
    summarize_files(place, whole_node, prefix);
    if (outcome->left_running > 0)
        cli_complain("processes that outlive the command, and are not recorded further: %ld", outcome->left_running);
    cli_complain("details: papi_mem_report %s", place->folder);
}

/* In a child, so that nothing that goes wrong there can change the exit status. */
static void summarize_apart(const struct log_place *place, const struct launch *launch, const struct outcome *outcome,
                            bool is_last)
{
    pid_t child = fork();

    if (child == 0) {
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
        summarize(place, launch, outcome, is_last);
        exit(EXIT_SUCCESS);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
    struct request request = parse_options(argc, argv);
    struct job job = {request.command, .signals = take_over_signals(), .interval = request.interval};
    struct launch launch = identify_launch();
    const struct log_place *place = open_log(request.folder, &launch, request.interval);

    job.may_skip_ticks = !request.chose_interval;
    job.has_peers = launch.rank >= 0 && launch.size != 1;
    job.channel = open_channel(place, &launch);
    note_strangers();
    job.command = start_command(request.command);
    if (job.command < 0) {
        int cause = errno;

        discard_log();
        cli_die(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE, "cannot run '%s': %s", request.command[0],
                strerror(cause));
    }
    job.witness = start_witness(argv);

    struct outcome outcome = follow_job(&job);
    bool recorded = flush_log();
    stop_witness();
    bool is_last = leave_peers();
    if (recorded)
        summarize_apart(place, &launch, &outcome, is_last);
    else
        cli_complain("the recording is incomplete; the peak of the largest process was %s",
                     cli_size(outcome.largest_peak).text);
    end_as(outcome.wait_status);
}
