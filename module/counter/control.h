/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_CONTROL_H
#define KPMC_COUNTER_CONTROL_H

#include "set.h"

/* Gives a new set its events and, unless it is to be stopped, starts it. */
int kpmc_set_launch(struct kpmc_set *set, struct kpmc_blame *blame);

/* These return -ENOENT once the set is closed. */
int kpmc_set_start(struct kpmc_set *set, struct kpmc_blame *blame);
int kpmc_set_stop(struct kpmc_set *set);
bool kpmc_set_has_hardware(const struct kpmc_set *set);
/* These nest. They are for a set that nobody takes snapshots of, and that outlasts the pause. */
void kpmc_set_pause_hardware(struct kpmc_set *set);
void kpmc_set_resume_hardware(struct kpmc_set *set);
/* Once it is closed. */
void kpmc_set_stop_displacing(struct kpmc_set *set);
int kpmc_set_reset(struct kpmc_set *set, struct kpmc_blame *blame);

/* Gives events to the counters that have lost theirs, as far as it can. */
void kpmc_set_mend(struct kpmc_set *set);

/* Moves the retired events to @list, once no mending is looking at them. */
void kpmc_set_take_retired(struct kpmc_set *set, struct list_head *list);

/* For a set that samples. CPUs that come online later get it too. */
int kpmc_set_change_rate(struct kpmc_set *set, u64 rate);

#endif
