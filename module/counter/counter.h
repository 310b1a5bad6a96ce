/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_COUNTER_H
#define KPMC_COUNTER_COUNTER_H

#include <linux/kpmc.h>

#include "event.h"

struct kpmc_totals {
	u64 count;
	u64 enabled_ns;
	u64 running_ns;
};

/* Why a counter has no perf event. */
enum kpmc_absence {
	KPMC_ABSENT_OFFLINE,
	KPMC_ABSENT_UNSUPPORTED,
	KPMC_ABSENT_ELSEWHERE,		/* a shared PMU, which another CPU counts */
};

/*
 * One event on one CPU, or on the set's task. Its totals outlast the perf
 * events that come and go beneath it. While it is live they are
 * kept + perf's reading - base; otherwise they are just kept.
 */
struct kpmc_counter {
	struct kpmc_perf *perf;
	struct kpmc_totals kept;
	struct kpmc_totals base;
	int cpu;			/* -1 on a task */
	u16 index;
	enum kpmc_absence absence;
	bool armed;			/* enabled, but not yet known to fit */
	bool live;
	bool evicted;
	bool has_gap;			/* its CPU ran while it waited for an event */
};

bool kpmc_counter_is_pinned(const struct kpmc_set *set, const struct kpmc_counter *counter);

/* All of these need set->lock. */
bool kpmc_counter_wants_event(const struct kpmc_counter *counter);
int kpmc_counter_install(struct kpmc_set *set, struct kpmc_counter *counter,
			 struct kpmc_perf *perf);
void kpmc_counter_retire(struct kpmc_set *set, struct kpmc_counter *counter,
			 enum kpmc_absence absence);
void kpmc_counter_arm(struct kpmc_set *set, struct kpmc_counter *counter);
bool kpmc_counter_fits(const struct kpmc_counter *counter);
void kpmc_counter_go_live(struct kpmc_set *set, struct kpmc_counter *counter);
void kpmc_counter_disable(struct kpmc_set *set, struct kpmc_counter *counter);
void kpmc_counter_freeze(struct kpmc_set *set, struct kpmc_counter *counter);
void kpmc_counter_evict(struct kpmc_set *set, struct kpmc_counter *counter);
void kpmc_counter_zero(struct kpmc_set *set, struct kpmc_counter *counter);
struct kpmc_totals kpmc_counter_totals(struct kpmc_set *set, struct kpmc_counter *counter);

/* Brackets a change after which snapshots on @cpus no longer compare. */
void kpmc_epoch_begin(struct kpmc_set *set, const struct cpumask *cpus);
void kpmc_epoch_end(struct kpmc_set *set, const struct cpumask *cpus);

#endif
