/* SPDX-License-Identifier: GPL-2.0-only */
/* The few names that are most like one that was not found. */
#ifndef PMCCTL_NEAR_H
#define PMCCTL_NEAR_H

#include <stddef.h>

#define MAX_NEAR 4

/* Set @wanted, and the rest to zero. */
struct near {
	const char *wanted;
	size_t nr;
	char *names[MAX_NEAR];		/* best first */
	size_t distances[MAX_NEAR];
};

void near_offer(struct near *near, const char *name);

/* Frees it, and returns "did you mean a, b?" to be freed, or NULL if none came near. */
char *near_conclude(struct near *near);

#endif
