/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_EVENT_H
#define KPMC_COUNTER_EVENT_H

#include "set.h"

/*
 * The event is disabled, unless kpmc_is_always_enabled(). -EOPNOTSUPP means that
 * @cpu cannot count it, and -EREMOTE that another CPU counts it for this one.
 */
struct kpmc_perf *kpmc_perf_create(const struct kpmc_set *set, const struct kpmc_event *spec,
				   int cpu, bool pinned);
/* This event is on the set's task, is not pinned, and never overflows. */
struct kpmc_perf *kpmc_perf_create_refclock(const struct kpmc_set *set,
					    const struct kpmc_event *spec);
void kpmc_perf_release(struct kpmc_perf *perf);
void kpmc_perf_release_all(struct list_head *list);

/* Whether another CPU has taken over this event's PMU from @cpu. */
bool kpmc_pmu_has_moved(struct perf_event *event, int cpu);

/* Returns -EOPNOTSUPP for a PMU that is unsafe or useless to count with. */
int kpmc_pmu_check_type(u32 type);

#endif
