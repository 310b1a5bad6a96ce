// SPDX-License-Identifier: GPL-2.0-only
/*
 * With ftrace switched off by its sysctl, calls would go unseen. Adding a direct call
 * or removing a kprobe meanwhile also leaves ftrace's records wrong, and once ftrace
 * notices, it stops until the next boot. A permanent ops rules all that out, and
 * neither a direct one nor that of kprobes is permanent.
 */
#include <linux/ftrace.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "keeper.h"

static DEFINE_MUTEX(keeper_lock);	/* for these two */
static struct ftrace_ops keeper;
static unsigned int nr_holders;

static noinline void never_called(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
				  struct ftrace_regs *regs)
{
}

static int register_keeper(void)
{
	int err;

	/* Afresh, because ftrace_free_filter() leaves its pointers dangling. */
	keeper = (struct ftrace_ops){ .func = never_called, .flags = FTRACE_OPS_FL_PERMANENT };
	err = ftrace_set_filter_ip(&keeper, (unsigned long)never_called, 0, 1) ?:
	      register_ftrace_function(&keeper);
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

void kpmc_keeper_exit(void)
{
	flush_work(&retirement);
}
