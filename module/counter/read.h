/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a slot of this CPU, with interrupts off. */
#ifndef KPMC_COUNTER_READ_H
#define KPMC_COUNTER_READ_H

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
	int reg = kpmc_arch_register(event);

	if (unlikely(reg < 0))
		return KPMC_DIRECT_TORN;
	sample.count = local64_read(&event->count);
	sample.prev_count = local64_read(&event->hw.prev_count);
	sample.reg = kpmc_arch_read(reg);
	sample.period_left = local64_read(&event->hw.period_left);
	sample.count_again = local64_read(&event->count);
	return kpmc_direct_count(&sample, mask, count);
}

/* The common case alone, with no call in it, so that it needs no stack frame. */
static __always_inline bool kpmc_read_quickly(const struct kpmc_slot *slot,
					      const struct perf_event *event, u64 *value)
{
	u64 mask = READ_ONCE(slot->mask);
	u64 count;

	if (unlikely(!event || !mask || READ_ONCE(event->oncpu) != slot->cpu))
		return false;
	if (unlikely(kpmc_sample_register(event, mask, &count) != KPMC_DIRECT_EXACT))
		return false;
	*value = count + READ_ONCE(slot->offset);
	return true;
}

static __always_inline int kpmc_read_inline(struct kpmc_slot *slot, struct perf_event *event,
					    u64 *value)
{
	return kpmc_read_quickly(slot, event, value) ? 0 : kpmc_read_slot(slot, event, value);
}

#endif
