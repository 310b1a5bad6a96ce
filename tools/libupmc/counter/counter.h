/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A counter has three levels:
 *
 *   item       an event as the caller named it
 *   group set  the items of one {group}, or one item alone, and the perf groups that count
 *              them: one for each core type, or for each CPU of an uncore PMU, usually just one
 *   part       a member of one of those perf groups, with its descriptor
 *
 * A reset leaves the kernel's counts alone. It records them as a base, which reads subtract.
 * Each item has two bases: the resetter fills the one that is not in use and then advances the
 * generation, and a reader retries if the generation changed while it read.
 */
#ifndef UPMC_COUNTER_COUNTER_H
#define UPMC_COUNTER_COUNTER_H

#include <stdbool.h>
#include <upmc.h>

#include "events/list.h"

#define UPMC_MAX_GROUP 64

struct upmc_part {
	int fd;
	unsigned int item;
	unsigned int nr_members;	/* in a leader, whose members follow it; else 0 */
	bool pinned;
};

/* When the perf groups of a group set run, and so how their times make up those of an item. */
enum upmc_overlap {
	UPMC_CONCURRENT,	/* all are meant to run all the time */
	UPMC_ALTERNATING,		/* one for each core type, so one runs at a time */
	UPMC_SOME_CORE_TYPES,	/* time on the other core types does not count */
};

struct upmc_group_set {
	unsigned int first_item, nr_items;
	unsigned int first_part, nr_parts;
	enum upmc_overlap overlap;
};

/* What the kernel had counted at the last reset. */
struct upmc_base {
	struct upmc_reading totals;
	uint64_t highest;		/* the highest estimate since then, with a tag */
};

/*
 * The top bits of @highest hold the generation. A reader that was preempted across two resets
 * then cannot store its stale estimate in the new base.
 */
#define UPMC_TAG_SHIFT 56

static inline uint64_t upmc_tag(unsigned int generation)
{
	return (uint64_t)generation << UPMC_TAG_SHIFT;
}

struct upmc_counted_item {
	const struct upmc_event *event;	/* the first */
	const struct upmc_group_set *set;
	const char *no_register;	/* why it has no page, if so */
	bool overflows;
	struct upmc_base bases[2];	/* by the counter's generation */
};

/* All that a register read needs, sized for two paired loads. It is zero in a forked child. */
struct upmc_slot {
	uint64_t owner;			/* the token of the one thread that may read it */
	const struct perf_event_mmap_page *page;	/* or NULL */
	uint64_t base;
	uint64_t unused_bits;		/* of the register */
};

/* The owner of a slot without a page. Only in a forked child is it 0. */
#define UPMC_NOBODY 1

/* Once it is open, only the bases and the last three fields change. */
struct upmc_counter {
	struct upmc_slot *slots;	/* by item */
	unsigned int nr_items, nr_sets, nr_parts;
	struct upmc_events *events;
	struct upmc_counted_item *items;
	struct upmc_group_set *sets;
	struct upmc_part *parts;
	bool inherits;

	unsigned int generation;	/* its lowest bit selects the bases in use */
	bool resetting;
	bool stopped;
};

#define upmc_for_each_part(counter, set, part)					\
	for (const struct upmc_part *(part) = (counter)->parts + (set)->first_part;	\
	     (part) < (counter)->parts + (set)->first_part + (set)->nr_parts; (part)++)

/* Fails in a forked child, and for an @index that is out of range. */
int upmc_counter_check(const struct upmc_counter *counter, unsigned int index);

#endif
