#include "utils/papi_mem_report/choice.h"

#include <string.h>

struct chosen_run choose_run(const struct catalog *catalog, const char *id, long long number)
{
    struct chosen_run chosen = {0};

    for (size_t first = 0, files; first < catalog->count; first += files) {
        const struct header *headers = catalog->headers + first;

        files = files_of_run(headers, catalog->count - first);
        chosen.run_count++;
        if (id ? strcmp(id, headers->run) == 0 : number == 0 || number == (long long)chosen.run_count)
            chosen = (struct chosen_run){headers, files, chosen.run_count, chosen.run_count};
    }
    return chosen;
}
