/* What each box says, and the page around them. */
#include "utils/papi_mem_info/picture.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "utils/cli.h"
#include "utils/papi_mem_info/boxes.h"
#include "utils/papi_mem_info/chart.h"
#include "utils/papi_mem_info/hardware.h"
#include "utils/papi_mem_info/numbers.h"
#include "utils/papi_mem_info/parts.h"

enum { MARGIN = 20, HEADING_HEIGHT = 54, NOTE_HEIGHT = 24, GUTTER = 16, WIDEST = 1280, LONGEST_LIST = 28 };

#define SEPARATOR " · "

struct machine_picture {
    const papimem_hierarchy_t *hierarchy;
    bool has_unknown_sharing;
};

/* Adds an item to the array `text`, after a separator if it is not the first. */
#define ADD(text, ...) add_item(text, sizeof(text), __VA_ARGS__)
__attribute__((format(printf, 3, 4))) static void add_item(char *text, size_t size, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;

    if (length + sizeof SEPARATOR > size)
        return;
    char *end = stpcpy(text + length, length ? SEPARATOR : "");
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): clang-tidy 14 loses sight of va_start */
    vsnprintf(end, size - (size_t)(end - text), format, arguments);
    va_end(arguments);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* "CPUs 0-3,8", or nothing if the list is too long to take in. */
static void add_list(struct box *box, const char *noun, struct numbers numbers)
{
    char *list = NULL;
    size_t size;
    FILE *stream = cli_allocated(open_memstream(&list, &size));

    put_numbers(stream, (papimem_cpus_t){numbers.items, numbers.count});
    if (fclose(stream) == 0 && size > 0 && size <= LONGEST_LIST)
        ADD(box->detail, "%s%s %s", noun, plural(numbers.count), list);
    free(list);
}

static void describe_node(struct box *box, const struct drawn_part *node)
{
    struct size_text least = cli_size(node->least_memory);
    struct size_text most = cli_size(node->most_memory);

    box->colours = colours_of_level(PAPIMEM_MAIN_MEMORY);
    ADD(box->title, "NUMA node");
    if (node->most_memory == 0)
        ADD(box->detail, "no memory");
    else if (strcmp(least.text, most.text) != 0)
        ADD(box->detail, "%s to %s", least.text, most.text);
    else if (node->most_memory > 0)
        ADD(box->detail, "%s%s", most.text, node->numbers.count > 1 ? " each" : "");
    if (node->side_cache_size > 0)
        ADD(box->detail, "behind %s of cache", cli_size(node->side_cache_size).text);
    if (node->cpus_each == 0)
        ADD(box->detail, "no CPUs");
    add_list(box, "node", node->numbers);
}

static void describe_cache(struct box *box, const papimem_cache_t *cache)
{
    box->colours = colours_of_level(cache->level);
    ADD(box->title, "L%d%s%s", cache->level, cache->type == PAPI_MH_TYPE_UNIFIED ? "" : " ",
        cache->type == PAPI_MH_TYPE_UNIFIED ? "" : type_name(cache->type));
    ADD(box->detail, "%s", cache->size > 0 ? cli_size(cache->size).text : "size unknown");
    if (cache->ways == PAPIMEM_FULLY_ASSOCIATIVE)
        ADD(box->detail, "fully associative");
    else if (cache->ways > 0)
        ADD(box->detail, "%d-way", cache->ways);
    if (cache->line_size > 0)
        ADD(box->detail, "%d B lines", cache->line_size);
}

/* "4K/2M", or only the ends of a longer list. */
static struct size_text pages_text(unsigned long long page_sizes)
{
    struct size_text pages = {""};
    int count = __builtin_popcountll(page_sizes);
    size_t length = 0;

    for (int i = 0; i < count; i++, page_sizes &= page_sizes - 1) {
        int power = __builtin_ctzll(page_sizes);
        if (count <= 3 || i == 0 || i == count - 1)
            length += (size_t)snprintf(pages.text + length, sizeof pages.text - length, "%s%d%c",
                                       i == 0       ? ""
                                       : count <= 3 ? "/"
                                                    : "–",
                                       1 << power % 10, "BKMGTPE"[power / 10]);
    }
    return pages;
}

static bool are_one_tlb(const papimem_tlb_t *one, const papimem_tlb_t *other)
{
    return one->level == other->level && one->type == other->type && one->accesses == other->accesses;
}

/* A line for each TLB, with the entries of its arrays. */
static void add_tlbs(struct box *core, const papimem_core_kind_t *kind)
{
    struct box *box = NULL;

    for (const papimem_tlb_t *tlb = kind->tlbs; tlb < kind->tlbs + kind->tlb_count; tlb++) {
        if (!box || !are_one_tlb(tlb, tlb - 1)) {
            const char *side = tlb->accesses == PAPIMEM_LOADS_ONLY    ? "load"
                               : tlb->accesses == PAPIMEM_STORES_ONLY ? "store"
                                                                      : type_name(tlb->type);
            box = add_box(core);
            box->has_own_row = true;
            box->colours = (struct colours){"#ffffff", "#d0d7de", "#424a53"};
            ADD(box->title, "L%d %s TLB", tlb->level, side);
        }
        if (tlb->entries <= 0)
            ADD(box->detail, "%s%s", tlb->page_sizes ? "? × " : "size unknown", pages_text(tlb->page_sizes).text);
        else
            ADD(box->detail, "%d %s%s", tlb->entries, tlb->page_sizes ? "× " : "entries",
                pages_text(tlb->page_sizes).text);
    }
}

static size_t first_of_its_name(const papimem_hierarchy_t *hierarchy, const papimem_core_kind_t *kind)
{
    size_t index = 0;

    while (strcmp(hierarchy->kinds[index].name, kind->name) != 0)
        index++;
    return index;
}

/* Kinds of one name have one colour. */
static struct colours colours_of_kind(const papimem_hierarchy_t *hierarchy, const papimem_core_kind_t *kind)
{
    static const struct colours palette[] = {{"#fff6e0", "#ecc877", "#8a5a00"},
                                             {"#fdece2", "#efb493", "#a8440f"},
                                             {"#f3f6dc", "#c5d17c", "#5c6b0a"},
                                             {"#f8eaf8", "#dcaedc", "#862f86"}};

    return palette[first_of_its_name(hierarchy, kind) % (sizeof palette / sizeof *palette)];
}

static void describe_core(const struct machine_picture *picture, struct box *box, const struct drawn_part *core)
{
    const char *name = core->kind->name;

    box->colours = colours_of_kind(picture->hierarchy, core->kind);
    ADD(box->title, "%s%s%s", name, *name ? " " : "", core->type == PART_CPU ? "CPU" : "core");
    if (box->title[0] >= 'a' && box->title[0] <= 'z')
        box->title[0] = (char)(box->title[0] - 'a' + 'A');
    if (core->cpus_each > 1)
        ADD(box->detail, "%zu threads", core->cpus_each);
    if (core->kind->trace_micro_ops)
        ADD(box->detail, "trace cache of %d µops", core->kind->trace_micro_ops);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the parts */
static void add_boxes(struct machine_picture *picture, struct box *outer, const struct drawn_part *parent)
{
    for (const struct drawn_part *part = parent->first_child; part; part = part->next) {
        struct box *box = add_box(outer);

        box->copies = part->copies;
        box->has_own_row = !part->first_child && !part->kind;
        if (part->type == PART_SOCKET) {
            box->colours = (struct colours){"#f6f8fa", "#c4ccd4", "#32383f"};
            ADD(box->title, "Socket");
        } else if (part->type == PART_NODE) {
            describe_node(box, part);
        } else if (part->cache) {
            describe_cache(box, part->cache);
            box->dashed = part->cpus_each == 0;
            picture->has_unknown_sharing |= box->dashed;
        } else if (part->kind) {
            describe_core(picture, box, part);
        }
        /* CPUs are named where they change: at the top, and where a box has only some of those around it. */
        if (parent->type == PART_MACHINE || part->cpus.count != parent->cpus.count)
            add_list(box, "CPU", part->cpus);
        add_boxes(picture, box, part);
        if (part->kind)
            add_tlbs(box, part->kind);
    }
}

struct caption_line {
    char text[400];
};

/* On Arm the model is only the name of the first kind of core. */
static struct caption_line heading_of(const papimem_hierarchy_t *hierarchy)
{
    const char *model = hierarchy->summary->model_string;
    struct caption_line line = {""};

    ADD(line.text, "%s", *model ? model : "Memory hierarchy");
    for (size_t i = 1; i < hierarchy->kind_count && *model && strcmp(model, hierarchy->kinds->name) == 0; i++)
        if (first_of_its_name(hierarchy, &hierarchy->kinds[i]) == i)
            ADD(line.text, "%s", hierarchy->kinds[i].name);
    return line;
}

static struct caption_line subheading_of(const papimem_hierarchy_t *hierarchy)
{
    const struct {
        size_t count;
        const char *noun;
    } counts[] = {{hierarchy->socket_count, "socket"},
                  {hierarchy->node_count, "NUMA node"},
                  {hierarchy->core_count, "core"},
                  {hierarchy->cpus.count, "CPU"}};
    const PAPI_hw_info_t *summary = hierarchy->summary;
    struct caption_line line = {""};

    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (counts[i].count > 0)
            ADD(line.text, "%zu %s%s", counts[i].count, counts[i].noun, plural(counts[i].count));
    if (hierarchy->cpus.count == 0)
        ADD(line.text, "One core of each kind; how many there are is not known");
    if (hierarchy->memory_size > 0)
        ADD(line.text, "%s", cli_size(hierarchy->memory_size).text);
    if (summary->cpu_max_mhz > 0)
        ADD(line.text, "%d MHz", summary->cpu_max_mhz);
    if (summary->virtualized)
        ADD(line.text, "guest%s%s", *summary->virtual_vendor_string ? " of " : "", summary->virtual_vendor_string);
    return line;
}

/* The chart goes beside the boxes if there is room, and else below them. */
static void draw_page(FILE *svg, const struct machine_picture *picture, struct box *boxes,
                      const papimem_measurement_t *measurement)
{
    static const char note[] = "Dashed: a core reaches this cache, but which others share it is not known.";
    struct caption_line heading = heading_of(picture->hierarchy);
    struct caption_line subheading = subheading_of(picture->hierarchy);
    bool has_chart = measurement && measurement->curve_count > 1;

    size_boxes(boxes, WIDEST - 2 * MARGIN);
    bool beside = has_chart && boxes->width + GUTTER + CHART_WIDTH <= WIDEST - 2 * MARGIN;
    int aside = beside ? GUTTER + CHART_WIDTH : 0;
    const int widths[] = {text_width(HEADING, heading.text), text_width(PLAIN, subheading.text), boxes->width + aside,
                          picture->has_unknown_sharing ? text_width(SMALL, note) : 0};
    int width = 0;
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        width = widths[i] > width ? widths[i] : width;

    struct box_area tree = {MARGIN, MARGIN + HEADING_HEIGHT, width - aside, boxes->height};
    struct box_area chart = {MARGIN, tree.y + tree.height + GUTTER, width, CHART_HEIGHT};
    if (beside)
        chart = (struct box_area){MARGIN + width - CHART_WIDTH, tree.y, CHART_WIDTH,
                                  tree.height > CHART_HEIGHT ? tree.height : CHART_HEIGHT};
    int bottom =
        (has_chart ? chart.y + chart.height : tree.y + tree.height) + (picture->has_unknown_sharing ? NOTE_HEIGHT : 0);

    begin_svg(svg, width + 2 * MARGIN, bottom + MARGIN, heading.text);
    draw_text(svg, MARGIN, MARGIN + 18, HEADING, FROM_LEFT, "#1f2328", heading.text);
    draw_text(svg, MARGIN, MARGIN + 39, PLAIN, FROM_LEFT, GREY_INK, subheading.text);
    draw_boxes(svg, boxes, tree);
    if (has_chart)
        draw_chart(svg, measurement, chart);
    if (picture->has_unknown_sharing)
        draw_text(svg, MARGIN, bottom - 4, SMALL, FROM_LEFT, GREY_INK, note);
    end_svg(svg);
}

void write_picture(const char *path, const papimem_hierarchy_t *hierarchy, const papimem_measurement_t *measurement)
{
    struct machine_picture picture = {.hierarchy = hierarchy};
    FILE *svg = strcmp(path, "-") == 0 ? stdout : fopen(path, "w");

    if (svg) {
        struct drawn_part *machine = fold_machine(hierarchy);
        struct box *boxes = add_box(NULL);

        add_boxes(&picture, boxes, machine);
        draw_page(svg, &picture, boxes, measurement);
        free_boxes(boxes);
        free_parts(machine);
    }
    if (!svg || fflush(svg) != 0 || ferror(svg) || (svg != stdout && fclose(svg) != 0))
        cli_die(EXIT_FAILURE, "cannot write '%s': %s", path, strerror(errno));
}
