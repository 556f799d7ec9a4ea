#include "utils/papi_mem_info/boxes.h"

#include <stdlib.h>

#include "utils/cli.h"

/* NOLINTBEGIN(misc-no-recursion): no deeper than the machine's parts */

/* A box with copies has the edges of two more behind it, each a STEP further. */
enum { PADDING = 10, GAP = 10, LINE_GAP = 4, HEADER = 32, LINE = 25, STEP = 4, BADGE_HEIGHT = 18, BADGE_PADDING = 7 };

struct box *add_box(struct box *parent)
{
    struct box *box = cli_allocated(calloc(1, sizeof *box));

    box->copies = 1;
    if (parent) {
        struct box **link = &parent->first_child;
        while (*link)
            link = &(*link)->next;
        *link = box;
    }
    return box;
}

void free_boxes(struct box *box)
{
    for (struct box *child = box->first_child, *next; child; child = next) {
        next = child->next;
        free_boxes(child);
    }
    free(box);
}

static int greater(int a, int b)
{
    return a > b ? a : b;
}

static int padding_of(const struct box *box)
{
    return *box->title ? PADDING : 0;
}

static int depth_of_copies(const struct box *box)
{
    return box->copies > 1 ? 2 * STEP : 0;
}

static struct size_text badge_of(const struct box *box)
{
    struct size_text badge = {""};

    if (box->copies > 1)
        snprintf(badge.text, sizeof badge.text, "× %d", box->copies);
    return badge;
}

static int badge_width(const struct box *box)
{
    return box->copies > 1 ? text_width(BOLD, badge_of(box).text) + 2 * BADGE_PADDING : 0;
}

struct box_row {
    int width, height, count;
    int gap_below;
    const struct box *next;
};

static struct box_row row_from(const struct box *first)
{
    struct box_row row = {.width = -GAP, .next = first};

    do {
        row.width += GAP + row.next->width;
        row.height = greater(row.height, row.next->height);
        row.count++;
        row.next = row.next->next;
    } while (row.next && !row.next->begins_row);
    row.gap_below = !row.next ? 0 : first->has_own_row && row.next->has_own_row ? LINE_GAP : GAP;
    return row;
}

void size_boxes(struct box *box, int widest)
{
    int frame = 2 * padding_of(box) + depth_of_copies(box);
    int used = 0;

    for (struct box *child = box->first_child; child; child = child->next) {
        size_boxes(child, widest - frame);
        child->begins_row = used == 0 || child->has_own_row || used + child->width > widest - frame;
        used = child->has_own_row ? 0 : (child->begins_row ? 0 : used) + child->width + GAP;
    }
    box->width = text_width(BOLD, box->title) + badge_width(box) + text_width(PLAIN, box->detail) + 3 * GAP;
    box->height = !*box->title ? 0 : box->first_child ? HEADER + PADDING : LINE;
    for (const struct box *first = box->first_child; first;) {
        struct box_row row = row_from(first);
        box->width = greater(box->width, row.width);
        box->height += row.height + row.gap_below;
        first = row.next;
    }
    box->width += frame;
    box->height += depth_of_copies(box);
}

static void draw_frame(FILE *svg, const struct box *box, struct box_area area)
{
    int radius = box->first_child ? 8 : 5;
    int middle = area.y + (box->first_child || area.height > HEADER ? HEADER : area.height) / 2;
    int badge_x = area.x + PADDING + text_width(BOLD, box->title) + GAP / 2;

    for (int behind = depth_of_copies(box); behind >= 0; behind -= STEP)
        draw_box(svg, (struct box_area){area.x + behind, area.y + behind, area.width, area.height}, box->colours,
                 radius, box->dashed ? "stroke-dasharray=\"4 3\"" : "");
    draw_text(svg, area.x + PADDING, middle + 5, BOLD, FROM_LEFT, box->colours.ink, box->title);
    if (box->copies > 1) {
        draw_box(svg, (struct box_area){badge_x, middle - BADGE_HEIGHT / 2, badge_width(box), BADGE_HEIGHT},
                 (struct colours){box->colours.ink, "none", NULL}, BADGE_HEIGHT / 2, "");
        draw_text(svg, badge_x + badge_width(box) / 2, middle + 5, BOLD, CENTRED, "#ffffff", badge_of(box).text);
    }
    draw_text(svg, area.x + area.width - PADDING, middle + 5, PLAIN, FROM_RIGHT, GREY_INK, box->detail);
}

/* The boxes of a row share what is left of its width, and those that hold others are equally high. */
void draw_boxes(FILE *svg, const struct box *box, struct box_area area)
{
    area.width -= depth_of_copies(box);
    area.height -= depth_of_copies(box);
    if (*box->title)
        draw_frame(svg, box, area);

    int y = area.y + (*box->title ? HEADER : 0);
    for (const struct box *child = box->first_child; child;) {
        struct box_row row = row_from(child);
        int spare = area.width - 2 * padding_of(box) - row.width;

        for (int x = area.x + padding_of(box); child != row.next; child = child->next, row.count--) {
            int share = spare / row.count;
            draw_boxes(svg, child,
                       (struct box_area){x, y, child->width + share, child->first_child ? row.height : child->height});
            x += child->width + share + GAP;
            spare -= share;
        }
        y += row.height + row.gap_below;
    }
}

/* NOLINTEND(misc-no-recursion) */
