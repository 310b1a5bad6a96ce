// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the breakpoints in the processes of the filter, and out of all others. The
 * kernel asks us when a file is mapped, but not when a process is forked or changes
 * its cgroup. Those happen where nothing may sleep, so a worker catches up.
 */
#include <linux/sched/signal.h>
#include <trace/events/task.h>

#include "compat/tracepoint.h"
#include "lib/tracepoints.h"
#include "probes.h"
#include "profile/state/filter.h"

/* Refreshing locks every process that maps a file, so it gets a tenth of the time at most. */
#define REST_FACTOR 9

/* uprobes ask only about an mm that maps the instruction, so this also notes the mapping. */
static bool wants(struct kpmc_breakpoint *breakpoint, struct mm_struct *mm)
{
	if (!kpmc_uprobes_want_mm(breakpoint->owner, mm))
		return false;
	WRITE_ONCE(breakpoint->file->named->mapped, true);
	return true;
}

bool kpmc_uprobe_filter(struct uprobe_consumer *consumer,
			KPMC_UPROBE_FILTER_CONTEXT struct mm_struct *mm)
{
	struct kpmc_breakpoint *breakpoint = container_of(consumer, struct kpmc_breakpoint,
							  uprobe.consumer);

	return READ_ONCE(breakpoint->owner->checker) == current || wants(breakpoint, mm);
}

static bool is_newcomer(struct kpmc_uprobes *probes, const struct mm_struct *mm)
{
	int nr = atomic_read(&probes->nr_newcomers);

	for (int i = 0; i < min(nr, KPMC_MAX_NEWCOMERS); i++)
		if (READ_ONCE(probes->newcomers[i]) == mm)
			return true;
	return nr > KPMC_MAX_NEWCOMERS;
}

static bool filter_anew(struct uprobe_consumer *consumer,
			KPMC_UPROBE_FILTER_CONTEXT struct mm_struct *mm)
{
	struct kpmc_breakpoint *breakpoint = container_of(consumer, struct kpmc_breakpoint,
							  refresher.consumer);

	if (!wants(breakpoint, mm))
		return false;
	if (current->mm != mm && is_newcomer(breakpoint->owner, mm))
		WRITE_ONCE(breakpoint->file->named->mapped_early, true);
	return true;
}

/* A breakpoint is removed only if every handler asks, so this leaves the choice to the others. */
static int abstain(struct uprobe_consumer *consumer, KPMC_UPROBE_REGS(regs))
{
	return UPROBE_HANDLER_REMOVE;
}

/*
 * uprobe_apply() is not exported. Registering a second consumer adds the breakpoints
 * that are missing, and unregistering it removes those that nobody wants.
 */
static void refresh(struct work_struct *work)
{
	struct kpmc_uprobes *probes = container_of(work, struct kpmc_uprobes, refresh.work);
	int nr_newcomers = atomic_read(&probes->nr_newcomers);
	unsigned long began = jiffies;

	mutex_lock(&probes->lock);
	kpmc_for_each_breakpoint(probes, each) {
		each->refresher = (struct kpmc_uprobe){
			.consumer = { .handler = abstain, .filter = filter_anew },
			.inode = each->uprobe.inode,
			.offset = each->uprobe.offset,
		};
		each->refreshing = each->registered && READ_ONCE(probes->following) &&
				   !kpmc_uprobe_register(&each->refresher);
		cond_resched();
	}
	/* If more have come, the work is queued again, and looks at them all. */
	atomic_cmpxchg(&probes->nr_newcomers, nr_newcomers, 0);
	kpmc_for_each_breakpoint(probes, each) {
		if (each->refreshing)
			kpmc_uprobe_unregister(&each->refresher);
		cond_resched();
	}
	mutex_unlock(&probes->lock);
	kpmc_uprobes_wait();
	WRITE_ONCE(probes->next_refresh, jiffies + REST_FACTOR * (jiffies - began));
}

/* The task's calls are missed until the worker has run, so it is queued with no delay. */
static void on_arrival(struct kpmc_uprobes *probes, struct task_struct *task)
{
	unsigned int index = atomic_fetch_inc(&probes->nr_newcomers);

	if (index < KPMC_MAX_NEWCOMERS)
		WRITE_ONCE(probes->newcomers[index], READ_ONCE(task->mm));
	mod_delayed_work(system_long_wq, &probes->refresh, 0);
}

/* The worker can wait, since each breakpoint that the task hits meanwhile removes itself. */
static void on_departure(struct kpmc_uprobes *probes)
{
	long rest = READ_ONCE(probes->next_refresh) - jiffies;

	queue_delayed_work(system_long_wq, &probes->refresh, max(rest, 0L));
}

static void on_new_task(void *data, struct task_struct *task, kpmc_clone_flags_t clone_flags)
{
	struct kpmc_uprobes *probes = data;
	bool wanted;

	if (!task->mm || !current->mm || (clone_flags & CLONE_VM))
		return;
	wanted = kpmc_filter_wants_task(probes->filter, task);
	if (wanted == kpmc_filter_wants_mm(probes->filter, current->mm))
		return;
	if (wanted)
		on_arrival(probes, task);
	else
		on_departure(probes);
}

static void on_cgroup_move(void *data, struct cgroup *destination, const char *path,
			   struct task_struct *task, bool whole_process)
{
	struct kpmc_uprobes *probes = data;

	if (!probes->filter->cgroup)
		return;
	if (kpmc_filter_wants_task(probes->filter, task))
		on_arrival(probes, task);
	else
		on_departure(probes);
}

/* These run last, so that the filter's own probe has seen a new task. */
static const struct kpmc_tp_probe tp_probes[] = {
	{ "task_newtask", on_new_task, KPMC_RUN_LAST },
	{ "cgroup_attach_task", on_cgroup_move, KPMC_RUN_LAST, true },
};

int kpmc_uprobes_follow(struct kpmc_uprobes *probes)
{
	int err;

	if (probes->only_mm || !probes->filter->on_tasks)
		return 0;
	/* Under CFI, a tp_probe of the wrong type would be an oops. */
	check_trace_callback_type_task_newtask(on_new_task);
	INIT_DELAYED_WORK(&probes->refresh, refresh);
	probes->next_refresh = jiffies;
	probes->following = true;
	err = kpmc_tp_register(tp_probes, ARRAY_SIZE(tp_probes), probes);
	probes->has_probes = !err;
	return err;
}

void kpmc_uprobes_unfollow(struct kpmc_uprobes *probes)
{
	if (!probes->following)
		return;
	WRITE_ONCE(probes->following, false);
	/* Even a failed registration may have queued the work. */
	if (probes->has_probes)
		kpmc_tp_unregister(tp_probes, ARRAY_SIZE(tp_probes), probes);
	tracepoint_synchronize_unregister();
	cancel_delayed_work_sync(&probes->refresh);
}
