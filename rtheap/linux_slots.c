/* The three slots that the heap uses. Through the whole table it would bring in every decoder of hardware too. */
#include "substrate/linux/epoch.h"
#include "substrate/linux/slots.h"

const struct substrate pmm_substrate = {
    .name = "linux",
    .process_epoch = pmm_linux_epoch,
    .mappings = pmm_linux_mappings,
    .place = pmm_linux_place,
};
