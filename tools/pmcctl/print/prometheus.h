/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Prometheus's text format. It wants all the lines of a metric together, so each family of
 * metrics is collected in a buffer of its own, and they are printed at the end.
 */
#ifndef PMCCTL_PRINT_PROMETHEUS_H
#define PMCCTL_PRINT_PROMETHEUS_H

#include <stdbool.h>
#include <stdio.h>
#include <upmc_profile.h>

enum family {
	SET_EVENTS,
	SET_ENABLED,
	SET_RUNNING,
	SET_STATE,
	SET_NOTE,
	CALLS,
	CALLS_IN_FLIGHT,
	CALLS_MISSED,
	CALLS_DISCARDED,
	CALLS_DISTURBED,
	CALLS_PASSED_OVER,
	CALLS_ENDED_AT_JUMP,
	STRAY_ENDS,
	COST_TOTAL,
	COST_SELF,
	COST_IRQ,
	COST_OF_A_CALL,
	COST_WITHIN_SPREAD,
	FUNCTION_NOTE,
	PROFILE_NOTE,
	PROFILE_EVERY,
	NR_FAMILIES,
};

/* Start with zeroes. */
struct exposition {
	struct {
		FILE *stream;
		char *text;
		size_t size;
	} families[NR_FAMILIES];
};

/* Returns @labels, which may be NULL, with one more label. The caller frees that. */
char *with_label(const char *labels, const char *name, const char *value);

/* These read a set or a profile and add its lines. They return 0, or libupmc's error. */
int expose_set(struct exposition *exposition, struct upmc_set *set, bool per_cpu);
int expose_profile(struct exposition *exposition, struct upmc_profile *profile);

/* A print_fn. */
void print_exposition(FILE *out, const void *exposition);
void free_exposition(struct exposition *exposition);

#endif
