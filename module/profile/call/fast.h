/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The entry points for hooks, and the fast path. call.h has the steps of every call.
 *
 * The inline functions here open a call. The two parts that read the counters, cpu->start and
 * cpu->finish, are in fast.c, compiled for each number of events. Three rules shape the code:
 *
 * - What runs between a call's two readings is taken off as a constant. So every entry ends in
 *   cpu->start, and every exit reads the counters before it asks what kind of call this is.
 * - What a caller counts of its callee's hook is a constant for each enum kpmc_paths. So a
 *   callee's entry leaves for the slow path at one place only, and its exit has no branch that
 *   leads back.
 * - To need no stack frame, these functions call nothing except by tail calls, and
 *   those take their arguments in the same registers.
 *
 * Any function that takes @flags ends the handler: it leaves the guard if it is inside, and
 * restores interrupts to @flags.
 */
#ifndef KPMC_PROFILE_CALL_FAST_H
#define KPMC_PROFILE_CALL_FAST_H

#include <linux/indirect_call_wrapper.h>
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

/* Sets cpu->start and cpu->finish on every CPU. */
void kpmc_fast_path_init(struct kpmc_profile *profile);

/* The rest is for kpmc_fast_enter() and kpmc_fast_leave() below. */

typedef u64 kpmc_entry_fn(u64 cookie, struct kpmc_site *site, struct kpmc_cpu *cpu,
			  unsigned long flags);

/* These are called inside the guard. The second is for a call that has no measured caller. */
kpmc_entry_fn kpmc_enter_slow, kpmc_enter_root_slow;
/* The commonest values of the two pointers, which need no retpoline. */
kpmc_start_fn kpmc_start_1, kpmc_start_2;
kpmc_finish_fn kpmc_finish_1, kpmc_finish_2;

/* These are called outside it. */
kpmc_entry_fn kpmc_enter_filtered;
/* For a CPU that is inside the guard already, or has stopped. */
void kpmc_leave_unmeasured(struct kpmc_site *site, u64 cookie, unsigned long flags);

static __always_inline u64 kpmc_handler_exit(struct kpmc_cpu *cpu, u64 cookie, unsigned long flags)
{
	kpmc_guard_exit(cpu);
	kpmc_arch_irq_restore(flags);
	/* Else GCC claims the result's register early, and has to keep a copy too. */
	if (!__builtin_constant_p(cookie))
		OPTIMIZER_HIDE_VAR(cookie);
	return cookie;
}

static __always_inline u64 kpmc_start_frame(u64 cookie, struct kpmc_frame *frame,
					    struct kpmc_cpu *cpu, unsigned long flags)
{
	kpmc_start_fn *start = cpu->start;

	return INDIRECT_CALL_2(start, kpmc_start_1, kpmc_start_2, cookie, frame, cpu, flags);
}

/* An NMI may be given the same one, but its call is over before ours begins. */
static __always_inline u64 kpmc_cookie_or_handle(u64 cookie, struct kpmc_cpu *cpu)
{
	return cookie ?: (cpu->last_handle += 2);
}

/* An interrupt that has no context yet needs one, which only the slow path makes. */
static __always_inline bool kpmc_can_open_alone(const struct kpmc_context *context,
						const struct kpmc_frame *root)
{
	return root && !(preempt_count() & context->above);
}

static __always_inline u64 kpmc_enter_root(u64 cookie, struct kpmc_site *site, struct kpmc_cpu *cpu,
					   unsigned long flags, struct kpmc_context *context,
					   struct kpmc_frame *root)
{
	if (unlikely(!kpmc_can_open_alone(context, root)))
		return kpmc_enter_root_slow(cookie, site, cpu, flags);
	kpmc_frame_open(cpu, context, root, NULL, site, cookie, (struct kpmc_admission){},
			KPMC_CALL_ALONE);
	return kpmc_start_frame(cookie, root, cpu, flags);
}

/*
 * A measured call's callees pass its filter, so that needs no test. Nor do the phase and the
 * depth, since there is a spare. Stacks are aligned to their size, or else this is only slower.
 */
static __always_inline u64 kpmc_enter_callee(u64 cookie, struct kpmc_site *site,
					     struct kpmc_cpu *cpu, unsigned long flags,
					     struct kpmc_context *context, struct kpmc_frame *top)
{
	struct kpmc_frame *frame = top->callee;
	bool has_no_spare = !frame, may_recurse = !(site->bits & ~top->open_sites);
	unsigned long unusual = (preempt_count() & context->above) | has_no_spare | may_recurse |
				(~current_stack_pointer & THREAD_SIZE / 2);

	/* This keeps the compiler from giving each test a branch of its own. */
	OPTIMIZER_HIDE_VAR(unusual);
	if (unlikely(unusual))
		return kpmc_enter_slow(cookie, site, cpu, flags);
	kpmc_frame_open(cpu, context, frame, top, site, cookie, (struct kpmc_admission){},
			KPMC_CALL_PLAIN);
	return kpmc_start_frame(cookie, frame, cpu, flags);
}

/*
 * kpmc_call_enter() for a hook that runs at the level of the probed code, and has unique
 * cookies. The hook has turned interrupts off, and @flags is how they were. If the site wants
 * its caller, the hook must have ->caller.
 */
static __always_inline u64 kpmc_fast_enter(u64 cookie, struct kpmc_site *site, struct kpmc_cpu *cpu,
					   unsigned long flags)
{
	struct kpmc_frame *top, *root;
	struct kpmc_context *context;

	if (unlikely(READ_ONCE(cpu->entry_flags))) {
		if (cpu->unwanted != current)
			return kpmc_enter_filtered(kpmc_cookie_or_handle(cookie, cpu), site, cpu,
						   flags);
		kpmc_arch_irq_restore(flags);
		return 0;
	}
	kpmc_guard_enter(cpu);
	cookie = kpmc_cookie_or_handle(cookie, cpu);
	context = kpmc_context(cpu);
	top = context->top;
	root = context->root;
	kpmc_arch_pair(top, root);
	if (top)
		return kpmc_enter_callee(cookie, site, cpu, flags, context, top);
	return kpmc_enter_root(cookie, site, cpu, flags, context, root);
}

/* kpmc_call_leave() for any hook that has turned interrupts off. */
static __always_inline void kpmc_fast_leave(struct kpmc_site *site, u64 cookie,
					    struct kpmc_cpu *cpu, unsigned long flags)
{
	kpmc_finish_fn *finish;

	if (unlikely(READ_ONCE(cpu->exit_flags)))
		return kpmc_leave_unmeasured(site, cookie, flags);
	kpmc_guard_enter(cpu);
	finish = cpu->finish;
	INDIRECT_CALL_2(finish, kpmc_finish_1, kpmc_finish_2, site, cookie, cpu, flags);
}

#endif
