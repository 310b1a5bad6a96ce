// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module's errors that sets, samplers and profiles share, as a cause and a remedy. */
#include "common/events.h"
#include "device.h"
#include "error.h"
#include "events/pmu.h"
#include "explain.h"
#include "perf.h"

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
