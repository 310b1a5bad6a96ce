// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parts of the fast path that are not inline. fast.h has the rules that they keep to. Many
 * are noinline so that a rare case's stack frame is not set up for the common one.
 */
#include "fast.h"

static __always_inline void start_event(struct kpmc_counts *own, struct kpmc_counts *caller,
					u64 now)
{
	own->own = -now;
	caller->paused_at = now;
}

static noinline __noclone u64 start_slow_read(u64 cookie, struct kpmc_frame *frame,
					      struct kpmc_frame *caller, unsigned long flags,
					   struct kpmc_cpu *cpu, size_t from)
{
	for (size_t i = from; i < cpu->nr_events; i++)
		start_event(&frame->counts[i], &caller->counts[i],
			    kpmc_read_event(&cpu->slots[i], frame));

	/*
	 * A call on a CPU that is going offline may never return, and no task exits to tell
	 * us. Leave it unmeasured, or kpmc_trampoline.ko would wait for it for ever.
	 */
	if (unlikely(frame->flags & KPMC_FRAME_UNREADABLE) &&
	    frame->site->pairing == KPMC_PAIR_BY_FRAME && !cpu_online(raw_smp_processor_id())) {
		kpmc_slow_cancel(cpu);
		cookie = 0;
	}
	return kpmc_handler_exit(cpu, cookie, flags);
}

static __always_inline u64 start(u64 cookie, struct kpmc_frame *frame, struct kpmc_frame *caller,
				 unsigned long flags, struct kpmc_cpu *cpu, size_t nr)
{
	const struct kpmc_slot *slots = cpu->slots;
	u64 now;

	nr = kpmc_nr_or_any(cpu, nr);
#pragma GCC unroll 16
	for (size_t i = 0; i < KPMC_MAX_EVENTS; i++) {
		if (kpmc_is_past_last(i, nr))
			break;
		if (unlikely(!kpmc_count_fast(&slots[i], &now)))
			return start_slow_read(cookie, frame, caller, flags, cpu, i);
		start_event(&frame->counts[i], &caller->counts[i], now);
	}
	return kpmc_handler_exit(cpu, cookie, flags);
}

noinline __noclone u64 kpmc_start_one(u64 cookie, struct kpmc_frame *frame,
				      struct kpmc_frame *caller, unsigned long flags,
				      struct kpmc_cpu *cpu)
{
	return start(cookie, frame, caller, flags, cpu, 1);
}

noinline __noclone u64 kpmc_start_two(u64 cookie, struct kpmc_frame *frame,
				      struct kpmc_frame *caller, unsigned long flags,
				      struct kpmc_cpu *cpu)
{
	return start(cookie, frame, caller, flags, cpu, 2);
}

noinline __noclone u64 kpmc_start_many(u64 cookie, struct kpmc_frame *frame,
				       struct kpmc_frame *caller, unsigned long flags,
				       struct kpmc_cpu *cpu)
{
	return start(cookie, frame, caller, flags, cpu, KPMC_ANY_NR);
}

static __always_inline u64 start_opened(struct kpmc_cpu *cpu, struct kpmc_frame *frame,
					unsigned long flags)
{
	if (!frame)
		return kpmc_handler_exit(cpu, 0, flags);
	return kpmc_start_frame(frame->cookie, frame, frame->parent ?: frame, flags, cpu,
				KPMC_ANY_NR);
}

static noinline u64 miss(struct kpmc_site *site, enum kpmc_level level, unsigned long flags)
{
	kpmc_count_miss(site, level);
	raw_local_irq_restore(flags);
	return 0;
}

static noinline void pause_running(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *frame;

	/* It is NULL until the first context switch since the profile was opened. */
	if (unlikely(!cpu->task))
		cpu->task = current;
	frame = kpmc_context(cpu)->top;
	if (frame)
		kpmc_pause(cpu, frame);
}

u64 kpmc_call_enter(struct kpmc_site *site, enum kpmc_level level, u64 cookie,
		    struct kpmc_caller caller)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->cpus);
	if (unlikely(!kpmc_guard_try_enter(cpu)))
		return miss(site, level, flags);
	pause_running(cpu);
	return start_opened(cpu, kpmc_slow_open(cpu, site, level, cookie, caller), flags);
}

static noinline __noclone u64 enter_slow(u64 cookie, struct kpmc_site *site, unsigned long caller,
					 unsigned long flags, struct kpmc_cpu *cpu)
{
	return start_opened(cpu, kpmc_slow_open(cpu, site, kpmc_level(preempt_count()), cookie,
						(struct kpmc_caller){ .address = caller }), flags);
}

static noinline __noclone u64 pause_and_enter_slow(u64 cookie, struct kpmc_site *site,
						   unsigned long caller, unsigned long flags,
					      struct kpmc_cpu *cpu)
{
	pause_running(cpu);
	return enter_slow(cookie, site, caller, flags, cpu);
}

/* Whether the call can open as KPMC_CALL_PLAIN, under the frame that is on top. */
static __always_inline bool is_plain_callee(u64 cookie, const struct kpmc_site *site,
					    const struct kpmc_cpu *cpu)
{
	const struct kpmc_context *context = cpu->context;
	const struct kpmc_frame *parent = context->top;

	return !site->selective && kpmc_is_live(site) && !(preempt_count() & context->above) &&
	       cpu->free_frames && kpmc_has_room(site, parent, cookie) &&
	       !((parent->caller_bits | parent->site->bit) & site->bit) &&
	       (!cpu->filtered || kpmc_filter_passes(&cpu->profile->filter, context == cpu->stack));
}

static __always_inline u64 enter_callee(u64 cookie, struct kpmc_site *site, unsigned long caller,
					unsigned long flags, struct kpmc_cpu *cpu, size_t nr)
{
	struct kpmc_frame *parent = cpu->context->top, *frame = cpu->free_frames;

	if (unlikely(!is_plain_callee(cookie, site, cpu)))
		return enter_slow(cookie, site, caller, flags, cpu);
	cpu->free_frames = frame->parent;
	cookie = kpmc_frame_open(cpu, cpu->context, frame, site, cookie, (struct kpmc_admission){},
				 nr, KPMC_CALL_PLAIN);
	return kpmc_start_frame(cookie, frame, parent, flags, cpu, nr);
}

static noinline __noclone u64 enter_callee_any(u64 cookie, struct kpmc_site *site,
					       unsigned long caller, unsigned long flags,
					       struct kpmc_cpu *cpu)
{
	kpmc_pause(cpu, cpu->context->top);
	return enter_callee(cookie, site, caller, flags, cpu, KPMC_ANY_NR);
}

noinline u64 kpmc_enter_other(u64 cookie, struct kpmc_site *site, unsigned long caller,
				  unsigned long flags, struct kpmc_cpu *cpu)
{
	struct kpmc_frame *parent = cpu->context->top;
	u64 now;

	if (unlikely(cpu->task != current || !parent))
		return pause_and_enter_slow(cookie, site, caller, flags, cpu);
	if (cpu->nr_events > 1 || unlikely(!kpmc_count_fast(cpu->slots, &now)))
		return enter_callee_any(cookie, site, caller, flags, cpu);
	kpmc_pause_event(parent->counts, now);
	return enter_callee(cookie, site, caller, flags, cpu, 1);
}

u64 kpmc_guard_and_enter(u64 cookie, struct kpmc_site *site, unsigned long caller,
			 unsigned long flags, struct kpmc_cpu *cpu)
{
	if (unlikely(!kpmc_guard_try_enter(cpu)))
		return miss(site, kpmc_level(preempt_count()), flags);
	return kpmc_enter_other(cookie, site, caller, flags, cpu);
}

static noinline __noclone u64 enter_streamed(u64 cookie, struct kpmc_site *site,
					     unsigned long caller, unsigned long flags,
					     struct kpmc_cpu *cpu)
{
	return kpmc_open_alone(cookie, site, flags, cpu, cpu->context, KPMC_FRAME_STREAMED,
			       KPMC_ANY_NR);
}

u64 kpmc_enter_filtered(u64 cookie, struct kpmc_site *site, unsigned long caller,
			unsigned long flags, struct kpmc_cpu *cpu)
{
	if (unlikely(!kpmc_guard_try_enter(cpu)))
		return miss(site, kpmc_level(preempt_count()), flags);
	if (unlikely(READ_ONCE(cpu->mode) == KPMC_FAST_STOPPED ||
		     !kpmc_can_open_alone(cpu, cpu->context)))
		return kpmc_enter_other(cookie, site, caller, flags, cpu);
	kpmc_restart_countdown(cpu, site);
	if (site->profile->stream)
		return enter_streamed(cookie, site, caller, flags, cpu);
	return kpmc_open_alone(cookie, site, flags, cpu, cpu->context, 0, KPMC_ANY_NR);
}

static noinline __noclone void resume_any(struct kpmc_frame *frame, unsigned long flags,
					  struct kpmc_cpu *cpu)
{
	kpmc_resume(cpu, frame, frame, KPMC_TO_PROBES);
	kpmc_handler_exit(cpu, 0, flags);
}

/* Every exit that has a caller ends here, so that the way back to it is a constant. */
static noinline __noclone void resume(struct kpmc_frame *frame, unsigned long flags,
				      struct kpmc_cpu *cpu)
{
	u64 now;

	if (cpu->nr_events > 1 || unlikely(!kpmc_count_fast(cpu->slots, &now)))
		return resume_any(frame, flags, cpu);
	kpmc_resume_event(frame->counts, frame->counts, KPMC_TO_PROBES, now);
	kpmc_handler_exit(cpu, 0, flags);
}

static __always_inline void resume_caller(struct kpmc_frame *frame, unsigned long flags,
					  struct kpmc_cpu *cpu)
{
	if (frame)
		resume(frame, flags, cpu);
	else
		kpmc_handler_exit(cpu, 0, flags);
}

static __always_inline void close_plain(struct kpmc_context *context, unsigned long flags,
					struct kpmc_cpu *cpu, size_t nr)
{
	struct kpmc_frame *caller = kpmc_frame_close(cpu, context, context->top, nr,
						     KPMC_CALL_PLAIN);

	resume_caller(caller, flags, cpu);
}

static noinline __noclone void close_plain_any(struct kpmc_context *context, unsigned long flags,
					       struct kpmc_cpu *cpu)
{
	if (context->top->flags & KPMC_FRAME_STREAMED)
		kpmc_emit_call(cpu, context->top);
	close_plain(context, flags, cpu, KPMC_ANY_NR);
}

static noinline __noclone void close_slow(struct kpmc_site *site, u64 cookie,
					  unsigned long flags, struct kpmc_cpu *cpu)
{
	resume_caller(kpmc_slow_close(cpu, site, cookie), flags, cpu);
}

noinline void kpmc_leave_other(struct kpmc_site *site, u64 cookie, unsigned long flags,
				struct kpmc_cpu *cpu)
{
	const u32 plain = KPMC_FRAME_NESTED | KPMC_FRAME_HAS_CALLEE | KPMC_FRAME_STREAMED;
	struct kpmc_context *context = kpmc_context(cpu);
	const struct kpmc_frame *frame = context->top;

	if (unlikely(!frame || frame->cookie != cookie || (frame->flags & ~plain) ||
		     kpmc_was_interrupted(frame) ||
		     (frame->parent && !kpmc_free_list_has_room(cpu))))
		close_slow(site, cookie, flags, cpu);
	else if (cpu->nr_events > 1 || (frame->flags & KPMC_FRAME_STREAMED))
		close_plain_any(context, flags, cpu);
	else
		close_plain(context, flags, cpu, 1);
}

void kpmc_leave_slow_read(struct kpmc_site *site, u64 cookie, unsigned long flags,
			  struct kpmc_cpu *cpu, size_t from)
{
	struct kpmc_frame *frame = kpmc_context(cpu)->top;

	for (size_t i = from; i < cpu->nr_events; i++)
		kpmc_pause_event(&frame->counts[i], kpmc_read_event(&cpu->slots[i], frame));
	kpmc_leave_other(site, cookie, flags, cpu);
}

noinline void kpmc_leave_many(struct kpmc_site *site, u64 cookie, unsigned long flags,
			      struct kpmc_cpu *cpu)
{
	kpmc_leave_nr(site, cookie, flags, cpu, KPMC_ANY_NR);
}

void kpmc_leave_unmeasured(struct kpmc_site *site, u64 cookie, unsigned long flags)
{
	kpmc_count_exit(site);
	raw_local_irq_restore(flags);
}

void kpmc_call_leave(struct kpmc_site *site, u64 cookie)
{
	unsigned long flags;

	raw_local_irq_save(flags);
	kpmc_fast_leave(site, cookie, flags);
}
