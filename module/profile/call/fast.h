/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kpmc_call_enter() and kpmc_call_leave() with the least work, for a hook that
 * runs at its caller's level and has unique marks. Here is the whole of the
 * commonest call: one with no measured caller or callee, that nothing disturbs.
 *
 * What runs between a call's two readings is taken off as a constant, so it must
 * be the same for every call of a hook. Every entry therefore ends in a tail
 * call of the profile's one start function, and every exit reads before it asks
 * what kind of call this is.
 *
 * These paths call nothing but in their tails, and so need no stack frame. They
 * are compiled for one event, for two, and with KPMC_ANY for any number.
 */
#ifndef KPMC_PROFILE_CALL_FAST_H
#define KPMC_PROFILE_CALL_FAST_H

#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "account.h"
#include "admit.h"
#include "profile/meter.h"

static __always_inline u64 kpmc_enter_for(u64 mark, struct kpmc_site *site, unsigned long caller,
					  unsigned long flags, struct kpmc_cpu *cpu, size_t nr)
{
	struct kpmc_context *context;

	kpmc_take(cpu);
	context = cpu->context;
	/* The way to a caller's pause is a constant too, so the first two come first. */
	if (unlikely(cpu->task != current || context->top || !kpmc_is_ready(cpu, context)))
		return kpmc_enter_generally(mark, site, caller, flags, cpu);
	return kpmc_open_ready(mark, site, flags, cpu, context, 0, nr);
}

/*
 * A call with no measured caller can be turned away with no claim. If an NMI
 * comes in between and counts down too, one more call is passed over.
 */
static __always_inline u64 kpmc_sift(u64 mark, struct kpmc_site *site, unsigned long caller,
				     unsigned long flags, struct kpmc_cpu *cpu)
{
	if (unlikely(cpu->task != current || cpu->context->top))
		return kpmc_claim_and_enter(mark, site, caller, flags, cpu);
	if (kpmc_filter_passes(&site->profile->filter,
			       !(preempt_count() & kpmc_above(KPMC_LEVEL_TASK))) &&
	    !kpmc_counts_down(cpu, site))
		return kpmc_enter_sifted(mark, site, caller, flags, cpu);
	raw_local_irq_restore(flags);
	return 0;
}

/* The hook has turned interrupts off. This and the next turn them back to @flags. */
static __always_inline u64 kpmc_quick_enter(u64 mark, struct kpmc_site *site, unsigned long caller,
					    unsigned long flags)
{
	struct kpmc_cpu *cpu = raw_cpu_ptr(site->cpus);
	u32 detour = le32_to_cpu(READ_ONCE(cpu->entry_detour));

	if (likely(!detour))
		return kpmc_enter_for(mark, site, caller, flags, cpu, 1);
	if (detour & KPMC_SIFTED)
		return kpmc_sift(mark, site, caller, flags, cpu);
	if (detour == KPMC_IDLE_IN(KPMC_GEAR_TWO))
		return kpmc_enter_for(mark, site, caller, flags, cpu, 2);
	/* From three on, the entry is the same. */
	if (detour == KPMC_IDLE_IN(KPMC_GEAR_ANY))
		return kpmc_enter_for(mark, site, caller, flags, cpu, 3);
	return kpmc_claim_and_enter(mark, site, caller, flags, cpu);
}

static __always_inline void kpmc_leave_for(struct kpmc_site *site, u64 mark, unsigned long flags,
					   struct kpmc_cpu *cpu, size_t nr)
{
	const struct kpmc_slot *slots;
	struct kpmc_context *context;
	struct kpmc_frame *frame;
	u64 now;

	kpmc_take(cpu);
	slots = cpu->slots;
	context = kpmc_context(cpu);
	frame = context->top;
	if (unlikely(!frame))
		return kpmc_leave_paused(site, mark, flags, cpu);
	nr = kpmc_nr_or_any(cpu, nr);
#pragma GCC unroll 16
	for (size_t i = 0; i < KPMC_MAX_EVENTS; i++) {
		if (kpmc_is_past(i, nr))
			break;
		if (unlikely(!kpmc_count_quickly(&slots[i], &now)))
			return kpmc_leave_slowly(site, mark, flags, cpu, i);
		kpmc_pause_event(&frame->ledger[i], now);
	}
	if (unlikely(frame->mark != mark || frame->flags || kpmc_was_interrupted(frame)))
		return kpmc_leave_paused(site, mark, flags, cpu);
	kpmc_close_ready(cpu, context, frame, nr);
	kpmc_done(cpu, 0, flags);
}

static __always_inline void kpmc_quick_leave(struct kpmc_site *site, u64 mark, unsigned long flags)
{
	struct kpmc_cpu *cpu = raw_cpu_ptr(site->cpus);
	u16 detour = le16_to_cpu(READ_ONCE(cpu->exit_detour));

	if (likely(!detour))
		kpmc_leave_for(site, mark, flags, cpu, 1);
	else if (detour == KPMC_IDLE_IN(KPMC_GEAR_TWO))
		kpmc_leave_for(site, mark, flags, cpu, 2);
	else if (detour == KPMC_IDLE_IN(KPMC_GEAR_ANY))
		kpmc_leave_many(site, mark, flags, cpu);
	else
		kpmc_leave_unheard(site, mark, flags);
}

#endif
