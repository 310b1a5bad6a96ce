// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/text.h"
#include "watch.h"

/* How often to look whether the tasks of -p and -t are still there. */
#define CHECK_TASKS_MS 50
/* How often to read records that are too few to wake the loop. */
#define READ_RECORDS_MS 200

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

/* Like workload_wait_until(), but also returns when there are records to read. */
static int poll_records(struct workload *workload, double deadline, const struct watch *watch,
			int signals)
{
	struct pollfd fds[] = {
		{ .fd = upmc_stream_fd(watch->records->stream), .events = POLLIN },
		{ .fd = signals, .events = POLLIN },
		{ .fd = watch->other_fd, .events = POLLIN },
	};
	double left_ms = MIN(ceil((deadline - now_seconds()) * 1e3), READ_RECORDS_MS);

	if (!watch->records->has_more && left_ms > 0)
		poll(fds, ARRAY_SIZE(fds), (int)left_ms);
	return workload_wait_until(workload, 0);
}

/* @signals is a signalfd for the signals that the workload waits for, or -1. */
static int watch_loop(struct workload *workload, const struct watch *watch, int signals)
{
	const struct scope *scope = watch->scope;
	bool follows_tasks = !workload->pid && counts_running_tasks(scope);
	double now = now_seconds();
	double end = watch->duration_ms ? now + watch->duration_ms / 1e3 : FOREVER;
	double view = watch->interval_ms ? now + watch->interval_ms / 1e3 : FOREVER;

	for (;;) {
		double next = MIN(MIN(end, view),
				  follows_tasks ? now + CHECK_TASKS_MS / 1e3 : FOREVER);
		int status = watch->records ? poll_records(workload, next, watch, signals) :
					     workload_wait_until(workload, next);

		now = now_seconds();
		if (status != WORKLOAD_RUNS || now >= end ||
		    (follows_tasks && !any_alive(&scope->pids) && !any_alive(&scope->tids)))
			return status;
		if (watch->records &&
		    (records_read_batch(watch->records) || watch->after_records(watch->data)))
			return WORKLOAD_RUNS;
		if (now < view)
			continue;
		if (watch->on_interval(watch->data))
			return WORKLOAD_RUNS;
		view = MAX(view + watch->interval_ms / 1e3, now_seconds());
	}
}

int watch_workload(struct workload *workload, const struct watch *watch)
{
	/* If this fails, a signal is still handled, at most READ_RECORDS_MS late. */
	int signals = watch->records ? signalfd(-1, &workload->awaited, SFD_CLOEXEC) : -1;
	int status = watch_loop(workload, watch, signals);

	if (signals >= 0)
		close(signals);
	return status;
}
