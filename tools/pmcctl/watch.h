/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_WATCH_H
#define PMCCTL_WATCH_H

#include "options.h"
#include "workload.h"

/*
 * Waits for the workload, the end of --duration or, without a command, that of the
 * tasks of -p and -t. Calls @on_interval as -I asks, and stops if that fails.
 * Returns the workload's status, or WORKLOAD_RUNS if something else ended the wait.
 */
int watch(struct workload *workload, const struct options *options,
	  int (*on_interval)(void *data), void *data);

#endif
