/* From a live process's weighed areas and blocks to its holders. What an area holds beyond its blocks stays its own. */
#include <stdlib.h>

#include "papimem.h"
#include "recorder/holders/pictures/measurement.h"

/* The places at which a job is looked at, and the least for one process. */
enum { LOOKS_PER_JOB = 512, LOOKS_PER_PROCESS = 128 };

static double clamped(double part, double whole)
{
    return part <= 0 || whole <= 0 ? 0 : part < whole ? part / whole : 1;
}

/* The kernel tells neither how many share a page nor which pages of a file were written, but it tells the totals. */
static void find_parts(struct measurement *measurement)
{
    const struct pictured_process *process = &measurement->subject->process;
    double exclusive = 0, shared = 0, in_files = 0;
    papimem_process_t figures;

    for (size_t i = 0; i < measurement->areas.count; i++) {
        const struct weighed_range *range = &measurement->ranges[i];

        if (!measurement->areas.sorted[i].path) {
            exclusive += range->exclusive;
            shared += range->shared;
        } else if (measurement->areas.sorted[i].kind != HOLDER_FILE) {
            in_files += range->exclusive + range->shared;
        }
    }
    measurement->written_part = 1;
    if (in_files > (exclusive + shared) / 64 &&
        papimem_get_process(process->pid, PAPIMEM_RESIDENT, &figures) == PAPI_OK)
        measurement->written_part = clamped((double)figures.anonymous - exclusive - shared, in_files);
    measurement->shared_part =
        clamped((double)process->anonymous - exclusive, shared + in_files * measurement->written_part);
}

static double own_bytes(const struct measurement *measurement, const struct weighed_range *range)
{
    return range->exclusive + range->shared * measurement->shared_part;
}

static double resident_part(const struct measurement *measurement, const struct placed_block *placed,
                            const struct stack_tally *tally)
{
    if (placed->range)
        return own_bytes(measurement, &measurement->ranges[placed->range]) / (double)placed->block.size;
    if (placed->block.size >= SMALLEST_WEIGHED_BLOCK || placed->block.is_mapping)
        return clamped(tally->resident, tally->weighed);
    const struct weighed_range *range = &measurement->ranges[placed->area - measurement->areas.sorted];
    return range->shared > 0 ? clamped(own_bytes(measurement, range), range->exclusive + range->shared) : 1;
}

static enum holder_kind kind_with_stacks(const struct measurement *measurement, const struct area *area)
{
    enum holder_kind kind = area ? area->kind : HOLDER_ANONYMOUS;
    bool is_malloc = kind == HOLDER_HEAP || (kind == HOLDER_ANONYMOUS && measurement->head.allocator_maps);

    return is_malloc && measurement->head.stack_count > 0 ? HOLDER_ALLOCATOR : kind;
}

static void add_blocks(struct measurement *measurement, struct stack_tally *tallies, struct picture *picture)
{
    struct stack_bytes *bytes = cli_allocated(calloc(measurement->head.stack_count, sizeof *bytes));

    for (size_t i = 0; i < measurement->block_count; i++) {
        const struct placed_block *placed = &measurement->blocks[i];
        struct stack_tally *tally = &tallies[placed->block.stack];

        if (placed->range && placed->block.weight < measurement->spacing) {
            tally->weighed += 1;
            tally->resident += resident_part(measurement, placed, tally);
        }
    }
    for (size_t i = 0; i < measurement->block_count; i++) {
        const struct placed_block *placed = &measurement->blocks[i];
        double resident =
            resident_part(measurement, placed, &tallies[placed->block.stack]) * (double)placed->block.weight;

        bytes[placed->block.stack].resident += (int64_t)resident;
        measurement->kind_bytes[kind_with_stacks(measurement, placed->area)] -= resident;
    }
    for (size_t i = 0; i < measurement->head.stack_count; i++)
        bytes[i].allocated = measurement->subject->table->stacks[i].now.allocated;
    add_stack_holdings(measurement->names, measurement->subject, bytes, measurement->head.stack_count, picture);
    free(bytes);
}

/* Adds up the neighbouring areas of one file, and writes them if they are worth a line. */
static void add_files(struct measurement *measurement, struct picture *picture)
{
    const struct areas *areas = &measurement->areas;
    struct holding file = {.allocated = RECORD_NONE};

    for (size_t i = 0; i < areas->count; i++) {
        const struct area *area = &areas->sorted[i];
        double part = area->kind == HOLDER_FILE ? 1 : 1 - measurement->written_part;

        if (!area->path || !*area->path)
            continue;
        file.resident += (long long)((measurement->ranges[i].exclusive + measurement->ranges[i].shared) * part);
        file.shared += (long long)(measurement->ranges[i].shared * part);
        if (i + 1 < areas->count && area[1].path == area->path)
            continue;
        if (file.resident >= 4 * smallest_holding(measurement->subject->process.anonymous)) {
            file.holder = holder_number(measurement->names, HOLDER_FILE, area->path, RECORD_NONE);
            add_holding(picture, file);
        }
        file.resident = file.shared = 0;
    }
}

static void add_anonymous(struct measurement *measurement, struct picture *picture)
{
    for (size_t i = 0; i < measurement->areas.count; i++) {
        const struct area *area = &measurement->areas.sorted[i];
        double bytes = own_bytes(measurement, &measurement->ranges[i]) * (area->path ? measurement->written_part : 1);
        char name[RECORD_TEXT_SIZE];

        if (area->kind == HOLDER_FILE)
            continue;
        if (area->kind != HOLDER_STATIC || bytes < (double)smallest_holding(0)) {
            measurement->kind_bytes[kind_with_stacks(measurement, area->kind == HOLDER_STATIC ? NULL : area)] += bytes;
            continue;
        }
        snprintf(name, sizeof name, area->is_named ? "%s (static)" : "static data of %s",
                 area->is_named ? area->name : base_name(area->name));
        add_holding(picture, (struct holding){holder_number(measurement->names, HOLDER_STATIC, name, RECORD_NONE),
                                              (long long)bytes, (long long)(area->end - area->start), 0, 0});
    }
}

/* Sparse areas without blocks give the worst estimates, so they give way if all come to more than the process has. */
static void fit_remainders(struct measurement *measurement, const struct picture *picture)
{
    double *bytes = measurement->kind_bytes;
    double remainders = bytes[HOLDER_ANONYMOUS] + bytes[HOLDER_ALLOCATOR];
    double room = (double)measurement->anonymous + remainders;

    for (size_t i = 0; i < picture->count; i++)
        room -= (double)picture->holdings[i].resident;
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++)
        room -= bytes[kind];
    bytes[HOLDER_ANONYMOUS] *= clamped(room, remainders);
    bytes[HOLDER_ALLOCATOR] *= clamped(room, remainders);
}

static void add_kinds(struct measurement *measurement, struct picture *picture)
{
    double *bytes = measurement->kind_bytes;

    /* A block may span areas of both kinds. */
    if (bytes[HOLDER_ANONYMOUS] < 0 || bytes[HOLDER_ALLOCATOR] < 0) {
        enum holder_kind larger = bytes[HOLDER_ANONYMOUS] < 0 ? HOLDER_ALLOCATOR : HOLDER_ANONYMOUS;
        double both = bytes[HOLDER_ANONYMOUS] + bytes[HOLDER_ALLOCATOR];

        bytes[HOLDER_ANONYMOUS] = bytes[HOLDER_ALLOCATOR] = 0;
        bytes[larger] = both;
    }
    if (measurement->head.stack_count > 0)
        fit_remainders(measurement, picture);
    for (enum holder_kind kind = 0; kind < HOLDER_KINDS; kind++) {
        if (bytes[kind] >= 1)
            add_holding(picture, (struct holding){holder_number(measurement->names, kind, NULL, RECORD_NONE),
                                                  (long long)bytes[kind], RECORD_NONE, 0, 0});
    }
}

static bool weigh_and_add(struct measurement *measurement, struct picture *picture)
{
    struct stack_tally *tallies = cli_allocated(calloc(measurement->head.stack_count + 1, sizeof *tallies));
    bool is_read = weigh_areas_and_blocks(measurement, tallies);

    if (is_read) {
        find_parts(measurement);
        if (measurement->head.stack_count > 0)
            add_blocks(measurement, tallies, picture);
        add_anonymous(measurement, picture);
        add_kinds(measurement, picture);
        add_files(measurement, picture);
    }
    free(tallies);
    return is_read;
}

bool measure_picture(struct holder_names *names, const struct memory_mounts *mounts, struct subject *subject,
                     long long job_bytes, struct picture *picture, enum picture_type *type)
{
    struct measurement measurement = {.names = names, .subject = subject};
    long long spacing = lesser(job_bytes / LOOKS_PER_JOB, subject->process.anonymous / LOOKS_PER_PROCESS);
    bool is_read =
        find_areas(names, mounts, subject->process.pid, head_of_table(subject).address, &measurement.areas) &&
        measurement.areas.count > 0;

    measurement.spacing = (uint64_t)greater(spacing, 64 * 1024);
    /* After the areas, or a new one would be weighed without its blocks. */
    if (measurement.areas.has_table)
        measurement.head = head_of_table(subject);
    *type = measurement.head.stack_count > 0 ? PICTURE_WITH_STACKS : PICTURE_PLAIN;
    is_read = is_read && weigh_and_add(&measurement, picture);
    free(measurement.blocks);
    free(measurement.ranges);
    free_areas(&measurement.areas);
    return is_read;
}
