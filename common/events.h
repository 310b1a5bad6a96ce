/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef KPMC_COMMON_EVENTS_H
#define KPMC_COMMON_EVENTS_H

#include "port.h"

#define KPMC_EVENT_MODES (KPMC_EVENT_USER | KPMC_EVENT_KERNEL | KPMC_EVENT_HYPERVISOR)

/* A generic, cache or raw event, which the CPU's own PMU counts. */
static inline bool kpmc_is_cpu_event(const struct kpmc_event *event)
{
	return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE ||
	       event->type == PERF_TYPE_RAW;
}

/* One that counts nanoseconds. */
static inline bool kpmc_is_clock(const struct kpmc_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CPU_CLOCK ||
						     event->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* One that needs a counter in some PMU. */
static inline bool kpmc_is_hardware(const struct kpmc_event *event)
{
	return event->type != PERF_TYPE_SOFTWARE && event->type != PERF_TYPE_TRACEPOINT;
}

/* Sets what @event says of @attr. */
static inline void kpmc_fill_attr(const struct kpmc_event *event, struct perf_event_attr *attr)
{
	__u32 modes = event->flags & KPMC_EVENT_MODES;
	__u32 sides = event->flags & (KPMC_EVENT_HOST | KPMC_EVENT_GUEST);

	attr->type = event->type;
	attr->config = event->config;
	attr->config1 = event->config1;
	attr->config2 = event->config2;
	attr->exclude_user = modes && !(modes & KPMC_EVENT_USER);
	attr->exclude_kernel = modes && !(modes & KPMC_EVENT_KERNEL);
	attr->exclude_hv = modes && !(modes & KPMC_EVENT_HYPERVISOR);
	attr->exclude_host = sides == KPMC_EVENT_GUEST;
	/* perf's default. Most other PMUs refuse any exclusion. */
	attr->exclude_guest = sides ? sides == KPMC_EVENT_HOST : kpmc_is_cpu_event(event);
	attr->exclude_idle = !!(event->flags & KPMC_EVENT_NO_IDLE);
	attr->exclusive = !!(event->flags & KPMC_EVENT_EXCLUSIVE);
	attr->pinned = !!(event->flags & KPMC_EVENT_PINNED);
}

#endif
