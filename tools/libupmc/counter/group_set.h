/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opening a team's kernel groups. */
#ifndef UPMC_COUNTER_GROUP_SET_H
#define UPMC_COUNTER_GROUP_SET_H

#include "counter.h"

struct upmc_opening {
	struct upmc_counter *counter;
	struct upmc_opts opts;
	const struct perf_event_attr *attrs;	/* the caller's, by item; or NULL */
};

/* Adds a team of the counter's events from @first to before @end, stopped. */
int upmc_open_team(const struct upmc_opening *opening, unsigned int first, unsigned int end);

int upmc_fail_group_size(void);

#endif
