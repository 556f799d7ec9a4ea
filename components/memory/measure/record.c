/* One table of lines and their figures serves the writer and the reader. Fractions go as whole thousandths, since
 * printf and strtod would follow the program's locale. */
#include "components/memory/measure/record.h"

#include <string.h>

#include "papimem.h"

enum { FORMAT = 1, MAX_PATHS = PAPIMEM_MAX_NODES * PAPIMEM_MAX_NODES };
#define LARGEST 1000000000000000LL

enum figure_type { INT_FIGURE, LONG_FIGURE, FRACTION_FIGURE };

struct figure {
    const char *name;
    size_t offset;
    enum figure_type type;
    bool may_be_unknown;
    long long least;
    long long most;
};

#define TYPE_OF(value) _Generic(value, int : INT_FIGURE, long long : LONG_FIGURE, double : FRACTION_FIGURE)
#define FIGURE(name, record_t, member, ...)                                          \
    {                                                                                \
        name, offsetof(record_t, member), TYPE_OF((record_t){0}.member), __VA_ARGS__ \
    }
#define KNOWN(least, most)    false, least, most
#define OPTIONAL(least, most) true, least, most
#define POSITIVE              OPTIONAL(1, LARGEST)
#define VERDICT               KNOWN(PAPIMEM_NOT_COMPARED, PAPIMEM_TOO_NOISY)

static const struct figure run_figures[] = {
    FIGURE("cpu", papimem_measurement_t, cpu, OPTIONAL(0, INT_MAX)),
    FIGURE("cpu_count", papimem_measurement_t, cpu_count, KNOWN(1, INT_MAX)),
    FIGURE("huge_pages", papimem_measurement_t, huge_pages, KNOWN(0, 1)),
    FIGURE("footprint", papimem_measurement_t, footprint, KNOWN(0, LARGEST)),
    FIGURE("ms", papimem_measurement_t, seconds, KNOWN(0, LARGEST)),
    FIGURE("line_size", papimem_measurement_t, line_size.measured, POSITIVE),
    FIGURE("claimed", papimem_measurement_t, line_size.claimed, POSITIVE),
    FIGURE("verdict", papimem_measurement_t, line_size.verdict, VERDICT),
    {0},
};

static const struct figure level_figures[] = {
    FIGURE("number", papimem_measured_level_t, level, KNOWN(0, MAX_STEPS)),
    FIGURE("disturbed", papimem_measured_level_t, disturbed, KNOWN(0, 1)),
    FIGURE("size", papimem_measured_level_t, size.measured, POSITIVE),
    FIGURE("claimed", papimem_measured_level_t, size.claimed, POSITIVE),
    FIGURE("verdict", papimem_measured_level_t, size.verdict, VERDICT),
    FIGURE("latency_ps", papimem_measured_level_t, latency_ns, POSITIVE),
    FIGURE("read", papimem_measured_level_t, one_core.read, POSITIVE),
    FIGURE("write", papimem_measured_level_t, one_core.write, POSITIVE),
    FIGURE("all_read", papimem_measured_level_t, all_cores.read, POSITIVE),
    FIGURE("all_write", papimem_measured_level_t, all_cores.write, POSITIVE),
    {0},
};

static const struct figure tlb_figures[] = {
    FIGURE("number", papimem_measured_tlb_t, level, KNOWN(1, MAX_STEPS)),
    FIGURE("reach", papimem_measured_tlb_t, reach.measured, POSITIVE),
    FIGURE("claimed", papimem_measured_tlb_t, reach.claimed, POSITIVE),
    FIGURE("verdict", papimem_measured_tlb_t, reach.verdict, VERDICT),
    FIGURE("miss_ps", papimem_measured_tlb_t, miss_ns, POSITIVE),
    {0},
};

static const struct figure path_figures[] = {
    FIGURE("cpu_node", papimem_measured_path_t, cpu_node, KNOWN(0, INT_MAX)),
    FIGURE("memory_node", papimem_measured_path_t, memory_node, KNOWN(0, INT_MAX)),
    FIGURE("latency_ps", papimem_measured_path_t, latency_ns, POSITIVE),
    FIGURE("read", papimem_measured_path_t, one_core.read, POSITIVE),
    FIGURE("write", papimem_measured_path_t, one_core.write, POSITIVE),
    {0},
};

static const struct figure point_figures[] = {
    FIGURE("size", papimem_curve_point_t, size, KNOWN(1, LARGEST)),
    FIGURE("latency_ps", papimem_curve_point_t, latency_ns, KNOWN(1, LARGEST)),
    FIGURE("spread_permille", papimem_curve_point_t, spread, KNOWN(0, LARGEST)),
    {0},
};

static long long get_figure(const struct figure *figure, const void *record)
{
    const void *member = (const char *)record + figure->offset;

    if (figure->type != FRACTION_FIGURE)
        return figure->type == INT_FIGURE ? *(const int *)member : *(const long long *)member;
    double halves = *(const double *)member * 2000;
    return halves >= 0 && halves < 2.0 * LARGEST ? ((long long)halves + 1) / 2 : PAPIMEM_UNKNOWN;
}

static void set_figure(const struct figure *figure, void *record, long long value)
{
    void *member = (char *)record + figure->offset;

    if (figure->type == INT_FIGURE)
        *(int *)member = (int)value;
    else if (figure->type == LONG_FIGURE)
        *(long long *)member = value;
    else
        *(double *)member = value < 0 ? PAPIMEM_UNKNOWN : (double)value / 1000;
}

static void write_line(FILE *stream, const char *key, const struct figure *figure, const void *record)
{
    fprintf(stream, "%s:", key);
    for (; figure->name; figure++) {
        if (get_figure(figure, record) < 0)
            fprintf(stream, " %s=unknown", figure->name);
        else
            fprintf(stream, " %s=%lld", figure->name, get_figure(figure, record));
    }
    fputc('\n', stream);
}

void pmm_write_measurement(FILE *stream, const papimem_measurement_t *measurement)
{
    fprintf(stream, "format: %d\nkernel: %s\n", FORMAT, measurement->kernel);
    write_line(stream, "run", run_figures, measurement);
    for (size_t i = 0; i < measurement->level_count; i++)
        write_line(stream, "level", level_figures, &measurement->levels[i]);
    for (size_t i = 0; i < measurement->tlb_count; i++)
        write_line(stream, "tlb", tlb_figures, &measurement->tlbs[i]);
    for (size_t i = 0; i < measurement->path_count; i++)
        write_line(stream, "path", path_figures, &measurement->paths[i]);
    for (size_t i = 0; i < measurement->curve_count; i++)
        write_line(stream, "point", point_figures, &measurement->curve[i]);
    fputs("end\n", stream);
}

/* These give the cause if the text is refused, or NULL. Figures that a later release appends are passed over. */
static const char *parse_figures(const char *text, const struct figure *figure, void *record)
{
    if (!record)
        return "there are too many lines of this kind";
    for (; figure->name; figure++) {
        text = pmm_skip_blanks(text);
        if (!pmm_take_word(&text, figure->name) || !pmm_take_word(&text, "="))
            return "a figure is missing";

        bool unknown = figure->may_be_unknown && pmm_take_word(&text, "unknown");
        long long value = unknown ? PAPIMEM_UNKNOWN : pmm_take_number(&text, 10);
        if ((!unknown && (value < figure->least || value > figure->most)) || !strchr(" \t\r\n", *text))
            return "a figure is no number, or out of range";
        set_figure(figure, record, value);
    }
    return NULL;
}

static const char *parse_line(const struct field *line, struct measure_result *result, struct failure *failure)
{
    papimem_measurement_t *shown = &result->shown;
    struct curve *curve = &result->curve;

    if (pmm_key_is(line, "kernel"))
        pmm_copy_value(line, result->kernel, sizeof result->kernel);
    if (pmm_key_is(line, "run"))
        return parse_figures(line->value, run_figures, shown);
    if (pmm_key_is(line, "level"))
        return parse_figures(line->value, level_figures,
                             shown->level_count < MAX_LEVELS ? &result->levels[shown->level_count++] : NULL);
    if (pmm_key_is(line, "tlb"))
        return parse_figures(line->value, tlb_figures,
                             shown->tlb_count < MAX_STEPS ? &result->tlbs[shown->tlb_count++] : NULL);
    if (pmm_key_is(line, "path"))
        return parse_figures(line->value, path_figures,
                             shown->path_count < MAX_PATHS ? pmm_add_path(result, failure) : NULL);
    if (pmm_key_is(line, "point"))
        return parse_figures(line->value, point_figures,
                             curve->count < MAX_POINTS ? &curve->points[curve->count++] : NULL);
    return NULL;
}

static const char *check_whole(const struct measure_result *result)
{
    size_t levels = result->shown.level_count;

    if (!result->kernel[0] || result->shown.cpu_count == 0 || levels == 0 || result->curve.count == 0)
        return "it needs a line each for kernel, run, level and point";
    for (size_t i = 0; i < levels; i++)
        if (result->levels[i].level != (i + 1 < levels ? (int)i + 1 : PAPIMEM_MAIN_MEMORY))
            return "the levels do not count up from 1 and end with main memory";
    for (size_t i = 1; i < result->curve.count; i++)
        if (result->curve.points[i].size <= result->curve.points[i - 1].size)
            return "the sizes of the points do not rise";
    return NULL;
}

static struct text_fault parse_lines(const char *text, struct measure_result *result, struct failure *failure)
{
    long long format = pmm_field_number(text, "format", 10);
    struct field line;

    if (format < 1 || format > FORMAT)
        return (struct text_fault){
            format < 1 ? "has no line \"format: 1\"" : "has a later format than this release reads", 0};
    for (long number = 1; pmm_next_field(&text, &line); number++) {
        if (pmm_key_is(&line, "end"))
            return (struct text_fault){check_whole(result), 0};
        const char *cause = parse_line(&line, result, failure);
        if (cause)
            return (struct text_fault){cause, number};
    }
    return (struct text_fault){"is cut short", 0};
}

const papimem_measurement_t *pmm_parse_measurement(const char *text, struct failure *failure)
{
    struct measure_result *result = pmm_begin_result(failure);
    struct text_fault fault = result ? parse_lines(text, result, failure) : (struct text_fault){0};

    if (fault.cause)
        pmm_fail_over_text(failure, MEASURED_FILE, fault);
    return pmm_finish_result(result, failure);
}
