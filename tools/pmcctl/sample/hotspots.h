/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples, counted by where they fell. */
#ifndef PMCCTL_SAMPLE_HOTSPOTS_H
#define PMCCTL_SAMPLE_HOTSPOTS_H

#include <stdio.h>
#include <upmc_stream.h>

#include "cli/options.h"
#include "maps.h"

/* Start with zeroes. */
struct hits {
	void *stacks;		/* a tree */
	uint64_t nr_samples;
	uint64_t nr_events;

	/* Once they are named: one for each symbol or folded stack, the hottest first. */
	struct spot *spots;
	size_t nr_spots;
};

struct spot {
	char *name;
	char *place;		/* "[kernel]", "[module]" or a path; empty for a folded stack */
	uint64_t nr_samples;
	uint64_t nr_events;
};

void hits_add(struct hits *hits, const struct kpmc_record *sample, struct user_place user);
/* Fills in the spots. Kernel addresses wait until now: reading the symbols is slow. */
int hits_name(struct hits *hits, bool folded);
void hits_free(struct hits *hits);

#endif
