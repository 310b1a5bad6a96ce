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
 *
 * @event, @offset and @error are written under set->lock, from any CPU. The rest
 * is set before the event is published, and from then on only this CPU writes it.
 */
struct kpmc_slot {
	struct perf_event __rcu *event;
	/* @cpu if the register can be read the quick way, or else KPMC_NOT_QUICK. */
	long quick_on;
	u64 offset;		/* added to the event's own count */
	u16 cpu;
	s16 error;		/* why there is no event */
	u8 path;		/* enum kpmc_path */
	u8 width;		/* of the register, once the path is direct */
	bool in_driver;		/* so that a nested read refuses */
};

/* Unlike any event's oncpu. */
#define KPMC_NOT_QUICK (-2)
static_assert(CONFIG_NR_CPUS <= U16_MAX);

static __always_inline struct perf_event *kpmc_slot_event(const struct kpmc_slot *slot)
{
	/* Pairs with publish_slot(). No dependency orders the other fields. */
	return smp_load_acquire((struct perf_event __force *const *)&slot->event);
}

static __always_inline u64 kpmc_slot_mask(const struct kpmc_slot *slot)
{
	return U64_MAX >> (64 - READ_ONCE(slot->width));
}

/* Reads every event of @set once, which settles its path on this CPU. */
void kpmc_prove_paths(void *set);

/* How to begin reading @event. */
enum kpmc_path kpmc_initial_path(const struct kpmc_event *spec, const struct perf_event *event);

#endif
