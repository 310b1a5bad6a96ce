/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_CONTROL_H
#define KPMC_COUNTER_CONTROL_H

#include "set.h"

int kpmc_control_init(void);
void kpmc_control_exit(void);

void kpmc_set_init_work(struct kpmc_set *set);
/* Gives a new set its events, and starts it unless it has KPMC_SET_STOPPED. */
int kpmc_set_init_events(struct kpmc_set *set, struct kpmc_culprit *culprit);

/* These three return -ENOENT once the set is closed. */
int kpmc_set_start(struct kpmc_set *set, struct kpmc_culprit *culprit);
int kpmc_set_stop(struct kpmc_set *set);
int kpmc_set_reset(struct kpmc_set *set, struct kpmc_culprit *culprit);

/* For a set that samples. CPUs that come online later get the new rate too. */
int kpmc_set_change_rate(struct kpmc_set *set, u64 rate);

bool kpmc_set_has_hardware(const struct kpmc_set *set);
/* Pauses nest. They do not move the epoch, so nobody may take snapshots of such a set. */
void kpmc_set_pause_hardware(struct kpmc_set *set);
void kpmc_set_resume_hardware(struct kpmc_set *set);
/* Lets set->displaces go on counting, once @set is closed. */
void kpmc_set_stop_displacing(struct kpmc_set *set);

/* The hotplug callback says that @cpu has come or gone, before it tells any set. */
void kpmc_cpu_toggle(unsigned int cpu);
bool kpmc_cpu_is_up(unsigned int cpu);

/* These need set->lock. The first replaces events that hotplug took, and the second frees them. */
void kpmc_queue_restore(struct kpmc_set *set);
void kpmc_queue_release(struct kpmc_set *set);

/*
 * Waits until the set has events on a CPU that has just come online. A uprobe handler
 * must not call it, because creating a tracepoint's event can wait for such handlers.
 */
static inline void kpmc_set_flush_restore(struct kpmc_set *set)
{
	flush_work(&set->restore_work);
}

#endif
