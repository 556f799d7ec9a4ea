/* PAPI's records of the machine, the executable and its libraries, filled by the memory component. */
#ifndef PLUGIN_BUILT_IN_RECORDS_H
#define PLUGIN_BUILT_IN_RECORDS_H

/* Between the component's init and its shutdown. */
void pmm_take_over_records(void);
void pmm_give_back_records(void);

#endif
