// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ioctls on sets. Only the module that opened a set can call kpmc_read()
 * on it, so those made here have no readers to wait for when they close.
 */
#include <linux/pid.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "counter/control.h"
#include "counter/default_set.h"
#include "counter/open.h"
#include "counter/read_sleeping.h"
#include "counter/registry.h"
#include "ioctls.h"

/* The struct's size when it was first released. */
#define MIN_READING_SIZE offsetofend(struct kpmc_reading, running_ns)

static struct kpmc_set *open_set(const struct kpmc_ucmd *ucmd, struct kpmc_event *events,
				 struct cpumask *cpus, struct kpmc_culprit *culprit)
{
	const struct kpmc_ioc_open *arg = ucmd->arg;
	struct kpmc_request request = {
		.name = arg->name[0] ? arg->name : NULL,
		.events = events,
		.nr_events = arg->nr_events,
		.opts.flags = arg->flags & ~KPMC_SET_PERSIST,
		.opts.cpus = arg->cpus_size ? cpus : NULL,
		.owner = arg->flags & KPMC_SET_PERSIST ? KPMC_OWNER_NAME : KPMC_OWNER_FILE,
		.file = ucmd->file,
		.displaces = kpmc_default_set(),
	};
	struct kpmc_set *set;
	int err;

	if (arg->nr_events > KPMC_MAX_EVENTS)
		return ERR_PTR(-E2BIG);
	if (arg->tid < 0 || (request.owner == KPMC_OWNER_NAME && !request.name))
		return ERR_PTR(-EINVAL);
	err = kpmc_copy_events_in(events, KPMC_ARRAY(arg->events, arg->nr_events, arg->event_size));
	if (!err && arg->cpus_size)
		err = kpmc_copy_cpus_in(cpus, arg->cpus, arg->cpus_size, &culprit->cpu);
	if (err)
		return ERR_PTR(err);

	if (arg->tid) {
		request.opts.task = kpmc_get_thread(arg->tid);
		if (!request.opts.task)
			return ERR_PTR(-ESRCH);
	}
	set = kpmc_set_open(&request, culprit);
	if (request.opts.task)
		put_task_struct(request.opts.task);
	return set;
}

int kpmc_ioctl_open(const struct kpmc_ucmd *ucmd)
{
	struct kpmc_event *events = kcalloc(KPMC_MAX_EVENTS, sizeof(*events), GFP_KERNEL_ACCOUNT);
	struct kpmc_set *set = ERR_PTR(-ENOMEM);
	struct kpmc_culprit culprit = KPMC_NO_CULPRIT;
	struct kpmc_ioc_open *arg = ucmd->arg;
	cpumask_var_t cpus;
	int err;

	if (events && zalloc_cpumask_var(&cpus, GFP_KERNEL_ACCOUNT)) {
		set = open_set(ucmd, events, cpus, &culprit);
		free_cpumask_var(cpus);
	}
	kfree(events);

	arg->id = IS_ERR(set) ? 0 : set->id;
	arg->failed_event = culprit.event;
	arg->failed_cpu = culprit.cpu;
	err = kpmc_ucmd_respond(ucmd);
	if (IS_ERR(set))
		return PTR_ERR(set);
	/* The caller has not learnt its id, and so could never close it. */
	if (err)
		kpmc_set_close(set, KPMC_AT_ONCE);
	kpmc_set_put(set);
	return err;
}

static bool may_control(const struct kpmc_set *set, const struct file *file)
{
	return set->owner == KPMC_OWNER_NAME ||
	       (set->owner == KPMC_OWNER_FILE && set->file == file);
}

static int control(const struct kpmc_ucmd *ucmd,
		   int (*action)(struct kpmc_set *set, struct kpmc_culprit *culprit))
{
	struct kpmc_ioc_control *arg = ucmd->arg;
	struct kpmc_culprit culprit = KPMC_NO_CULPRIT;
	struct kpmc_set *set;
	int err;

	if (arg->flags)
		return -EINVAL;
	/* Write back first, so that the set is not changed if the struct is read-only. */
	arg->failed_event = -1;
	arg->failed_cpu = -1;
	err = kpmc_ucmd_respond(ucmd);
	if (err)
		return err;

	set = kpmc_find_by_id(arg->id);
	if (!set)
		return -ENOENT;
	err = may_control(set, ucmd->file) ? action(set, &culprit) : -EPERM;
	kpmc_set_put(set);
	if (!err)
		return 0;
	arg->failed_event = culprit.event;
	arg->failed_cpu = culprit.cpu;
	return kpmc_ucmd_respond(ucmd) ?: err;
}

static int stop_set(struct kpmc_set *set, struct kpmc_culprit *culprit)
{
	return kpmc_set_stop(set);
}

static int close_set(struct kpmc_set *set, struct kpmc_culprit *culprit)
{
	return kpmc_set_close(set, KPMC_AT_ONCE);
}

int kpmc_ioctl_start(const struct kpmc_ucmd *ucmd)
{
	return control(ucmd, kpmc_set_start);
}

int kpmc_ioctl_stop(const struct kpmc_ucmd *ucmd)
{
	return control(ucmd, stop_set);
}

int kpmc_ioctl_reset(const struct kpmc_ucmd *ucmd)
{
	return control(ucmd, kpmc_set_reset);
}

int kpmc_ioctl_close(const struct kpmc_ucmd *ucmd)
{
	return control(ucmd, close_set);
}

static int read_set(struct kpmc_set *set, struct kpmc_ioc_read *arg)
{
	struct kpmc_array user = KPMC_ARRAY(arg->readings, arg->nr_readings, arg->reading_size);
	struct kpmc_reading readings[KPMC_MAX_EVENTS];
	int err = 0;

	if (arg->nr_readings < set->nr_events)
		return -EMSGSIZE;
	arg->nr_readings = set->nr_events;

	/* Read them all before copying any, since a page fault would come between them. */
	kpmc_default_set_wake(set);
	kpmc_set_flush_restore(set);
	for (unsigned int i = 0; !err && i < set->nr_events; i++)
		err = kpmc_set_read(set, i, arg->cpu, &readings[i]);
	return err ?: kpmc_copy_array_out(user, readings, set->nr_events, sizeof(*readings),
					  MIN_READING_SIZE);
}

int kpmc_ioctl_read(const struct kpmc_ucmd *ucmd)
{
	struct kpmc_ioc_read *arg = ucmd->arg;
	int err = kpmc_check_size(arg->reading_size, MIN_READING_SIZE);
	struct kpmc_set *set;

	if (arg->flags || arg->reserved)
		return -EINVAL;
	if (err)
		return err;
	set = kpmc_find_by_id(arg->id);
	if (!set)
		return -ENOENT;
	err = read_set(set, arg);
	kpmc_set_put(set);
	return err ?: kpmc_ucmd_respond(ucmd);
}

static int copy_cpus_out(const struct kpmc_set *set, const struct kpmc_ioc_describe *arg)
{
	size_t size = BITS_TO_BYTES(nr_cpu_ids);

	if (arg->cpus_size < size)
		return -EMSGSIZE;
	return kpmc_check_size(arg->cpus_size, size) ?:
	       kpmc_copy_struct_to_user(u64_to_user_ptr(arg->cpus), arg->cpus_size,
					cpumask_bits(set->cpus), size);
}

static int describe_set(const struct kpmc_set *set, struct kpmc_ioc_describe *arg)
{
	int err = !arg->events ? 0 :
		  kpmc_copy_events_out(KPMC_ARRAY(arg->events, arg->nr_events, arg->event_size),
				       set->events, set->nr_events);

	if (!err && arg->cpus)
		err = copy_cpus_out(set, arg);
	arg->id = set->id;
	arg->nr_events = set->nr_events;
	arg->tid = set->task ? task_pid_vnr(set->task) : 0;
	arg->set_flags = set->flags | (set->owner == KPMC_OWNER_NAME ? KPMC_SET_PERSIST : 0);
	arg->owner = set->owner;
	strscpy_pad(arg->name, set->name, sizeof(arg->name));
	return err;
}

int kpmc_ioctl_describe(const struct kpmc_ucmd *ucmd)
{
	struct kpmc_ioc_describe *arg = ucmd->arg;
	struct kpmc_set *set;
	int err;

	switch (arg->flags) {
	case 0:
		set = kpmc_find_by_id(arg->id);
		break;
	case KPMC_DESCRIBE_NEXT:
		set = kpmc_find_after(arg->id);
		break;
	case KPMC_DESCRIBE_BY_NAME:
		if (strnlen(arg->name, sizeof(arg->name)) == sizeof(arg->name))
			return -ENAMETOOLONG;
		set = kpmc_find_by_name(arg->name);
		break;
	default:
		return -EINVAL;
	}
	if (!set)
		return -ENOENT;
	err = describe_set(set, arg);
	kpmc_set_put(set);
	return err ?: kpmc_ucmd_respond(ucmd);
}
