// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/events.h"
#include "error.h"
#include "events/pmu.h"
#include "perf.h"
#include "system.h"

#define MOST_PRECISE 3

int upmc_perf_open(struct perf_event_attr *attr, pid_t tid, int cpu, int leader)
{
	long fd = TEMP_FAILURE_RETRY(syscall(SYS_perf_event_open, attr, tid, cpu, leader,
					     PERF_FLAG_FD_CLOEXEC));

	return fd < 0 ? -errno : (int)fd;
}

/* In user mode these would read 0 for ever. */
static bool is_kernel_only(const struct upmc_event *event)
{
	if (event->type == PERF_TYPE_SOFTWARE)
		return event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		       event->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		       event->config == PERF_COUNT_SW_CGROUP_SWITCHES;
	return event->type == PERF_TYPE_TRACEPOINT || (event->flags & UPMC_EVENT_UNCORE);
}

void upmc_perf_describe(const struct upmc_event *event, struct perf_event_attr *attr)
{
	struct upmc_event in_mode = *event;

	if (!(event->flags & KPMC_EVENT_MODES) && !is_kernel_only(event))
		in_mode.flags |= UPMC_EVENT_USER;
	if (event->flags & UPMC_EVENT_MOST_PRECISE)
		in_mode.precise_ip = MOST_PRECISE;
	upmc_event_to_attr(&in_mode, attr, sizeof(*attr));
}

/* Returns false if there is nothing left to give up. */
static bool adapt(const struct upmc_event *event, struct perf_event_attr *attr)
{
	if ((event->flags & UPMC_EVENT_MOST_PRECISE) && attr->precise_ip) {
		attr->precise_ip--;
		return true;
	}
	/* Such as msr, which cannot tell the modes apart. */
	if (!(event->flags & (KPMC_EVENT_MODES | UPMC_EVENT_CORE)) && attr->exclude_kernel &&
	    event->type >= PERF_TYPE_MAX) {
		attr->exclude_kernel = 0;
		attr->exclude_hv = 0;
		return true;
	}
	return false;
}

int upmc_explain_no_pmu(const char *name)
{
	return upmc_fail(EOPNOTSUPP, "'%s' is not supported: %s: %s", name,
			 "this machine has no hardware PMU, as is common in a VM",
			 "give the VM one, or use a software event such as cpu-clock");
}

bool upmc_is_topdown_metric(uint32_t type, uint64_t config)
{
#ifdef __x86_64__
	return type == PERF_TYPE_RAW && !(config & 0xff) && (config & 0x8000);
#else
	return false;
#endif
}

static int explain_denial(int err, const struct upmc_event *event,
			  const struct perf_event_attr *attr, struct upmc_scope scope)
{
	int needed = scope.tid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;
	static const char *const what[] = { " on whole CPUs", " in kernel mode", "" };
	char level[16];

	if (!upmc_read_text(level, sizeof(level), "/proc/sys/kernel/perf_event_paranoid") &&
	    strtol(level, NULL, 10) > needed)
		return upmc_fail(-err, "no permission to count '%s'%s: %s %s: %s%d, or run as root",
				 event->name, what[needed], "kernel.perf_event_paranoid is", level,
				 "set it with sysctl kernel.perf_event_paranoid=", needed);
	return upmc_fail(-err, "no permission to count '%s': %s", event->name, scope.tid > 0 ?
			 "the thread is not yours to trace" :
			 "it needs CAP_PERFMON, or a container's or security module's rules forbid it");
}

static bool is_unsupported(int err)
{
	return err == -ENOENT || err == -EOPNOTSUPP || err == -ENODEV || err == -ENXIO ||
	       err == -EINVAL;
}

static int explain(int err, const struct upmc_event *event, const struct perf_event_attr *attr,
		   struct upmc_scope scope)
{
	if (err == -EACCES || err == -EPERM)
		return explain_denial(err, event, attr, scope);
	if (err == -ESRCH)
		return upmc_fail(ESRCH, "there is no thread %d: it may have exited", scope.tid);
	if (err == -EMFILE)
		return upmc_fail(EMFILE, "no file descriptor is left for '%s': raise 'ulimit -n'",
				 event->name);
	if (!is_unsupported(err))
		return upmc_fail(-err, "cannot count '%s': %s", event->name, strerror(-err));
	if ((event->flags & UPMC_EVENT_CORE) && !upmc_has_core_pmu())
		return upmc_explain_no_pmu(event->name);
	if (upmc_is_topdown_metric(attr->type, attr->config))
		return upmc_fail(EOPNOTSUPP, "'%s' counts only in a group that slots leads: %s",
				 event->name, "write it as in '{slots,topdown-retiring}'");
	return upmc_fail(EOPNOTSUPP, "'%s' is not supported on this machine%s (%s): %s",
			 event->name, attr->sample_period ? ", or cannot be sampled" : "",
			 strerror(-err), "'pmcctl list' shows what is");
}

/* The kernel says only EINVAL of a group that is too large. */
static bool opens_alone(struct perf_event_attr attr, struct upmc_scope scope)
{
	int fd;

	attr.disabled = 1;
	fd = upmc_perf_open(&attr, scope.tid, scope.cpu, -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

int upmc_perf_open_event(const struct upmc_event *event, struct perf_event_attr *attr,
			 bool may_adapt, struct upmc_scope scope, int leader)
{
	int fd;

	do {
		fd = upmc_perf_open(attr, scope.tid, scope.cpu, leader);
		if (leader >= 0 && (fd == -EINVAL || fd == -ENOSPC) && opens_alone(*attr, scope))
			return upmc_fail(EBUSY, "'%s' does not fit in its group: %s", event->name,
					 "the PMU has too few counters, or the others are another's");
	} while (is_unsupported(fd) && may_adapt && adapt(event, attr));
	return fd < 0 ? explain(fd, event, attr, scope) : fd;
}

int upmc_check_period(uint64_t period)
{
	if (!period || period > INT64_MAX)
		return upmc_fail(EINVAL, "a period is from 1 to 2^63 - 1");
	return 0;
}
