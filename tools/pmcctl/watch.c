// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "watch.h"

/* How often to look whether the tasks of -p and -t are still there. */
#define LOOK_MS 50

/* kill() also finds a process that has exited and that nobody has waited for. */
static bool is_alive(pid_t id)
{
	struct pollfd process = { .fd = (int)syscall(SYS_pidfd_open, id, 0), .events = POLLIN };
	bool has_exited;

	if (process.fd < 0)
		return !kill(id, 0) || errno != ESRCH;
	has_exited = poll(&process, 1, 0) > 0;
	close(process.fd);
	return !has_exited;
}

static bool any_alive(const struct task_list *list)
{
	for (unsigned int i = 0; i < list->nr; i++)
		if (is_alive(list->ids[i]))
			return true;
	return false;
}

int watch(struct workload *workload, const struct options *options,
	  int (*on_interval)(void *data), void *data)
{
	bool follows_tasks = !workload->pid && options->pids.nr + options->tids.nr;
	double now = now_seconds();
	double end = options->duration_ms ? now + options->duration_ms / 1e3 : FOREVER;
	double view = options->interval_ms ? now + options->interval_ms / 1e3 : FOREVER;

	for (;;) {
		double look = follows_tasks ? now + LOOK_MS / 1e3 : FOREVER;
		int status = workload_wait_until(workload, MIN(end, MIN(view, look)));

		now = now_seconds();
		if (status != WORKLOAD_RUNS || now >= end ||
		    (follows_tasks && !any_alive(&options->pids) && !any_alive(&options->tids)))
			return status;
		if (now < view)
			continue;
		if (on_interval(data))
			return WORKLOAD_RUNS;
		view = MAX(view + options->interval_ms / 1e3, now_seconds());
	}
}
