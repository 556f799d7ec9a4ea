#include "utils/papi_mem_info/numbers.h"

int put_numbers(FILE *stream, papimem_cpus_t list)
{
    int width = 0;

    for (size_t first = 0, last; first < list.count; first = last + 1) {
        for (last = first; last + 1 < list.count && list.numbers[last + 1] == list.numbers[last] + 1;)
            last++;
        width += fprintf(stream, "%s%d", first ? "," : "", list.numbers[first]);
        if (last > first)
            width += fprintf(stream, "-%d", list.numbers[last]);
    }
    return width;
}
