/* Regions for papi_mem_run alone. Unlike PAPI_hl_region_begin they need no init, measure nothing and write no file.
 * Both kinds nest in one another. */
#ifndef PAPIMEM_REGIONS_H
#define PAPIMEM_REGIONS_H

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Opens a region inside the thread's open ones. PAPI_EINVAL for a name of over 1,023 bytes, PAPI_ECOUNT at 65,536. */
int papimem_region_begin(const char *name);

/* Closes the thread's innermost region. PAPI_EINVAL if that has another name, PAPI_ENOTRUN if none is open. */
int papimem_region_end(const char *name);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
