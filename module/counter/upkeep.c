// SPDX-License-Identifier: GPL-2.0-only
/* Work items for what cannot be done in a hotplug callback or under set->lock. */
#include <linux/cpu.h>
#include <linux/rcupdate.h>

#include "control.h"
#include "upkeep.h"

static struct workqueue_struct *queue;

static void mend(struct work_struct *work)
{
	/* Let the hotplug finish: PMU drivers have callbacks of their own. */
	cpus_read_lock();
	cpus_read_unlock();
	kpmc_set_mend(container_of(work, struct kpmc_set, mend_work));
}

static void reap(struct work_struct *work)
{
	LIST_HEAD(retired);

	kpmc_set_take_retired(container_of(work, struct kpmc_set, reap_work), &retired);
	/* kpmc_read() may still be looking at them. */
	synchronize_rcu();
	kpmc_perf_release_all(&retired);
}

void kpmc_upkeep_prepare(struct kpmc_set *set)
{
	INIT_WORK(&set->mend_work, mend);
	INIT_WORK(&set->reap_work, reap);
}

void kpmc_upkeep_cancel(struct kpmc_set *set)
{
	cancel_work_sync(&set->mend_work);
	cancel_work_sync(&set->reap_work);
}

void kpmc_queue_mend(struct kpmc_set *set)
{
	lockdep_assert_held(&set->lock);
	if (!set->closed)
		queue_work(queue, &set->mend_work);
}

void kpmc_queue_reap(struct kpmc_set *set)
{
	lockdep_assert_held(&set->lock);
	if (!set->closed && !list_empty(&set->retired))
		queue_work(queue, &set->reap_work);
}

void kpmc_set_settle(struct kpmc_set *set)
{
	flush_work(&set->mend_work);
}

int kpmc_upkeep_init(void)
{
	/* A returning CPU goes uncounted until its work has run. */
	queue = alloc_workqueue("kpmc", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return queue ? 0 : -ENOMEM;
}

void kpmc_upkeep_exit(void)
{
	destroy_workqueue(queue);
}
