/* The CPU families that discovery knows, and those of them that need only a few lines. */
#include <string.h>

#include "common/text.h"
#include "substrate/cpu/decoders.h"
#include "substrate/hardware/discovery.h"

static bool take_vendor(struct discovery *discovery, const char *key)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    return pmm_field_text(pmm_cpuinfo(discovery), key, summary->vendor_string, sizeof summary->vendor_string);
}

static bool take_model(struct discovery *discovery, const char *key)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    return pmm_field_text(pmm_cpuinfo(discovery), key, summary->model_string, sizeof summary->model_string);
}

/* POWER and RISC-V tell each process the boot CPU's caches: the line size in the low half, the ways in the high. */
static void add_auxiliary_caches(const struct discovery *discovery, struct core *core)
{
    static const int places[][2] = {{1, INSTRUCTION}, {1, DATA}, {2, UNIFIED}, {3, UNIFIED}};
    const long long *facts = &discovery->source->facts[FACT_FIRST_CACHE];

    for (size_t i = 0; i < ROWS(places); i++, facts += 2) {
        long long ways = facts[1] >> 16 & 0xffff;
        if (facts[0] > 0)
            pmm_add_cache(core, PAPIMEM_FROM_SYSTEM,
                          (struct cache_facts){.level = places[i][0],
                                               .type = places[i][1],
                                               .size = facts[0],
                                               .ways = ways == 0xffff ? ALL_WAYS : ways,
                                               .line_size = facts[1] & 0xffff});
    }
}

static bool recognize_power(struct discovery *discovery)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    const char *cpuinfo = pmm_cpuinfo(discovery);
    const char *version = strstr(cpuinfo, "(pvr ");

    if (version)
        discovery->power_version = (unsigned)pmm_number(version + strlen("(pvr "), 16) & 0xffff;
    else if (*cpuinfo ? !pmm_has_field(cpuinfo, "timebase") : !pmm_tree_is_of_power(discovery))
        return false;
    take_model(discovery, "cpu");
    summary->model_string[strcspn(summary->model_string, ",")] = '\0';
    pmm_identify_power(discovery->power_version, summary);
    summary->cpuid_stepping = pmm_cpuinfo_figure(discovery, "revision");
    summary->revision = (float)summary->cpuid_stepping;
    summary->virtualized = strstr(cpuinfo, ": pSeries") != NULL;
    if (discovery->machine->scope == EVERY_CPU)
        pmm_read_thread_groups(discovery);
    return true;
}

/* A partition may be shown its first level alone. One that is shown more is shown all, and some blades have no L3. */
static void describe_power(struct discovery *discovery, int cpu, struct core *core)
{
    (void)cpu;
    if (!discovery->has_common) {
        discovery->has_common = true;
        pmm_add_first_tree_node(discovery, core, pmm_power_tlb_level(discovery->power_version), &discovery->common);
        add_auxiliary_caches(discovery, &discovery->common);
    }
    pmm_merge_core(core, &discovery->common);

    int last_level = pmm_last_cache_level(core);
    pmm_describe_power(discovery->power_version, core, last_level > 1 ? last_level : MAX_LEVEL);
}

static bool has_sparc_files(const struct discovery *discovery)
{
    struct folder folder;

    pmm_enter_numbered(&discovery->cpus, "cpu", discovery->reference_cpu, "", &folder);
    bool found = pmm_read_figure(&folder, "l1_dcache_size") >= 0;
    pmm_leave(&folder);
    return found;
}

static bool recognize_sparc(struct discovery *discovery)
{
    const char *cpuinfo = pmm_cpuinfo(discovery);
    const char *tick = strstr(cpuinfo, "ClkTck");
    struct field clock;
    char type[8] = "";

    pmm_field_text(cpuinfo, "type", type, sizeof type);
    pmm_field_text(cpuinfo, "cpu", discovery->sparc_name, sizeof discovery->sparc_name);
    if (strncmp(type, "sun4", 4) != 0 && !strstr(discovery->sparc_name, "Sparc") && !has_sparc_files(discovery))
        return false;
    pmm_identify_sparc(discovery->sparc_name, &discovery->machine->summary);
    if (tick && pmm_next_field(&tick, &clock))
        discovery->machine->summary.cpu_max_mhz = (int)(pmm_number(clock.value, 16) / 1000000 % 1000000);
    return true;
}

/* What the kernel substitutes for properties that firmware lacks is the geometry of an UltraSPARC II. */
static bool has_only_defaults(const struct core *core)
{
    return core->cache_count == 3 && core->caches[0].size == 16 << 10 && core->caches[0].line_size == 32 &&
           core->caches[1].size == 16 << 10 && core->caches[2].size == 4 << 20;
}

static void describe_sparc(struct discovery *discovery, int cpu, struct core *core)
{
    static const struct {
        char size[16], line_size[24];
        int level, type;
    } files[] = {
        {"l1_dcache_size", "l1_dcache_line_size", 1, DATA},
        {"l1_icache_size", "l1_icache_line_size", 1, INSTRUCTION},
        {"l2_cache_size", "l2_cache_line_size", 2, UNIFIED},
    };
    struct folder folder;

    pmm_enter_numbered(&discovery->cpus, "cpu", cpu, "", &folder);
    for (size_t i = 0; i < ROWS(files); i++) {
        struct cache_facts cache = {
            CACHE(files[i].level, files[i].type, 0, 0, pmm_read_figure(&folder, files[i].line_size))};
        cache.size = pmm_read_figure(&folder, files[i].size);
        if (cache.size > 0)
            pmm_add_cache(core, PAPIMEM_FROM_SYSFS, cache);
    }
    pmm_leave(&folder);
    if (has_only_defaults(core) && discovery->sparc_name[0]) {
        struct core design = {0};
        pmm_describe_sparc(discovery->sparc_name, &design);
        if (design.caches[0].size != core->caches[0].size || design.caches[0].line_size != core->caches[0].line_size)
            *core = (struct core){0};
    }
    pmm_describe_sparc(discovery->sparc_name, core);
}

static bool recognize_ia64(struct discovery *discovery)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    struct folder firmware;
    bool has_firmware = pmm_enter(&discovery->source->root, "proc/pal", &firmware);

    pmm_leave(&firmware);
    if (!has_firmware && !strstr(pmm_cpuinfo(discovery), ": IA-64"))
        return false;
    take_vendor(discovery, "vendor");
    if (!take_model(discovery, "model name"))
        take_model(discovery, "arch");
    summary->vendor = PAPI_VENDOR_INTEL;
    summary->cpuid_family = pmm_cpuinfo_figure(discovery, "family");
    summary->cpuid_model = summary->model = pmm_cpuinfo_figure(discovery, "model");
    summary->cpuid_stepping = pmm_cpuinfo_figure(discovery, "revision");
    summary->revision = (float)summary->cpuid_stepping;
    return true;
}

static void describe_ia64(struct discovery *discovery, int cpu, struct core *core)
{
    static const char files[][12] = {"cache_info", "vm_info"};
    struct folder folder;

    pmm_enter_numbered(&discovery->source->root, "proc/pal/cpu", cpu < 0 ? 0 : cpu, "", &folder);
    for (size_t i = 0; i < ROWS(files); i++) {
        struct contents records;
        pmm_read(&folder, files[i], SHORT_TEXT, &records);
        pmm_add_pal_records(records.bytes, core);
        pmm_release(&records);
    }
    pmm_leave(&folder);
}

static bool recognize_s390(struct discovery *discovery)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    const char *cpuinfo = pmm_cpuinfo(discovery);
    const char *machine_type = strstr(cpuinfo, "machine = ");

    if (!strstr(cpuinfo, "IBM/S390"))
        return false;
    take_vendor(discovery, "vendor_id");
    summary->vendor = PAPI_VENDOR_IBM;
    if (machine_type)
        pmm_copy_text(summary->model_string, sizeof "2964", machine_type + strlen("machine = "));
    summary->virtualized = strstr(cpuinfo, "version = FF") != NULL;
    pmm_add_s390_caches(cpuinfo, &discovery->common);
    return true;
}

static void describe_s390(struct discovery *discovery, int cpu, struct core *core)
{
    (void)cpu;
    pmm_merge_core(core, &discovery->common);
}

static bool recognize_riscv(struct discovery *discovery)
{
    if (!pmm_has_field(pmm_cpuinfo(discovery), "hart"))
        return false;
    take_vendor(discovery, "mvendorid");
    if (!take_model(discovery, "uarch"))
        take_model(discovery, "isa");
    return true;
}

static void describe_riscv(struct discovery *discovery, int cpu, struct core *core)
{
    pmm_add_tree_node_of_cpu(discovery, cpu, core);
    add_auxiliary_caches(discovery, core);
}

static bool recognize_loongarch(struct discovery *discovery)
{
    if (!strstr(pmm_cpuinfo(discovery), "loongarch"))
        return false;
    take_vendor(discovery, "CPU Family");
    take_model(discovery, "Model Name");
    return true;
}

static bool recognize_any(struct discovery *discovery)
{
    take_vendor(discovery, "vendor_id");
    if (!take_model(discovery, "model name") && !take_model(discovery, "cpu model"))
        take_model(discovery, "cpu");
    return true;
}

/* With CPUID to go by, x86 comes first and reads no file. Without, arm64 does, for the same reason. */
static bool recognize_by_cpuid(struct discovery *discovery)
{
    return discovery->x86.count > 0 && pmm_recognize_x86(discovery);
}

static long long one_design(struct discovery *discovery, int cpu)
{
    (void)cpu;
    return !discovery->x86.hybrid;
}

static const struct family families[] = {
    {"x86", recognize_by_cpuid, pmm_describe_x86_cpu, one_design},
    {"arm", pmm_recognize_arm, pmm_describe_arm_cpu, pmm_arm_design},
    {"x86", pmm_recognize_x86, NULL, one_design},
    {"power", recognize_power, describe_power, one_design},
    {"s390", recognize_s390, describe_s390, one_design},
    {"riscv", recognize_riscv, describe_riscv, NULL},
    {"loongarch", recognize_loongarch, NULL, one_design},
    {"sparc", recognize_sparc, describe_sparc, NULL},
    {"ia64", recognize_ia64, describe_ia64, NULL},
    {"", recognize_any, pmm_add_tree_node_of_cpu, NULL},
};

const struct family *pmm_recognize_family(struct discovery *discovery)
{
    const struct family *family = families;

    while (!family->recognize(discovery))
        family++;
    return family;
}
