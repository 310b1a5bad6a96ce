/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opening the perf groups of a group set. */
#ifndef UPMC_COUNTER_GROUP_SET_H
#define UPMC_COUNTER_GROUP_SET_H

#include "counter.h"

struct upmc_opening {
	struct upmc_counter *counter;
	struct upmc_opts opts;
	const struct perf_event_attr *attrs;	/* the caller's, by item; or NULL */
};

/* Opens the counter's events from @first to before @end as one group set, stopped. */
int upmc_open_group_set(const struct upmc_opening *opening, unsigned int first, unsigned int end);

int upmc_fail_group_size(void);

#endif
