/* SPDX-License-Identifier: GPL-2.0-only */
/* For tests that profile pmc_calls.ko through the library. */
#ifndef SELFTESTS_PROFILES_H
#define SELFTESTS_PROFILES_H

#include <upmc_profile.h>

#include "helpers.h"

struct row {
	struct kpmc_calls calls;
	struct kpmc_cost cost;		/* in ticks */
	char key[KPMC_LABEL_SIZE];
};

/* Raw event 0, or without a PMU the fixture's tracepoint. */
const char *tick_name(void);

/* See fixture/calls.h. */
void play(const char *scene, unsigned int times, unsigned int argument);
uint64_t interrupt_calls(void);

/* Whether the kernel has them, and the guest's HOOK does not ask for kretprobes. */
bool uses_trampolines(void);
/* With the guest's hook. It has no arguments on the stack. */
struct kpmc_target fixture_function(const char *name);
/* One of this program's own. */
struct kpmc_target own_function(const void *function);

/* These return a running profile. A NULL @events is ticks, and @opts needs no size. */
struct upmc_profile *profile_targets(const struct kpmc_target *targets, unsigned int nr,
				     const char *events, struct upmc_profile_opts opts);
/* @names are those of the fixture's functions, without "fxc_" and with spaces between. */
struct upmc_profile *profile_functions(const char *names, const char *events,
				       struct upmc_profile_opts opts);

struct row row_of(struct upmc_profile *profile, unsigned int index);
/* With all zeroes if no row has that key. */
struct row row_by_key(struct upmc_profile *profile, const char *key);
uint64_t lost(struct row row);

#endif
