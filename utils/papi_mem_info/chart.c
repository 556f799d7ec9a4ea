#include "utils/papi_mem_info/chart.h"

#include <math.h>

#include "utils/cli.h"

enum { LEFT = 58, RIGHT = 14, TOP = 36, BOTTOM = 48 };

#define CURVE_INK "#1f2328"

/* Both axes are logarithmic: the bounds are powers of 2 for sizes, and of 10 for nanoseconds. */
struct plot {
    FILE *svg;
    struct box_area area;
    double least_size, most_size;
    double least_time, most_time;
};

static double between(double value, double least, double most)
{
    return fmin(fmax((value - least) / (most - least), 0), 1);
}

static int x_of(const struct plot *plot, long long size)
{
    return plot->area.x + (int)(between(log2((double)size), plot->least_size, plot->most_size) * plot->area.width);
}

static double y_of(const struct plot *plot, double nanoseconds)
{
    return plot->area.y + (1 - between(log10(nanoseconds), plot->least_time, plot->most_time)) * plot->area.height;
}

static struct plot plot_for(FILE *svg, const papimem_measurement_t *measurement, struct box_area area)
{
    const papimem_curve_point_t *curve = measurement->curve;
    double fastest = 1e6;
    double slowest = 1e-2;

    for (size_t i = 0; i < measurement->curve_count; i++) {
        fastest = fmin(fastest, fmax(curve[i].latency_ns, 1e-2));
        slowest = fmax(slowest, fmin(curve[i].latency_ns, 1e6));
    }

    double least_size = log2(fmax((double)curve->size, 1));
    return (struct plot){svg,
                         {area.x + LEFT, area.y + TOP, area.width - LEFT - RIGHT, area.height - TOP - BOTTOM},
                         least_size,
                         fmax(log2((double)curve[measurement->curve_count - 1].size), least_size + 1),
                         log10(fastest) - 0.2,
                         log10(slowest) + 0.7};
}

static void draw_axes(const struct plot *plot)
{
    const struct box_area *area = &plot->area;
    char label[32];

    for (int power = (int)ceil(plot->least_time); power < plot->most_time - 0.4; power++) {
        int y = (int)y_of(plot, pow(10, power));
        fprintf(plot->svg, "<path d=\"M%d %d.5h%d\" stroke=\"#000000\" stroke-opacity=\".08\"/>\n", area->x, y,
                area->width);
        snprintf(label, sizeof label, "%g ns", pow(10, power));
        draw_text(plot->svg, area->x - 6, y + 4, SMALL, FROM_RIGHT, GREY_INK, label);
    }
    for (int power = 2; power < 62 && power < plot->most_size - 0.5; power += 3) {
        if (power < plot->least_size)
            continue;
        int x = x_of(plot, 1LL << power);
        fprintf(plot->svg, "<path d=\"M%d.5 %dv4\" stroke=\"" GREY_INK "\"/>\n", x, area->y + area->height);
        draw_text(plot->svg, x, area->y + area->height + 16, SMALL, CENTRED, GREY_INK, cli_size(1LL << power).text);
    }
}

/* As wide as the level claims to be. Gives its right edge. */
static int draw_band(const struct plot *plot, const papimem_measured_level_t *level, int left)
{
    long long size = level->size.claimed > 0 ? level->size.claimed : level->size.measured;
    struct colours colours = colours_of_level(level->level);
    int right = level->level == PAPIMEM_MAIN_MEMORY ? plot->area.x + plot->area.width
                : size > 0                          ? x_of(plot, size)
                                                    : left;
    char label[48] = "Memory";

    if (right <= left + 1)
        return left;
    draw_box(plot->svg, (struct box_area){left, plot->area.y, right - left + 1, plot->area.height}, colours, 0, "");
    if (level->level != PAPIMEM_MAIN_MEMORY)
        snprintf(label, sizeof label, "L%d", level->level);
    if (text_width(BOLD, label) > right - left)
        return right;
    draw_text(plot->svg, (left + right) / 2, plot->area.y + 17, BOLD, CENTRED, colours.ink, label);
    snprintf(label, sizeof label, "%.*f ns", level->latency_ns < 10, level->latency_ns);
    draw_text(plot->svg, (left + right) / 2, plot->area.y + 31, SMALL, CENTRED, colours.ink,
              level->latency_ns > 0 ? label : "");
    snprintf(label, sizeof label, "claims %s", cli_size(level->size.claimed).text);
    if (level->size.claimed > 0 && text_width(SMALL, label) <= right - left)
        draw_text(plot->svg, (left + right) / 2, plot->area.y + 45, SMALL, CENTRED, GREY_INK, label);
    return right;
}

static void draw_measured_size(const struct plot *plot, const papimem_measured_level_t *level)
{
    const char *ink = colours_of_level(level->level).ink;
    int x = x_of(plot, level->size.measured);
    /* Each level's label has a height of its own, as two sizes may lie close. */
    int y = plot->area.y + plot->area.height - 8 - 14 * (level->level % 4 ? level->level % 4 - 1 : 3);
    char label[64];

    snprintf(label, sizeof label, "%s%s", cli_size(level->size.measured).text,
             level->size.verdict == PAPIMEM_TOO_NOISY ? " (noisy)" : "");
    fprintf(plot->svg, "<path d=\"M%d.5 %dV%d\" stroke=\"%s\" stroke-dasharray=\"4 3\"/>\n", x, plot->area.y + 52,
            plot->area.y + plot->area.height, ink);
    draw_text(plot->svg, x + 4, y, SMALL, FROM_LEFT, ink, label);
}

void draw_chart(FILE *svg, const papimem_measurement_t *measurement, struct box_area area)
{
    struct plot plot = plot_for(svg, measurement, area);
    int left = plot.area.x;

    draw_box(svg, area, (struct colours){"#ffffff", "#d0d7de", NULL}, 8, "");
    draw_text(svg, area.x + 10, area.y + 21, BOLD, FROM_LEFT, CURVE_INK, "Measured latency");
    draw_text(svg, area.x + area.width - 10, area.y + 21, PLAIN, FROM_RIGHT, GREY_INK,
              measurement->noisy ? "of a random walk, on a busy machine" : "of a random walk, by its size");
    for (size_t i = 0; i < measurement->level_count; i++)
        left = draw_band(&plot, &measurement->levels[i], left);
    draw_axes(&plot);
    for (size_t i = 0; i < measurement->level_count; i++)
        if (measurement->levels[i].level != PAPIMEM_MAIN_MEMORY && measurement->levels[i].size.measured > 0)
            draw_measured_size(&plot, &measurement->levels[i]);

    fputs("<polyline fill=\"none\" stroke=\"" CURVE_INK "\" stroke-width=\"2\" stroke-linejoin=\"round\" points=\"",
          svg);
    for (size_t i = 0; i < measurement->curve_count; i++)
        fprintf(svg, "%s%d,%.1f", i ? " " : "", x_of(&plot, measurement->curve[i].size),
                y_of(&plot, measurement->curve[i].latency_ns));
    fputs("\"/>\n", svg);
    draw_text(svg, area.x + area.width / 2, area.y + area.height - 11, SMALL, CENTRED, GREY_INK,
              "A band ends at the size that the hardware claims, and a dashed line marks the size measured.");
}
