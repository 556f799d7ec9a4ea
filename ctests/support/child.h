/* Cases that change the whole process run in a child. */
#ifndef CTESTS_SUPPORT_CHILD_H
#define CTESTS_SUPPORT_CHILD_H

#include <sys/types.h>

#include "ctests/support/test.h"

/* Call first in a child: a failed assertion, or a hang, then kills it. */
void become_child(void);
_Noreturn void end_child(void);
void assert_child_succeeds(pid_t child);

/* Forks, runs `body` in the child, and fails if it does. */
void in_child(void (*body)(void));

/* Defines a cmocka case whose body runs in a child, unless `unfit` gives a reason to skip it. */
#define CHILD_TEST(name, unfit)       \
    static void name##_body(void);    \
    TEST(name)                        \
    {                                 \
        const char *reason = (unfit); \
        skip_if(reason, reason);      \
        in_child(name##_body);        \
    }                                 \
    static void name##_body(void)

/* Reasons for CHILD_TEST. */
#define ALWAYS ((const char *)NULL)
const char *unless_emulated(const char *reason);
const char *unless_sanitized(const char *reason);
const char *native_and_plain(const char *reason);

/* A child that has run `prepare`, which may be NULL, and now waits, until stop_child. */
pid_t start_idle_child(void (*prepare)(void));
void stop_child(pid_t child);

/* Anonymous private memory with every page touched. */
char *touch_memory(size_t size);

int count_descriptors(void);
void limit_descriptors(int count);
/* Lowers the limit on descriptors and opens all that are left. */
void exhaust_descriptors(void);

#endif
