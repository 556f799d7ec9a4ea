/* A measurement as tables, and then in sentences wherever it is not what the hardware claims. */
#include "utils/cli.h"
#include "utils/papi_mem_info/measured.h"

struct cell_text {
    char text[32];
};

/* Three digits, which is more than repeats. */
static struct cell_text figure_text(double figure, const char *unit)
{
    struct cell_text shown = {"unknown"};

    if (figure >= 0)
        snprintf(shown.text, sizeof shown.text, "%.*f %s", figure < 9.995 ? 2 : figure < 99.95 ? 1 : 0, figure, unit);
    return shown;
}

static struct cell_text numbered(const char *before, int number, const char *after)
{
    struct cell_text shown;

    snprintf(shown.text, sizeof shown.text, "%s%d%s", before, number, after);
    return shown;
}

static struct cell_text level_name(const papimem_measured_level_t *level)
{
    return level->level == PAPIMEM_MAIN_MEMORY ? (struct cell_text){"Memory"} : numbered("L", level->level, "");
}

static void show_bandwidth(papimem_bandwidth_t bandwidth)
{
    printf(" %10s %10s", figure_text((double)bandwidth.read / 1e9, "GB/s").text,
           figure_text((double)bandwidth.write / 1e9, "GB/s").text);
}

static void show_sizes(const char *name, papimem_measured_size_t size)
{
    printf("  %-6s %9s %9s", name, cli_size(size.claimed).text, cli_size(size.measured).text);
}

static void show_levels(const papimem_measurement_t *measurement)
{
    bool several = measurement->cpu_count > 1;

    if (several)
        printf("%49s%22s\n", "One core", numbered("All ", measurement->cpu_count, " CPUs").text);
    printf("  %-6s %9s %9s %9s %10s %10s", "", "Claimed", "Measured", "Latency", "Read", "Write");
    if (several)
        printf(" %10s %10s", "Read", "Write");
    putchar('\n');
    for (size_t i = 0; i < measurement->level_count; i++) {
        const papimem_measured_level_t *level = &measurement->levels[i];
        if (level->level == PAPIMEM_MAIN_MEMORY)
            printf("  %-26s", level_name(level).text);
        else
            show_sizes(level_name(level).text, level->size);
        printf(" %9s", figure_text(level->latency_ns, "ns").text);
        show_bandwidth(level->one_core);
        if (several)
            show_bandwidth(level->all_cores);
        putchar('\n');
    }
    show_sizes("Line", measurement->line_size);
    putchar('\n');
}

static void show_tlbs(const papimem_measurement_t *measurement)
{
    if (measurement->tlb_count > 0)
        printf("\nTLB reach, with base pages\n  %-6s %9s %9s %9s\n", "", "Claimed", "Measured", "Miss");
    for (size_t i = 0; i < measurement->tlb_count; i++) {
        const papimem_measured_tlb_t *tlb = &measurement->tlbs[i];
        show_sizes(numbered("L", tlb->level, "").text, tlb->reach);
        printf(" %9s\n", figure_text(tlb->miss_ns, "ns").text);
    }
}

static void show_paths(const papimem_measurement_t *measurement)
{
    if (measurement->path_count > 0)
        printf("\nBetween NUMA nodes, from one core\n  %-12s %-13s %9s %10s %10s\n", "CPU", "Memory", "Latency", "Read",
               "Write");
    for (size_t i = 0; i < measurement->path_count; i++) {
        const papimem_measured_path_t *path = &measurement->paths[i];
        printf("  node %-7d node %-8d %9s", path->cpu_node, path->memory_node,
               figure_text(path->latency_ns, "ns").text);
        show_bandwidth(path->one_core);
        putchar('\n');
    }
}

/* Gives the number of sentences. */
static int remark_on_size(const char *name, papimem_measured_size_t size, const char *if_smaller)
{
    if (size.verdict == PAPIMEM_TOO_NOISY)
        printf("  %s: the machine was too noisy to tell its size.\n", name);
    else if (size.verdict == PAPIMEM_SMALLER || size.verdict == PAPIMEM_LARGER)
        printf("  %s disagrees: it acts like %s, not the %s claimed.%s\n", name, cli_size(size.measured).text,
               cli_size(size.claimed).text, size.verdict == PAPIMEM_SMALLER ? if_smaller : "");
    else if (size.verdict == PAPIMEM_NOT_FOUND)
        printf("  %s disagrees: %s is claimed, but latency shows no step for it.\n", name, cli_size(size.claimed).text);
    else if (size.verdict == PAPIMEM_NOT_COMPARED && size.measured > 0)
        printf("  %s acts like %s; the hardware claims no size for it.\n", name, cli_size(size.measured).text);
    else if (size.verdict == PAPIMEM_NOT_COMPARED && size.claimed > 0)
        printf("  %s could not be checked within the memory that was taken.\n", name);
    else
        return 0;
    return 1;
}

static void remark_on_speed(const papimem_measured_level_t *level)
{
    if (level->disturbed)
        printf("  %s: the machine was too noisy for its speeds to repeat; it is at least this fast.\n",
               level_name(level).text);
    if (level->level == PAPIMEM_MAIN_MEMORY && level->latency_ns < 0)
        puts("  Memory was not timed: the headroom is too small to outgrow the caches.");
}

static void show_remarks(const papimem_measurement_t *measurement)
{
    int remarks = 0;

    puts("\nAgainst the claims");
    for (size_t i = 0; i + 1 < measurement->level_count; i++)
        remarks += remark_on_size(level_name(&measurement->levels[i]).text, measurement->levels[i].size,
                                  i > 0 ? " Other programs or guests may hold the rest." : "");
    remarks += remark_on_size("The line", measurement->line_size, "");
    for (size_t i = 0; i < measurement->tlb_count; i++)
        remarks +=
            remark_on_size(numbered("The L", measurement->tlbs[i].level, " TLB").text, measurement->tlbs[i].reach, "");
    if (remarks == 0)
        puts(measurement->level_count > 1 ? "  Every size agrees with its claim."
                                          : "  No cache is claimed, and none was found.");
    for (size_t i = 0; i < measurement->level_count; i++)
        remark_on_speed(&measurement->levels[i]);
    for (size_t i = 0; i < measurement->path_count; i++) {
        if (measurement->paths[i].latency_ns < 0) {
            puts("  A node's figures are unknown where the process could not place enough memory on it.");
            break;
        }
    }
}

void show_measured_tables(const papimem_measurement_t *measurement)
{
    printf("Measured on %s in %.1f s, with ",
           measurement->cpu >= 0 ? numbered("CPU ", measurement->cpu, "").text : "any CPU", measurement->seconds);
    cli_put_text(stdout, measurement->kernel);
    printf(" and %s of %s pages\n", cli_size(measurement->footprint).text, measurement->huge_pages ? "huge" : "base");
    show_levels(measurement);
    show_tlbs(measurement);
    show_paths(measurement);
    show_remarks(measurement);
}
