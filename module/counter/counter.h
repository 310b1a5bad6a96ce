/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_COUNTER_H
#define KPMC_COUNTER_COUNTER_H

#include "set.h"

bool kpmc_counter_is_pinned(const struct kpmc_set *set, const struct kpmc_counter *counter);

/* All of these need set->lock. */
bool kpmc_counter_is_paused(const struct kpmc_set *set, const struct kpmc_counter *counter);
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

/* kpmc_snapshot_diff() refuses two snapshots on one of @cpus if these ran between them. */
void kpmc_epoch_begin(struct kpmc_set *set, const struct cpumask *cpus);
void kpmc_epoch_end(struct kpmc_set *set, const struct cpumask *cpus);

#endif
