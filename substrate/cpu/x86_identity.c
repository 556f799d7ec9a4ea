/* Which x86 CPU this is, and under which hypervisor. */
#include <string.h>

#include "common/text.h"
#include "substrate/cpu/x86.h"

static const struct {
    char name[13];
    enum x86_vendor vendor;
} vendors[] = {
    {"GenuineIntel", X86_INTEL},   {"AuthenticAMD", X86_AMD}, {"HygonGenuine", X86_AMD},   {"AMDisbetter!", X86_AMD},
    {"CentaurHauls", X86_CENTAUR}, {"Shanghai", X86_CENTAUR}, {"CyrixInstead", X86_CYRIX}, {"Geode by NSC", X86_CYRIX},
};

static enum x86_vendor vendor_named(const char *name)
{
    for (size_t i = 0; i < ROWS(vendors); i++)
        if (strcmp(name, vendors[i].name) == 0)
            return vendors[i].vendor;
    return X86_OTHER;
}

int pmm_x86_vendor_code(const char *name)
{
    enum x86_vendor vendor = vendor_named(name);
    return vendor == X86_INTEL ? PAPI_VENDOR_INTEL : vendor == X86_AMD ? PAPI_VENDOR_AMD : PAPI_VENDOR_UNKNOWN;
}

/* Registers spell text from their low byte up, whatever the order of the host that replays them.
 * `text` has room for four letters a word and a terminator. Blanks at either end are dropped. */
static void spell(char *text, const uint32_t *words, size_t word_count)
{
    size_t length = 0;

    for (size_t i = 0; i < word_count * 4; i++) {
        char letter = (char)(words[i / 4] >> i % 4 * 8);
        if (!letter)
            break;
        if (length || letter != ' ')
            text[length++] = letter;
    }
    while (length && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
}

struct registers pmm_x86_leaf(const struct x86 *x86, uint32_t leaf, uint32_t subleaf)
{
    uint32_t last = leaf >= EXTENDED_LEAVES ? x86->last_extended_leaf : x86->last_basic_leaf;
    return leaf <= last ? x86->cpuid->ask(x86->cpuid, leaf, subleaf) : (struct registers){0};
}

/* Only Intel defines the flag, and asking others would cost a guest microseconds. */
static bool has_hybrid_flag(const struct cpuid *cpuid, struct registers basic)
{
    const uint32_t start_of_intel = 0x756e6547; /* "Genu" */
    return basic.ebx == start_of_intel && basic.eax >= 0x1a && basic.eax <= 0xff &&
           bit_field(cpuid->ask(cpuid, 7, 0).edx, 15, 15);
}

bool pmm_x86_is_hybrid(const struct cpuid *cpuid)
{
    return has_hybrid_flag(cpuid, cpuid->ask(cpuid, 0, 0));
}

void pmm_open_x86(struct x86 *x86, const struct cpuid *cpuid)
{
    struct registers basic = cpuid->ask(cpuid, 0, 0);
    struct registers version = cpuid->ask(cpuid, 1, 0);
    uint32_t last_extended = cpuid->ask(cpuid, EXTENDED_LEAVES, 0).eax;
    int family = bit_field(version.eax, 11, 8);

    *x86 = (struct x86){
        .cpuid = cpuid,
        /* The first Pentiums answer leaf 0 with their signature, 0x5xx. */
        .last_basic_leaf = basic.eax <= 0xff ? basic.eax : 1,
        .last_extended_leaf = last_extended >> 16 == EXTENDED_LEAVES >> 16 ? last_extended : 0,
        .family = family + (family == 0xf ? bit_field(version.eax, 27, 20) : 0),
        .model = bit_field(version.eax, 7, 4) + (family >= 6 ? bit_field(version.eax, 19, 16) << 4 : 0),
        .stepping = bit_field(version.eax, 3, 0),
        .virtualized = bit_field(version.ecx, 31, 31),
    };
    spell(x86->vendor_name, (uint32_t[]){basic.ebx, basic.edx, basic.ecx}, 3);
    for (const char *letter = x86->vendor_name; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            x86->fault = "the maker's name in leaf 0 is not text";
    x86->vendor = vendor_named(x86->vendor_name);
    x86->hybrid = has_hybrid_flag(cpuid, basic);
}

static void name_model(const struct x86 *x86, PAPI_hw_info_t *summary)
{
    uint32_t words[12];

    for (uint32_t i = 0; i < 3; i++) {
        struct registers part = pmm_x86_leaf(x86, EXTENDED_LEAVES + 2 + i, 0);
        memcpy(&words[i * 4], &part, sizeof part);
    }
    spell(summary->model_string, words, ROWS(words));
}

/* The signatures of leaf 0x40000000, without the blanks at their ends. */
static const struct {
    char signature[13];
    char name[15];
} hypervisors[] = {
    {"KVMKVMKVM", "KVM"},           {"Linux KVM Hv", "KVM"},  {"VMwareVMware", "VMware"},
    {"Microsoft Hv", "Hyper-V"},    {"XenVMMXenVMM", "Xen"},  {"TCGTCGTCGTCG", "QEMU"},
    {"VBoxVBoxVBox", "VirtualBox"}, {"bhyve bhyve", "bhyve"}, {"prl hyperv", "Parallels"},
    {"lrpepyh  vr", "Parallels"},   {"ACRNACRNACRN", "ACRN"}, {"QNXQVMBSQG", "QNX"},
};

static const char *hypervisor_name(const char *signature)
{
    for (size_t i = 0; i < ROWS(hypervisors); i++)
        if (strcmp(signature, hypervisors[i].signature) == 0)
            return hypervisors[i].name;
    return signature;
}

static void identify_hypervisor(const struct cpuid *cpuid, PAPI_hw_info_t *summary)
{
    struct registers maker = cpuid->ask(cpuid, HYPERVISOR_LEAVES, 0);
    uint32_t last = maker.eax - HYPERVISOR_LEAVES;
    char name[13];
    uint32_t version = 0;

    spell(name, (uint32_t[]){maker.ebx, maker.ecx, maker.edx}, 3);
    pmm_copy_text(summary->virtual_vendor_string, sizeof summary->virtual_vendor_string, hypervisor_name(name));
    if (last >= 1 && strcmp(name, "XenVMMXenVMM") == 0)
        version = cpuid->ask(cpuid, HYPERVISOR_LEAVES + 1, 0).eax;
    if (last >= 2 && strcmp(name, "Microsoft Hv") == 0)
        version = cpuid->ask(cpuid, HYPERVISOR_LEAVES + 2, 0).ebx;
    if (version)
        snprintf(summary->virtual_vendor_version, sizeof summary->virtual_vendor_version, "%d.%d",
                 bit_field(version, 31, 16), bit_field(version, 15, 0));
    /* VMware's timing leaf, which KVM has taken up: the time stamp counter in kHz. */
    if (last >= 0x10 && last <= 0xff && (strcmp(name, "VMwareVMware") == 0 || strcmp(name, "KVMKVMKVM") == 0))
        summary->cpu_max_mhz = (int)(cpuid->ask(cpuid, HYPERVISOR_LEAVES + 0x10, 0).eax / 1000);
}

void pmm_identify_x86(const struct x86 *x86, PAPI_hw_info_t *summary)
{
    pmm_copy_text(summary->vendor_string, sizeof summary->vendor_string, x86->vendor_name);
    summary->vendor = pmm_x86_vendor_code(x86->vendor_name);
    if (!summary->model_string[0])
        name_model(x86, summary);
    summary->cpuid_family = x86->family;
    summary->cpuid_model = summary->model = x86->model;
    summary->cpuid_stepping = x86->stepping;
    summary->revision = (float)x86->stepping;
    summary->virtualized = x86->virtualized;
    if (x86->virtualized)
        identify_hypervisor(x86->cpuid, summary);
    if (!summary->cpu_max_mhz && x86->vendor != X86_AMD) {
        struct registers clocks = pmm_x86_leaf(x86, 0x16, 0);
        int highest = bit_field(clocks.ebx, 15, 0);
        summary->cpu_max_mhz = highest ? highest : bit_field(clocks.eax, 15, 0);
    }
}
