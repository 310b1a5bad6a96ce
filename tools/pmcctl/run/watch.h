/* SPDX-License-Identifier: GPL-2.0-only */
/* The loop in which a command waits while it measures. */
#ifndef PMCCTL_RUN_WATCH_H
#define PMCCTL_RUN_WATCH_H

#include "records.h"
#include "scope.h"
#include "workload.h"

/* The callbacks get @data, and return non-zero to end the wait. */
struct watch {
	const struct scope *scope;
	unsigned int duration_ms;		/* or 0 */
	unsigned int interval_ms;		/* or 0 */
	int (*on_interval)(void *data);
	struct records *records;		/* to read meanwhile; or NULL */
	int (*after_records)(void *data);
	int other_fd;				/* with @records, it wakes the loop too; or -1 */
	void *data;
};

/*
 * Waits for the workload, for the end of the duration or, without a command, until the tasks of
 * the scope have all exited. Returns the workload's status, or WORKLOAD_RUNS if something else
 * ended the wait.
 */
int watch_workload(struct workload *workload, const struct watch *watch);

#endif
