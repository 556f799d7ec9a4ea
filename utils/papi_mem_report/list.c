/* A folder's runs, one to a row. They are loaded in turn, so a long history takes no more memory than its largest. */
#include <time.h>

#include "common/text.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/verdict.h"
#include "utils/cli.h"
#include "utils/papi_mem_report/views.h"

enum { JOB_WIDTH = 14, COMMAND_SHOWN = 120 };

static void print_beginning(FILE *stream, size_t number, const struct run *run)
{
    time_t seconds = (time_t)(run->wall_clock / 1000000);
    struct tm local;
    char date[32];
    char job[128];

    if (!localtime_r(&seconds, &local) || !strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &local))
        pmm_copy_text(date, sizeof date, "unknown");
    snprintf(job, sizeof job, "%s%s%s", run->job_id ? run->job_id : "-", run->step_id ? "." : "",
             run->step_id ? run->step_id : "");
    fprintf(stream, "%4zu  %-19s  ", number, date);
    put_padded(stream, job, JOB_WIDTH);
}

static void print_row(FILE *stream, size_t number, const struct run *run, bool is_sound)
{
    print_beginning(stream, number, run);
    if (!is_sound) {
        fprintf(stream, " %s  damaged\n", size_column(RECORD_NONE, false).text);
        return;
    }
    char command[COMMAND_SHOWN];
    bool whole = pmm_copy_text(command, sizeof command, command_of(run) ? command_of(run) : "-");
    enum cause cause = run->verdict.cause;

    fprintf(stream, " %s  %-13s  ", size_column(run->nodes->peak.value, is_lower_bound(run->nodes)).text,
            cause == CAUSE_OUT_OF_MEMORY ? "out of memory" : cause_word(cause));
    cli_put_text(stream, command);
    fputs(whole ? "\n" : "...\n", stream);
}

static void put_row(struct json *json, size_t number, const struct run *run, bool is_sound)
{
    pmm_json_begin_object(json, NULL);
    pmm_json_integer(json, "run", (long long)number);
    pmm_json_boolean(json, "damaged", !is_sound);
    if (is_sound) {
        put_job(json, run);
        pmm_json_figure(json, "peak_bytes", run->nodes->peak.value);
        pmm_json_figure(json, "peak_at_most_bytes", run->nodes->peak_at_most);
    }
    pmm_json_end_object(json);
}

bool write_list(FILE *stream, const struct catalog *catalog, bool as_json)
{
    struct json json = {.stream = stream};
    bool all_sound = true;

    tzset();
    if (as_json) {
        pmm_json_begin_object(&json, NULL);
        pmm_json_integer(&json, "format", 1);
        pmm_json_begin_array(&json, "runs");
    } else {
        fprintf(stream, "%4s  %-19s  %-*s %11s  %-13s  %s\n", "Run", "Began", JOB_WIDTH, "Job", "Peak", "Verdict",
                "Command");
    }
    for (size_t first = 0, number = 1, files; first < catalog->count; first += files, number++) {
        struct run run;

        files = files_of_run(catalog->headers + first, catalog->count - first);
        bool is_sound = load_run(catalog->headers + first, files, &run);
        if (as_json)
            put_row(&json, number, &run, is_sound);
        else
            print_row(stream, number, &run, is_sound);
        all_sound &= is_sound;
        free_run(&run);
    }
    if (as_json) {
        pmm_json_end_array(&json);
        pmm_json_end_object(&json);
    }
    return all_sound;
}
