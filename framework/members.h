/* The counters behind a set's events. */
#ifndef FRAMEWORK_MEMBERS_H
#define FRAMEWORK_MEMBERS_H

#include "framework/sets.h"

/* The domain in which the set counts that component's events, or would if it had any. */
int pmm_domain_of(const struct event_set *set, int component);

/* Gives a stopped set new counters, in another domain or for another target. A failure leaves it as it was. */
struct outcome pmm_reopen_set(struct event_set *set, int domain, struct target target);

#endif
