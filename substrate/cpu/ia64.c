/* The firmware's records in /proc/pal, as Linux's arch/ia64/kernel/palinfo.c prints them. */
#include "substrate/cpu/decoders.h"

/* A record is a cache or a TLB: the other has level 0, and adding that does nothing. */
struct pal_record {
    struct cache_facts cache;
    struct tlb_facts tlb;
    long long sets;
};

/* "Data Cache level 1", "Data/Instruction Translation Cache Level 2". */
static bool parse_title(const char *title, struct pal_record *record)
{
    int type = pmm_take_word(&title, "Data/Instruction ") ? UNIFIED
               : pmm_take_word(&title, "Data ")           ? DATA
               : pmm_take_word(&title, "Instruction ")    ? INSTRUCTION
                                                          : 0;
    bool is_tlb = pmm_take_word(&title, "Translation ");
    long long level = type && pmm_take_word(&title, "Cache level ") ? pmm_number(title, 10) : 0;

    if (level < 1 || level > MAX_LEVEL)
        return false;
    *record = (struct pal_record){.cache.type = type, .tlb.type = type};
    *(is_tlb ? &record->tlb.level : &record->cache.level) = (int)level;
    return true;
}

static unsigned long long parse_page_sizes(const char *text)
{
    unsigned long long sizes = 0;

    for (long long size; (size = pmm_take_size(&text)) > 0; text = pmm_skip_blanks(text))
        if ((size & (size - 1)) == 0)
            sizes |= (unsigned long long)size;
    return sizes;
}

static void note_field(struct pal_record *record, const struct field *field)
{
    long long number = pmm_number(field->value, 10);
    char words[64];

    if (pmm_key_is(field, "Size")) {
        record->cache.size = number;
    } else if (pmm_key_is(field, "Line size")) {
        record->cache.line_size = number;
    } else if (pmm_key_is(field, "Associativity")) {
        record->cache.ways = record->tlb.ways = number == 0 ? ALL_WAYS : number;
    } else if (pmm_key_is(field, "Attributes")) {
        pmm_copy_value(field, words, sizeof words);
        record->cache.write_policy = pmm_write_policy_named(words);
    } else if (pmm_key_is(field, "Hash sets")) {
        record->sets = number;
    } else if (pmm_key_is(field, "Number of entries")) {
        record->tlb.entries = number;
    } else if (pmm_key_is(field, "Supported page sizes")) {
        record->tlb.page_sizes = parse_page_sizes(field->value);
    }
}

static void add_record(struct core *core, struct pal_record record)
{
    if (record.sets == 1)
        record.tlb.ways = ALL_WAYS;
    pmm_add_cache(core, PAPIMEM_FROM_FIRMWARE, record.cache);
    pmm_add_tlb(core, PAPIMEM_FROM_FIRMWARE, record.tlb);
}

void pmm_add_pal_records(const char *text, struct core *core)
{
    struct pal_record record = {0};
    struct field field;

    while (pmm_next_field(&text, &field)) {
        struct pal_record finished = record;
        if (parse_title(field.key, &record))
            add_record(core, finished);
        else
            note_field(&record, &field);
    }
    add_record(core, record);
}
