#include "utils/papi_mem_report/page/packing.h"

#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"

/* A number is its sign in the lowest bit and then its size, five bits to a character, lowest first. */
enum { DIGIT_BITS = 5, MORE_DIGITS = 1 << DIGIT_BITS, ZERO_DIGIT = '?', MOST_DIGITS = 13 };
enum { NUMBERS_PER_POINT = 3, NUMBERS_PER_REGION = 6, KIB = 1024 };

static char *pack(char *text, long long number)
{
    unsigned long long bits = (unsigned long long)llabs(number) << 1 | (number < 0);

    for (; bits >= MORE_DIGITS; bits >>= DIGIT_BITS)
        *text++ = (char)(ZERO_DIGIT + MORE_DIGITS + bits % MORE_DIGITS);
    *text++ = (char)(ZERO_DIGIT + bits);
    return text;
}

static char *room_for(size_t numbers)
{
    return cli_allocated(calloc(numbers + 1, MOST_DIGITS));
}

static long long in_kib(long long bytes)
{
    return bytes < 0 ? -1 : bytes / KIB;
}

long long name_number(const struct name *name)
{
    return name ? (long long)name->number : -1;
}

/* Adds the points from `first` to `end` to `kept`, thinned to `limit`. */
static void keep_points(struct series *kept, const struct series *series, size_t first, size_t end, size_t limit)
{
    struct series part = {.points = kept->points + kept->count, .count = end - first, .grain = series->grain};

    if (part.count == 0)
        return;
    memcpy(part.points, series->points + first, part.count * sizeof *part.points);
    thin_series(&part, limit);
    kept->count += part.count;
}

static struct series thinned_around(const struct series *series, size_t limit, long long focus)
{
    enum { FEWEST_POINTS = 4 };
    struct series kept = {.points = cli_allocated(calloc(series->count + 1, sizeof(struct point)))};
    size_t reach = limit / 8;
    size_t middle = 0;

    while (middle < series->count && series->points[middle].time < focus)
        middle++;
    size_t first = middle > reach ? middle - reach : 0;
    size_t end = middle + reach < series->count ? middle + reach : series->count;
    /* The two sides share what is left by their lengths. */
    double part = (double)(limit - (end - first)) / (double)(series->count - (end - first) + 1);

    keep_points(&kept, series, 0, first, FEWEST_POINTS + (size_t)(part * (double)first));
    keep_points(&kept, series, first, end, limit);
    keep_points(&kept, series, end, series->count, FEWEST_POINTS + (size_t)(part * (double)(series->count - end)));
    return kept;
}

bool put_packed_timeline(struct json *json, const char *key, const struct series *series, size_t limit, long long focus)
{
    struct series kept = thinned_around(series, limit, focus);
    char *text = room_for(NUMBERS_PER_POINT * kept.count);
    char *end = text;
    struct point last = {0};

    for (size_t i = 0; i < kept.count; i++) {
        end = pack(end, kept.points[i].time - last.time);
        end = pack(end, kept.points[i].value / KIB - last.value / KIB);
        end = pack(end, name_number(kept.points[i].region));
        last = kept.points[i];
    }
    pmm_json_string(json, key, text);
    free(text);
    free(kept.points);
    return series->grain > 0 || kept.count < series->count;
}

static int by_falling_peak(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;
    return a->peak != b->peak ? COMPARE(b->peak, a->peak) : COMPARE(a->name->number, b->name->number);
}

void put_packed_regions(struct json *json, const char *key, const struct process *process, size_t limit)
{
    size_t count = process->region_count < limit ? process->region_count : limit;
    struct region *regions = cli_allocated(calloc(process->region_count + 1, sizeof *regions));
    char *text = room_for(NUMBERS_PER_REGION * count);
    char *end = text;

    for (size_t i = 0; i < process->region_count; i++)
        regions[i] = process->regions[i];
    qsort(regions, process->region_count, sizeof *regions, by_falling_peak);
    for (const struct region *region = regions; region < regions + count; region++) {
        end = pack(end, name_number(region->name));
        end = pack(end, in_kib(region->peak));
        end = pack(end, region->exact);
        end = pack(end, region->finished);
        end = pack(end, region->calls);
        end = pack(end, region->duration);
    }
    pmm_json_string(json, key, text);
    free(text);
    free(regions);
}
