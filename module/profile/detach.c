// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking a probe away must not fail, and in a task that has been killed it can.
 * Such a task may not touch other processes' pages, so uprobes would leave their
 * breakpoints there. The OOM killer's victim can be refused even a few bytes, so
 * ftrace would leave a kprobe armed. A worker is never killed.
 */
#include <linux/workqueue.h>

#include "hook.h"

struct errand {
	struct work_struct work;
	int (*function)(void *data);
	void *data;
	int result;
};

static void run_errand(struct work_struct *work)
{
	struct errand *errand = container_of(work, struct errand, work);

	errand->result = errand->function(errand->data);
}

int kpmc_in_worker(int (*function)(void *data), void *data)
{
	struct errand errand = { .function = function, .data = data };

	INIT_WORK_ONSTACK(&errand.work, run_errand);
	queue_work(system_long_wq, &errand.work);
	flush_work(&errand.work);
	destroy_work_on_stack(&errand.work);
	return errand.result;
}

struct attachment {
	const struct kpmc_hook *hook;
	struct kpmc_site *sites;
	unsigned int nr_sites;
};

static int detach(void *data)
{
	const struct attachment *attachment = data;

	attachment->hook->detach(attachment->sites, attachment->nr_sites);
	return 0;
}

void kpmc_detach(const struct kpmc_hook *hook, struct kpmc_site *sites, unsigned int nr_sites)
{
	kpmc_in_worker(detach, &(struct attachment){ hook, sites, nr_sites });
}
