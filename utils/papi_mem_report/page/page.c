/* The report as one self-contained page: its markup and style, the run's data, and the script that draws them. */
#include "utils/papi_mem_report/page/data.h"

/* The build makes these from the files of this folder. */
extern const unsigned char page_html[];
extern const unsigned char page_css[];
extern const unsigned char page_js[];

void write_page(FILE *stream, struct report *report)
{
    fprintf(stream, "%s<style>\n%s</style>\n", (const char *)page_html, (const char *)page_css);
    fputs("<script type=\"application/json\" id=\"data\">\n", stream);
    put_page_data(&(struct json){.stream = stream, .compact = true}, &report->run);
    fprintf(stream, "</script>\n<script type=\"module\">\n%s</script>\n", (const char *)page_js);
}
