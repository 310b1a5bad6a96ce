/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a slot of this CPU, with interrupts off. */
#ifndef KPMC_COUNTER_READ_ATOMIC_H
#define KPMC_COUNTER_READ_ATOMIC_H

#include "arch/arch.h"
#include "direct.h"
#include "slot.h"

/* Set in a sampler's handler: the driver's interrupt is beneath it, but between updates. */
DECLARE_PER_CPU(bool, kpmc_driver_at_rest);

/* Every case. @event is the slot's, and the errors are those of kpmc_read(). */
int kpmc_read_slot(struct kpmc_slot *slot, struct perf_event *event, u64 *value);

static __always_inline enum kpmc_direct_verdict
kpmc_sample_register(const struct perf_event *event, u64 mask, u64 *count)
{
	struct kpmc_direct_sample sample;
	unsigned int reg;

	if (unlikely(!kpmc_arch_register(event, &reg)))
		return KPMC_DIRECT_TORN;
	sample.count = local64_read(&event->count);
	sample.prev_count = local64_read(&event->hw.prev_count);
	sample.reg = kpmc_arch_read(reg);
	sample.period_left = local64_read(&event->hw.period_left);
	sample.count_again = KPMC_OVERFLOWS_ARE_NMIS ? local64_read(&event->count) : sample.count;
	return kpmc_direct_count(&sample, mask, count);
}

static __always_inline bool kpmc_sample_quickly(const struct kpmc_slot *slot,
						const struct perf_event *event, u64 *count)
{
	/* A plain load, which goes where the mask is a constant. Only this CPU writes it. */
	u64 mask = kpmc_arch_quick_mask(U64_MAX >> (64 - slot->width));

	return likely(kpmc_sample_register(event, mask, count) == KPMC_DIRECT_EXACT);
}

/*
 * The common case alone, with no call in it, so that it needs no stack frame.
 *
 * This one is for an event that is bound to this CPU, and leaves the offset out.
 */
static __always_inline bool kpmc_count_quickly(const struct kpmc_slot *slot, u64 *count)
{
	/* Plain, so that one instruction can load both. */
	const struct perf_event *event = (struct perf_event __force *)data_race(slot->event);
	/* They need no order: what was proven of a slot's last event holds for the next. */
	long quick_on = data_race(slot->quick_on);

	if (unlikely(quick_on < 0))
		return false;
	/* It must not be loaded again. */
	OPTIMIZER_HIDE_VAR(event);
	return likely(event) && kpmc_sample_quickly(slot, event, count);
}

static __always_inline bool kpmc_read_quickly(const struct kpmc_slot *slot,
					      const struct perf_event *event, u64 *value)
{
	/* Plain, likewise. Publishing the event has ordered them. */
	long quick_on = data_race(slot->quick_on);
	/* A reset may change it, and either value will do. */
	u64 offset = data_race(slot->offset), count;

	OPTIMIZER_HIDE_VAR(offset);
	if (unlikely(!event || READ_ONCE(event->oncpu) != quick_on) ||
	    !kpmc_sample_quickly(slot, event, &count))
		return false;
	*value = count + offset;
	return true;
}

static __always_inline int kpmc_read_inline(struct kpmc_slot *slot, struct perf_event *event,
					    u64 *value)
{
	return kpmc_read_quickly(slot, event, value) ? 0 : kpmc_read_slot(slot, event, value);
}

#endif
