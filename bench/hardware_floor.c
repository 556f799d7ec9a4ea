/* Prints how long a new process takes for the system calls and CPUIDs that init cannot do without in an x86 guest,
 * with nothing decoded. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/clock.h"
#include "substrate/cpu/cpuid.h"

/* The maker, the model, the hypervisor, the extended range and its flags, four caches and the list's end, and three for
 * TLBs. */
enum { FEWEST_CPUIDS = 13 };

int main(void)
{
    static const char *const kept_open[] = {"/proc/self/status", "/proc/self/maps"};
    static const char *const read_once[] = {"/proc/cpuinfo", "/sys/devices/system/cpu/online",
                                            "/sys/devices/system/node/online",
                                            "/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq"};
    const struct cpuid *cpuid = pmm_native_cpuid();
    char text[1024];

    pmm_nanoseconds(CLOCK_MONOTONIC);
    long long began = pmm_nanoseconds(CLOCK_MONOTONIC);
    for (size_t i = 0; i < sizeof kept_open / sizeof *kept_open; i++)
        if (open(kept_open[i], O_RDONLY) < 0)
            return 1;
    for (size_t i = 0; i < sizeof read_once / sizeof *read_once; i++) {
        int descriptor = open(read_once[i], O_RDONLY);
        if (descriptor >= 0 && (read(descriptor, text, sizeof text) < 0 || close(descriptor) != 0))
            return 1;
    }
    for (int i = 0; i < FEWEST_CPUIDS && cpuid; i++)
        cpuid->ask(cpuid, EXTENDED_LEAVES + 5, 0);
    printf("%.9f\n", (double)(pmm_nanoseconds(CLOCK_MONOTONIC) - began) * 1e-9);
    return 0;
}
