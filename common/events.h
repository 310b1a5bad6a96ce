/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef KPMC_COMMON_EVENTS_H
#define KPMC_COMMON_EVENTS_H

#include "port.h"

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

#endif
