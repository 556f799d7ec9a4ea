/* How far the library is initialized. Every other file of the framework may ask; lifecycle.c does the work. */
#ifndef FRAMEWORK_INIT_H
#define FRAMEWORK_INIT_H

#include <stdbool.h>

/* Adds a PAPI_*_LEVEL_INITED bit to PAPI_is_initialized, until shutdown. */
void pmm_mark_initialized(int level);
/* Clears all bits, and tells whether any was set. */
bool pmm_mark_shut_down(void);

#endif
