/* How long the page of a very large run takes to open, from the request for the file until it is drawn. */
#include "bench/bench.h"

static const double AIM = 2;

static void time_page(const char *work, const char *browser)
{
    double seconds = run_timing_command((const char *[]){"node", "ctests/page/time.js", browser, "crowd", NULL});

    print_row(work, seconds, "the aim", AIM);
}

int main(void)
{
    time_page("open the page of 10,000 ranks in Chromium", "chromium");
    time_page("open the page of 10,000 ranks in Firefox", "firefox");
    return 0;
}
