/* Getting a measurement, and its JSON. */
#include "utils/papi_mem_info/measured.h"

#include <stdlib.h>
#include <unistd.h>

#include "utils/cli.h"

enum { PROGRESS_WIDTH = 44 };

/* Blanks, not escape codes, so that any terminal will do. */
static int show_progress(const char *stage, double done, void *context)
{
    (void)context;
    fprintf(stderr, "\rMeasuring %3d%%: %-*s", (int)(done * 100), PROGRESS_WIDTH - 16, stage);
    return 0;
}

const papimem_measurement_t *measure_machine(void)
{
    papimem_measure_options_t options = {.progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    const papimem_measurement_t *measurement;
    papimem_error_t error;
    int result = papimem_measure(&options, &measurement, &error);

    if (options.progress)
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    if (result != PAPI_OK)
        cli_die(EXIT_FAILURE, "cannot measure: %s", error.text);
    return measurement;
}

void capture_measurement(const char *folder, const papimem_measurement_t *measurement)
{
    papimem_error_t error;

    if (papimem_capture_measurement(folder, measurement, &error) != PAPI_OK)
        cli_die(EXIT_FAILURE, "cannot capture to '%s': %s", folder, error.text);
}

const papimem_measurement_t *replay_measurement(const char *folder, const char *name, bool required)
{
    const papimem_measurement_t *measurement;
    papimem_error_t error;
    int result = papimem_replay_measurement(folder, &measurement, &error);

    if (result != PAPI_OK && (required || result != PAPI_ENOEVNT))
        cli_die(EXIT_FAILURE, "cannot replay '%s': %s", name, error.text);
    return measurement;
}

static void write_size(struct json *json, const char *key, const char *claimed_key, papimem_measured_size_t size)
{
    static const char *const verdicts[] = {
        [PAPIMEM_AGREES] = "agrees",       [PAPIMEM_SMALLER] = "smaller",     [PAPIMEM_LARGER] = "larger",
        [PAPIMEM_NOT_FOUND] = "not_found", [PAPIMEM_TOO_NOISY] = "too_noisy",
    };

    pmm_json_figure(json, key, size.measured);
    pmm_json_figure(json, claimed_key, size.claimed);
    pmm_json_string(json, "verdict", verdicts[size.verdict]);
}

static void write_speed(struct json *json, double latency_ns, papimem_bandwidth_t one_core)
{
    pmm_json_fraction(json, "latency_ns", latency_ns);
    pmm_json_figure(json, "read_bandwidth", one_core.read);
    pmm_json_figure(json, "write_bandwidth", one_core.write);
}

static void write_level(struct json *json, const papimem_measured_level_t *level)
{
    pmm_json_begin_object(json, NULL);
    if (level->level == PAPIMEM_MAIN_MEMORY)
        pmm_json_string(json, "level", "memory");
    else
        pmm_json_integer(json, "level", level->level);
    write_size(json, "size", "claimed_size", level->size);
    write_speed(json, level->latency_ns, level->one_core);
    pmm_json_figure(json, "all_cores_read_bandwidth", level->all_cores.read);
    pmm_json_figure(json, "all_cores_write_bandwidth", level->all_cores.write);
    pmm_json_boolean(json, "disturbed", level->disturbed);
    pmm_json_end_object(json);
}

static void write_tlb(struct json *json, const papimem_measured_tlb_t *tlb)
{
    pmm_json_begin_object(json, NULL);
    pmm_json_integer(json, "level", tlb->level);
    write_size(json, "reach", "claimed_reach", tlb->reach);
    pmm_json_fraction(json, "miss_ns", tlb->miss_ns);
    pmm_json_end_object(json);
}

static void write_path(struct json *json, const papimem_measured_path_t *path)
{
    pmm_json_begin_object(json, NULL);
    pmm_json_integer(json, "cpu_node", path->cpu_node);
    pmm_json_integer(json, "memory_node", path->memory_node);
    write_speed(json, path->latency_ns, path->one_core);
    pmm_json_end_object(json);
}

static void write_point(struct json *json, const papimem_curve_point_t *point)
{
    pmm_json_begin_object(json, NULL);
    pmm_json_integer(json, "size", point->size);
    pmm_json_fraction(json, "latency_ns", point->latency_ns);
    pmm_json_fraction(json, "spread", point->spread);
    pmm_json_end_object(json);
}

void write_measured_json(const papimem_measurement_t *measurement, struct json *json)
{
    pmm_json_begin_object(json, "measured");
    pmm_json_figure(json, "cpu", measurement->cpu);
    pmm_json_integer(json, "cpu_count", measurement->cpu_count);
    pmm_json_string(json, "kernel", measurement->kernel);
    pmm_json_boolean(json, "huge_pages", measurement->huge_pages);
    pmm_json_boolean(json, "noisy", measurement->noisy);
    pmm_json_integer(json, "footprint", measurement->footprint);
    pmm_json_fraction(json, "seconds", measurement->seconds);
    pmm_json_begin_array(json, "levels");
    for (size_t i = 0; i < measurement->level_count; i++)
        write_level(json, &measurement->levels[i]);
    pmm_json_end_array(json);
    pmm_json_begin_object(json, "line");
    write_size(json, "size", "claimed_size", measurement->line_size);
    pmm_json_end_object(json);
    pmm_json_begin_array(json, "tlbs");
    for (size_t i = 0; i < measurement->tlb_count; i++)
        write_tlb(json, &measurement->tlbs[i]);
    pmm_json_end_array(json);
    pmm_json_begin_array(json, "numa");
    for (size_t i = 0; i < measurement->path_count; i++)
        write_path(json, &measurement->paths[i]);
    pmm_json_end_array(json);
    pmm_json_begin_array(json, "curve");
    for (size_t i = 0; i < measurement->curve_count; i++)
        write_point(json, &measurement->curve[i]);
    pmm_json_end_array(json);
    pmm_json_end_object(json);
}
