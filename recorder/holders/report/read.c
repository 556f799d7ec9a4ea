#include <stdlib.h>

#include "recorder/holders/report/pictures.h"

bool is_holder_record(const struct record *record)
{
    return record->kind >= RECORD_HELD && record->kind <= RECORD_TEXT;
}

struct picture_history *history_of(struct pictured_file *file, long long process)
{
    bool is_new;
    size_t number = number_of(&file->processes, &process, sizeof process, &is_new);

    if (is_new)
        APPEND(file->histories, (size_t){number}, (struct picture_history){0});
    return &file->histories[number];
}

static bool is_below(long long number, size_t count)
{
    return number < (long long)count;
}

static const char *text_at(const struct pictured_file *file, long long number)
{
    return number < 0 ? NULL : file->texts[number];
}

static const char *const OUT_OF_ORDER = "texts, codes, frames and holders are not numbered in order";
static const char *const UNDEFINED = "a text, code, frame or holder has no line of its own";

static const char *read_source(struct pictured_file *file, const struct record *record)
{
    if (!is_below(record->code, file->code_count) || !is_below(record->function, file->text_count) ||
        !is_below(record->file, file->text_count))
        return UNDEFINED;
    struct recorded_code *code = &file->codes[record->code];
    if (record->depth >= MOST_INLINED || (record->depth > 0 && record->depth != (long long)code->count))
        return "inlined functions are not numbered in order";
    code->count = (size_t)record->depth;
    APPEND(code->sources, code->count,
           ((struct source_frame){text_at(file, record->function), text_at(file, record->file), record->line}));
    return NULL;
}

static const char *read_definition(struct pictures *pictures, struct pictured_file *file, const struct record *record)
{
    size_t count = record->kind == RECORD_TEXT    ? file->text_count
                   : record->kind == RECORD_CODE  ? file->code_count
                   : record->kind == RECORD_FRAME ? file->frame_count
                                                  : file->holder_count;

    if (record->number != (long long)count)
        return OUT_OF_ORDER;
    if (record->kind == RECORD_TEXT) {
        APPEND(file->texts, file->text_count, kept_text(&pictures->texts, record->text));
    } else if (record->kind == RECORD_CODE) {
        if (!is_below(record->module, file->text_count))
            return UNDEFINED;
        APPEND(file->codes, file->code_count,
               ((struct recorded_code){.module = text_at(file, record->module), .offset = record->offset}));
    } else if (record->kind == RECORD_FRAME) {
        if (!is_below(record->parent, file->frame_count) || !is_below(record->code, file->code_count))
            return UNDEFINED;
        APPEND(file->frames, file->frame_count, ((struct recorded_frame){record->parent, (size_t)record->code}));
    } else {
        if (!is_below(record->name, file->text_count) || !is_below(record->frame, file->frame_count))
            return UNDEFINED;
        /* A later version may know further kinds. */
        enum holder_kind kind = record->type < HOLDER_KINDS ? (enum holder_kind)record->type : HOLDER_ANONYMOUS;
        APPEND(file->holders, file->holder_count,
               ((struct recorded_holder){kind, text_at(file, record->name), record->frame, 0}));
    }
    return NULL;
}

const char *read_holder_record(struct pictures **pictures, size_t number, long long origin, const struct record *record)
{
    if (!*pictures)
        *pictures = cli_allocated(calloc(1, sizeof **pictures));
    while ((*pictures)->file_count <= number)
        APPEND((*pictures)->files, (*pictures)->file_count, (struct pictured_file){0});
    struct pictured_file *file = &(*pictures)->files[number];

    if (record->kind == RECORD_SOURCE)
        return read_source(file, record);
    if (record->kind != RECORD_HELD && record->kind != RECORD_PICTURE)
        return read_definition(*pictures, file, record);

    struct picture_history *history = history_of(file, record->process);
    if (record->kind == RECORD_PICTURE) {
        enum picture_type type = record->type <= PICTURE_AT_END ? (enum picture_type)record->type : PICTURE_PLAIN;
        APPEND(history->pictures, history->count,
               ((struct recorded_picture){origin + record->time, type, history->change_count, {0}}));
        return NULL;
    }
    if (!is_below(record->holder, file->holder_count))
        return UNDEFINED;
    struct held_bytes bytes = {record->resident, record->allocated, lesser(record->shared, record->resident),
                               positive(record->unseen)};
    APPEND(history->changes, history->change_count, ((struct held_change){(size_t)record->holder, bytes}));
    return NULL;
}

void free_pictures(struct pictures *pictures)
{
    if (!pictures)
        return;
    for (size_t number = 0; number < pictures->file_count; number++) {
        struct pictured_file *file = &pictures->files[number];

        for (size_t i = 0; i < file->code_count; i++)
            free(file->codes[i].sources);
        for (size_t i = 0; i < file->processes.count; i++) {
            free(file->histories[i].changes);
            free(file->histories[i].pictures);
        }
        free(file->texts);
        free(file->codes);
        free(file->frames);
        free(file->holders);
        free(file->histories);
        free_numbering(&file->processes);
    }
    free(pictures->files);
    free_numbering(&pictures->texts);
    free(pictures);
}
