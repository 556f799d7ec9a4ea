/* POWER and PowerPC cores. ERATs are listed as the first level of TLBs. Versions are those of Linux's asm/reg.h. */
#include "common/text.h"
#include "substrate/cpu/decoders.h"

#define LEVEL_1(data_kib, data_ways, instruction_kib, instruction_ways) \
    {CACHE(1, DATA, data_kib, data_ways, 128)},                         \
    {                                                                   \
        CACHE(1, INSTRUCTION, instruction_kib, instruction_ways, 128)   \
    }
#define OUTER(level, kib, ways)               \
    {                                         \
        CACHE(level, UNIFIED, kib, ways, 128) \
    }
#define ERATS(data, instruction)                   \
    {TLB(1, DATA, data, ALL_WAYS)},                \
    {                                              \
        TLB(1, INSTRUCTION, instruction, ALL_WAYS) \
    }
#define A2_PAGES (PAGES_KIB(4) | PAGES_KIB(64) | PAGES_MIB(1) | PAGES_MIB(16) | PAGES_GIB(1))

/* No cache or main TLB of the chips below has more. */
enum { MOST_WAYS = 20 };

static const struct power_chip {
    unsigned short versions[3];
    struct core_design design;
} chips[] = {
    /* PAPI 7 alone. */
    {{0x39, 0x3c, 0x45}, {"PPC970", {LEVEL_1(32, 2, 64, 1), OUTER(2, 512, 8)}, {{TLB(2, UNIFIED, 1024, 4)}}}},
    {{0x44}, {"PPC970MP", {LEVEL_1(32, 2, 64, 1), OUTER(2, 0, 8)}, {{TLB(2, UNIFIED, 1024, 4)}}}},
    {{0x3a},
     {"POWER5",
      {LEVEL_1(32, 4, 64, 2), OUTER(2, 1920, 10), {CACHE(3, UNIFIED, 36864, 12, 256)}},
      {{TLB(2, UNIFIED, 1024, 4)}}}},
    {{0x3b},
     {"POWER5+",
      {LEVEL_1(32, 4, 64, 2), OUTER(2, 1920, 10), {CACHE(3, UNIFIED, 36864, 12, 256)}},
      {{TLB(2, UNIFIED, 0, 4)}}}},
    {{0x3e},
     {"POWER6",
      {LEVEL_1(64, 8, 64, 4), OUTER(2, 4096, 8), OUTER(3, 32768, 16)},
      {{TLB(1, DATA, 128, ALL_WAYS)}, {TLB(1, INSTRUCTION, 128, 2)}}}},
    {{0x80},
     {"POWER10",
      {LEVEL_1(32, 8, 48, 6), OUTER(2, 1024, 8), OUTER(3, 4096, 16)},
      {ERATS(64, 64), {TLB(2, UNIFIED, 4096, 4)}}}},
    /* IBM's Redbooks and recorded machines; TLBs from Linux's mmu-hash.h; ERATs from IBM's tuning guide for POWER7,
     * and from PAPI 7 alone for the later two. */
    {{0x3f},
     {"POWER7",
      {LEVEL_1(32, 8, 32, 4), OUTER(2, 256, 8), OUTER(3, 4096, 8)},
      {{TLB(1, DATA, 64, ALL_WAYS)}, {TLB(1, INSTRUCTION, 64, 2)}, {TLB(2, UNIFIED, 512, 4)}}}},
    {{0x4a},
     {"POWER7+",
      {LEVEL_1(32, 8, 32, 4), OUTER(2, 256, 8), OUTER(3, 0, 8)},
      {{TLB(1, DATA, 64, ALL_WAYS)}, {TLB(1, INSTRUCTION, 64, 2)}, {TLB(2, UNIFIED, 512, 4)}}}},
    {{0x4b, 0x4c, 0x4d},
     {"POWER8",
      {LEVEL_1(64, 8, 32, 8), OUTER(2, 512, 8), OUTER(3, 8192, 8)},
      {ERATS(48, 72), {TLB(2, UNIFIED, 2048, 4)}}}},
    {{0x4e},
     {"POWER9",
      {LEVEL_1(32, 8, 32, 8), OUTER(2, 512, 8), OUTER(3, 10240, 20)},
      {ERATS(64, 64), {TLB(2, UNIFIED, 1024, 4)}}}},
    /* Taken to have the core of POWER10. */
    {{0x82},
     {"POWER11",
      {LEVEL_1(32, 8, 48, 6), OUTER(2, 1024, 8), OUTER(3, 4096, 16)},
      {ERATS(64, 64), {TLB(2, UNIFIED, 4096, 4)}}}},
    /* L1 and page sizes from IBM's A2 User's Manual, L2 from hwloc's topology-bgq.c, and the rest from the
     * Blue Gene/Q driver's fw_mmu.c and A2_core.h. */
    {{POWER_VERSION_A2},
     {"A2",
      {{CACHE(1, DATA, 16, 8, 64)}, {CACHE(1, INSTRUCTION, 16, 4, 64)}, OUTER(2, 32768, 16)},
      {{TLB(1, DATA, 32, 0), .page_sizes = A2_PAGES},
       {TLB(1, INSTRUCTION, 16, 0), .page_sizes = A2_PAGES},
       {TLB(2, UNIFIED, 512, 4), .page_sizes = A2_PAGES}}}},
};

static const struct core_design *find_design(unsigned version)
{
    for (size_t i = 0; i < ROWS(chips) && version; i++)
        for (size_t j = 0; j < ROWS(chips[i].versions); j++)
            if (chips[i].versions[j] == version)
                return &chips[i].design;
    return NULL;
}

int pmm_power_tlb_level(unsigned version)
{
    return find_design(version) ? 2 : 1;
}

void pmm_identify_power(unsigned version, PAPI_hw_info_t *summary)
{
    const struct core_design *design = find_design(version);
    /* Freescale numbers its cores from 0x8000. */
    bool freescale = !design && (version & 0xff00) == 0x8000;

    summary->vendor = freescale ? PAPI_VENDOR_FREESCALE : PAPI_VENDOR_IBM;
    pmm_copy_text(summary->vendor_string, sizeof summary->vendor_string, freescale ? "Freescale" : "IBM");
    summary->model = summary->cpuid_model = (int)version;
    if (design)
        pmm_copy_text(summary->model_string, sizeof summary->model_string, design->name);
}

/* OPAL stores the ways where the sets belong (open-power/hostboot issue 154), and PowerVM gives an L3 one set. */
static void forget_false_ways(struct core *core)
{
    for (size_t i = 0; i < core->cache_count; i++) {
        if (core->caches[i].ways > MOST_WAYS) {
            core->caches[i].ways = PAPIMEM_UNKNOWN;
            core->caches[i].ways_source = PAPIMEM_FROM_NOWHERE;
        }
    }
    for (size_t i = 0; i < core->tlb_count; i++) {
        if (core->tlbs[i].level == 2 && core->tlbs[i].ways > MOST_WAYS) {
            core->tlbs[i].ways = PAPIMEM_UNKNOWN;
            core->tlbs[i].ways_source = PAPIMEM_FROM_NOWHERE;
        }
    }
}

void pmm_describe_power(unsigned version, struct core *core, int last_level)
{
    const struct core_design *design = find_design(version);

    if (design) {
        forget_false_ways(core);
        pmm_add_design(core, design, last_level);
    }
}
