/* papi_mem_info: its options, and which sections they choose. */
#include <stdlib.h>
#include <string.h>

#include "utils/cli.h"
#include "utils/papi_mem_info/events.h"
#include "utils/papi_mem_info/hardware.h"
#include "utils/papi_mem_info/measured.h"
#include "utils/papi_mem_info/picture.h"
#include "utils/papi_mem_info/process.h"
#include "utils/papi_mem_info/unpack.h"

const char cli_program[] = INFO_NAME;

static const char usage[] =
    "Usage: " INFO_NAME " [OPTION]...\n"
    "Show the caches and TLBs of this machine, in PAPI's layout, or what the options ask for.\n"
    "\n"
    "  --all          tables of the hardware, and a process's memory and limit\n"
    "  --json         the same as one JSON object, with any lists that are asked for\n"
    "  --measure      time the caches, TLBs and NUMA nodes for a few seconds, and check the claims\n"
    "  --svg FILE     draw the machine, with the curve if there is a measurement; - is standard output\n"
    "  --pid PID      show that process, not this one\n"
    "  --libraries    list the process's libraries\n"
    "  --maps         list the process's mappings\n"
    "  --residency    with each mapping, how much is resident, on huge pages, swapped and on each node\n"
    "  --events       list the components and their events, with the reason for any that is off\n"
    "  --capture DIR  record this machine's hardware in a new or empty folder; with --measure, that too\n"
    "  --from PATH    show a recorded machine: a capture's folder or tar archive, or a file from\n"
    "                 `cpuid -r` or `prtconf -pv`\n"
    "  --help         show this text\n"
    "  --version      show the version\n";

struct request {
    bool all;
    bool json;
    bool libraries;
    bool maps;
    bool residency;
    bool events;
    bool measure;
    pid_t pid;
    const char *svg;
    const char *capture;
    const char *from;
};

static pid_t parse_pid(const char *text)
{
    char *end;
    long long pid = strtoll(text, &end, 10);

    if (*end || pid <= 0 || pid != (pid_t)pid)
        cli_die(EXIT_USAGE, "--pid needs a process id, not '%s'", text);
    return (pid_t)pid;
}

static bool asks_about_this_machine(const struct request *request)
{
    return request->pid || request->libraries || request->maps || request->events;
}

static bool draws_to_stdout(const struct request *request)
{
    return request->svg && strcmp(request->svg, "-") == 0;
}

static void check_combination(const struct request *request)
{
    if (request->capture && (asks_about_this_machine(request) || request->from || request->all || request->json))
        cli_die(EXIT_USAGE, "--capture takes no other option but --measure and --svg");
    if (draws_to_stdout(request) && (asks_about_this_machine(request) || request->all || request->json))
        cli_die(EXIT_USAGE, "--svg - fills standard output, so it goes only with --measure, --from and --capture");
    if (request->from && asks_about_this_machine(request))
        cli_die(EXIT_USAGE,
                "--from goes only with --all, --json, --measure and --svg, as a capture holds hardware alone");
}

static struct request parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},        {"json", no_argument, NULL, 'j'},
        {"pid", required_argument, NULL, 'p'},  {"libraries", no_argument, NULL, 'l'},
        {"maps", no_argument, NULL, 'm'},       {"residency", no_argument, NULL, 'r'},
        {"measure", no_argument, NULL, 'M'},    {"svg", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},       {"version", no_argument, NULL, 'V'},
        {"events", no_argument, NULL, 'e'},     {"capture", required_argument, NULL, 'c'},
        {"from", required_argument, NULL, 'f'}, {0},
    };
    struct request request = {0};

    for (int option; (option = cli_next_option(argc, argv, ":hV", options)) != -1;) {
        switch (option) {
        case 'a':
            request.all = true;
            break;
        case 'j':
            request.json = true;
            break;
        case 'p':
            request.pid = parse_pid(optarg);
            break;
        case 'l':
            request.libraries = true;
            break;
        case 'm':
            request.maps = true;
            break;
        case 'r':
            request.maps = request.residency = true;
            break;
        case 'M':
            request.measure = true;
            break;
        case 'e':
            request.events = true;
            break;
        case 's':
            request.svg = optarg;
            break;
        case 'c':
            request.capture = optarg;
            break;
        case 'f':
            request.from = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(cli_finish());
        default:
            puts(INFO_NAME " (papimem) " PAPIMEM_VERSION);
            exit(cli_finish());
        }
    }
    if (optind < argc)
        cli_die(EXIT_USAGE, "unexpected argument '%s'; see --help", argv[optind]);
    check_combination(&request);
    return request;
}

/* Puts a blank line between tables. */
static struct json *next_section(struct json *json)
{
    static bool begun;

    if (begun && !json)
        putchar('\n');
    begun = true;
    return json;
}

static void read_process(const struct request *request, bool figures, struct process_report *report)
{
    if (figures)
        read_figures(report);
    if (request->libraries)
        read_libraries(report);
    if (request->residency)
        read_mapping_pages(report);
    else if (request->maps)
        check_mappings(report);
}

struct machine_report {
    const papimem_hierarchy_t *hierarchy;
    const papimem_measurement_t *measurement;
};

static struct machine_report read_machine(const struct request *request)
{
    struct machine_report machine = {0};

    if (request->from) {
        const char *folder = unpack_capture(request->from);
        machine.hierarchy = read_hierarchy(folder, request->from);
        machine.measurement = replay_measurement(folder, request->from, request->measure);
        discard_unpacked();
        return machine;
    }
    if (request->all || request->json || request->svg)
        machine.hierarchy = read_hierarchy(NULL, NULL);
    if (request->capture)
        capture_machine(request->capture);
    if (request->measure)
        machine.measurement = measure_machine();
    if (request->capture && request->measure)
        capture_measurement(request->capture, machine.measurement);
    return machine;
}

static void show_machine(const struct request *request, struct machine_report machine, struct json *json)
{
    if (json) {
        write_hardware_json(machine.hierarchy, json);
        if (machine.measurement)
            write_measured_json(machine.measurement, json);
        return;
    }
    if (request->all) {
        next_section(NULL);
        show_hardware_tables(machine.hierarchy);
    } else if (!asks_about_this_machine(request) && !request->measure && !request->capture && !request->svg) {
        next_section(NULL);
        show_papi_layout(machine.hierarchy ? machine.hierarchy->summary : read_summary());
    }
    if (machine.measurement && (!request->svg || request->all || request->measure) && !draws_to_stdout(request)) {
        next_section(NULL);
        show_measured_tables(machine.measurement);
    }
}

int main(int argc, char **argv)
{
    struct request request = parse_options(argc, argv);
    struct process_report report = {.pid = request.pid};
    struct json *json = request.json ? &(struct json){.stream = stdout} : NULL;
    bool lists = request.libraries || request.maps;
    bool figures = !request.from && (request.all || request.json || (request.pid && !lists));

    /* First, so that a wrong pid does not wait for a measurement, and our own figures are without its memory. */
    read_process(&request, figures, &report);
    struct machine_report machine = read_machine(&request);

    if (request.svg)
        write_picture(request.svg, machine.hierarchy, machine.measurement);
    if (json) {
        pmm_json_begin_object(json, NULL);
        pmm_json_integer(json, "format", 1);
    }
    show_machine(&request, machine, json);
    if (figures)
        show_figures(&report, next_section(json));
    if (request.libraries)
        show_libraries(&report, next_section(json));
    if (request.maps)
        show_mappings(&report, next_section(json));
    if (request.events)
        show_events(next_section(json));
    if (json)
        pmm_json_end_object(json);
    papimem_free_hierarchy(machine.hierarchy);
    papimem_free_measurement(machine.measurement);
    free_report(&report);
    return cli_finish();
}
