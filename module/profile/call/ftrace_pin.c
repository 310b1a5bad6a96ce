// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one ftrace ops that all profiles share.
 *
 * With ftrace switched off by its sysctl, calls would go unseen. Adding a direct call
 * or removing a kprobe meanwhile also leaves ftrace's records wrong, and once ftrace
 * notices, it stops until the next boot. A permanent ops rules all that out, and
 * neither a direct one nor that of kprobes is permanent.
 *
 * Where __schedule() has no tracepoints at its ends, the same ops hooks a function
 * near each. A second one would take another pass over all of the kernel's functions.
 */
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/workqueue.h>

#include "compat/features.h"
#include "ftrace_pin.h"
#include "preempt.h"

#define HOOKS_SCHEDULER (!IS_ENABLED(KPMC_HAVE_SCHED_ENTRY_TP))
/* A function's ftrace site lies within so many bytes of its start. */
#define SITE_BYTES 16

static DEFINE_MUTEX(keeper_lock);	/* for these, and writers of the list */
static struct ftrace_ops keeper;
static unsigned int nr_holders;
static HLIST_HEAD(listeners);

/* Both functions run with interrupts off, which makes this an RCU reader. */
static notrace void on_scheduler(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
				 struct ftrace_regs *regs)
{
	struct kpmc_profile *profile;

	hlist_for_each_entry_rcu_notrace(profile, &listeners, keeper_node) {
		if (ip - (unsigned long)rcu_note_context_switch < SITE_BYTES)
			kpmc_schedule_begins(profile, need_resched());
		else
			kpmc_schedule_ends(profile);
	}
}

/* It is not exported, and a module's only way to look one up is a kprobe. Returns 0 for none. */
static unsigned long find_finish_task_switch(void)
{
	static const char *const names[] = { "finish_task_switch.isra.0", "finish_task_switch" };
	static unsigned long address;

	for (size_t i = 0; !address && i < ARRAY_SIZE(names); i++) {
		struct kprobe finder = { .symbol_name = names[i], .flags = KPROBE_FLAG_DISABLED };

		if (register_kprobe(&finder))
			continue;
		address = (unsigned long)finder.addr;
		unregister_kprobe(&finder);
	}
	return address;
}

/* An ops with an empty filter would hook every function. */
static noinline void never_called(void)
{
	barrier();
}

static int set_filter(void)
{
	unsigned long ends[] = { (unsigned long)rcu_note_context_switch, 0 };

	if (!HOOKS_SCHEDULER)
		return ftrace_set_filter_ip(&keeper, (unsigned long)never_called, 0, 1);
	ends[1] = find_finish_task_switch();
	return ftrace_set_filter_ips(&keeper, ends, ends[1] ? 2 : 1, 0, 1);
}

static int register_keeper(void)
{
	int err;

	/* Afresh, because ftrace_free_filter() leaves its pointers dangling. */
	keeper = (struct ftrace_ops){ .func = on_scheduler, .flags = FTRACE_OPS_FL_PERMANENT };
	err = set_filter() ?: register_ftrace_function(&keeper);
	if (err)
		ftrace_free_filter(&keeper);
	return !err || err == -ENOMEM ? err : -EOPNOTSUPP;
}

int kpmc_keep_ftrace_on(void)
{
	int err;

	mutex_lock(&keeper_lock);
	err = keeper.flags & FTRACE_OPS_FL_ENABLED ? 0 : register_keeper();
	if (!err)
		nr_holders++;
	mutex_unlock(&keeper_lock);
	return err;
}

static void retire_keeper(struct work_struct *work)
{
	mutex_lock(&keeper_lock);
	if (!nr_holders && (keeper.flags & FTRACE_OPS_FL_ENABLED)) {
		unregister_ftrace_function(&keeper);
		ftrace_free_filter(&keeper);
	}
	mutex_unlock(&keeper_lock);
}

static DECLARE_WORK(retirement, retire_keeper);

void kpmc_let_ftrace_off(void)
{
	mutex_lock(&keeper_lock);
	/* That takes a grace period, which the caller need not wait for. */
	if (!--nr_holders)
		queue_work(system_long_wq, &retirement);
	mutex_unlock(&keeper_lock);
}

int kpmc_keeper_listen(struct kpmc_profile *profile)
{
	int err = HOOKS_SCHEDULER && profile->work_events ? kpmc_keep_ftrace_on() : -EOPNOTSUPP;

	/* Without ftrace a preempted call keeps the scheduler's work, and is still disturbed. */
	if (err)
		return err == -ENOMEM ? err : 0;
	mutex_lock(&keeper_lock);
	hlist_add_head_rcu(&profile->keeper_node, &listeners);
	mutex_unlock(&keeper_lock);
	return 0;
}

void kpmc_keeper_unlisten(struct kpmc_profile *profile)
{
	if (hlist_unhashed(&profile->keeper_node))
		return;
	mutex_lock(&keeper_lock);
	hlist_del_init_rcu(&profile->keeper_node);
	mutex_unlock(&keeper_lock);
	kpmc_let_ftrace_off();
}

void kpmc_keeper_exit(void)
{
	flush_work(&retirement);
}
