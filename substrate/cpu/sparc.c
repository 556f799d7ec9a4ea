/* SPARC chips, for what neither firmware nor Linux says: all of it on sun4v, and the ways elsewhere. */
#include <string.h>

#include "common/text.h"
#include "substrate/cpu/decoders.h"

#define LEVEL_1(data_kib, data_ways, data_line, instruction_kib, instruction_ways, instruction_line) \
    {CACHE(1, DATA, data_kib, data_ways, data_line)},                                                \
    {                                                                                                \
        CACHE(1, INSTRUCTION, instruction_kib, instruction_ways, instruction_line)                   \
    }
#define TLBS(entries)                   \
    {TLB(1, DATA, entries, 0)},         \
    {                                   \
        TLB(1, INSTRUCTION, entries, 0) \
    }
#define NIAGARA_PAGES (PAGES_KIB(8) | PAGES_KIB(64) | PAGES_MIB(4) | PAGES_MIB(256))
#define NIAGARA_TLB(type, entries, policy)                                                    \
    {                                                                                         \
        TLB(1, type, entries, ALL_WAYS), .page_sizes = NIAGARA_PAGES, .replacement = (policy) \
    }

static const struct sparc_chip {
    char numerals[3][5]; /* what follows "UltraSPARC" or "SPARC" in the chip's names */
    struct core_design design;
} chips[] = {
    /* David S. Miller's collection of prtconf dumps. */
    {{"I", "II", "IIi"}, {"", {LEVEL_1(16, 1, 32, 16, 2, 32), {CACHE(2, UNIFIED, 0, 1, 64)}}, {TLBS(64)}}},
    {{"IIe"}, {"", {LEVEL_1(16, 1, 32, 16, 2, 32), {CACHE(2, UNIFIED, 256, 0, 64)}}, {TLBS(64)}}},
    {{"III"}, {"", {LEVEL_1(64, 4, 32, 32, 4, 32), {CACHE(2, UNIFIED, 8192, 1, 512)}}, {TLBS(16)}}},
    {{"IIIi"}, {"", {LEVEL_1(64, 4, 32, 32, 4, 32), {CACHE(2, UNIFIED, 1024, 4, 64)}}, {TLBS(16)}}},
    {{"IV+"},
     {"",
      {LEVEL_1(64, 4, 32, 64, 4, 64), {CACHE(2, UNIFIED, 2048, 4, 64)}, {CACHE(3, UNIFIED, 32768, 4, 64)}},
      {TLBS(16)}}},
    /* The same, with the TLBs that firmware leaves out from InformIT's table for the UltraSPARC III Cu. */
    {{"III+"},
     {"",
      {LEVEL_1(64, 4, 32, 32, 4, 32), {CACHE(2, UNIFIED, 8192, 2, 512)}},
      {{TLB(1, DATA, 16, ALL_WAYS)},
       {TLB(1, DATA, 512, 2)},
       {TLB(1, DATA, 512, 2)},
       {TLB(1, INSTRUCTION, 16, ALL_WAYS)},
       {TLB(1, INSTRUCTION, 128, 2)}}}},
    /* Clemson University's course notes; PAPI 7 agrees on the ways and the TLBs. */
    {{"T1"},
     {"",
      {{CACHE(1, DATA, 8, 4, 16), .write_policy = PAPIMEM_WRITE_THROUGH},
       {CACHE(1, INSTRUCTION, 16, 4, 32)},
       {CACHE(2, UNIFIED, 3072, 12, 64), .write_policy = PAPIMEM_WRITE_BACK}},
      {NIAGARA_TLB(DATA, 64, 0), NIAGARA_TLB(INSTRUCTION, 64, 0)}}},
    /* The machine descriptions in Miller's collection; policies from PAPI 7. */
    {{"T2", "T2+"},
     {"",
      {{CACHE(1, DATA, 8, 4, 16), .write_policy = PAPIMEM_WRITE_THROUGH, .replacement = PAPIMEM_LRU},
       {CACHE(1, INSTRUCTION, 16, 8, 32)},
       {CACHE(2, UNIFIED, 4096, 16, 64), .write_policy = PAPIMEM_WRITE_BACK, .replacement = PAPIMEM_PSEUDO_LRU}},
      {NIAGARA_TLB(DATA, 128, PAPIMEM_PSEUDO_LRU), NIAGARA_TLB(INSTRUCTION, 64, PAPIMEM_PSEUDO_LRU)}}},
    {{"T3"},
     {"",
      {LEVEL_1(8, 4, 16, 16, 8, 32), {CACHE(2, UNIFIED, 6144, 24, 64)}},
      {NIAGARA_TLB(DATA, 128, 0), NIAGARA_TLB(INSTRUCTION, 64, 0)}}},
    /* Summaries of the launch. */
    {{"T4"},
     {"", .caches = {LEVEL_1(16, 0, 0, 16, 0, 0), {CACHE(2, UNIFIED, 128, 0, 0)}, {CACHE(3, UNIFIED, 4096, 16, 0)}}}},
};

static const char *without_maker(const char *name)
{
    const char *comma = strchr(name, ',');
    return comma ? comma + 1 : name;
}

static const struct core_design *find_design(const char *name)
{
    name = without_maker(name);
    pmm_take_word(&name, "TI ");
    pmm_take_word(&name, "Ultra");
    if (!pmm_take_word(&name, "SPARC") || (*name != '-' && *name != ' '))
        return NULL;
    for (size_t i = 0; i < ROWS(chips); i++) {
        for (size_t j = 0; j < ROWS(chips[i].numerals) && chips[i].numerals[j][0]; j++) {
            size_t length = strlen(chips[i].numerals[j]);
            /* Letter case is all that tells IIi from III. */
            if (strncmp(name + 1, chips[i].numerals[j], length) == 0 && strchr(" ", name[1 + length]))
                return &chips[i].design;
        }
    }
    return NULL;
}

void pmm_identify_sparc(const char *name, PAPI_hw_info_t *summary)
{
    summary->vendor = PAPI_VENDOR_SUN;
    pmm_copy_text(summary->vendor_string, sizeof summary->vendor_string, strstr(name, "SPARC64") ? "Fujitsu" : "Sun");
    pmm_copy_text(summary->model_string, sizeof summary->model_string, without_maker(name));
}

void pmm_describe_sparc(const char *name, struct core *core)
{
    const struct core_design *design = find_design(name);

    pmm_copy_text(core->name, sizeof core->name, without_maker(name));
    if (design)
        pmm_add_design(core, design, MAX_LEVEL);
}
