/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The entry points for hooks, and the fast path. call.h has the steps of every call.
 *
 * The inline functions here handle a call of KPMC_CALL_ALONE from end to end. fast.c has
 * KPMC_CALL_PLAIN, and hands anything else to slow.c. Two rules shape the code:
 *
 * - What runs between a call's two readings is taken off as a constant, so it must be the
 *   same for every call of a hook. So every entry ends in a jump to the profile's one start
 *   function, and every exit reads the counters before it asks what kind of call this is.
 * - To need no stack frame, these functions call nothing except by tail calls, and
 *   those take their arguments in the same registers.
 *
 * Any function that takes @flags ends the handler: it leaves the guard if it is inside, and
 * restores interrupts to @flags.
 */
#ifndef KPMC_PROFILE_CALL_FAST_H
#define KPMC_PROFILE_CALL_FAST_H

#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "slow.h"

/*
 * These two work in any context. @level is that of the probed code, and @cookie is 0 for
 * KPMC_PAIR_BY_HANDLE. Entering returns the call's cookie, or 0 if the call is not measured
 * and its exit need not be reported.
 */
u64 kpmc_call_enter(struct kpmc_site *site, enum kpmc_level level, u64 cookie,
		    struct kpmc_caller caller);
void kpmc_call_leave(struct kpmc_site *site, u64 cookie);

/* The rest is for kpmc_fast_enter() and kpmc_fast_leave() below. These are inside the guard. */

/* These read the counters to start @frame. @caller is its parent, or if it has none, itself. */
u64 kpmc_start_one(u64 cookie, struct kpmc_frame *frame, struct kpmc_frame *caller,
		   unsigned long flags, struct kpmc_cpu *cpu);
u64 kpmc_start_two(u64 cookie, struct kpmc_frame *frame, struct kpmc_frame *caller,
		   unsigned long flags, struct kpmc_cpu *cpu);
u64 kpmc_start_many(u64 cookie, struct kpmc_frame *frame, struct kpmc_frame *caller,
		    unsigned long flags, struct kpmc_cpu *cpu);
/* Enters any call that cannot open as KPMC_CALL_ALONE. */
u64 kpmc_enter_other(u64 cookie, struct kpmc_site *site, unsigned long caller,
		     unsigned long flags, struct kpmc_cpu *cpu);
/* Leaves any that cannot close as KPMC_CALL_ALONE. The running frame, if any, is paused. */
void kpmc_leave_other(struct kpmc_site *site, u64 cookie, unsigned long flags,
		      struct kpmc_cpu *cpu);
/* The same, if event @from could not be read fast. Only the events before it are paused. */
void kpmc_leave_slow_read(struct kpmc_site *site, u64 cookie, unsigned long flags,
			  struct kpmc_cpu *cpu, size_t from);

/* These are called outside the guard. */

u64 kpmc_guard_and_enter(u64 cookie, struct kpmc_site *site, unsigned long caller,
			 unsigned long flags, struct kpmc_cpu *cpu);
/* For a call that has passed the filter, and has no measured caller. */
u64 kpmc_enter_filtered(u64 cookie, struct kpmc_site *site, unsigned long caller,
			unsigned long flags, struct kpmc_cpu *cpu);
/* For more than two events. If it were inline, the other cases would need a stack frame. */
void kpmc_leave_many(struct kpmc_site *site, u64 cookie, unsigned long flags, struct kpmc_cpu *cpu);
/* For a CPU that is inside the guard already, or has stopped. */
void kpmc_leave_unmeasured(struct kpmc_site *site, u64 cookie, unsigned long flags);

static __always_inline u64 kpmc_handler_exit(struct kpmc_cpu *cpu, u64 cookie, unsigned long flags)
{
	kpmc_guard_exit(cpu);
	raw_local_irq_restore(flags);
	return cookie;
}

static __always_inline u64 kpmc_start_frame(u64 cookie, struct kpmc_frame *frame,
					    struct kpmc_frame *caller, unsigned long flags,
					    struct kpmc_cpu *cpu, size_t nr)
{
	if (kpmc_nr_or_any(cpu, nr) > 2)
		return kpmc_start_many(cookie, frame, caller, flags, cpu);
	if (kpmc_nr_or_any(cpu, nr) == 2)
		return kpmc_start_two(cookie, frame, caller, flags, cpu);
	return kpmc_start_one(cookie, frame, caller, flags, cpu);
}

/*
 * An interrupt that has not reached its tracepoint yet needs a context, which only the slow
 * path makes. The phase needs no test: cpu->cached is NULL until the profile has started.
 */
static __always_inline bool kpmc_can_open_alone(const struct kpmc_cpu *cpu,
						const struct kpmc_context *context)
{
	return cpu->cached && !(preempt_count() & context->above);
}

static __always_inline u64 kpmc_open_alone(u64 cookie, struct kpmc_site *site, unsigned long flags,
					   struct kpmc_cpu *cpu, struct kpmc_context *context,
					   u32 frame_flags, size_t nr)
{
	struct kpmc_frame *frame = cpu->cached;

	cpu->cached = NULL;
	cookie = kpmc_frame_open(cpu, context, frame, site, cookie,
				 (struct kpmc_admission){ .flags = frame_flags }, nr,
				 KPMC_CALL_ALONE);
	return kpmc_start_frame(cookie, frame, frame, flags, cpu, nr);
}

static __always_inline u64 kpmc_enter_nr(u64 cookie, struct kpmc_site *site, unsigned long caller,
					 unsigned long flags, struct kpmc_cpu *cpu, size_t nr)
{
	struct kpmc_context *context;

	kpmc_guard_enter(cpu);
	context = cpu->context;
	/*
	 * A caller counts these tests until it is paused, and they are taken off it as a
	 * constant. So the test for a caller must come before any whose result can vary.
	 */
	if (unlikely(cpu->task != current || context->top || !kpmc_can_open_alone(cpu, context)))
		return kpmc_enter_other(cookie, site, caller, flags, cpu);
	return kpmc_open_alone(cookie, site, flags, cpu, context, 0, nr);
}

/*
 * Skipping a call that has no measured caller changes no frame, so that needs no guard. The
 * countdown of --every can then race with an NMI, which only makes it skip one call more.
 */
static __always_inline u64 kpmc_filter_and_enter(u64 cookie, struct kpmc_site *site,
						 unsigned long caller, unsigned long flags,
						 struct kpmc_cpu *cpu)
{
	if (unlikely(cpu->task != current || cpu->context->top))
		return kpmc_guard_and_enter(cookie, site, caller, flags, cpu);
	if (kpmc_filter_passes(&site->profile->filter,
			       !(preempt_count() & kpmc_above(KPMC_LEVEL_TASK))) &&
	    !kpmc_counts_down(cpu, site))
		return kpmc_enter_filtered(cookie, site, caller, flags, cpu);
	raw_local_irq_restore(flags);
	return 0;
}

/*
 * kpmc_call_enter() for a hook that runs at the level of the probed code, and has unique
 * cookies. The hook has turned interrupts off, and @flags is how they were.
 */
static __always_inline u64 kpmc_fast_enter(u64 cookie, struct kpmc_site *site, unsigned long caller,
					   unsigned long flags)
{
	struct kpmc_cpu *cpu = raw_cpu_ptr(site->cpus);
	u32 slow_flags = le32_to_cpu(READ_ONCE(cpu->entry_flags));

	if (likely(!slow_flags))
		return kpmc_enter_nr(cookie, site, caller, flags, cpu, 1);
	if (slow_flags & KPMC_FILTERED)
		return kpmc_filter_and_enter(cookie, site, caller, flags, cpu);
	if (slow_flags == KPMC_IDLE_IN(KPMC_FAST_TWO))
		return kpmc_enter_nr(cookie, site, caller, flags, cpu, 2);
	/* The number only chooses the start function, which is the same for three or more. */
	if (slow_flags == KPMC_IDLE_IN(KPMC_FAST_ANY))
		return kpmc_enter_nr(cookie, site, caller, flags, cpu, 3);
	return kpmc_guard_and_enter(cookie, site, caller, flags, cpu);
}

static __always_inline void kpmc_leave_nr(struct kpmc_site *site, u64 cookie, unsigned long flags,
					  struct kpmc_cpu *cpu, size_t nr)
{
	const struct kpmc_slot *slots;
	struct kpmc_context *context;
	struct kpmc_frame *frame;
	u64 now;

	kpmc_guard_enter(cpu);
	slots = cpu->slots;
	context = kpmc_context(cpu);
	frame = context->top;
	if (unlikely(!frame))
		return kpmc_leave_other(site, cookie, flags, cpu);
	nr = kpmc_nr_or_any(cpu, nr);
#pragma GCC unroll 16
	for (size_t i = 0; i < KPMC_MAX_EVENTS; i++) {
		if (kpmc_is_past_last(i, nr))
			break;
		if (unlikely(!kpmc_count_fast(&slots[i], &now)))
			return kpmc_leave_slow_read(site, cookie, flags, cpu, i);
		kpmc_pause_event(&frame->counts[i], now);
	}
	if (unlikely(frame->cookie != cookie || frame->flags || kpmc_was_interrupted(frame)))
		return kpmc_leave_other(site, cookie, flags, cpu);
	kpmc_frame_close(cpu, context, frame, nr, KPMC_CALL_ALONE);
	kpmc_handler_exit(cpu, 0, flags);
}

/* kpmc_call_leave() for any hook that has turned interrupts off. */
static __always_inline void kpmc_fast_leave(struct kpmc_site *site, u64 cookie, unsigned long flags)
{
	struct kpmc_cpu *cpu = raw_cpu_ptr(site->cpus);
	u16 slow_flags = le16_to_cpu(READ_ONCE(cpu->exit_flags));

	if (likely(!slow_flags))
		kpmc_leave_nr(site, cookie, flags, cpu, 1);
	else if (slow_flags == KPMC_IDLE_IN(KPMC_FAST_TWO))
		kpmc_leave_nr(site, cookie, flags, cpu, 2);
	else if (slow_flags == KPMC_IDLE_IN(KPMC_FAST_ANY))
		kpmc_leave_many(site, cookie, flags, cpu);
	else
		kpmc_leave_unmeasured(site, cookie, flags);
}

#endif
