/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_SOFTIRQ_H
#define KPMC_COMPAT_SOFTIRQ_H

#include <linux/preempt.h>
#include <linux/sched.h>

/* With PREEMPT_RT a softirq is a part of some task, and preempt_count() does not show it. */
static __always_inline bool kpmc_in_task_softirq(const struct task_struct *task)
{
#ifdef CONFIG_PREEMPT_RT
	return task->softirq_disable_cnt & SOFTIRQ_OFFSET;
#else
	return false;
#endif
}

#endif
