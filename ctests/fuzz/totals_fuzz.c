/* smaps and numa_maps, as residency reads them. */
#include <stdlib.h>

#include "ctests/fuzz/fuzz.h"
#include "substrate/linux/totals.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct node_list nodes = {2, {{.node = 0}, {.node = 8}}};
    struct smaps_totals smaps = {.until = UINT64_MAX};
    struct numa_totals numa_maps = {.until = UINT64_MAX, .nodes = &nodes};
    char buffer[256];
    struct lines lines = {.buffer = buffer, .size = sizeof buffer - size % 200};
    int descriptor = as_descriptor(data, size);

    pmm_lines_begin(&lines, descriptor);
    pmm_parse_smaps_totals(&lines, &smaps);
    for (size_t i = 0; i < smaps.count; i++)
        assert(smaps.mappings[i].bytes[PAGES_RESIDENT] >= 0 && smaps.mappings[i].bytes[PAGES_HUGE] >= 0);
    pmm_lines_begin(&lines, descriptor);
    pmm_parse_numa_totals(&lines, &numa_maps);
    const uint64_t *bytes = pmm_find_node_totals(&numa_maps, &(papimem_mapping_t){.start = 0x1000, .end = 0x9000});
    assert(!bytes || bytes[0] + bytes[1] <= 0x8000);
    free(smaps.mappings);
    free(numa_maps.rows);
    return 0;
}
