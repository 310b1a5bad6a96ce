/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_SLOT_H
#define KPMC_COUNTER_SLOT_H

#include <linux/kpmc.h>
#include <linux/rcupdate.h>

struct perf_event;

/*
 * What one CPU needs to read one event in atomic context. Readers keep
 * interrupts off, which holds off RCU, and perf's cross-calls too: only an NMI
 * can change an event under them.
 */
struct kpmc_slot {
	/* Written under set->lock, from any CPU. */
	struct perf_event __rcu *event;
	u64 offset;		/* added to the event's own count */
	int cpu;
	s16 error;		/* why there is no event */

	/* Set before the event is published; from then on only this CPU writes. */
	u8 path;		/* enum kpmc_path */
	bool in_driver;		/* so that a nested read refuses */
	u64 mask;		/* of the register; 0 unless the path is direct */
};

static __always_inline struct perf_event *kpmc_slot_event(const struct kpmc_slot *slot)
{
	/* Pairs with rcu_assign_pointer(). No dependency orders the other fields. */
	return smp_load_acquire((struct perf_event __force *const *)&slot->event);
}

/* Reads every event of @set once, which settles its path on this CPU. */
void kpmc_prove_paths(void *set);

/* How to begin reading @event. */
enum kpmc_path kpmc_initial_path(const struct kpmc_event *spec, const struct perf_event *event);

#endif
