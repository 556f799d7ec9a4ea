/* The order of discovery, and what belongs to no one family: which CPUs there are, and the clock. */
#include "substrate/hardware/discovery.h"

#include <stdlib.h>

const char *pmm_cpuinfo(struct discovery *discovery)
{
    /* The kernel writes the text as it is read, at some 20 microseconds a CPU. */
    bool start_will_do = discovery->x86.count > 0 && pmm_next_cpu(&discovery->online, 0) >= 0;

    if (!discovery->has_read_cpuinfo)
        pmm_read(&discovery->source->root, "proc/cpuinfo", start_will_do ? START_OF_TEXT : LONG_TEXT,
                 &discovery->cpuinfo);
    discovery->has_read_cpuinfo = true;
    return discovery->cpuinfo.bytes;
}

static int as_figure(long long number)
{
    return number > 0 && number <= INT_MAX ? (int)number : 0;
}

int pmm_cpuinfo_figure(struct discovery *discovery, const char *key)
{
    return as_figure(pmm_field_number(pmm_cpuinfo(discovery), key, 10));
}

static void find_cpus_in_folders(struct discovery *discovery)
{
    pmm_list_numbered(&discovery->cpus, "cpu", &discovery->online);
    FOR_EACH_CPU (cpu, &discovery->online) {
        struct folder folder;
        pmm_enter_numbered(&discovery->cpus, "cpu", cpu, "", &folder);
        if (pmm_read_figure(&folder, "online") == 0)
            pmm_exclude_cpu(&discovery->online, cpu);
        pmm_leave(&folder);
    }
}

/* "processor : 3", s390's "processor 3: ...", or SPARC's "CPU3: online". */
static void find_cpus_in_cpuinfo(struct discovery *discovery)
{
    const char *text = pmm_cpuinfo(discovery);
    struct field field;

    while (pmm_next_field(&text, &field)) {
        const char *number = field.key;
        if (pmm_key_is(&field, "processor"))
            number = field.value;
        else if (!pmm_take_word(&number, "processor ") && !(pmm_take_word(&number, "CPU") && *field.value == 'o'))
            continue;
        pmm_include_cpu(&discovery->online, pmm_number(number, 10));
    }
}

static void find_online_cpus(struct discovery *discovery)
{
    pmm_read_cpus(&discovery->cpus, "online", NULL, &discovery->online);
    if (pmm_next_cpu(&discovery->online, 0) < 0)
        find_cpus_in_folders(discovery);
    if (pmm_next_cpu(&discovery->online, 0) < 0)
        find_cpus_in_cpuinfo(discovery);
}

static bool has_folder(const struct discovery *discovery, int cpu, const char *suffix)
{
    struct folder folder;
    bool found = pmm_enter_numbered(&discovery->cpus, "cpu", cpu, suffix, &folder);

    pmm_leave(&folder);
    return found;
}

/* A tree without `online` files shows an offline CPU only by what its folder lacks. */
static int choose_reference_cpu(const struct discovery *discovery)
{
    if (pmm_has_cpu(&discovery->online, discovery->source->reference_cpu))
        return discovery->source->reference_cpu;
    FOR_EACH_CPU (cpu, &discovery->online)
        if (has_folder(discovery, cpu, "/cache") || has_folder(discovery, cpu, "/topology"))
            return cpu;
    return pmm_next_cpu(&discovery->online, 0);
}

static int firmware_mhz(struct discovery *discovery)
{
    struct folder folder;

    pmm_enter_numbered(&discovery->cpus, "cpu", discovery->reference_cpu, "/acpi_cppc", &folder);
    int mhz = as_figure(pmm_read_figure(&folder, "nominal_freq"));
    pmm_leave(&folder);
    return mhz ? mhz : pmm_tree_mhz(discovery, discovery->reference_cpu);
}

static int nominal_mhz(struct discovery *discovery)
{
    static const char keys[][16] = {"cpu MHz", "cpu MHz static", "clock"};
    int mhz = discovery->x86.count ? 0 : firmware_mhz(discovery);

    /* A family that needed no cpuinfo to be recognized, other than x86, has no clock in it. */
    for (size_t i = 0; i < ROWS(keys) && !mhz && (discovery->has_read_cpuinfo || discovery->x86.count); i++)
        mhz = pmm_cpuinfo_figure(discovery, keys[i]);
    return mhz;
}

static void discover_clock(struct discovery *discovery)
{
    PAPI_hw_info_t *summary = &discovery->machine->summary;
    struct folder scaling;

    pmm_enter_numbered(&discovery->cpus, "cpu", discovery->reference_cpu, "/cpufreq", &scaling);
    int highest = as_figure(pmm_read_figure(&scaling, "cpuinfo_max_freq") / 1000);
    if (highest) {
        summary->cpu_max_mhz = highest;
        summary->cpu_min_mhz = as_figure(pmm_read_figure(&scaling, "cpuinfo_min_freq") / 1000);
    } else if (!summary->cpu_max_mhz) {
        summary->cpu_max_mhz = nominal_mhz(discovery);
    }
    pmm_leave(&scaling);
}

void pmm_discover(struct source *source, struct machine *machine)
{
    struct discovery discovery = {.source = source, .machine = machine};

    pmm_enter(&source->root, CPU_FOLDER, &discovery.cpus);
    find_online_cpus(&discovery);
    discovery.reference_cpu = choose_reference_cpu(&discovery);
    pmm_sample_cpuid(&discovery);
    discovery.family = pmm_recognize_family(&discovery);
    machine->hierarchy.architecture = discovery.family->architecture;

    pmm_discover_cpus(&discovery);
    pmm_discover_topology(&discovery);
    pmm_regroup_by_id(&discovery);
    pmm_discover_memory(&discovery);
    discover_clock(&discovery);

    pmm_leave(&discovery.cpus);
    pmm_release(&discovery.cpuinfo);
    free(discovery.x86.others);
    free(discovery.arm_ids);
    free(discovery.tree_nodes);
}
