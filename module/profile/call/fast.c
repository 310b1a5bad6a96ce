// SPDX-License-Identifier: GPL-2.0-only
/* The ways from a hook to a reading and back. See quick.h for what they must keep to. */
#include <linux/ktime.h>

#include "fast.h"
#include "profile/emit.h"

static __always_inline void start_event(struct kpmc_ledger *own, struct kpmc_ledger *caller,
					u64 now)
{
	own->own = -now;
	caller->paused_at = now;
}

static noinline __noclone u64 start_slowly(u64 mark, struct kpmc_frame *frame,
					   struct kpmc_frame *caller, unsigned long flags,
					   struct kpmc_cpu *cpu, size_t from)
{
	for (size_t i = from; i < cpu->nr_events; i++)
		start_event(&frame->ledger[i], &caller->ledger[i],
			    kpmc_meter_read(&cpu->slots[i], frame));

	/* On a CPU that is on its way down, calls never return, and no task dies to say so. */
	if (unlikely(frame->flags & KPMC_FRAME_UNREADABLE) &&
	    frame->site->pairing == KPMC_PAIR_BY_TICKET && !cpu_online(raw_smp_processor_id())) {
		kpmc_call_take_back(cpu);
		mark = 0;
	}
	return kpmc_done(cpu, mark, flags);
}

static __always_inline u64 start(u64 mark, struct kpmc_frame *frame, struct kpmc_frame *caller,
				 unsigned long flags, struct kpmc_cpu *cpu, size_t nr)
{
	const struct kpmc_slot *slots = cpu->slots;
	u64 now;

	nr = kpmc_nr_or_any(cpu, nr);
#pragma GCC unroll 16
	for (size_t i = 0; i < KPMC_MAX_EVENTS; i++) {
		if (kpmc_is_past(i, nr))
			break;
		if (unlikely(!kpmc_count_quickly(&slots[i], &now)))
			return start_slowly(mark, frame, caller, flags, cpu, i);
		start_event(&frame->ledger[i], &caller->ledger[i], now);
	}
	return kpmc_done(cpu, mark, flags);
}

noinline __noclone u64 kpmc_start_one(u64 mark, struct kpmc_frame *frame, struct kpmc_frame *caller,
				      unsigned long flags, struct kpmc_cpu *cpu)
{
	return start(mark, frame, caller, flags, cpu, 1);
}

noinline __noclone u64 kpmc_start_two(u64 mark, struct kpmc_frame *frame, struct kpmc_frame *caller,
				      unsigned long flags, struct kpmc_cpu *cpu)
{
	return start(mark, frame, caller, flags, cpu, 2);
}

noinline __noclone u64 kpmc_start_many(u64 mark, struct kpmc_frame *frame,
				       struct kpmc_frame *caller, unsigned long flags,
				       struct kpmc_cpu *cpu)
{
	return start(mark, frame, caller, flags, cpu, KPMC_ANY);
}

static __always_inline u64 start_opened(struct kpmc_cpu *cpu, struct kpmc_frame *frame,
					unsigned long flags)
{
	if (!frame)
		return kpmc_done(cpu, 0, flags);
	return kpmc_start_for(frame->mark, frame, frame->parent ?: frame, flags, cpu, KPMC_ANY);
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

	/* This CPU has not switched since the profile began. */
	if (unlikely(!cpu->task))
		cpu->task = current;
	frame = kpmc_context(cpu)->top;
	if (frame)
		kpmc_pause(cpu, frame);
}

u64 kpmc_call_enter(struct kpmc_site *site, enum kpmc_level level, u64 mark,
		    struct kpmc_caller caller)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->cpus);
	if (unlikely(!kpmc_claim(cpu)))
		return miss(site, level, flags);
	pause_running(cpu);
	return start_opened(cpu, kpmc_call_open(cpu, site, level, mark, caller), flags);
}

static noinline __noclone u64 enter_paused(u64 mark, struct kpmc_site *site, unsigned long caller,
					   unsigned long flags, struct kpmc_cpu *cpu)
{
	return start_opened(cpu, kpmc_call_open(cpu, site, kpmc_level(preempt_count()), mark,
						(struct kpmc_caller){ .address = caller }), flags);
}

static noinline __noclone u64 enter_unusually(u64 mark, struct kpmc_site *site,
					      unsigned long caller, unsigned long flags,
					      struct kpmc_cpu *cpu)
{
	pause_running(cpu);
	return enter_paused(mark, site, caller, flags, cpu);
}

/* Whether kpmc_call_open() would do no more than link a spare frame. */
static __always_inline bool is_plain_callee(u64 mark, const struct kpmc_site *site,
					    const struct kpmc_cpu *cpu)
{
	const struct kpmc_context *context = cpu->context;
	const struct kpmc_frame *parent = context->top;

	return !site->selective && kpmc_is_live(site) && !(preempt_count() & context->above) &&
	       cpu->spares && kpmc_has_room(site, parent, mark) &&
	       !((parent->sites_beneath | parent->site->bit) & site->bit) &&
	       (!cpu->sifted || kpmc_filter_passes(&cpu->profile->filter, context == cpu->stack));
}

static __always_inline u64 enter_callee(u64 mark, struct kpmc_site *site, unsigned long caller,
					unsigned long flags, struct kpmc_cpu *cpu, size_t nr)
{
	struct kpmc_frame *parent = cpu->context->top, *frame = cpu->spares;

	if (unlikely(!is_plain_callee(mark, site, cpu)))
		return enter_paused(mark, site, caller, flags, cpu);
	cpu->spares = frame->parent;
	kpmc_frame_link(cpu, cpu->context, frame, site, mark, kpmc_nr_or_any(cpu, nr));
	kpmc_site_row(cpu, site)->opened++;
	return kpmc_start_for(frame->mark, frame, parent, flags, cpu, nr);
}

static noinline __noclone u64 enter_callee_any(u64 mark, struct kpmc_site *site,
					       unsigned long caller, unsigned long flags,
					       struct kpmc_cpu *cpu)
{
	kpmc_pause(cpu, cpu->context->top);
	return enter_callee(mark, site, caller, flags, cpu, KPMC_ANY);
}

noinline u64 kpmc_enter_generally(u64 mark, struct kpmc_site *site, unsigned long caller,
				  unsigned long flags, struct kpmc_cpu *cpu)
{
	struct kpmc_frame *parent = cpu->context->top;
	u64 now;

	if (unlikely(cpu->task != current || !parent))
		return enter_unusually(mark, site, caller, flags, cpu);
	if (cpu->nr_events > 1 || unlikely(!kpmc_count_quickly(cpu->slots, &now)))
		return enter_callee_any(mark, site, caller, flags, cpu);
	kpmc_pause_event(parent->ledger, now);
	return enter_callee(mark, site, caller, flags, cpu, 1);
}

u64 kpmc_claim_and_enter(u64 mark, struct kpmc_site *site, unsigned long caller,
			 unsigned long flags, struct kpmc_cpu *cpu)
{
	if (unlikely(!kpmc_claim(cpu)))
		return miss(site, kpmc_level(preempt_count()), flags);
	return kpmc_enter_generally(mark, site, caller, flags, cpu);
}

static noinline __noclone u64 enter_streamed(u64 mark, struct kpmc_site *site, unsigned long caller,
					     unsigned long flags, struct kpmc_cpu *cpu)
{
	cpu->ready->began_ns = ktime_get_mono_fast_ns();
	return kpmc_open_ready(mark, site, flags, cpu, cpu->context, KPMC_FRAME_STREAMED, KPMC_ANY);
}

u64 kpmc_enter_sifted(u64 mark, struct kpmc_site *site, unsigned long caller, unsigned long flags,
		      struct kpmc_cpu *cpu)
{
	if (unlikely(!kpmc_claim(cpu)))
		return miss(site, kpmc_level(preempt_count()), flags);
	if (unlikely(READ_ONCE(cpu->gear) == KPMC_GEAR_STOPPED ||
		     !kpmc_is_ready(cpu, cpu->context)))
		return kpmc_enter_generally(mark, site, caller, flags, cpu);
	kpmc_rewind(cpu, site);
	if (site->profile->stream)
		return enter_streamed(mark, site, caller, flags, cpu);
	return kpmc_open_ready(mark, site, flags, cpu, cpu->context, 0, KPMC_ANY);
}

static noinline __noclone void resume_any(struct kpmc_frame *frame, unsigned long flags,
					  struct kpmc_cpu *cpu)
{
	kpmc_resume(cpu, frame, frame, KPMC_TO_PROBES);
	kpmc_done(cpu, 0, flags);
}

/* Every exit that has a caller ends here, as every entry does in a start. */
static noinline __noclone void resume(struct kpmc_frame *frame, unsigned long flags,
				      struct kpmc_cpu *cpu)
{
	u64 now;

	if (cpu->nr_events > 1 || unlikely(!kpmc_count_quickly(cpu->slots, &now)))
		return resume_any(frame, flags, cpu);
	kpmc_resume_event(frame->ledger, frame->ledger, KPMC_TO_PROBES, now);
	kpmc_done(cpu, 0, flags);
}

static __always_inline void carry_on(struct kpmc_frame *frame, unsigned long flags,
				     struct kpmc_cpu *cpu)
{
	if (frame)
		resume(frame, flags, cpu);
	else
		kpmc_done(cpu, 0, flags);
}

static __always_inline void close_plain(struct kpmc_context *context, unsigned long flags,
					struct kpmc_cpu *cpu, size_t nr)
{
	struct kpmc_frame *frame = context->top, *parent = frame->parent;
	struct kpmc_row *row = kpmc_site_row(cpu, frame->site);
	u64 steps = kpmc_steps_begin(row);
	size_t i = 0;

	do {
		const struct kpmc_overhead *overhead = &row->stats[i].overhead;
		struct kpmc_price price = kpmc_price_of(&frame->ledger[i], overhead);

		kpmc_add_plain(&row->stats[i], price.cost, price.raw);
		row->stats[i].cost.self -= price.cost - price.self;
		if (parent)
			kpmc_charge(&parent->ledger[i], &frame->ledger[i], price, overhead);
		else
			kpmc_ledger_clear(&frame->ledger[i]);
	} while (++i < kpmc_nr_or_any(cpu, nr));
	kpmc_steps_end(row, steps);

	context->top = parent;
	if (parent) {
		parent->flags |= KPMC_FRAME_HAS_CALLEE;
		kpmc_frame_spare(cpu, frame);
	} else {
		cpu->ready = frame;
	}
	carry_on(parent, flags, cpu);
}

static noinline __noclone void close_plain_any(struct kpmc_context *context, unsigned long flags,
					       struct kpmc_cpu *cpu)
{
	if (context->top->flags & KPMC_FRAME_STREAMED)
		kpmc_emit_call(cpu, context->top);
	close_plain(context, flags, cpu, KPMC_ANY);
}

static noinline __noclone void close_generally(struct kpmc_site *site, u64 mark,
					       unsigned long flags, struct kpmc_cpu *cpu)
{
	carry_on(kpmc_call_close(cpu, site, mark), flags, cpu);
}

noinline void kpmc_leave_paused(struct kpmc_site *site, u64 mark, unsigned long flags,
				struct kpmc_cpu *cpu)
{
	const u32 plain = KPMC_FRAME_NESTED | KPMC_FRAME_HAS_CALLEE | KPMC_FRAME_STREAMED;
	struct kpmc_context *context = kpmc_context(cpu);
	const struct kpmc_frame *frame = context->top;

	if (unlikely(!frame || frame->mark != mark || (frame->flags & ~plain) ||
		     kpmc_was_interrupted(frame) ||
		     (frame->parent && !kpmc_has_room_for_spare(cpu))))
		close_generally(site, mark, flags, cpu);
	else if (cpu->nr_events > 1 || (frame->flags & KPMC_FRAME_STREAMED))
		close_plain_any(context, flags, cpu);
	else
		close_plain(context, flags, cpu, 1);
}

void kpmc_leave_slowly(struct kpmc_site *site, u64 mark, unsigned long flags, struct kpmc_cpu *cpu,
		       size_t from)
{
	struct kpmc_frame *frame = kpmc_context(cpu)->top;

	for (size_t i = from; i < cpu->nr_events; i++)
		kpmc_pause_event(&frame->ledger[i], kpmc_meter_read(&cpu->slots[i], frame));
	kpmc_leave_paused(site, mark, flags, cpu);
}

noinline void kpmc_leave_many(struct kpmc_site *site, u64 mark, unsigned long flags,
			      struct kpmc_cpu *cpu)
{
	kpmc_leave_for(site, mark, flags, cpu, KPMC_ANY);
}

void kpmc_leave_unheard(struct kpmc_site *site, u64 mark, unsigned long flags)
{
	kpmc_count_exit(site);
	raw_local_irq_restore(flags);
}

void kpmc_call_leave(struct kpmc_site *site, u64 mark)
{
	unsigned long flags;

	raw_local_irq_save(flags);
	kpmc_quick_leave(site, mark, flags);
}
