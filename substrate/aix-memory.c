/* AIX. Its other slots are in substrate/aix/. */
#include "substrate/aix-solaris/slots.h"
#include "substrate/aix/slots.h"
#include "substrate/posix/slots.h"

/* The loader keeps no count of its changes. */
static struct loader_stamp loader_stamp(void)
{
    return (struct loader_stamp){.known = false};
}

const struct substrate pmm_substrate = {
    .name = "aix",
    .attach = pmm_keep_nothing,
    .detach = pmm_keep_nothing,
    .process_epoch = pmm_pid_epoch,
    .hardware = pmm_aix_hardware,
    .capture = pmm_capture_nothing,
    .process = pmm_aix_process,
    .limit = pmm_node_limit,
    .executable = pmm_aix_executable,
    .loader_stamp = loader_stamp,
    .libraries = pmm_aix_libraries,
    .mappings = pmm_aix_mappings,
    .place = pmm_aix_place,
    .residency = pmm_aix_residency,
};
