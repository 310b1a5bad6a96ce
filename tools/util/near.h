/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The few names that are most like one that was not found. */
#ifndef UPMC_UTIL_NEAR_H
#define UPMC_UTIL_NEAR_H

#include <stddef.h>

#define UPMC_MAX_NEAR	4
#define UPMC_NEAR_SIZE	128

/* Set @wanted, and the rest to zero. */
struct upmc_near {
	const char *wanted;
	size_t nr;
	char names[UPMC_MAX_NEAR][UPMC_NEAR_SIZE];	/* best first */
	size_t distances[UPMC_MAX_NEAR];
	char question[(UPMC_MAX_NEAR + 1) * UPMC_NEAR_SIZE];
};

void upmc_near_offer(struct upmc_near *near, const char *name);
/* The same, for a walk over events. */
int upmc_near_visit(const char *name, const char *kind, void *near);

/* "did you mean a, b?", or @otherwise if none came near. */
const char *upmc_near_question(struct upmc_near *near, const char *otherwise);

#endif
