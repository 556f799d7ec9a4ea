/* What the tests of event sets share. */
#ifndef CTESTS_EVENTS_HELPERS_H
#define CTESTS_EVENTS_HELPERS_H

#include "ctests/support/test.h"
#include "papimem.h"

#define assert_ok(call) assert_int_equal(call, PAPI_OK)

/* A case that runs between init and shutdown. */
#define INITIALIZED(name) cmocka_unit_test_setup_teardown(name, init_library, shut_down_library)
int init_library(void **state);
int shut_down_library(void **state);

#define SET_OF(...) set_of((const char *const[]){__VA_ARGS__, NULL})
int set_of(const char *const *names);
int code_of(const char *name);

enum { PAGES = 4096 };

#define needs_event(name) skip_if(PAPI_query_named_event(name) != PAPI_OK, "cannot count " name)
/* A sanitizer's shadow pages fault too. */
#define assert_faults(count) assert_in_range(count, PAGES, PAGES + (under_sanitizer() ? 4 * PAGES : 20))

/* Maps and writes to that many new small pages, which stay. */
void touch_pages(long long pages);

/* Gives what the function returns in a forked child. */
int in_forked_child(int (*function)(int), int argument);

/* What PAPI_perror prints now. It lasts until the next call. */
const char *complaint_after(const char *prefix);
#define last_complaint() complaint_after(NULL)

#endif
