#include "recorder/sampler/objects.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"

static int by_id(const void *left, const void *right)
{
    const struct object_id *a = left;
    const struct object_id *b = right;

    return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->inode, b->inode);
}

struct object *find_object(const struct object_table *table, struct object_id id)
{
    struct object **found = tfind(&id, &table->by_id, by_id);

    return found ? *found : NULL;
}

struct object *add_object(struct object_table *table, const struct object_sighting *sighting)
{
    struct object *object = cli_allocated(malloc(sizeof *object));

    *object =
        (struct object){sighting->id, sighting->type, cli_allocated(strdup(sighting->name)), .bytes = PAPIMEM_UNKNOWN};
    cli_allocated(tsearch(object, &table->by_id, by_id));
    APPEND(table->objects, table->count, object);
    return object;
}

static int by_place(const void *left, const void *right)
{
    const struct object_part *a = left;
    const struct object_part *b = right;

    if (a->object != b->object)
        return COMPARE((uintptr_t)a->object, (uintptr_t)b->object);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->first_page, b->first_page);
}

/* Joins the parts of one object and kind that touch. Returns how many are left. */
static size_t join(struct object_part *parts, size_t count)
{
    size_t kept = 0;

    if (count > 0)
        qsort(parts, count, sizeof *parts, by_place);
    for (size_t i = 0; i < count; i++) {
        struct object_part *last = kept > 0 ? &parts[kept - 1] : NULL;
        uint64_t end = parts[i].first_page + parts[i].page_count;

        if (!last || last->object != parts[i].object || last->kind != parts[i].kind ||
            parts[i].first_page > last->first_page + last->page_count)
            parts[kept++] = parts[i];
        else if (end > last->first_page + last->page_count)
            last->page_count = end - last->first_page;
    }
    return kept;
}

void remember_parts(const struct object_part *parts, size_t count)
{
    for (const struct object_part *part = parts; part < parts + count; part++) {
        if (part->kind == PART_PRESENT && part->object->type != OBJECT_FILE)
            APPEND(part->object->left, part->object->left_count, *part);
    }
}

void unite_parts(struct object_table *table, struct object_part **parts, size_t count, long long page_size)
{
    for (size_t i = 0; i < table->count; i++) {
        struct object *object = table->objects[i];

        object->seen_bytes = object->mapped_bytes = 0;
        object->left_count = join(object->left, object->left_count);
        for (size_t j = 0; j < object->left_count; j++)
            APPEND(*parts, count, object->left[j]);
    }
    count = join(*parts, count);
    /* An object's mapped parts sort before its present ones. */
    for (const struct object_part *part = *parts; part < *parts + count; part++) {
        struct object *object = part->object;
        long long bytes = (long long)part->page_count * page_size;

        if (part->kind == PART_MAPPED)
            object->mapped_bytes += bytes;
        else if (part->kind == PART_PRESENT)
            object->seen_bytes = lesser(object->seen_bytes + bytes, object->mapped_bytes);
    }
}

void find_aliases(struct object_part *parts, size_t count, long long page_size, long long aliased[OBJECT_CLASSES])
{
    uint64_t end = 0;

    memset(aliased, 0, OBJECT_CLASSES * sizeof *aliased);
    if (count > 0)
        qsort(parts, count, sizeof *parts, by_place);
    for (const struct object_part *part = parts; part < parts + count; part++) {
        if (part->kind != PART_MAPPED)
            continue;
        end = part > parts && part[-1].object == part->object && part[-1].kind == PART_MAPPED ? end : 0;
        if (end > part->first_page)
            aliased[part->object->type] +=
                lesser((long long)(end - part->first_page), (long long)part->page_count) * page_size;
        end = end > part->first_page + part->page_count ? end : part->first_page + part->page_count;
    }
}

static bool is_measured(const struct object *object)
{
    return object->bytes >= 0 && object->tie != TIE_NONE;
}

long long counted_bytes(const struct object *object)
{
    if (!is_measured(object))
        return object->seen_bytes;
    return object->tie == TIE_WHOLE ? positive(object->bytes - object->older_bytes)
                                    : lesser(object->bytes, object->explained);
}

void add_up_objects(const struct object_table *table, long long doubtful_writes,
                    struct object_reading readings[OBJECT_CLASSES])
{
    memset(readings, 0, OBJECT_CLASSES * sizeof *readings);
    for (size_t i = 0; i < table->count; i++) {
        const struct object *object = table->objects[i];
        struct object_reading *reading = &readings[object->type];

        if (is_measured(object)) {
            reading->measured += counted_bytes(object);
            reading->untied += object->part_count > 0 ? lesser(object->older_bytes, object->bytes) : 0;
            continue;
        }
        reading->seen += object->seen_bytes;
        if (object->bytes < 0)
            reading->extent += object->mapped_bytes;
        else if (object->part_count > 0)
            reading->untied += greater(object->bytes, object->seen_bytes);
        else
            reading->written += lesser(object->bytes, object->explained);
    }
    for (int type = 0; type < OBJECT_CLASSES; type++) {
        readings[type].written = lesser(readings[type].written, doubtful_writes);
        readings[type].untied += readings[type].written;
    }
}

static void free_object(struct object_table *table, struct object *object)
{
    tdelete(object, &table->by_id, by_id);
    free(object->name);
    free(object->path);
    free(object->left);
    free(object);
}

void prune_objects(struct object_table *table)
{
    size_t kept = 0;

    for (size_t i = 0; i < table->count; i++) {
        struct object *object = table->objects[i];
        bool lasts = object->bytes >= 0 && (object->tie != TIE_NONE || object->explained > 0);

        if (object->part_count > 0 || object->logged_bytes > 0 || lasts)
            table->objects[kept++] = object;
        else
            free_object(table, object);
    }
    table->count = kept;
}

void free_objects(struct object_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free_object(table, table->objects[i]);
    free(table->objects);
}
