/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An item is an event as the caller named it. A team is the items of a {group},
 * or one item alone. A team has a kernel group for each core type, or for each
 * CPU of an uncore PMU, and usually just one. A part is a member of such a group.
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
	unsigned int nr_members;	/* on a leader, which they follow; or else 0 */
	bool pinned;
};

/* How the times of a team's kernel groups make up those of an item. */
enum upmc_sharing {
	UPMC_SIDE_BY_SIDE,	/* each is meant to run all the time */
	UPMC_IN_TURN,		/* the thread is on one type or another */
	UPMC_NOW_AND_THEN,	/* time on other types is none of its business */
};

struct upmc_team {
	unsigned int first_item, nr_items;
	unsigned int first_part, nr_parts;
	enum upmc_sharing sharing;
};

/* What the kernel had counted at the last reset. Its own reset leaves the times. */
struct upmc_base {
	struct upmc_reading totals;
	uint64_t highest;		/* estimate since then, under a tag */
};

/* The tag keeps a reader that has slept through two resets from setting a new one's. */
#define UPMC_TAG_SHIFT 56

static inline uint64_t upmc_tag(unsigned int generation)
{
	return (uint64_t)generation << UPMC_TAG_SHIFT;
}

struct upmc_counted_item {
	const struct upmc_event *event;	/* the first */
	const struct upmc_team *team;
	const char *no_register;	/* why it has no page, if so */
	bool overflows;
	struct upmc_base bases[2];	/* by the counter's generation */
};

/* All that a register read needs, in two pairs of words. It is private: see private.h. */
struct upmc_slot {
	uint64_t owner;			/* the token of the one thread that may read it */
	const struct perf_event_mmap_page *page;	/* or NULL */
	uint64_t base;
	uint64_t unused_bits;		/* of the register */
};

/* The owner of a slot without a page. Only in a forked child is it 0. */
#define UPMC_NOBODY 1

/* Constant once open, but for the bases and the last three. */
struct upmc_counter {
	struct upmc_slot *slots;	/* by item */
	unsigned int nr_items, nr_teams, nr_parts;
	struct upmc_events *events;
	struct upmc_counted_item *items;
	struct upmc_team *teams;
	struct upmc_part *parts;
	bool inherits;

	unsigned int generation;	/* a reset fills the other bases, then moves this */
	bool resetting;
	bool stopped;
};

#define upmc_for_each_part(counter, team, part)					\
	for (const struct upmc_part *(part) = (counter)->parts + (team)->first_part;	\
	     (part) < (counter)->parts + (team)->first_part + (team)->nr_parts; (part)++)

/* Fails in a forked child, and for an @index that is out of range. */
int upmc_counter_check(const struct upmc_counter *counter, unsigned int index);

#endif
