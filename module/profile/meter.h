/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the paths of quick.h are made of, and where they end. The functions are
 * tail calls: they take their arguments in the same places, release the CPU if it
 * is claimed, and turn interrupts back to @flags.
 */
#ifndef KPMC_PROFILE_METER_H
#define KPMC_PROFILE_METER_H

#include "profile/call/account.h"
#include "profile/call/slow.h"

#define KPMC_ANY 0

/* With the CPU claimed. @caller is the frame's parent, or if it has none, the frame itself. */
u64 kpmc_start_one(u64 mark, struct kpmc_frame *frame, struct kpmc_frame *caller,
		   unsigned long flags, struct kpmc_cpu *cpu);
u64 kpmc_start_two(u64 mark, struct kpmc_frame *frame, struct kpmc_frame *caller,
		   unsigned long flags, struct kpmc_cpu *cpu);
u64 kpmc_start_many(u64 mark, struct kpmc_frame *frame, struct kpmc_frame *caller,
		    unsigned long flags, struct kpmc_cpu *cpu);
u64 kpmc_enter_generally(u64 mark, struct kpmc_site *site, unsigned long caller,
			 unsigned long flags, struct kpmc_cpu *cpu);
/* The running frame, if any, is paused; or with @from, its events before that one are. */
void kpmc_leave_paused(struct kpmc_site *site, u64 mark, unsigned long flags, struct kpmc_cpu *cpu);
void kpmc_leave_slowly(struct kpmc_site *site, u64 mark, unsigned long flags, struct kpmc_cpu *cpu,
		       size_t from);

/* Without the claim. The second is for a call that has been let in, and has no measured caller. */
u64 kpmc_claim_and_enter(u64 mark, struct kpmc_site *site, unsigned long caller,
			 unsigned long flags, struct kpmc_cpu *cpu);
u64 kpmc_enter_sifted(u64 mark, struct kpmc_site *site, unsigned long caller, unsigned long flags,
		      struct kpmc_cpu *cpu);
/* For more than two events. Inline, it would cost the others a stack frame. */
void kpmc_leave_many(struct kpmc_site *site, u64 mark, unsigned long flags, struct kpmc_cpu *cpu);
/* For a CPU that is busy, or has stopped. */
void kpmc_leave_unheard(struct kpmc_site *site, u64 mark, unsigned long flags);

static __always_inline size_t kpmc_nr_or_any(const struct kpmc_cpu *cpu, size_t nr)
{
	return nr == KPMC_ANY ? cpu->nr_events : nr;
}

/*
 * Loops over the events run to KPMC_MAX_EVENTS, are unrolled whole, and end by
 * this test. That makes every offset a constant. There is at least one event.
 */
static __always_inline bool kpmc_is_past(size_t event, size_t nr_events)
{
	return event && event == nr_events;
}

static __always_inline u64 kpmc_done(struct kpmc_cpu *cpu, u64 mark, unsigned long flags)
{
	kpmc_release(cpu);
	raw_local_irq_restore(flags);
	return mark;
}

static __always_inline u64 kpmc_start_for(u64 mark, struct kpmc_frame *frame,
					  struct kpmc_frame *caller, unsigned long flags,
					  struct kpmc_cpu *cpu, size_t nr)
{
	if (kpmc_nr_or_any(cpu, nr) > 2)
		return kpmc_start_many(mark, frame, caller, flags, cpu);
	if (kpmc_nr_or_any(cpu, nr) == 2)
		return kpmc_start_two(mark, frame, caller, flags, cpu);
	return kpmc_start_one(mark, frame, caller, flags, cpu);
}

/* An interrupt that has not reached its tracepoint yet needs a context first. */
static __always_inline bool kpmc_is_ready(const struct kpmc_cpu *cpu,
					  const struct kpmc_context *context)
{
	return cpu->ready && !(preempt_count() & context->above);
}

static __always_inline u64 kpmc_open_ready(u64 mark, struct kpmc_site *site, unsigned long flags,
					   struct kpmc_cpu *cpu, struct kpmc_context *context,
					   u32 frame_flags, size_t nr)
{
	struct kpmc_frame *frame = cpu->ready;

	mark = kpmc_mark_or_handle(cpu, mark);
	cpu->ready = NULL;
	context->top = frame;
	frame->site = site;
	frame->mark = mark;
	/* Even if 0: an NMI may have marked it after its last call was recorded. */
	frame->flags = frame_flags;
	kpmc_note_interrupts(frame);
	kpmc_site_row(cpu, site)->opened++;
	return kpmc_start_for(mark, frame, frame, flags, cpu, nr);
}

static __always_inline void kpmc_close_ready(struct kpmc_cpu *cpu, struct kpmc_context *context,
					     struct kpmc_frame *frame, size_t nr)
{
	struct kpmc_row *row = kpmc_site_row(cpu, frame->site);
	u64 own = frame->ledger[0].own, steps = kpmc_steps_begin(row);

	nr = kpmc_nr_or_any(cpu, nr);
#pragma GCC unroll 16
	for (size_t i = 0; i < KPMC_MAX_EVENTS; i++) {
		if (kpmc_is_past(i, nr))
			break;
		/* The barrier would have the first loaded again. */
		if (i)
			own = frame->ledger[i].own;
		kpmc_add_plain(&row->stats[i], kpmc_self_of(own, &row->stats[i].overhead), own);
	}
	kpmc_steps_end(row, steps);
	context->top = NULL;
	cpu->ready = frame;
}

#endif
