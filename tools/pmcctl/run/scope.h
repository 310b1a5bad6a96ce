/* SPDX-License-Identifier: GPL-2.0-only */
/* What stat and sample look at: CPUs, running tasks, or else a command. */
#ifndef PMCCTL_RUN_SCOPE_H
#define PMCCTL_RUN_SCOPE_H

#include "cli/options.h"

static inline bool counts_cpus(const struct options *options)
{
	return options->all_cpus || options->cpus;
}

static inline bool counts_running_tasks(const struct options *options)
{
	return options->pids.nr || options->tids.nr;
}

/* Or NULL. */
const char *find_scope_misuse(const struct options *options);

/*
 * Calls @attach for the threads of -p, which inherit, and then for those of -t, which it
 * may have already. It returns the library's error. This complains, and returns a status.
 */
typedef int (*attach_fn)(pid_t tid, bool inherits, void *data);
int attach_running_tasks(const struct options *options, attach_fn attach,
			 void (*detach_all)(void *data), void *data);

#endif
