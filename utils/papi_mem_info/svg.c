#include "utils/papi_mem_info/svg.h"

#include <stdbool.h>
#include <string.h>

#include "common/text.h"

static const struct {
    int size;
    bool bold;
} fonts[] = {[HEADING] = {20, true}, [BOLD] = {13, true}, [PLAIN] = {13, false}, [SMALL] = {11, false}};

struct colours colours_of_level(int level)
{
    static const struct colours levels[] = {
        {"#fdf0f3", "#e8b4c2", "#9c2f50"}, {"#e3f5e8", "#9bd3ab", "#1a6b35"}, {"#e0f3f5", "#8fcdd4", "#0f6470"},
        {"#e7f0fd", "#a5c2ee", "#1f56a8"}, {"#efeafc", "#c0b1ec", "#5a3cae"},
    };
    return levels[level < 0 ? 0 : level > 4 ? 4 : level];
}

/* XML has no way to write control characters, or bytes that are not UTF-8. */
static void put_escaped(FILE *svg, const char *text)
{
    while (*text) {
        const char *start = text;
        long point = pmm_next_code_point(&text);
        bool unfit = point < ' ' || (point >= 0x7f && point < 0xa0) || point == 0xfffe || point == 0xffff;

        if (!unfit && !strchr("<>&", *start))
            fwrite(start, 1, (size_t)(text - start), svg);
        else
            fprintf(svg, "&#%ld;", unfit ? 0xfffd : point);
    }
}

void begin_svg(FILE *svg, int width, int height, const char *title)
{
    fprintf(svg,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" "
            "font-family=\"Helvetica, Arial, Liberation Sans, sans-serif\">\n<title>",
            width, height, width, height);
    put_escaped(svg, title);
    fputs("</title>\n", svg);
    draw_box(svg, (struct box_area){0, 0, width, height}, (struct colours){"#ffffff", "none", NULL}, 10, "");
}

void end_svg(FILE *svg)
{
    fputs("</svg>\n", svg);
}

void draw_box(FILE *svg, struct box_area area, struct colours colours, int radius, const char *attributes)
{
    fprintf(svg, "<rect x=\"%d.5\" y=\"%d.5\" width=\"%d\" height=\"%d\" rx=\"%d\" fill=\"%s\" stroke=\"%s\"%s%s/>\n",
            area.x, area.y, area.width - 1, area.height - 1, radius, colours.fill, colours.edge, *attributes ? " " : "",
            attributes);
}

void draw_text(FILE *svg, int x, int y, enum font font, enum anchor anchor, const char *ink, const char *text)
{
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};

    if (!*text)
        return;
    fprintf(svg, "<text x=\"%d\" y=\"%d\" font-size=\"%d\" fill=\"%s\"%s%s>", x, y, fonts[font].size, ink,
            fonts[font].bold ? " font-weight=\"bold\"" : "", anchors[anchor]);
    put_escaped(svg, text);
    fputs("</text>\n", svg);
}

int text_width(enum font font, const char *text)
{
    int percent = 0; /* of the font's size */

    while (*text) {
        long point = pmm_next_code_point(&text);
        bool is_ascii = point > 0 && point < 0x7f;

        if (is_ascii && strchr(" .,:;()-fijlrt", (int)point))
            percent += 35;
        else if (is_ascii && strchr("mwMW@", (int)point))
            percent += 90;
        else
            percent += point >= 'A' && point <= 'Z' ? 70 : 60;
    }
    return percent * fonts[font].size * (fonts[font].bold ? 117 : 100) / 10000 + 1;
}
