/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_REFCLOCK_H
#define KPMC_COUNTER_REFCLOCK_H

#include "set.h"

/* Call this once the set has its own events, and before anyone else can reach the set. */
int kpmc_refclock_create(struct kpmc_set *set);

/* The rest need set->lock. Start the clock after the counters, and stop it before them. */
void kpmc_refclock_start(struct kpmc_set *set);
void kpmc_refclock_stop(struct kpmc_set *set);

/*
 * Returns how long @event must have been enabled since the clock started, or 0 if that
 * is not known. Call it before reading @event, or the clock would be ahead.
 */
u64 kpmc_refclock_elapsed_ns(struct kpmc_set *set, const struct perf_event *event);
/* Returns the least time that the task has spent on cores that lack @counter's PMU. */
u64 kpmc_time_on_other_types_ns(struct kpmc_set *set, const struct kpmc_counter *counter);

#endif
