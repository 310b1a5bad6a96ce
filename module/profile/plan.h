/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_PLAN_H
#define KPMC_PROFILE_PLAN_H

#include "profile.h"

/* A plan with its defaults filled in. */
struct kpmc_sizes {
	unsigned int max_keys;
	unsigned int max_active;
	bool scaled;		/* max_active is below its usual default */
	unsigned int nr_rows;
	unsigned int nr_frames;
	size_t memory;		/* the hooks' pools aside */
};

/* Checks the plan, and refuses one that is too large before anything is allocated. */
int kpmc_size_up(const struct kpmc_plan *plan, struct kpmc_sizes *sizes);

/* Zeroed and charged to the caller, for kvfree(). */
void *kpmc_alloc_large(size_t size, int node);

#endif
