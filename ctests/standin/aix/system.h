/* What tests may set in the stand-in for AIX. */
#ifndef CTESTS_STANDIN_AIX_SYSTEM_H
#define CTESTS_STANDIN_AIX_SYSTEM_H

#include <stdbool.h>

/* Each library is shown as this member of an archive; "" for none. */
extern const char *archive_member;

/* What getargs gives, in place of the real one. */
extern const char *first_argument;

/* As after a start with XPG_SUS_ENV=ON: MAP_FIXED replaces what is there. */
extern bool in_standard_mode;

/* The data of the model that is not resident. */
enum { PAGED_OUT = 25 * 4096 };

#endif
