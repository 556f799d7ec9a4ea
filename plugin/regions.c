/* Marks the regions of a program that uses stock PAPI's high-level API. They are marked whatever PAPI answers, as it
 * fails on a machine without CPU counters. */
#include <stdatomic.h>

#include "components/memory/marks.h"
#include "components/memory/regions.h"
#include "papimem.h"
#include "plugin/stock.h"

typedef int (*region_call_t)(const char *name);

static atomic_bool surveyed;
static region_call_t _Atomic stock_begin;
static region_call_t _Atomic stock_end;
static atomic_bool marked_behind_us;

/* These calls name no version, so where the linker has dropped PAPI, the newest of 7.x is taken. */
static void survey(void)
{
    if (surveyed)
        return;
    for (int minor = PAPI_VERSION_MINOR(PAPI_VERSION); minor >= 0 && !STOCK(PAPI_hl_region_begin); minor--)
        pmm_load_stock(PAPI_VERSION_NUMBER(PAPI_VERSION_MAJOR(PAPI_VERSION), minor, 0, 0));
    stock_begin = STOCK(PAPI_hl_region_begin);
    stock_end = STOCK(PAPI_hl_region_end);
    /* The plugin may be preloaded into a whole job, of which some programs link libpapimem. A PAPI with our
     * component built in has our calls too, but marks nothing. */
    marked_behind_us = STOCK(papimem_get_process) && !pmm_stock_symbol("PAPI_overflow");
    surveyed = true;
}

static bool should_mark(const char *name)
{
    survey();
    return name && !marked_behind_us && pmm_marks_wanted();
}

static int pass_on(region_call_t call, const char *name)
{
    return call ? call(name) : PAPI_ENOSUPP;
}

/* The marks lie outside PAPI's calls, so that its counters do not see them. */
int PAPI_hl_region_begin(const char *name)
{
    if (should_mark(name))
        pmm_begin_unmeasured_region(name);
    return pass_on(stock_begin, name);
}

int PAPI_hl_region_end(const char *name)
{
    bool marking = should_mark(name);
    int result = pass_on(stock_end, name);

    if (marking)
        pmm_end_unmeasured_region(name);
    return result;
}
