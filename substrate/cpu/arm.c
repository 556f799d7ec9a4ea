/* ARM cores. The table has only what the core's design fixes: the chip's maker chooses the rest. */
#include <stdio.h>

#include "common/text.h"
#include "substrate/cpu/decoders.h"

#define PART(implementer, number) ((implementer) << 12 | (number))

#define LEVEL_1(data_kib, data_ways, instruction_kib, instruction_ways, line) \
    {CACHE(1, DATA, data_kib, data_ways, line)},                              \
    {                                                                         \
        CACHE(1, INSTRUCTION, instruction_kib, instruction_ways, line)        \
    }
#define MICRO_TLBS(data, instruction, ways)    \
    {TLB(1, DATA, data, ways)},                \
    {                                          \
        TLB(1, INSTRUCTION, instruction, ways) \
    }

/* Part numbers are those of util-linux's lscpu and of Linux's cputype.h. */
static const struct {
    uint32_t part;
    struct core_design design;
} cores[] = {
    /* Arm's technical reference manuals, as pytorch/cpuinfo quotes them in src/arm/cache.c and tlb.c. */
    {PART(0x41, 0xc05), {"Cortex-A5", .tlbs = {MICRO_TLBS(10, 10, 0), {TLB(2, UNIFIED, 128, 2)}}}},
    {PART(0x41, 0xc07),
     {"Cortex-A7",
      {{CACHE(1, DATA, 0, 4, 64)}, {CACHE(1, INSTRUCTION, 0, 2, 32)}},
      {MICRO_TLBS(10, 10, ALL_WAYS), {TLB(2, UNIFIED, 256, 2)}}}},
    {PART(0x41, 0xc08), {"Cortex-A8", .tlbs = {MICRO_TLBS(32, 32, ALL_WAYS)}}},
    {PART(0x41, 0xc09), {"Cortex-A9", .tlbs = {MICRO_TLBS(32, 0, 0), {TLB(2, UNIFIED, 0, 2)}}}},
    {PART(0x41, 0xc0e), {"Cortex-A17", .tlbs = {MICRO_TLBS(32, 0, ALL_WAYS), {TLB(2, UNIFIED, 1024, 4)}}}},
    {PART(0x41, 0xc0f),
     {"Cortex-A15",
      {LEVEL_1(32, 2, 32, 2, 64)},
      {{TLB(1, DATA, 32, ALL_WAYS), .accesses = PAPIMEM_LOADS_ONLY},
       {TLB(1, DATA, 32, ALL_WAYS), .accesses = PAPIMEM_STORES_ONLY},
       {TLB(1, INSTRUCTION, 32, ALL_WAYS)},
       {TLB(2, UNIFIED, 512, 4)}}}},
    {PART(0x41, 0xd03),
     {"Cortex-A53", {LEVEL_1(0, 4, 0, 2, 64)}, {MICRO_TLBS(10, 10, ALL_WAYS), {TLB(2, UNIFIED, 512, 4)}}}},
    {PART(0x41, 0xd04), {"Cortex-A35", .tlbs = {MICRO_TLBS(10, 10, 0), {TLB(2, UNIFIED, 512, 2)}}}},
    {PART(0x41, 0xd07),
     {"Cortex-A57", {LEVEL_1(32, 2, 48, 3, 64)}, {MICRO_TLBS(32, 48, ALL_WAYS), {TLB(2, UNIFIED, 1024, 4)}}}},
    {PART(0x41, 0xd08),
     {"Cortex-A72", {LEVEL_1(32, 2, 48, 3, 64)}, {MICRO_TLBS(0, 48, ALL_WAYS), {TLB(2, UNIFIED, 1024, 4)}}}},
    {PART(0x41, 0xd0b),
     {"Cortex-A76", {LEVEL_1(64, 4, 64, 4, 64)}, {MICRO_TLBS(48, 48, ALL_WAYS), {TLB(2, UNIFIED, 1280, 5)}}}},
    {PART(0x41, 0xd40), {"Neoverse-V1", .caches = {LEVEL_1(64, 4, 64, 4, 64)}}},
    {PART(0x41, 0xd49), {"Neoverse-N2", .caches = {LEVEL_1(64, 4, 64, 4, 64)}}},
    /* Caches as above; TLBs from Arm's Hot Chips 31 talk. */
    {PART(0x41, 0xd0c),
     {"Neoverse-N1", {LEVEL_1(64, 4, 64, 4, 64)}, {MICRO_TLBS(48, 48, ALL_WAYS), {TLB(2, UNIFIED, 1280, 5)}}}},
    /* Caches as above; TLBs from PAPI 7 alone. */
    {PART(0x41, 0xd4f),
     {"Neoverse-V2", {LEVEL_1(64, 4, 64, 4, 64)}, {MICRO_TLBS(48, 48, ALL_WAYS), {TLB(2, UNIFIED, 2048, 8)}}}},
    /* PAPI 7 alone. */
    {PART(0x46, 0x001),
     {"A64FX",
      {LEVEL_1(64, 4, 64, 4, 256), {CACHE(2, UNIFIED, 8192, 16, 256)}},
      {MICRO_TLBS(16, 16, ALL_WAYS), {TLB(2, DATA, 1024, 4)}, {TLB(2, INSTRUCTION, 1024, 4)}}}},
    /* WikiChip, "Vulcan". */
    {PART(0x43, 0x0af),
     {"ThunderX2", {LEVEL_1(32, 8, 32, 8, 0), {CACHE(2, UNIFIED, 256, 8, 0)}}, {{TLB(2, UNIFIED, 2048, 0)}}}},
    /* Reports of Ampere's product brief. */
    {PART(0xc0, 0xac3), {"AmpereOne", .caches = {LEVEL_1(64, 0, 16, 4, 0), {CACHE(2, UNIFIED, 2048, 0, 0)}}}},
};

/* Parts that are a core of the table under another number. */
static const uint32_t aliases[][2] = {{PART(0x42, 0x516), PART(0x43, 0x0af)}, {PART(0xc0, 0xac4), PART(0xc0, 0xac3)}};

/* Parts of which only the name is known here. */
static const struct {
    uint32_t part;
    char name[20];
} names[] = {
    {PART(0x41, 0xd05), "Cortex-A55"},      {PART(0x41, 0xd09), "Cortex-A73"},
    {PART(0x41, 0xd0a), "Cortex-A75"},      {PART(0x41, 0xd0d), "Cortex-A77"},
    {PART(0x41, 0xd41), "Cortex-A78"},      {PART(0x41, 0xd44), "Cortex-X1"},
    {PART(0x41, 0xd46), "Cortex-A510"},     {PART(0x41, 0xd47), "Cortex-A710"},
    {PART(0x41, 0xd48), "Cortex-X2"},       {PART(0x41, 0xd4d), "Cortex-A715"},
    {PART(0x41, 0xd4e), "Cortex-X3"},       {PART(0x41, 0xd81), "Cortex-A720"},
    {PART(0x41, 0xd82), "Cortex-X4"},       {PART(0x41, 0xd84), "Neoverse-V3"},
    {PART(0x41, 0xd85), "Cortex-X925"},     {PART(0x41, 0xd87), "Cortex-A725"},
    {PART(0x41, 0xd8e), "Neoverse-N3"},     {PART(0x48, 0xd01), "Kunpeng-920"},
    {PART(0x4e, 0x004), "Carmel"},          {PART(0x4e, 0x010), "Olympus"},
    {PART(0x50, 0x000), "X-Gene"},          {PART(0x51, 0xc00), "Falkor"},
    {PART(0x43, 0x0a1), "ThunderX"},        {PART(0x6d, 0xd49), "Azure-Cobalt-100"},
    {PART(0x61, 0x022), "Icestorm-M1"},     {PART(0x61, 0x023), "Firestorm-M1"},
    {PART(0x61, 0x024), "Icestorm-M1-Pro"}, {PART(0x61, 0x025), "Firestorm-M1-Pro"},
    {PART(0x61, 0x028), "Icestorm-M1-Max"}, {PART(0x61, 0x029), "Firestorm-M1-Max"},
    {PART(0x61, 0x032), "Blizzard-M2"},     {PART(0x61, 0x033), "Avalanche-M2"},
    {PART(0x61, 0x034), "Blizzard-M2-Pro"}, {PART(0x61, 0x035), "Avalanche-M2-Pro"},
    {PART(0x61, 0x038), "Blizzard-M2-Max"}, {PART(0x61, 0x039), "Avalanche-M2-Max"},
    {PART(0x61, 0x042), "Sawtooth-M3"},     {PART(0x61, 0x043), "Everest-M3"},
    {PART(0x61, 0x044), "Sawtooth-M3-Pro"}, {PART(0x61, 0x045), "Everest-M3-Pro"},
    {PART(0x61, 0x048), "Sawtooth-M3-Max"}, {PART(0x61, 0x049), "Everest-M3-Max"},
    {PART(0x61, 0x052), "M4-efficiency"},   {PART(0x61, 0x053), "M4-performance"},
};

/* PAPI's spellings. */
static const struct {
    int code;
    char name[16];
} implementers[] = {
    {PAPI_VENDOR_ARM_ARM, "ARM_ARM"},
    {PAPI_VENDOR_ARM_BROADCOM, "ARM_BROADCOM"},
    {PAPI_VENDOR_ARM_CAVIUM, "ARM_CAVIUM"},
    {PAPI_VENDOR_ARM_FUJITSU, "ARM_FUJITSU"},
    {PAPI_VENDOR_ARM_HISILICON, "ARM_HISILICON"},
    {PAPI_VENDOR_ARM_APM, "ARM_APM"},
    {PAPI_VENDOR_ARM_QUALCOMM, "ARM_QUALCOMM"},
};

static uint32_t part_of(uint32_t midr)
{
    return PART(midr >> 24, midr >> 4 & 0xfff);
}

static const struct core_design *find_design(uint32_t part)
{
    for (size_t i = 0; i < ROWS(aliases); i++)
        if (aliases[i][0] == part)
            part = aliases[i][1];
    for (size_t i = 0; i < ROWS(cores); i++)
        if (cores[i].part == part)
            return &cores[i].design;
    return NULL;
}

static void name_part(uint32_t part, char *name, size_t size)
{
    const struct core_design *design = find_design(part);
    const char *known = design ? design->name : NULL;

    for (size_t i = 0; i < ROWS(names); i++)
        if (names[i].part == part)
            known = names[i].name;
    if (known)
        pmm_copy_text(name, size, known);
    else if (part)
        snprintf(name, size, "implementer 0x%02x part 0x%03x", (unsigned)(part >> 12), (unsigned)(part & 0xfff));
}

void pmm_identify_arm(uint32_t midr, PAPI_hw_info_t *summary)
{
    const char *vendor = "ARM";

    summary->vendor = PAPI_VENDOR_ARM;
    for (size_t i = 0; i < ROWS(implementers); i++) {
        if (implementers[i].code == (int)(midr >> 24)) {
            summary->vendor = implementers[i].code;
            vendor = implementers[i].name;
        }
    }
    pmm_copy_text(summary->vendor_string, sizeof summary->vendor_string, vendor);
    name_part(part_of(midr), summary->model_string, sizeof summary->model_string);
    /* Where PAPI puts them: the revision is also the model, and the variant is the stepping. */
    summary->model = (int)(midr & 0xf);
    summary->revision = (float)summary->model;
    summary->cpuid_model = (int)(midr >> 4 & 0xfff);
    summary->cpuid_stepping = (int)(midr >> 20 & 0xf);
}

void pmm_describe_arm(uint32_t midr, struct core *core)
{
    const struct core_design *design = find_design(part_of(midr));

    name_part(part_of(midr), core->name, sizeof core->name);
    if (design)
        pmm_add_design(core, design, MAX_LEVEL);
}

/* The register has the least line of all caches on all cores, so it counts for the first level alone. */
void pmm_add_arm_cache_type(uint64_t ctr_el0, struct core *core)
{
    pmm_add_cache(core, PAPIMEM_FROM_CPUID, (struct cache_facts){CACHE(1, DATA, 0, 0, 4 << (ctr_el0 >> 16 & 0xf))});
    pmm_add_cache(core, PAPIMEM_FROM_CPUID, (struct cache_facts){CACHE(1, INSTRUCTION, 0, 0, 4 << (ctr_el0 & 0xf))});
}

/* Old kernels list every CPU first and then one ID for all, so an ID counts for each CPU since the previous one. */
void pmm_parse_arm_cpuinfo(const char *text, uint32_t *midrs, size_t count)
{
    struct field field;
    size_t first_waiting = 0;
    size_t end_of_waiting = 1;
    uint32_t midr = 0;

    while (pmm_next_field(&text, &field)) {
        long long decimal = pmm_number(field.value, 10);
        uint32_t hex = (uint32_t)pmm_number(field.value, 16);

        if (pmm_key_is(&field, "processor") && decimal >= 0 && decimal < (long long)count)
            end_of_waiting = (size_t)decimal + 1;
        if (pmm_key_is(&field, "CPU implementer"))
            midr = hex << 24;
        if (pmm_key_is(&field, "CPU variant"))
            midr |= (hex & 0xf) << 20;
        if (pmm_key_is(&field, "CPU part"))
            midr |= (hex & 0xfff) << 4;
        if (pmm_key_is(&field, "CPU revision"))
            for (; first_waiting < end_of_waiting && first_waiting < count; first_waiting++)
                midrs[first_waiting] = midr | ((uint32_t)decimal & 0xf);
    }
}
