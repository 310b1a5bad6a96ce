/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading through the kernel. */
#ifndef UPMC_COUNTER_TOTALS_H
#define UPMC_COUNTER_TOTALS_H

#include "counter.h"

/* As read(2) gives it. */
struct upmc_group_data {
	uint64_t nr;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t counts[UPMC_MAX_GROUP];
};

uint64_t upmc_read_format(unsigned int nr_members);

/* Returns 0; -EBUSY, with no message, if the group was evicted; or another error. */
int upmc_read_group(const struct upmc_part *leader, struct upmc_group_data *data);

/*
 * The perf groups of a group set are started and read one after another: forwards at the
 * beginning of an interval, and backwards at its end. The last group's interval then lies within
 * those of all the others, so any part of it in which no group ran was lost to multiplexing.
 */
enum upmc_edge {
	UPMC_BEGINNING,
	UPMC_END,
};

/* Sets each item's count and times since the open, or its state to UPMC_STATE_EVICTED. */
int upmc_read_group_set(const struct upmc_counter *counter, const struct upmc_group_set *set,
			enum upmc_edge edge, struct upmc_reading *totals);

/* From totals since the open to a reading since @base. */
struct upmc_reading upmc_reading_since(const struct upmc_reading *totals,
				       const struct upmc_reading *base);

int upmc_fail_evicted(const struct upmc_counter *counter, unsigned int index);

#endif
