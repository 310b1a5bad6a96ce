// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/threads.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "compat/tracepoint.h"
#include "filter.h"
#include "lib/tracepoints.h"

struct linux_binprm;

#ifdef CONFIG_CGROUPS
static struct cgroup *get_cgroup(u64 id)
{
	return cgroup_get_from_id(id);
}

static void put_cgroup(struct cgroup *cgroup)
{
	cgroup_put(cgroup);
}
#else
static struct cgroup *get_cgroup(u64 id)
{
	return ERR_PTR(-ENOENT);
}

static void put_cgroup(struct cgroup *cgroup)
{
}
#endif

static bool is_listed(const struct kpmc_filter *filter, struct task_struct *task)
{
	for (unsigned int i = 0; i < filter->nr_entries; i++)
		if (filter->tasks[i] &&
		    (filter->tasks[i] == task_tgid(task) || filter->tasks[i] == task_pid(task)))
			return true;
	return false;
}

/* An exec maps the program before its tracepoint sets the bit, and uprobes must be there. */
static bool is_in_family(const struct kpmc_filter *filter, struct task_struct *task)
{
	return test_bit(task->tgid, filter->family) ||
	       (task_tgid(task) == filter->workload && task->in_execve);
}

bool kpmc_filter_wants_task(const struct kpmc_filter *filter, struct task_struct *task)
{
	bool wanted;

	rcu_read_lock();
	wanted = (!filter->tasks || is_listed(filter, task)) &&
		 (!filter->family || is_in_family(filter, task)) &&
		 (!filter->cgroup || kpmc_is_in_cgroup(task, filter->cgroup));
	rcu_read_unlock();
	return wanted;
}

/* This looks at every thread, since the leader may have exited. It needs RCU. */
static bool process_wants_mm(const struct kpmc_filter *filter, struct task_struct *task,
			     const struct mm_struct *mm)
{
	struct task_struct *thread;

	if (task)
		for_each_thread(task, thread)
			if (READ_ONCE(thread->mm) == mm && kpmc_filter_wants_task(filter, thread))
				return true;
	return false;
}

static bool anyone_wants_mm(const struct kpmc_filter *filter, struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return process_wants_mm(filter, rcu_dereference(mm->owner), mm);
#else
	struct task_struct *task;

	for_each_process(task)
		if (process_wants_mm(filter, task, mm))
			return true;
	return false;
#endif
}

bool kpmc_filter_wants_mm(const struct kpmc_filter *filter, struct mm_struct *mm)
{
	bool wanted;

	if (!filter->on_tasks || (current->mm == mm && kpmc_filter_wants_task(filter, current)))
		return true;
	rcu_read_lock();
	wanted = !filter->tasks && anyone_wants_mm(filter, mm);
	for (unsigned int i = 0; !wanted && i < filter->nr_entries; i++)
		wanted = process_wants_mm(filter, pid_task(filter->tasks[i], PIDTYPE_PID), mm);
	rcu_read_unlock();
	return wanted;
}

/* Every new process sets or clears its bit, so a pid that is used again starts afresh. */
static void on_new_task(void *data, struct task_struct *task, kpmc_clone_flags_t clone_flags)
{
	struct kpmc_filter *filter = data;

	if (task->tgid != current->tgid)
		assign_bit(task->tgid, filter->family, test_bit(current->tgid, filter->family));
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binprm)
{
	struct kpmc_filter *filter = data;

	if (task_tgid(task) == filter->workload)
		set_bit(task->tgid, filter->family);
}

static const struct kpmc_tp_probe tp_probes[] = {
	{ "task_newtask", on_new_task },
	{ "sched_process_exec", on_exec },
};

/* The id of any of its threads names a process. */
static struct pid *find_task(s32 id, enum pid_type type, struct kpmc_ioc_profile_open *args)
{
	struct task_struct *task;
	struct pid *pid = NULL;

	rcu_read_lock();
	task = pid_task(find_vpid(id), PIDTYPE_PID);
	if (task)
		pid = get_task_pid(task, type);
	rcu_read_unlock();
	if (!pid)
		args->failed_pid = id;
	return pid;
}

static int list_tasks(struct kpmc_filter *filter, struct kpmc_ioc_profile_open *args,
		      const s32 *ids)
{
	unsigned int nr = args->nr_pids + args->nr_tids;

	if (!nr)
		return 0;
	filter->tasks = kcalloc(nr + 2, sizeof(*filter->tasks), GFP_KERNEL_ACCOUNT);
	if (!filter->tasks)
		return -ENOMEM;
	filter->nr_entries = nr + 2;
	for (unsigned int i = 0; i < nr; i++) {
		bool is_thread = i >= args->nr_pids;
		struct pid **entry = &filter->tasks[i + is_thread];

		*entry = find_task(ids[i], is_thread ? PIDTYPE_PID : PIDTYPE_TGID, args);
		if (!*entry)
			return -ESRCH;
	}
	return 0;
}

static int follow_workload(struct kpmc_filter *filter, struct kpmc_ioc_profile_open *args)
{
	int err;

	filter->workload = find_task(args->workload, PIDTYPE_TGID, args);
	if (!filter->workload)
		return -ESRCH;
	filter->family = kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL_ACCOUNT);
	if (!filter->family)
		return -ENOMEM;
	/* Under CFI, a tp_probe of the wrong type would be an oops. */
	check_trace_callback_type_task_newtask(on_new_task);
	check_trace_callback_type_sched_process_exec(on_exec);
	err = kpmc_tp_register(tp_probes, ARRAY_SIZE(tp_probes), filter);
	filter->has_probes = !err;
	return err;
}

int kpmc_filter_init(struct kpmc_filter *filter, struct kpmc_ioc_profile_open *args,
		     const struct cpumask *cpus, const s32 *ids)
{
	int err;

	if (!zalloc_cpumask_var(&filter->cpus, GFP_KERNEL_ACCOUNT))
		return -ENOMEM;
	filter->on_cpus = cpus;
	filter->on_tasks = args->nr_pids || args->nr_tids || args->cgroup || args->workload;
	if (cpus)
		cpumask_copy(filter->cpus, cpus);
	if (args->cgroup) {
		struct cgroup *cgroup = get_cgroup(args->cgroup);

		if (IS_ERR_OR_NULL(cgroup))
			return -ENOENT;
		filter->cgroup = cgroup;
	}
	err = list_tasks(filter, args, ids);
	return err || !args->workload ? err : follow_workload(filter, args);
}

void kpmc_filter_unregister(struct kpmc_filter *filter)
{
	if (filter->has_probes)
		kpmc_tp_unregister(tp_probes, ARRAY_SIZE(tp_probes), filter);
	filter->has_probes = false;
}

void kpmc_filter_destroy(struct kpmc_filter *filter)
{
	for (unsigned int i = 0; i < filter->nr_entries; i++)
		put_pid(filter->tasks[i]);
	kfree(filter->tasks);
	if (filter->cgroup)
		put_cgroup(filter->cgroup);
	put_pid(filter->workload);
	kvfree(filter->family);
	free_cpumask_var(filter->cpus);
}
