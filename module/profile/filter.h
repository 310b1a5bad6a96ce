/* SPDX-License-Identifier: GPL-2.0-only */
/* Which calls a profile lets in. */
#ifndef KPMC_PROFILE_FILTER_H
#define KPMC_PROFILE_FILTER_H

#include <linux/cpumask.h>

#include "hook.h"

struct cgroup;
struct kpmc_plan;
struct pid;

struct kpmc_filter {
	bool on_cpus;
	bool on_tasks;
	cpumask_var_t cpus;
	struct pid **tasks;		/* processes, then threads */
	unsigned int nr_processes;
	unsigned int nr_tasks;
	struct cgroup *cgroup;
	struct pid *workload;
	unsigned long *family;		/* the workload's processes, by global pid */
	bool listening;
};

static inline bool kpmc_filter_is_set(const struct kpmc_filter *filter)
{
	return filter->on_cpus || filter->on_tasks;
}

/* These may sleep. Destroy it after a failure too. */
int kpmc_filter_init(struct kpmc_filter *filter, const struct kpmc_plan *plan);
/* Stops following the workload. Then wait for the listeners, before destroying it. */
void kpmc_filter_unlisten(struct kpmc_filter *filter);
void kpmc_filter_destroy(struct kpmc_filter *filter);
/* Whether a task that passes could be using @mm. */
bool kpmc_filter_wants_mm(const struct kpmc_filter *filter, const struct mm_struct *mm);

/* About the current task and CPU. Needs interrupts off. */
bool kpmc_filter_passes(const struct kpmc_filter *filter, enum kpmc_level level);

#endif
