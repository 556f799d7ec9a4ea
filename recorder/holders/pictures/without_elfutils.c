/* Takes the place of code_file.c and sources.c in a build without elfutils. Stacks then give module and offset. */
#include <unistd.h>

#include "recorder/holders/pictures/code_file.h"

struct code_file *open_code_file(const char *path, int descriptor)
{
    (void)path;
    close(descriptor);
    return NULL;
}

void close_code_file(struct code_file *file)
{
    (void)file;
}

const struct static_range *static_ranges_of(struct code_file *file, size_t *count)
{
    (void)file;
    *count = 0;
    return NULL;
}

char *function_at(struct code_file *file, uint64_t address)
{
    (void)file, (void)address;
    return NULL;
}

void visit_sources(struct code_file *file, const uint64_t *addresses, size_t count, source_visitor_t visit,
                   void *context)
{
    (void)file, (void)addresses, (void)count, (void)visit, (void)context;
}
