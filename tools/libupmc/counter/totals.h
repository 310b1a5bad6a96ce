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
 * The groups of a team are started and read one after another. Going forwards at
 * the beginning of a stretch and backwards at its end, the last group's stretch
 * lies within all the others'. Any of that which no group ran for was multiplexed.
 */
enum upmc_edge {
	UPMC_BEGINNING,
	UPMC_END,
};

/* Sets the count and times of each of the team's items since the open; or says it was evicted. */
int upmc_read_team(const struct upmc_counter *counter, const struct upmc_team *team,
		   enum upmc_edge edge, struct upmc_reading *totals);

/* From totals since the open to a reading since @base. */
struct upmc_reading upmc_reading_since(const struct upmc_reading *totals,
				       const struct upmc_reading *base);

int upmc_fail_evicted(const struct upmc_counter *counter, unsigned int index);

#endif
