/* What goes into a capture. Files are taken by name, so nothing that identifies the machine comes along. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "substrate/hardware/capture.h"
#include "substrate/hardware/discovery.h"

#define EACH_CPU CPU_FOLDER "/cpu[0-9]*"
#define TREE_PROPERTIES                                                                                         \
    "phandle ibm,phandle linux,phandle next-level-cache l2-cache cache-unified cache-level clock-frequency "    \
    "device_type reg cache-size cache-line-size cache-block-size cache-sets d-cache-size d-cache-line-size "    \
    "d-cache-block-size d-cache-sets i-cache-size i-cache-line-size i-cache-block-size i-cache-sets tlb-split " \
    "tlb-size tlb-sets d-tlb-size d-tlb-sets i-tlb-size i-tlb-sets ibm,thread-groups"

/* Beyond what discovery reads, this has what lscpu and hwloc need. */
static const struct rule {
    const char *folders;
    const char *files;
} rules[] = {
    {"proc", "meminfo"},
    {CPU_FOLDER, "online present possible kernel_max smt/active"},
    {EACH_CPU, "online cpu_capacity cpufreq/cpuinfo_max_freq cpufreq/cpuinfo_min_freq acpi_cppc/nominal_freq "
               "regs/identification/midr_el1 l1_dcache_size l1_dcache_line_size l1_icache_size l1_icache_line_size "
               "l2_cache_size l2_cache_line_size"},
    {EACH_CPU "/topology", "core_id physical_package_id thread_siblings thread_siblings_list core_siblings "
                           "core_siblings_list"},
    {EACH_CPU "/cache/index[0-9]*", "id level type size coherency_line_size ways_of_associativity number_of_sets "
                                    "physical_line_partition shared_cpu_list shared_cpu_map write_policy "
                                    "allocation_policy attributes"},
    {EACH_CPU "/of_node", TREE_PROPERTIES},
    {NODE_FOLDER, "online possible has_cpu"},
    {NODE_FOLDER "/node[0-9]*", "cpulist cpumap distance meminfo memory_side_cache/index1/size"},
    {"sys/kernel/mm/hugepages/hugepages-*", "nr_hugepages"},
    {"sys/kernel/mm/transparent_hugepage", "hpage_pmd_size"},
    {"proc/pal/cpu[0-9]*", "cache_info vm_info"},
    {"proc/device-tree/*cache*", TREE_PROPERTIES},
    {"proc/device-tree/soc/*cache*", TREE_PROPERTIES},
    {"proc/device-tree/cpus/*", TREE_PROPERTIES},
    {"proc/device-tree/cpus/*@*/*cache*", TREE_PROPERTIES},
};

struct copy {
    struct capture *capture;
    const char *files;
    const char *rest; /* of the folders' pattern */
    char part[32];
};

/* Copies the text up to the separator, and gives what follows that. */
static const char *split(const char *text, const char *separator, char *part, size_t size)
{
    size_t length = strcspn(text, separator);

    pmm_copy_text(part, length < size ? length + 1 : size, text);
    return text + length + (text[length] != '\0');
}

static void copy_files(const struct copy *copy, const struct folder *folder)
{
    for (const char *files = copy->files; *files;) {
        struct contents contents;
        char name[48];

        files = split(files, " ", name, sizeof name);
        if (pmm_read(folder, name, BYTES, &contents))
            pmm_capture_file(copy->capture, pmm_source_path(folder, name).text, contents.bytes, contents.size);
        pmm_release(&contents);
    }
}

static void copy_if_matching(const struct folder *parent, const char *name, void *context)
{
    const struct copy *copy = context;
    struct copy deeper = *copy;
    struct folder folder;

    if (fnmatch(copy->part, name, 0) != 0 || !pmm_enter(parent, name, &folder))
        return;
    deeper.rest = split(copy->rest, "/", deeper.part, sizeof deeper.part);
    if (deeper.part[0])
        pmm_list(&folder, copy_if_matching, &deeper);
    else
        copy_files(copy, &folder);
    pmm_leave(&folder);
}

/* Listing /proc would take long, so the pattern's leading plain folders are entered at once. */
static void copy_by_rule(struct capture *capture, const struct source *source, const struct rule *rule)
{
    struct copy copy = {.capture = capture, .files = rule->files};
    size_t plain_length = strcspn(rule->folders, "*[");
    char plain[64];
    struct folder folder;

    while (rule->folders[plain_length] && rule->folders[plain_length] != '/')
        plain_length--;
    pmm_copy_text(plain, plain_length + 1, rule->folders);
    pmm_enter(&source->root, plain, &folder);
    if (rule->folders[plain_length]) {
        copy.rest = split(rule->folders + plain_length + 1, "/", copy.part, sizeof copy.part);
        pmm_list(&folder, copy_if_matching, &copy);
    } else {
        copy_files(&copy, &folder);
    }
    pmm_leave(&folder);
}

static void blank_word(char *text)
{
    memset(text, '0', strcspn(text, ",\r\n"));
}

/* Boards and Alphas have a line for the serial number; s390 has part of it in each CPU's identification. */
static void blank_serial_numbers(char *cpuinfo)
{
    static const char s390_key[] = "identification = ";
    struct field field;

    for (const char *text = cpuinfo; pmm_next_field(&text, &field);) {
        bool is_serial = pmm_key_is(&field, "identification");
        for (size_t i = 0; i < field.key_length && !is_serial; i++) {
            const char *word = field.key + i;
            is_serial = pmm_take_word(&word, "serial");
        }
        if (is_serial)
            memset(cpuinfo + (field.value - cpuinfo), '0', field.value_length);
    }
    for (char *found = cpuinfo; (found = strstr(found, s390_key)); blank_word(found))
        found += strlen(s390_key);
}

static void copy_cpuinfo(struct capture *capture, const struct source *source)
{
    struct contents cpuinfo;

    if (pmm_read(&source->root, "proc/cpuinfo", LONG_TEXT, &cpuinfo)) {
        blank_serial_numbers(cpuinfo.bytes);
        pmm_capture_file(capture, "proc/cpuinfo", cpuinfo.bytes, cpuinfo.size);
    }
    pmm_release(&cpuinfo);
}

static void write_cpu(int cpu, const struct cpuid *cpuid, void *context)
{
    struct capture *capture = context;
    char *text = pmm_resize(&capture->failure, NULL, CPUID_DUMP_SIZE, 1);

    if (text)
        pmm_capture_file(capture, CPUID_FILE, text, pmm_format_cpuid_dump(text, cpu, cpuid));
    free(text);
}

void pmm_capture_cpuid(struct capture *capture)
{
    if (pmm_native_cpuid())
        write_cpu(0, pmm_native_cpuid(), capture);
}

void pmm_capture_source(struct capture *capture, struct source *source)
{
    memcpy(capture->facts, source->facts, sizeof capture->facts);
    source->visit_cpuid(source, EVERY_CPU, write_cpu, capture);
    copy_cpuinfo(capture, source);
    for (size_t i = 0; i < ROWS(rules); i++)
        copy_by_rule(capture, source, &rules[i]);
}
