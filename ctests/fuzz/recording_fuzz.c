/* Recordings, through every view of the report. */
#include "ctests/fuzz/fuzz.h"
#include "utils/cli.h"
#include "utils/papi_mem_report/views.h"

const char cli_program[] = "recording_fuzz";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *nowhere;
    struct report report = {.number = 1, .run_count = 1};
    struct catalog catalog;

    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
    if (list_recordings(as_tree(data, size), "", &catalog) && catalog.count > 0 &&
        load_run(catalog.headers, files_of_run(catalog.headers, catalog.count), &report.run)) {
        report.baseline = &report;
        write_comparison(nowhere, &report);
        write_csv(nowhere, &report);
        write_trace(nowhere, &report);
        write_page(nowhere, &report);
        write_json(nowhere, &report);
        write_tables(nowhere, &report);
    }
    free_run(&report.run);
    free_catalog(&catalog);
    return 0;
}
