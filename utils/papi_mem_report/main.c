/* papi_mem_report: which runs are read, and where the views go. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "recorder/analysis/summary.h"
#include "utils/cli.h"
#include "utils/papi_mem_report/choice.h"
#include "utils/papi_mem_report/follow.h"
#include "utils/papi_mem_report/options.h"
#include "utils/papi_mem_report/views.h"

#define EXIT_OVER_BUDGET 3

const char cli_program[] = "papi_mem_report";

static bool list_some_recordings(const char *folder, struct catalog *catalog)
{
    if (!list_recordings(folder, "", catalog))
        return false;
    if (catalog->count == 0)
        cli_complain("%s holds no recording", folder);
    return catalog->count > 0;
}

/* `id` and `number` are as for choose_run. */
static bool load_report(const char *folder, const char *id, long long number, struct report *report)
{
    struct catalog catalog;
    bool listed = list_some_recordings(folder, &catalog);
    struct chosen_run chosen = choose_run(&catalog, id, number);

    if (listed && !chosen.headers && id)
        cli_complain("%s no longer holds the run %s", folder, id);
    else if (listed && !chosen.headers)
        cli_complain("%s has no run %lld; its last is run %zu", folder, number, chosen.run_count);
    else if (listed && chosen.run_count > 1 && !id && number == 0)
        cli_complain("%s holds %zu runs; this is the latest, and --run N shows another", folder, chosen.run_count);
    report->number = chosen.number;
    report->run_count = chosen.run_count;
    bool loaded = listed && chosen.headers && load_run(chosen.headers, chosen.files, &report->run);
    free_catalog(&catalog);
    return loaded;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat first;
    struct stat second;

    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Within one folder, a run is compared with the one before it. */
static bool load_baseline(const struct options *options, const struct report *report, struct report *baseline)
{
    if (!is_same_file(options->folder, options->baseline))
        return load_report(options->baseline, NULL, 0, baseline);
    return load_report(options->folder, NULL, report->number > 1 ? (long long)report->number - 1 : 1, baseline);
}

/* Like the recordings, these hold command lines, so a new file is for its owner alone. */
static bool write_file(const char *path, void (*write_view)(FILE *, struct report *), struct report *report)
{
    if (strcmp(path, "-") == 0) {
        write_view(stdout, report);
        return true;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");

    if (stream) {
        write_view(stream, report);
        bool written = !ferror(stream);
        if (fclose(stream) == 0 && written)
            return true;
    }
    cli_complain("cannot write %s: %s", path, strerror(errno));
    return false;
}

static void write_folded(FILE *stream, struct report *report)
{
    const struct run *run = &report->run;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++)
        write_folded_holders(stream, run->node_count > 1 ? node->host : NULL, &node->peak_holders);
}

static bool write_views(const struct options *options, struct report *report)
{
    static void (*const writers[OUTPUTS])(FILE *, struct report *) = {
        [CSV_OUTPUT] = write_csv,
        [FOLDED_OUTPUT] = write_folded,
        [TRACE_OUTPUT] = write_trace,
        [PAGE_OUTPUT] = write_page,
    };

    for (int i = 0; i < OUTPUTS; i++) {
        if (options->paths[i] && !write_file(options->paths[i], writers[i], report))
            return false;
    }
    if (!options->file_takes_stdout)
        (options->json ? write_json : report->baseline ? write_comparison : write_tables)(stdout, report);
    return true;
}

/* Only what the readings prove is over the budget. */
static int hold_to_budget(const struct run *run, long long budget)
{
    const struct node *node = run->nodes;
    struct short_text peak = size_or_bound(node->peak.value, is_lower_bound(node));
    bool may_be_over = !run->complete || run->verdict.cause != CAUSE_COMPLETED;

    if (node->peak.value > budget) {
        cli_complain("the peak of %s on %s is %s over the budget of %s", peak.text, node->host,
                     cli_size(node->peak.value - budget).text, cli_size(budget).text);
        return EXIT_OVER_BUDGET;
    }
    if (node->peak.value == RECORD_NONE) {
        cli_complain("the peak is unknown, so it cannot be held to a budget");
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < run->node_count; i++)
        may_be_over |= run->nodes[i].peak_at_most > budget;
    if (may_be_over)
        cli_complain("the peak of %s is within the budget of %s, but the job may need more than was seen", peak.text,
                     cli_size(budget).text);
    return EXIT_SUCCESS;
}

static int report_on_run(const struct options *options, const char *id)
{
    struct report baseline = {0};
    struct report report = {.all = options->all, .baseline = options->baseline ? &baseline : NULL};
    bool succeeded = load_report(options->folder, id, options->run, &report) &&
                     (!options->baseline || load_baseline(options, &report, &baseline)) &&
                     write_views(options, &report);
    int status = succeeded ? cli_finish() : EXIT_FAILURE;

    if (status == EXIT_SUCCESS && options->budget)
        status = hold_to_budget(&report.run, options->budget);
    free_run(&report.run);
    free_run(&baseline.run);
    return status;
}

static int list_runs(const struct options *options)
{
    struct catalog catalog;
    bool succeeded = list_some_recordings(options->folder, &catalog) && write_list(stdout, &catalog, options->json);

    free_catalog(&catalog);
    return succeeded ? cli_finish() : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);

    if (options.list)
        return list_runs(&options);
    if (!options.follow)
        return report_on_run(&options, NULL);

    char *id = follow_run(options.folder, options.run, options.json || options.file_takes_stdout ? stderr : stdout);
    int status = id ? report_on_run(&options, id) : EXIT_FAILURE;
    free(id);
    return status;
}
