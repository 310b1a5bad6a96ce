// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking a probe away must not fail, and in a task that has been killed it can.
 * Such a task may not touch other processes' pages, so uprobes would leave their
 * breakpoints there. The OOM killer's victim can be refused even a few bytes, so
 * ftrace would leave a kprobe armed. A worker is never killed.
 *
 * work_on_cpu() would tie this to a CPU, which could go offline meanwhile.
 */
#include <linux/cred.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "worker.h"

struct work_item {
	struct work_struct work;
	int (*function)(void *data);
	void *data;
	const struct cred *cred;
	int result;
};

static void run_item(struct work_struct *work)
{
	struct work_item *item = container_of(work, struct work_item, work);
	const struct cred *own = override_creds(item->cred);

	item->result = item->function(item->data);
	revert_creds(own);
}

int kpmc_in_worker(int (*function)(void *data), void *data)
{
	struct work_item item = { .function = function, .data = data, .cred = current_cred() };

	if (current->flags & PF_WQ_WORKER)
		return function(data);
	INIT_WORK_ONSTACK(&item.work, run_item);
	queue_work(system_long_wq, &item.work);
	flush_work(&item.work);
	destroy_work_on_stack(&item.work);
	return item.result;
}
