// SPDX-License-Identifier: LGPL-2.1-or-later
/* Listing the names that the module knows too. */
#include <upmc.h>

#include "common/names.h"

/* These two only carry records. */
static bool counts_nothing(const struct kpmc_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_DUMMY ||
						     event->config == PERF_COUNT_SW_BPF_OUTPUT);
}

static const char *kind_of(const struct kpmc_event *event)
{
	if (event->type == PERF_TYPE_SOFTWARE)
		return "software";
	return event->type == PERF_TYPE_HARDWARE ? "hardware" : "cache";
}

int upmc_walk_generic_events(upmc_event_fn fn, void *data)
{
	struct kpmc_event event;
	int stop = 0;

	for (unsigned int n = 0; !stop && kpmc_nth_named_event(n, &event); n++)
		if (!counts_nothing(&event))
			stop = fn(event.label, kind_of(&event), data);
	return stop;
}
