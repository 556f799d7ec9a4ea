/* Nested boxes with a line of text each: their sizes, their places and their drawing. */
#ifndef UTILS_PAPI_MEM_INFO_BOXES_H
#define UTILS_PAPI_MEM_INFO_BOXES_H

#include <stdbool.h>

#include "utils/papi_mem_info/svg.h"

struct box {
    char title[80]; /* "" for the outermost, which is not drawn */
    char detail[200];
    int copies;
    struct colours colours;
    bool dashed;
    bool has_own_row;
    struct box *first_child;
    struct box *next;

    /* Set by size_boxes. */
    int width, height;
    bool begins_row;
};

/* The new last child of `parent`, which is NULL for the outermost. */
struct box *add_box(struct box *parent);
void free_boxes(struct box *box);

/* Children go side by side as far as `widest` allows. */
void size_boxes(struct box *box, int widest);
/* The area is at least the box's size. */
void draw_boxes(FILE *svg, const struct box *box, struct box_area area);

#endif
