/* SPDX-License-Identifier: GPL-2.0-only */
/* What a command measures: some CPUs, some running tasks, or else the command that it runs. */
#ifndef PMCCTL_RUN_SCOPE_H
#define PMCCTL_RUN_SCOPE_H

#include "cli/options.h"

struct scope {
	bool all_cpus;
	const char *cpus;	/* or NULL */
	struct task_list pids;
	struct task_list tids;
};

#define OPT_ALL_CPUS(scope) \
	OPT_BOOL('a', "all-cpus", &(scope)->all_cpus, "count everything that every CPU does")
#define OPT_CPUS(scope) \
	OPT_STRING('C', "cpu", "LIST", &(scope)->cpus, "only these CPUs, as in 0-3,6")
#define OPT_PIDS(scope)					\
	OPT_TASKS('p', "pid", "PIDS", &(scope)->pids,	\
		  "only these processes, with all their threads")
#define OPT_TIDS(scope) \
	OPT_TASKS('t', "tid", "TIDS", &(scope)->tids, "only these threads")

static inline bool counts_cpus(const struct scope *scope)
{
	return scope->all_cpus || scope->cpus;
}

static inline bool counts_running_tasks(const struct scope *scope)
{
	return scope->pids.nr || scope->tids.nr;
}

/* Returns what is wrong with the options of stat or sample, or NULL. */
const char *find_scope_misuse(const struct scope *scope, bool has_command);

/*
 * Calls @attach for each thread of the processes of -p, with @inherits, and then for each thread
 * of -t, which may be one of those. @attach returns 0 or libupmc's error. If new threads appear
 * meanwhile, @detach_all is called and it starts again. Prints any error, and returns an exit
 * status.
 */
typedef int (*attach_fn)(pid_t tid, bool inherits, void *data);
int attach_running_tasks(const struct scope *scope, attach_fn attach,
			 void (*detach_all)(void *data), void *data);

#endif
