/* papi_mem_run: its options, and the summary at the end. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "papimem.h"
#include "recorder/analysis/summary.h"
#include "recorder/wrapper/signals.h"
#include "recorder/wrapper/wrapper.h"
#include "utils/cli.h"

const char cli_program[] = "papi_mem_run";

static const char usage[] = "Usage: papi_mem_run [OPTION]... -- COMMAND [ARGUMENT]...\n"
                            "       papi_mem_run [OPTION]... --pid PID | --cgroup DIR\n"
                            "       papi_mem_run --region NAME -- COMMAND [ARGUMENT]...\n"
                            "Record a job's memory, and tell how much it needed, what held it and how it ended.\n"
                            "\n"
                            "  -o, --output DIR     record in this folder, not in a new one\n"
                            "  -i, --interval MS    sample this often, not as often as the memory moves\n"
                            "  --stacks             name the call stacks that allocated the peak\n"
                            "  --pid PID            record a running process and its descendants, until Ctrl-C\n"
                            "  --cgroup DIR         the same for all processes of a cgroup\n"
                            "  --region NAME        in a script that is being recorded, run a command as a phase\n"
                            "  --help               show this text\n"
                            "  --version            show the version\n"
                            "\n"
                            "'papi_mem_run -- mpirun ./app' records the ranks on this node, and\n"
                            "'mpirun papi_mem_run -o DIR -- ./app' those on every node; likewise with srun.\n"
                            "papi_mem_report DIR shows the details.\n";

enum { LONGEST_INTERVAL_MS = 3600000, USUAL_INTERVAL = 50000 };

static long long parse_number(const char *text, long long highest, const char *need)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (*end || number < 1 || number > highest)
        cli_die(EXIT_USAGE, "%s from 1 to %lld, not '%s'", need, highest, text);
    return number;
}

static void check_request(const struct recording_request *request, const char *region)
{
    if (!request->command && !request->pid && !request->cgroup)
        cli_die(EXIT_USAGE, "no command given; see --help");
    if (!!request->command + !!request->pid + !!request->cgroup > 1)
        cli_die(EXIT_USAGE, "give only one of a command, --pid and --cgroup");
    if (request->with_stacks && !request->command)
        cli_die(EXIT_USAGE, "--stacks needs a command: it cannot be loaded into a job that is running");
    if (region && (!request->command || request->folder || request->with_stacks || request->interval_is_fixed))
        cli_die(EXIT_USAGE, "--region takes a command and no other option; it starts no recording of its own");
    if (region && strlen(region) >= PAPI_HUGE_STR_LEN)
        cli_die(EXIT_USAGE, "a region's name has at most %d bytes", PAPI_HUGE_STR_LEN - 1);
}

static struct recording_request parse_options(int argc, char **argv, const char **region)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"interval", required_argument, NULL, 'i'},
        {"stacks", no_argument, NULL, 's'},
        {"pid", required_argument, NULL, 'p'},
        {"cgroup", required_argument, NULL, 'c'},
        {"region", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    struct recording_request request = {.interval = USUAL_INTERVAL, .argv = argv};

    for (int option; (option = cli_next_option(argc, argv, "+:o:i:hV", options)) != -1;) {
        switch (option) {
        case 'o':
            request.folder = optarg;
            break;
        case 'i':
            request.interval = parse_number(optarg, LONGEST_INTERVAL_MS, "-i needs whole milliseconds") * 1000;
            request.interval_is_fixed = true;
            break;
        case 's':
            request.with_stacks = true;
            break;
        case 'p':
            request.pid = (pid_t)parse_number(optarg, 1 << 22, "--pid needs a number");
            break;
        case 'c':
            request.cgroup = optarg;
            break;
        case 'r':
            *region = optarg;
            break;
        default:
            fputs(option == 'h' ? usage : "papi_mem_run (papimem) " PAPIMEM_VERSION "\n", stdout);
            exit(cli_finish());
        }
    }
    request.command = optind < argc ? argv + optind : NULL;
    check_request(&request, *region);
    return request;
}

/* The sampler has named the node's ranks, so no folder is listed, however large the job. */
static void summarize(const struct recording_result *result)
{
    const struct sampler_news *answer = &result->answer;
    size_t count = result->has_answer ? answer->rank_count : 1;
    char **paths = cli_allocated(calloc(count, sizeof *paths));
    struct catalog catalog;
    struct run run = {0};

    for (size_t i = 0; i < count; i++) {
        paths[i] = cli_allocated(malloc(RECORDING_PATH_SIZE));
        path_of_rank(&result->place, result->has_answer ? answer->ranks[i] : result->place.rank, paths[i]);
    }
    bool is_loaded = list_files(paths, count, &catalog) && catalog.count > 0 &&
                     (result->place.rank < 0 ? load_run : load_part_of_run)(catalog.headers, catalog.count, &run);
    /* The other ranks may be about to be killed, but have not died of anything yet. */
    for (size_t i = 0; is_loaded && result->has_answer && i < run.node_count; i++)
        run.nodes[i].ended = true;
    if (is_loaded && result->place.rank >= 0)
        run.complete = run.nodes->complete;
    if (is_loaded)
        print_summary(stderr, "papi_mem_run: ", &run);
    if (result->has_answer && answer->left_running > 0)
        cli_complain("processes that outlive the %s, and are not recorded further: %ld",
                     result->has_command ? "command" : "recording", answer->left_running);
    cli_complain("details: papi_mem_report %s", result->place.folder);
    free_run(&run);
    free_catalog(&catalog);
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
    free(paths);
}

/* In a child, so that nothing that goes wrong there can change the exit status. */
static void summarize_apart(const struct recording_result *result)
{
    pid_t child = fork();

    if (child == 0) {
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
        summarize(result);
        exit(EXIT_SUCCESS);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
    const char *region = NULL;
    struct recording_request request = parse_options(argc, argv, &region);
    struct recording_result result = {.has_command = request.command};

    if (region)
        end_as(run_as_region(region, request.command, argv));
    record_job(&request, &result);
    /* The node's last rank speaks for all. The first that fails cannot wait: the launcher will kill the rest. */
    if (result.has_answer && !result.answer.is_whole)
        cli_complain("the recording is incomplete; the peak was at least %s", cli_size(result.answer.peak).text);
    else if (!result.has_answer || result.answer.is_last || result.answer.is_first_failure)
        summarize_apart(&result);
    end_as(result.wait_status);
}
