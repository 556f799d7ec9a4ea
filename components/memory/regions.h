/* Each thread's stack of open regions. It serves the high-level API, papimem_region_begin and the plugin alike, and
 * marks what it holds for a recorder. */
#ifndef COMPONENTS_MEMORY_REGIONS_H
#define COMPONENTS_MEMORY_REGIONS_H

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "components/memory/level.h"

struct open_region {
    struct open_region *outer;
    struct open_region *inner; /* or, past the innermost, one that is kept for the next call */
    char *name;
    size_t capacity;
    int32_t mark; /* its number among the marks */

    /* For whoever measures it. */
    void *tally; /* NULL at first */
    long long figures[];
};

struct outcome pmm_check_region_name(const char *name);

/* Opens a region with room for that many figures. The level has been read just now, if pmm_marks_wanted. */
struct outcome pmm_open_region(const char *name, size_t figure_count, struct level level, struct open_region **opened);

/* The thread's innermost region, or NULL. */
struct open_region *pmm_innermost_region(void);
/* The same, but fails unless it has that name. */
struct outcome pmm_region_to_close(const char *name, struct open_region **region);
void pmm_close_region(struct level level);

/* papimem_region_begin and papimem_region_end, without setting the last failure. */
struct outcome pmm_begin_unmeasured_region(const char *name);
struct outcome pmm_end_unmeasured_region(const char *name);

#endif
