/* The hierarchy, from the system configuration. The POWER table adds what that lacks: L3, L2's line and the ERATs. */
#include <sys/systemcfg.h>
#include <sys/vminfo.h>
#include <unistd.h>

#include "substrate/aix/slots.h"
#include "substrate/cpu/decoders.h"
#include "substrate/hardware/machine.h"

/* IBM numbers bits from the top, and calls these 31 and 30. */
enum { PRESENT = 0x1, COMBINED = 0x2 };
enum { SMT_ENABLED = 0x2, IN_PARTITION = 0x2 };

static void add_cache(struct core *core, int level, int type, int size, int ways, int line_size)
{
    pmm_add_cache(
        core, PAPIMEM_FROM_SYSTEM,
        (struct cache_facts){.level = level, .type = type, .size = size, .ways = ways, .line_size = line_size});
}

static void add_caches(struct core *core)
{
    int attributes = _system_configuration.cache_attrib;

    if (attributes & PRESENT)
        add_cache(core, 1, attributes & COMBINED ? UNIFIED : DATA, _system_configuration.dcache_size,
                  _system_configuration.dcache_asc, _system_configuration.dcache_line);
    if ((attributes & (PRESENT | COMBINED)) == PRESENT)
        add_cache(core, 1, INSTRUCTION, _system_configuration.icache_size, _system_configuration.icache_asc,
                  _system_configuration.icache_line);
    if (_system_configuration.L2_cache_size > 0)
        add_cache(core, 2, UNIFIED, _system_configuration.L2_cache_size, _system_configuration.L2_cache_asc, 0);
}

static void add_tlb(struct core *core, int level, int type, int entries, int ways)
{
    if (entries > 0)
        pmm_add_tlb(core, PAPIMEM_FROM_SYSTEM,
                    (struct tlb_facts){TLB(level, type, entries, ways == entries ? ALL_WAYS : ways)});
}

static void add_tlbs(struct core *core, unsigned version)
{
    int attributes = _system_configuration.tlb_attrib & (PRESENT | COMBINED);

    if (attributes == PRESENT) {
        add_tlb(core, 1, DATA, _system_configuration.dtlb_size, _system_configuration.dtlb_asc);
        add_tlb(core, 1, INSTRUCTION, _system_configuration.itlb_size, _system_configuration.itlb_asc);
    } else if (attributes & PRESENT) {
        add_tlb(core, pmm_power_tlb_level(version), UNIFIED, _system_configuration.dtlb_size,
                _system_configuration.dtlb_asc);
    }
}

static void add_memory(struct machine *machine)
{
    psize_t sizes[16];
    int count = vmgetinfo(sizes, VMINFO_GETPSIZES, ROWS(sizes));

    machine->hierarchy.memory_size = _system_configuration.physmem;
    machine->hierarchy.page_size = sysconf(_SC_PAGESIZE);
    if (count < 0)
        pmm_fail_with_errno(&machine->failure, "vmgetinfo");
    for (int i = 0; i < count && i < (int)ROWS(sizes); i++)
        if ((long long)sizes[i] > machine->hierarchy.page_size)
            pmm_add_huge_page(machine, (long long)sizes[i], PAPIMEM_UNKNOWN);
}

int pmm_aix_hardware(struct machine *machine)
{
    /* The upper half of the real chip's version register. `implementation` is only the mode that it runs in. */
    unsigned version = (unsigned short)_system_configuration.phys_implementation;
    struct core core = {0};

    add_caches(&core);
    add_tlbs(&core, version);
    /* Where the system says that there is no L2, the table must bring neither that nor an L3. */
    int last_level = pmm_last_cache_level(&core);
    pmm_describe_power(version, &core, last_level == 2 ? MAX_LEVEL : last_level);
    pmm_add_like_cpus(machine, _system_configuration.ncpus, &core);

    pmm_identify_power(version, &machine->summary);
    machine->summary.threads = _system_configuration.smt_status & SMT_ENABLED ? _system_configuration.smt_threads : 1;
    machine->summary.virtualized = (_system_configuration.kernel & IN_PARTITION) != 0;
    machine->hierarchy.architecture = "power";
    if (machine->scope == EVERY_CPU)
        add_memory(machine);
    return pmm_failure_result(&machine->failure);
}
