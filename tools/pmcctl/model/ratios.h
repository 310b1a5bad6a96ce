/* SPDX-License-Identifier: GPL-2.0-only */
/* Which events are worth dividing by which. */
#ifndef PMCCTL_MODEL_RATIOS_H
#define PMCCTL_MODEL_RATIOS_H

#include <linux/kpmc.h>
#include <stdbool.h>

/* The total of one event over that of another. */
struct ratio {
	char name[KPMC_LABEL_SIZE + 8];		/* "ipc", or as in "branch-miss-rate" */
	unsigned int numerator;
	unsigned int denominator;
	bool is_rate;
};

/* Looks among the @nr @labels for one to divide that at @index by. */
bool find_ratio(const char *const *labels, unsigned int nr, unsigned int index,
		struct ratio *ratio);

#endif
