/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's sets that count a list of events for one run. */
#ifndef PMCCTL_STAT_EVLIST_H
#define PMCCTL_STAT_EVLIST_H

#include "cli/command.h"
#include "run/scope.h"

/* A set, and which of the list's events it has. */
struct bank {
	struct upmc_set *set;
	pid_t tid;			/* or 0, on CPUs */
	unsigned int events[UPMC_MAX_EVENTS];
	unsigned int nr_events;
	struct upmc_reading *last;	/* by CPU, then by event */
};

struct meter {
	struct upmc_device *device;
	const struct options *options;
	const struct upmc_events *events;
	struct bank *banks;
	size_t nr_banks;
};

/* These complain, and return an exit status. @command has yet to exec, or is 0. */
int meter_open(struct meter *meter, pid_t command);
int meter_start(struct meter *meter);
int meter_stop(struct meter *meter);
void meter_close(struct meter *meter);

/* What a bank has counted on @cpu, or on its thread, since the last visit. */
typedef void (*visit_fn)(const struct bank *bank, int cpu, const struct upmc_reading *readings,
			 void *data);
int meter_visit(struct meter *meter, visit_fn fn, void *data);

/* Sets an element of @supported for each event. */
int meter_find_supported(struct meter *meter, bool *supported);
/* Why an event is not, in the library's words. */
const char *meter_why_unsupported(const struct meter *meter, const struct upmc_event *event);

#endif
