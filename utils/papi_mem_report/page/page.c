/* The report as one self-contained page: page.html, then the data, then page.js, which draws it. */
#include "utils/papi_mem_report/views.h"

/* The build makes these from the two files. */
extern const unsigned char page_html[];
extern const unsigned char page_js[];

enum { POINTS_IN_ALL = 250000, FEWEST_POINTS = 32, MOST_POINTS = 3000 };

static size_t points_for_each_of(size_t count)
{
    size_t points = POINTS_IN_ALL / (count + 1);
    return points < FEWEST_POINTS ? FEWEST_POINTS : points > MOST_POINTS ? MOST_POINTS : points;
}

void write_page(FILE *stream, struct report *report)
{
    struct run *run = &report->run;

    for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        thin_series(&node->timeline, points_for_each_of(run->node_count));
        for (size_t i = 0; i < node->process_count; i++)
            thin_series(&node->processes[i]->timeline, points_for_each_of(run->process_count));
    }
    fprintf(stream, "%s<script type=\"application/json\" id=\"data\">\n", (const char *)page_html);
    put_report(&(struct json){.stream = stream, .compact = true}, report, true);
    fprintf(stream, "</script>\n<script>\n%s</script>\n", (const char *)page_js);
}
