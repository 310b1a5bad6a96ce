/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples, counted by where they fell. */
#ifndef PMCCTL_SAMPLE_HOTSPOTS_H
#define PMCCTL_SAMPLE_HOTSPOTS_H

#include <stdbool.h>
#include <stdio.h>
#include <upmc_stream.h>

#include "maps.h"

/* Start with zeroes. */
struct hotspots {
	void *stacks;		/* a tree */
	uint64_t nr_samples;
	uint64_t nr_events;

	/* Once they are named: one for each symbol or folded stack, the hottest first. */
	struct hotspot *all;
	size_t nr;
};

struct hotspot {
	char *name;
	char *place;		/* "[kernel]", "[module]" or a path; empty for a folded stack */
	uint64_t nr_samples;
	uint64_t nr_events;
};

void hotspots_add(struct hotspots *hotspots, const struct kpmc_record *sample,
		  struct user_place user);
/* Fills @all. Kernel addresses get their names only now, because reading kallsyms is slow. */
int hotspots_resolve(struct hotspots *hotspots, bool folded);
void hotspots_free(struct hotspots *hotspots);

#endif
