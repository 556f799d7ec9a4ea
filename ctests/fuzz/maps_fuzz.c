/* The text of maps. */
#include <string.h>

#include "ctests/fuzz/fuzz.h"
#include "substrate/maps/walk.h"

enum { BUFFER_SIZE = 200 };

static int check_order(const papimem_mapping_t *mapping, void *context)
{
    uint64_t *previous_end = context;

    assert(*previous_end <= mapping->start && mapping->start < mapping->end && strlen(mapping->name) < BUFFER_SIZE);
    *previous_end = mapping->end;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char buffer[BUFFER_SIZE];
    struct lines lines = LINES_IN(buffer);
    uint64_t previous_end = 0;
    bool finished;

    pmm_lines_begin(&lines, as_descriptor(data, size));
    pmm_walk_maps_text(&lines, &(struct map_walk){.with_names = true, .visit = check_order, .context = &previous_end},
                       &finished);
    return 0;
}
