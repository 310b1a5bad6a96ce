/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_REFCLOCK_H
#define KPMC_COUNTER_REFCLOCK_H

#include <linux/types.h>

struct kpmc_counter;
struct kpmc_set;
struct perf_event;

/* After the set's own events, and before anyone else can reach the set. */
int kpmc_witness_create(struct kpmc_set *set);

/* These need set->lock. Start it after the counters, and stop it before them. */
void kpmc_witness_start(struct kpmc_set *set);
void kpmc_witness_stop(struct kpmc_set *set);

/*
 * How long @event must have been enabled since the witness started, or 0 if
 * there is no telling. Ask before reading @event.
 */
u64 kpmc_witness_elapsed_ns(struct kpmc_set *set, const struct perf_event *event);
/* The least that the set's task has run, since the start, where @counter's PMU is not. */
u64 kpmc_time_on_other_types_ns(struct kpmc_set *set, const struct kpmc_counter *counter);

#endif
