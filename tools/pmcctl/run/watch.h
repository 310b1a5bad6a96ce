/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_RUN_WATCH_H
#define PMCCTL_RUN_WATCH_H

#include "records.h"
#include "workload.h"

/* What to do meanwhile. The functions return non-zero to end the wait. */
struct watch_ops {
	int (*on_interval)(void *data);		/* as -I asks */
	struct records *records;			/* or NULL */
	int (*after_records)(void *data);
	int other_fd;				/* with a drain: it wakes us too; or -1 */
	void *data;
};

/*
 * Waits for the workload, the end of --duration or, without a command, that of the
 * tasks of -p and -t. Returns the workload's status, or WORKLOAD_RUNS if something
 * else ended the wait.
 */
int watch(struct workload *workload, const struct options *options, const struct watch_ops *ops);

#endif
