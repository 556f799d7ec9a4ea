#include "ctests/fuzz/fuzz.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/folder.h"
#include "papimem_measure.h"

static char root[] = "/dev/shm/papimem-fuzz-XXXXXX";

const char *as_text(const uint8_t *data, size_t size)
{
    static char *text;

    free(text);
    text = strndup((const char *)data, size);
    return text;
}

int as_descriptor(const uint8_t *data, size_t size)
{
    static int descriptor;

    descriptor = descriptor ? descriptor : memfd_create("input", 0);
    bool filled = ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size;
    assert(filled);
    return descriptor;
}

static int remove_below_root(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

static void empty_root(void)
{
    nftw(root, remove_below_root, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_root(void)
{
    empty_root();
    rmdir(root);
}

static void begin_folder(void)
{
    static bool made;

    if (!made) {
        made = mkdtemp(root) && atexit(remove_root) == 0;
        assert(made);
    }
    empty_root();
}

/* A path that would leave the folder, or that cannot be made, is passed over. */
static void put_file(const char *path, const char *bytes, size_t size)
{
    char whole[PATH_MAX];

    if (strstr(path, "..") || snprintf(whole, sizeof whole, "%s/%s", root, path) > 200)
        return;
    char *slash = strrchr(whole, '/');
    *slash = '\0';
    pmm_make_folders(whole, 0700);
    *slash = '/';
    FILE *file = fopen(whole, "w");
    if (file) {
        fwrite(bytes, 1, size, file);
        fclose(file);
    }
}

const char *as_file(const uint8_t *data, size_t size, const char *path)
{
    begin_folder();
    put_file(path, (const char *)data, size);
    return root;
}

const char *as_tree(const uint8_t *data, size_t size)
{
    const char *end = (const char *)data + size;

    begin_folder();
    for (const char *title = memmem(data, size, "==> ", 4); title;) {
        const char *title_end = memmem(title + 4, (size_t)(end - title - 4), " <==\n", 5);
        if (!title_end)
            break;
        const char *bytes = title_end + 5;
        const char *next = memmem(bytes, (size_t)(end - bytes), "\n==> ", 5);
        put_file(as_text((const uint8_t *)title + 4, (size_t)(title_end - title - 4)), bytes,
                 (size_t)((next ? next : end) - bytes));
        title = next ? next + 1 : NULL;
    }
    return root;
}

static bool unknown_or_up_to(long long figure, long long most)
{
    return figure == PAPIMEM_UNKNOWN || (figure > 0 && figure <= most);
}

static void check_geometry(const papimem_cache_t *caches, size_t cache_count, const papimem_tlb_t *tlbs,
                           size_t tlb_count)
{
    for (size_t i = 0; i < cache_count; i++) {
        assert(caches[i].level >= 1 && caches[i].level <= MAX_LEVEL);
        assert(unknown_or_up_to(caches[i].size, MAX_CACHE_SIZE));
        assert(unknown_or_up_to(caches[i].ways, PAPIMEM_FULLY_ASSOCIATIVE));
        assert(unknown_or_up_to(caches[i].line_size, INT_MAX));
    }
    for (size_t i = 0; i < tlb_count; i++) {
        assert(tlbs[i].level >= 1 && tlbs[i].level <= MAX_LEVEL);
        assert(unknown_or_up_to(tlbs[i].entries, INT_MAX));
        assert(unknown_or_up_to(tlbs[i].ways, PAPIMEM_FULLY_ASSOCIATIVE));
    }
}

void check_core(const struct core *core)
{
    assert(core->cache_count <= MAX_CACHES && core->tlb_count <= MAX_TLBS);
    check_geometry(core->caches, core->cache_count, core->tlbs, core->tlb_count);
}

void check_replay(const char *folder)
{
    const papimem_hierarchy_t *hierarchy;
    const papimem_measurement_t *measurement;
    papimem_error_t error = {""};

    if (papimem_replay_measurement(folder, &measurement, NULL) == PAPI_OK)
        papimem_free_measurement(measurement);
    if (papimem_replay_hierarchy(folder, &hierarchy, &error) != PAPI_OK) {
        assert(error.text[0]);
        return;
    }
    assert(hierarchy->kind_count > 0);
    for (const papimem_core_kind_t *kind = hierarchy->kinds; kind < hierarchy->kinds + hierarchy->kind_count; kind++)
        check_geometry(kind->caches, kind->cache_count, kind->tlbs, kind->tlb_count);
    check_geometry(hierarchy->instances, hierarchy->instance_count, NULL, 0);
    papimem_free_hierarchy(hierarchy);
}
