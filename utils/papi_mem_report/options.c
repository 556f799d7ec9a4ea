#include "utils/papi_mem_report/options.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "papimem.h"
#include "recorder/format/recording.h"
#include "utils/cli.h"

static const char usage[] =
    "Usage: papi_mem_report [OPTION]... DIR\n"
    "Show how much memory a run that papi_mem_run recorded needed, what held it, and what to request.\n"
    "\n"
    "  --list          list the runs in DIR\n"
    "  --run N         show the Nth of them, not the latest\n"
    "  --follow        watch a run that is still being recorded, and report on it when it ends\n"
    "  --compare OLD   show what has changed since the latest run in the folder OLD\n"
    "  --budget SIZE   exit with status 3 if the peak is over SIZE, such as 4G or 512M\n"
    "  --all           list every node, process, region and holder, not just the largest\n"
    "  --json          print one JSON object instead of tables\n"
    "  --html FILE     also write the timelines as one self-contained page\n"
    "  --csv FILE      also write them as a table, for pandas or a spreadsheet\n"
    "  --trace FILE    also write them in the Trace Event format, for Perfetto\n"
    "  --folded FILE   also write the holders of the peak as folded stacks, for flame graph tools\n"
    "  --help          show this text\n"
    "  --version       show the version\n"
    "\n"
    "A FILE of - is the standard output, in place of the tables.\n";

static long long parse_run(const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (*end || number < 1)
        cli_die(EXIT_USAGE, "--run needs a number from 1, not '%s'", text);
    return number;
}

/* As schedulers have it, G, GB and GiB are all 2^30. Gives 0 for what is no unit. */
static double unit_size(const char *unit)
{
    static const char prefixes[] = "KMGTP";
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;

    if (prefix)
        unit += 1 + (unit[1] == 'i' || unit[1] == 'I');
    unit += *unit == 'b' || *unit == 'B';
    if (unit[strspn(unit, " \t\r\n")])
        return 0;
    return prefix ? (double)(1LL << 10 * (prefix - prefixes + 1)) : 1;
}

static long long parse_budget(const char *text)
{
    char *unit;
    double amount = strtod(text, &unit);
    bool is_decimal = unit > text && strspn(text, " \t+.0123456789eE") >= (size_t)(unit - text);
    double bytes = is_decimal ? amount * unit_size(unit + strspn(unit, " \t")) : 0;

    if (!(bytes >= 1))
        cli_die(EXIT_USAGE, "--budget needs a size such as 4G, 1.5GiB or 512M, not '%s'", text);
    if (bytes >= (double)RECORD_NUMBER_LIMIT)
        cli_die(EXIT_USAGE, "--budget needs a size below %s, not '%s'", cli_size(RECORD_NUMBER_LIMIT).text, text);
    return (long long)bytes;
}

static const char *parse_output(const char *path)
{
    if (fnmatch("*" RECORDING_SUFFIX, path, 0) == 0)
        cli_die(EXIT_USAGE, "will not write to '%s', which is named like a recording", path);
    if (strncmp(path, "--", 2) == 0)
        cli_die(EXIT_USAGE, "needs a file to write to, not the option '%s'", path);
    return path;
}

static void check_together(struct options *options)
{
    bool is_about_one_run = options->run || options->follow || options->baseline || options->budget;

    for (int i = 0; i < OUTPUTS; i++) {
        const char *path = options->paths[i];

        for (int j = 0; path && j < i; j++) {
            if (options->paths[j] && strcmp(path, options->paths[j]) == 0 && strcmp(path, "/dev/null") != 0)
                cli_die(EXIT_USAGE, "two outputs cannot both go to '%s'", path);
        }
        is_about_one_run |= path != NULL;
        options->file_takes_stdout |= path && strcmp(path, "-") == 0;
    }
    if (options->list && is_about_one_run)
        cli_die(EXIT_USAGE, "--list shows all runs, and goes with no option but --json");
    if (options->file_takes_stdout && (options->json || options->baseline))
        cli_die(EXIT_USAGE, "%s needs the standard output, so name a file in place of '-'",
                options->json ? "--json" : "--compare");
}

struct options parse_options(int argc, char **argv)
{
    enum { OUTPUT = 256 };
    static const struct option known[] = {
        {"list", no_argument, NULL, 'l'},
        {"run", required_argument, NULL, 'r'},
        {"follow", no_argument, NULL, 'f'},
        {"compare", required_argument, NULL, 'c'},
        {"budget", required_argument, NULL, 'b'},
        {"all", no_argument, NULL, 'a'},
        {"json", no_argument, NULL, 'j'},
        {"html", required_argument, NULL, OUTPUT + PAGE_OUTPUT},
        {"csv", required_argument, NULL, OUTPUT + CSV_OUTPUT},
        {"trace", required_argument, NULL, OUTPUT + TRACE_OUTPUT},
        {"folded", required_argument, NULL, OUTPUT + FOLDED_OUTPUT},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    struct options options = {0};

    for (int option; (option = cli_next_option(argc, argv, ":fhV", known)) != -1;) {
        switch (option) {
        case 'l':
            options.list = true;
            break;
        case 'r':
            options.run = parse_run(optarg);
            break;
        case 'f':
            options.follow = true;
            break;
        case 'c':
            options.baseline = optarg;
            break;
        case 'b':
            options.budget = parse_budget(optarg);
            break;
        case 'a':
            options.all = true;
            break;
        case 'j':
            options.json = true;
            break;
        case 'h':
        case 'V':
            fputs(option == 'h' ? usage : "papi_mem_report (papimem) " PAPIMEM_VERSION "\n", stdout);
            exit(cli_finish());
        default:
            options.paths[option - OUTPUT] = parse_output(optarg);
        }
    }
    if (argc - optind > 1 && options.budget && unit_size(argv[optind]) + unit_size(argv[argc - 1]) > 0)
        cli_die(EXIT_USAGE, "--budget needs its size as one word, such as 4G");
    if (argc == optind && options.baseline)
        cli_die(EXIT_USAGE, "needs two folders to compare, as in: papi_mem_report NEW --compare OLD");
    if (argc - optind != 1)
        cli_die(EXIT_USAGE, "needs the one folder that papi_mem_run recorded in; see --help");
    options.folder = argv[optind];
    check_together(&options);
    return options;
}
