// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module's errors, as a cause and a remedy. */
#include "common/events.h"
#include "device.h"
#include "error.h"
#include "events/pmu.h"
#include "explain.h"
#include "perf.h"
#include "set.h"

static int explain_unsupported(const struct kpmc_event *event)
{
	if (kpmc_is_cpu_event(event) && !upmc_has_core_pmu())
		return upmc_explain_no_pmu(event->label);
	if (upmc_is_topdown_metric(event->type, event->config))
		return upmc_fail(EOPNOTSUPP, "'%s' counts only in a group that slots leads, %s: %s",
				 event->label, "and the kernel gives a module's counters no groups",
				 "use perf stat, or a counter of libupmc's");
	if (event->type >= PERF_TYPE_BREAKPOINT)
		return upmc_fail(EOPNOTSUPP, "'%s' is not supported: %s", event->label,
				 "check its config, and that its PMU counts on these CPUs or on a task (breakpoint, kprobe and uprobe PMUs are never allowed)");
	return upmc_fail(EOPNOTSUPP, "'%s' is not supported on this machine: %s", event->label,
			 "'pmcctl list' shows what is");
}

int upmc_explain_event(int err, const struct upmc_device *device, const struct kpmc_event *event,
		       int cpu, const char *remedy)
{
	char where[32] = "";

	if (err == -EOPNOTSUPP)
		return explain_unsupported(event);
	if (err != -EBUSY)
		return upmc_fail(-err, "cannot count '%s': %s", event->label, strerror(-err));
	if (cpu >= 0)
		snprintf(where, sizeof(where), " on CPU %d", cpu);
	return upmc_fail(EBUSY, "no counter is free for '%s'%s: %s, or %s%s", event->label, where,
			 remedy, "stop another set ('pmcctl show')",
			 upmc_watchdog_holds_counter(device) ?
			 "; the NMI watchdog holds one too: 'sysctl kernel.nmi_watchdog=0'" : "");
}

int upmc_explain_registry(int err, const char *name)
{
	if (err == -ENOSPC)
		return upmc_fail(ENOSPC, "the limit of %d sets is reached: stop some",
				 KPMC_MAX_SETS);
	return upmc_fail(-err, "a set or profile named '%s' already exists: %s", name,
			 "choose another name, or stop that one");
}

static int explain_event(int err, const struct upmc_set *set, int index, int cpu)
{
	return upmc_explain_event(err, set->device, &set->events[index], cpu,
				  "use fewer events, multiplex them");
}

int upmc_explain_open(int err, const struct upmc_set *set, const struct kpmc_ioc_open *arg)
{
	switch (err) {
	case -EEXIST:
	case -ENOSPC:
		return upmc_explain_registry(err, arg->name);
	case -ESRCH:
		return upmc_fail(ESRCH, "there is no thread %d: it may have exited", arg->tid);
	case -ENXIO:
		return upmc_fail(ENXIO, "there is no CPU %d: see /sys/devices/system/cpu/possible",
				 arg->failed_cpu);
	default:
		if (arg->failed_event >= 0)
			return explain_event(err, set, arg->failed_event, arg->failed_cpu);
		return upmc_fail_ioctl(err, "count");
	}
}

int upmc_explain_control(int err, const struct upmc_set *set, const char *verb,
			 const struct kpmc_ioc_control *arg)
{
	const char *name = set->about.name;
	char action[KPMC_NAME_SIZE + 32];

	if (err == -EBUSY && arg && arg->failed_event >= 0)
		return explain_event(err, set, arg->failed_event, arg->failed_cpu);
	if (err == -ENOENT)
		return upmc_fail(ENOENT, "the set '%s' no longer exists", name);
	if (err == -EPERM && arg && set->about.owner == KPMC_OWNER_KERNEL)
		return upmc_fail(EPERM, "cannot %s '%s': %s", verb, name, strcmp(name, "default") ?
				 "it belongs to a kernel module: unload that module" :
				 "it belongs to the kpmc module: reload that with events=\"\"");
	if (err == -EPERM && arg && set->about.owner == KPMC_OWNER_FILE && !set->opener)
		return upmc_fail(EPERM, "cannot %s '%s': %s", verb, name,
				 "it belongs to a running program, and ends with it");
	snprintf(action, sizeof(action), "%s '%s'", verb, name);
	return upmc_fail_ioctl(err, action);
}
