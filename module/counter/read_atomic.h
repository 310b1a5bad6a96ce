/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a slot of this CPU, with interrupts off. */
#ifndef KPMC_COUNTER_READ_ATOMIC_H
#define KPMC_COUNTER_READ_ATOMIC_H

#include "arch/arch.h"
#include "direct.h"
#include "set.h"

/*
 * A handler that the PMU's interrupt calls sets this. The driver is then beneath it on
 * the stack, but is not in the middle of reloading a register.
 */
DECLARE_PER_CPU(bool, kpmc_driver_at_rest);

enum kpmc_path kpmc_initial_path(const struct kpmc_event *spec, const struct perf_event *event);
/* Reads every event of @set once, which decides the path of each on this CPU. */
void kpmc_prove_paths(void *set);
/* The slow path, which handles every case. @event is the slot's. It fails as kpmc_read() does. */
int kpmc_read_slot(struct kpmc_slot *slot, struct perf_event *event, u64 *value);

static __always_inline struct perf_event *kpmc_slot_event(const struct kpmc_slot *slot)
{
	/* Pairs with publish_slot(). No address dependency orders the slot's other fields. */
	return smp_load_acquire((struct perf_event __force *const *)&slot->event);
}

static __always_inline enum kpmc_direct_verdict
kpmc_sample_register(const struct perf_event *event, u64 running, u64 mask, u64 *count)
{
	struct kpmc_direct_sample sample;
	unsigned int reg;

	if (unlikely(!kpmc_arch_register(event, running, &reg)))
		return KPMC_DIRECT_TORN;
	sample.count = local64_read(&event->count);
	sample.prev_count = local64_read(&event->hw.prev_count);
	sample.reg = kpmc_arch_read(reg);
	sample.period_left = local64_read(&event->hw.period_left);
	sample.count_again = KPMC_OVERFLOWS_ARE_NMIS ? local64_read(&event->count) : sample.count;
	return kpmc_direct_count(&sample, mask, count);
}

static __always_inline bool kpmc_sample_fast(const struct kpmc_slot *slot,
					     const struct perf_event *event, u64 running,
					     u64 *count)
{
	/* Only this CPU writes the mask. The load is plain, so a constant one removes it. */
	u64 mask = kpmc_arch_fast_mask(slot->mask);

	return likely(kpmc_sample_register(event, running, mask, count) == KPMC_DIRECT_EXACT);
}

/* Until this has been true of some slot, the machine may have no register to read. */
static __always_inline bool kpmc_slot_is_fast(const struct kpmc_slot *slot)
{
	return READ_ONCE(slot->fast_event) != &kpmc_no_event;
}

/*
 * The fast paths read a register that is known to be good, and return false in any other
 * case. They call nothing, so that their callers need no stack frame.
 *
 * This one is for profiles. It assumes that the event is bound to this CPU, and it leaves
 * out slot->offset, since only differences are used. @running is kpmc_arch_running().
 */
static __always_inline bool kpmc_count_fast(const struct kpmc_slot *slot, u64 running, u64 *count)
{
	/* READ_ONCE() would cost an instruction for the address. The load must not be repeated. */
	const struct perf_event *event = data_race(slot->fast_event);

	OPTIMIZER_HIDE_VAR(event);
	return kpmc_sample_fast(slot, event, running, count);
}

static __always_inline bool kpmc_read_fast(const struct kpmc_slot *slot,
					   const struct perf_event *event, u64 *value)
{
	/* Plain loads let arm64 do two in one instruction. The caller's acquire orders them. */
	long fast_cpu = data_race(slot->fast_cpu);
	/* A reset may change it, and either value will do. */
	u64 offset = data_race(slot->offset), count;

	OPTIMIZER_HIDE_VAR(offset);
	if (unlikely(!event || READ_ONCE(event->oncpu) != fast_cpu) ||
	    !kpmc_sample_fast(slot, event, kpmc_arch_running(), &count))
		return false;
	*value = count + offset;
	return true;
}

static __always_inline int kpmc_read_inline(struct kpmc_slot *slot, struct perf_event *event,
					    u64 *value)
{
	return kpmc_read_fast(slot, event, value) ? 0 : kpmc_read_slot(slot, event, value);
}

#endif
