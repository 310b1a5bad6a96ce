/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_EVENTS_PARSE_H
#define UPMC_EVENTS_PARSE_H

#include "list.h"

/* What a generic event becomes on a hybrid machine. */
enum upmc_hybrid {
	UPMC_SPLIT_TYPES,
	/* One event, unless it is raw. Opened on a CPU, the kernel gives it to that CPU's PMU. */
	UPMC_JOIN_TYPES,
};

struct upmc_events *upmc_parse(const char *list, enum upmc_hybrid hybrid);
/* One group, with an item for each. Only their type and config are looked at. */
struct upmc_events *upmc_events_of_attrs(const struct perf_event_attr *attrs, unsigned int nr);

#endif
