/* Solaris and illumos. Their other slots are in substrate/solaris/. */
#include "substrate/aix-solaris/slots.h"
#include "substrate/elf/loader.h"
#include "substrate/posix/slots.h"
#include "substrate/solaris/slots.h"

static int place(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block)
{
    struct placement placement = {
        .size = size, .low = low, .high = high, .permissions = permissions, .mappings = pmm_solaris_mappings};

    return pmm_place_by_hint(&placement, block);
}

const struct substrate pmm_substrate = {
    .name = "solaris",
    .attach = pmm_keep_nothing,
    .detach = pmm_keep_nothing,
    .process_epoch = pmm_pid_epoch,
    .hardware = pmm_solaris_hardware,
    .capture = pmm_solaris_capture,
    .process = pmm_solaris_process,
    .limit = pmm_node_limit,
    .executable = pmm_solaris_executable,
    .loader_stamp = pmm_elf_stamp,
    .libraries = pmm_solaris_libraries,
    .mappings = pmm_solaris_mappings,
    .place = place,
    .residency = pmm_solaris_residency,
};
