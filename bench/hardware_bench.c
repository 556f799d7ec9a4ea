/* Learning the hardware: in a new process, and from recorded and generated machines. */
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/bench.h"
#include "ctests/hardware/tree.h"
#include "papimem.h"

#define CORPUS "../shared/corpus/"

#define COMMAND(name, run, program)                  \
    static double name(void)                         \
    {                                                \
        return run((const char *[]){program, NULL}); \
    }
COMMAND(shared_init, run_timing_command, "./bench/first_call_shared")
COMMAND(static_init, run_timing_command, "./bench/first_call_static")
COMMAND(stock_init, run_timing_command, "./bench/first_call_papi")
COMMAND(cpuinfo_init, run_timing_command, "./bench/first_call_cpuinfo")
COMMAND(bare_calls, run_timing_command, "./bench/hardware_floor")
COMMAND(our_utility, run_command, "./bin/papi_mem_info")
COMMAND(stock_utility, run_command, "papi_mem_info")

static char scratch[] = "/tmp/papimem-bench-XXXXXX";
static char capture[64]; /* "" for this machine */
static int cpu_count;    /* that it must show, or 0 */

static double ours(void)
{
    const papimem_hierarchy_t *hierarchy;

    require((*capture ? papimem_replay_hierarchy(capture, &hierarchy, NULL) : papimem_get_hierarchy(&hierarchy)) ==
            PAPI_OK);
    require(!cpu_count || hierarchy->cpus.count == (size_t)cpu_count);
    papimem_free_hierarchy(hierarchy);
    return WHOLE_CALL;
}

/* hwloc's defaults, which leave out devices, with instruction caches added. */
static double hwloc(void)
{
    hwloc_topology_t topology;

    require(hwloc_topology_init(&topology) == 0);
    hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
    require(hwloc_topology_load(topology) == 0);
    require(!cpu_count || hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU) == cpu_count);
    hwloc_topology_destroy(topology);
    return WHOLE_CALL;
}

static void choose_capture(const char *name, int cpus)
{
    snprintf(capture, sizeof capture, "%s/%s", scratch, name);
    cpu_count = cpus;
    require(setenv("HWLOC_FSROOT", capture, 1) == 0);
}

static void compare_on_recorded(const char *work, const char *archive, int cpus)
{
    char name[16];

    if (access(archive, R_OK) != 0) {
        printf("%-58s skipped: there is no %s\n", work, archive);
        return;
    }
    snprintf(name, sizeof name, "recorded%d", cpus);
    choose_capture(name, cpus);
    run_command((const char *[]){"mkdir", capture, NULL});
    run_command((const char *[]){"tar", "-xzf", archive, "-C", capture, NULL});
    compare(work, ours, "hwloc", hwloc);
}

static double per_cpu(const char *name, int cpus)
{
    choose_capture(name, cpus);
    double began = now();
    ours();
    return (now() - began) / cpus;
}

static double per_cpu_of_small(void)
{
    return per_cpu("small", 256);
}

static double per_cpu_of_large(void)
{
    return per_cpu("large", 4096);
}

static void generate(const char *name, int sockets)
{
    choose_capture(name, sockets * 128);
    put_machine(capture, (struct shape){.sockets = sockets, .dies = 8, .cores = 8, .threads = 2});
}

static void remove_scratch(void)
{
    run_command((const char *[]){"rm", "-r", scratch, NULL});
}

int main(void)
{
    compare("init + hardware info in a new process, shared", shared_init, "PAPI", stock_init);
    compare("init + hardware info in a new process, static", static_init, "PAPI", stock_init);
    compare("init + hardware info in a new process, shared", shared_init, "cpuinfo_initialize", cpuinfo_init);
    compare("init + hardware info in a new process, static", static_init, "cpuinfo_initialize", cpuinfo_init);
    compare("floor of that: its CPUIDs and files, nothing decoded", bare_calls, "cpuinfo_initialize", cpuinfo_init);
    compare("papi_mem_info as a whole process", our_utility, "PAPI's", stock_utility);
    compare("whole hierarchy of this machine", ours, "hwloc", hwloc);

    require(mkdtemp(scratch));
    atexit(remove_scratch);
    require(setenv("HWLOC_COMPONENTS", "linux,stop", 1) == 0);
    compare_on_recorded("whole hierarchy of a recorded POWER7, 256 CPUs", CORPUS "sysfs-power-256ppc-8n8s4t.tar.gz",
                        256);
    compare_on_recorded("whole hierarchy of a recorded Arm, 128 CPUs",
                        CORPUS "sysfs-aarch64-128arm-2pa2n8cluster4co.tar.gz", 128);
    generate("small", 2);
    compare("whole hierarchy of 256 generated CPUs", ours, "hwloc", hwloc);
    generate("large", 32);
    compare("whole hierarchy of 4,096 generated CPUs, per CPU", per_cpu_of_large, "ours per CPU, of 256",
            per_cpu_of_small);
    return 0;
}
