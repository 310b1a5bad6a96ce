/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_EVENT_H
#define KPMC_COUNTER_EVENT_H

#include <linux/kpmc.h>
#include <linux/list.h>

struct perf_event;

/* A perf event of ours. */
struct kpmc_perf {
	struct perf_event *event;
	enum kpmc_path path;		/* that each CPU starts reading it by */
	bool is_software;		/* Linux 6.1 does not tell is_software_event() */
	u32 core_type;			/* of a PMU that only some CPUs may have, or 0 */
	int core_pmu;			/* its PMU's type if that is the CPU's own, or 0 */
	struct list_head node;		/* once retired */
};

/*
 * Returns a disabled event, unless the set runs free. -EOPNOTSUPP means that
 * @cpu cannot count it, and -EREMOTE that another CPU counts it for this one.
 */
struct kpmc_perf *kpmc_perf_create(const struct kpmc_set *set, const struct kpmc_event *spec,
				   int cpu, bool pinned);
/* On the set's task, neither pinned nor overflowing. */
struct kpmc_perf *kpmc_perf_create_witness(const struct kpmc_set *set,
					   const struct kpmc_event *spec);
void kpmc_perf_release(struct kpmc_perf *perf);
void kpmc_perf_release_all(struct list_head *list);

/* Whether another CPU has taken over this event's PMU from @cpu. */
bool kpmc_pmu_has_moved(struct perf_event *event, int cpu);

/* Returns -EOPNOTSUPP for a PMU that is unsafe or useless to count with. */
int kpmc_pmu_check_type(u32 type);

#endif
