/* Holds 64 MiB in the region "fill". */
#include <papi.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 64 << 20 };

int main(void)
{
    char *volatile block = malloc(BLOCK);

    if (!block)
        return EXIT_FAILURE;
    int result = PAPI_hl_region_begin("fill");
    memset(block, 1, BLOCK);
    if (result == PAPI_OK)
        result = PAPI_hl_region_end("fill");
    free(block);
    return result != PAPI_OK;
}
