/* The few shapes that the picture is made of. Lengths are pixels. */
#ifndef UTILS_PAPI_MEM_INFO_SVG_H
#define UTILS_PAPI_MEM_INFO_SVG_H

#include <stdio.h>

struct box_area {
    int x, y, width, height;
};

struct colours {
    const char *fill, *edge, *ink;
};

enum font { HEADING, BOLD, PLAIN, SMALL };
enum anchor { FROM_LEFT, CENTRED, FROM_RIGHT };

#define GREY_INK "#57606a"

/* The same in the boxes and in the chart. Level 0 is main memory. */
struct colours colours_of_level(int level);

void begin_svg(FILE *svg, int width, int height, const char *title);
void end_svg(FILE *svg);

void draw_box(FILE *svg, struct box_area area, struct colours colours, int radius, const char *attributes);
/* `y` is the base line. The text may come from anywhere. */
void draw_text(FILE *svg, int x, int y, enum font font, enum anchor anchor, const char *ink, const char *text);

/* Enough for the widest of the usual sans-serif fonts. */
int text_width(enum font font, const char *text);

#endif
