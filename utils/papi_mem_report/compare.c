/* Two runs side by side, for a terminal and as JSON. */
#include <stdlib.h>

#include "recorder/analysis/changes.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/verdict.h"
#include "utils/cli.h"
#include "utils/papi_mem_report/views.h"

enum { MOST_CHANGES = 12 };

static void print_run(FILE *stream, const char *role, const struct run *run)
{
    fprintf(stream, "%-7s ", role);
    cli_put_text(stream, run->id);
    fputs(", ", stream);
    put_verdict(stream, run);
    putc('\n', stream);
}

/* The difference from a lower bound is a bound too, and that of two is only an indication. */
static void print_difference(FILE *stream, const struct change *change)
{
    static const char *const marks[2][2] = {{"", "≥ "}, {"≤ ", "≈ "}};
    const char *mark = marks[change->before.is_bound][change->after.is_bound];
    long long gain = bytes_gained(change);
    char difference[48];
    char percent[32] = "";

    if (!is_known(change)) {
        fprintf(stream, "%13s %8s", "unknown", "");
        return;
    }
    snprintf(difference, sizeof difference, "%s%s%s", mark,
             gain > 0   ? "+"
             : gain < 0 ? "-"
                        : "",
             cli_size(llabs(gain)).text);
    if (change->before.bytes > 0 && gain / 100 < change->before.bytes)
        snprintf(percent, sizeof percent, "%+.1f%%", 100 * (double)gain / (double)change->before.bytes);
    fprintf(stream, "%*s %8s", *mark ? 15 : 13, difference,
            change->before.is_absent  ? "new"
            : change->after.is_absent ? "gone"
                                      : percent);
}

static void print_size(FILE *stream, struct compared_size size)
{
    fprintf(stream, "%11s ", size.is_absent ? "-" : size_column(size.bytes, size.is_bound).text);
}

static void print_changes(FILE *stream, const char *title, struct changes changes, bool all)
{
    size_t shown = all || changes.count < MOST_CHANGES ? changes.count : MOST_CHANGES;

    if (changes.count > 0)
        fprintf(stream, "\n%11s %11s %13s %8s  %s\n", "Before", "After", "Change", "", title);
    for (size_t i = 0; i < shown; i++) {
        print_size(stream, changes.items[i].before);
        print_size(stream, changes.items[i].after);
        print_difference(stream, &changes.items[i]);
        fputs("  ", stream);
        cli_put_text(stream, changes.items[i].name);
        putc('\n', stream);
    }
    if (shown < changes.count)
        fprintf(stream, "... and %zu that changed less; --all shows them\n", changes.count - shown);
}

void write_comparison(FILE *stream, struct report *report)
{
    const struct run *before = &report->baseline->run;
    const struct run *after = &report->run;
    struct comparison comparison = compare_runs(before, after);

    print_run(stream, "before:", before);
    print_run(stream, "after:", after);
    print_changes(stream, "Highest node", (struct changes){(struct change[]){comparison.peak, comparison.need}, 2},
                  true);
    print_changes(stream, "Region, in its largest process", comparison.regions, report->all);
    print_changes(stream, "Holder of the peak", comparison.holders, report->all);
    if (comparison.holders.count > 0 &&
        !before->nodes->peak_holders.with_stacks != !after->nodes->peak_holders.with_stacks)
        fputs("Only one of the runs had --stacks, so their holders are named differently.\n", stream);
    free_comparison(&comparison);
}

static void put_change(struct json *json, const char *key, const struct change *change)
{
    pmm_json_begin_object(json, key);
    if (!key)
        pmm_json_string(json, "name", change->name);
    pmm_json_figure(json, "before_bytes", change->before.is_absent ? RECORD_NONE : change->before.bytes);
    pmm_json_figure(json, "after_bytes", change->after.is_absent ? RECORD_NONE : change->after.bytes);
    if (is_known(change))
        pmm_json_integer(json, "change_bytes", bytes_gained(change));
    else
        pmm_json_null(json, "change_bytes");
    pmm_json_boolean(json, "exact", is_known(change) && !change->before.is_bound && !change->after.is_bound);
    pmm_json_end_object(json);
}

static void put_changes(struct json *json, const char *key, struct changes changes)
{
    pmm_json_begin_array(json, key);
    for (size_t i = 0; i < changes.count; i++)
        put_change(json, NULL, &changes.items[i]);
    pmm_json_end_array(json);
}

void put_comparison(struct json *json, const struct report *before, const struct report *after)
{
    struct comparison comparison = compare_runs(&before->run, &after->run);

    pmm_json_begin_object(json, "comparison");
    pmm_json_begin_object(json, "before");
    put_job(json, &before->run);
    pmm_json_end_object(json);
    put_change(json, "peak", &comparison.peak);
    put_change(json, "needed", &comparison.need);
    put_changes(json, "regions", comparison.regions);
    put_changes(json, "holders", comparison.holders);
    pmm_json_end_object(json);
    free_comparison(&comparison);
}
