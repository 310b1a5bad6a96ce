// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "print/message.h"
#include "scope.h"
#include "util/threads.h"

const char *find_scope_misuse(const struct scope *scope, bool has_command)
{
	if (counts_cpus(scope) && counts_running_tasks(scope))
		return "-a and -C count CPUs, and -p and -t tasks: choose one";
	if (!has_command && !counts_cpus(scope) && !counts_running_tasks(scope))
		return "give a command, or -a, -C, -p or -t";
	return NULL;
}

struct attaching {
	attach_fn attach;
	void (*detach_all)(void *data);
	void *data;
};

static int attach_inheriting(pid_t tid, void *data)
{
	const struct attaching *attaching = data;

	return attaching->attach(tid, true, attaching->data);
}

static void start_again(void *data)
{
	const struct attaching *attaching = data;

	attaching->detach_all(attaching->data);
}

int attach_running_tasks(const struct scope *scope, attach_fn attach,
			 void (*detach_all)(void *data), void *data)
{
	struct attaching attaching = { attach, detach_all, data };
	const struct upmc_attacher attacher = { attach_inheriting, start_again, &attaching };
	const struct task_list *pids = &scope->pids, *tids = &scope->tids;
	pid_t culprit = 0;
	int err = pids->nr ? upmc_attach_threads(pids->ids, pids->nr, &attacher, &culprit) : 0;

	if (culprit && err == -ESRCH)
		return pr_err("there is no process %d: it may have exited", culprit);
	if (culprit)
		return pr_err("cannot list the threads of process %d: %s", culprit,
			      strerror(-err));
	if (err == UPMC_THREADS_UNSETTLED)
		pr_info("warning: threads kept starting while attaching, so some may be left out");
	for (unsigned int i = 0; err >= 0 && i < tids->nr; i++)
		err = attach(tids->ids[i], false, data);
	if (err == -ENOSPC)
		return pr_err("too many threads: each takes a set for every %d events, %s %d",
			      UPMC_MAX_EVENTS, "and the limit is", KPMC_MAX_SETS);
	return err < 0 ? pr_lib_err() : 0;
}
