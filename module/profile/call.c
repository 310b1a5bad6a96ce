// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening and closing calls. Nothing here sleeps, allocates or locks.
 *
 * Each handler pauses the running frame first and resumes one last. The code
 * between may branch as it likes, since it is measured. The code outside is
 * taken off as a constant, so it must be the same for every call.
 *
 * The handlers are compiled twice: for one event, without loops, and for any
 * number. That is what the argument @nr is for.
 */
#include <linux/irqflags.h>
#include <linux/ktime.h>
#include <linux/percpu.h>

#include "admission.h"
#include "calibrate.h"
#include "compat/compiler.h"
#include "context.h"
#include "settle.h"

/*
 * longjmp() leaves calls that never return. A tail call has its caller's stack
 * pointer too, so at the same height only the same function is known to be over.
 */
static void drop_abandoned(struct kpmc_cpu *cpu, struct kpmc_context *context,
			   const struct kpmc_site *site, u64 stack)
{
	struct kpmc_frame *keep = context->top;

	for (struct kpmc_frame *frame = keep; frame && frame->mark <= stack &&
	     frame->site->pairing == KPMC_PAIR_BY_STACK; frame = frame->parent)
		if (frame->mark < stack || frame->site == site)
			keep = frame->parent;
	kpmc_discard_above(cpu, context, keep, KPMC_LOSS_UNPAIRED);
}

static noinline struct kpmc_admission admit(struct kpmc_cpu *cpu, struct kpmc_context *context,
					    const struct kpmc_site *site, enum kpmc_level level,
					    u64 mark, struct kpmc_caller caller)
{
	if (site->pairing == KPMC_PAIR_BY_STACK)
		drop_abandoned(cpu, context, site, mark);
	return kpmc_admit(cpu, context, site, level, caller);
}

static noinline void find_outer(struct kpmc_frame *frame)
{
	for (struct kpmc_frame *outer = frame->parent; outer; outer = outer->parent) {
		if (outer->site == frame->site && !(outer->flags & KPMC_FRAME_GHOST)) {
			frame->outer = outer;
			frame->total_row = outer->total_row;
			frame->flags |= KPMC_FRAME_RECURSIVE;
			return;
		}
	}
}

/* All but paused_at, which is written before it is read. */
static __always_inline void clear_ledger(struct kpmc_ledger *ledger)
{
	ledger->own = 0;
	ledger->account[KPMC_TO_PROBES] = 0;
	ledger->account[KPMC_TO_IRQ] = 0;
	ledger->callees = 0;
	ledger->inner_cost = 0;
	ledger->inner_raw = 0;
	ledger->inner_irq = 0;
}

static __always_inline struct kpmc_frame *
push_frame(struct kpmc_cpu *cpu, struct kpmc_context *context, struct kpmc_site *site,
	   struct kpmc_admission admission, u64 mark, unsigned int nr)
{
	struct kpmc_frame *parent = context->top, *frame;
	unsigned int i = 0;

	if (parent && unlikely(parent->depth == KPMC_MAX_DEPTH))
		return NULL;
	frame = kpmc_frame_take(cpu);
	if (unlikely(!frame))
		return NULL;

	frame->parent = parent;
	frame->site = site;
	frame->mark = mark ?: (cpu->last_handle += 2);
	frame->outer = NULL;
	frame->open_sites = site->bit;
	frame->row = admission.row;
	frame->total_row = admission.row;
	frame->flags = admission.flags;
	frame->depth = 1;
	do {
		clear_ledger(&frame->ledger[i]);
	} while (++i < nr);

	if (parent) {
		frame->depth += parent->depth;
		if (parent->open_sites & frame->open_sites)
			find_outer(frame);
		frame->open_sites |= parent->open_sites;
	}
	kpmc_row(cpu, admission.row)->opened++;
	context->top = frame;
	return frame;
}

/* Restarts the meter for whatever runs after this handler. */
static __always_inline void carry_on(struct kpmc_cpu *cpu, struct kpmc_context *context,
				     unsigned int nr)
{
	if (context->top)
		kpmc_resume(cpu, context->top, context->top, KPMC_TO_PROBES, nr);
	else if (unlikely(!context->holds))
		kpmc_context_pop(cpu);
}

static noinline void turn_away(struct kpmc_cpu *cpu, struct kpmc_context *context,
			       const struct kpmc_site *site, struct kpmc_admission admission)
{
	if (admission.flags != KPMC_NO_FRAME)
		local_inc(&kpmc_row(cpu, admission.row)->missed);
	/* Its end would take an earlier beginning. */
	if (admission.flags != KPMC_NO_FRAME && site->pairing == KPMC_PAIR_LATEST)
		while (context->top && context->top->site == site)
			kpmc_discard(cpu, context, KPMC_LOSS_UNPAIRED);
	if (context->top)
		kpmc_pass_over(cpu, context->top, site);
	carry_on(cpu, context, cpu->nr_events);
}

static __always_inline u64 open_call(struct kpmc_cpu *cpu, struct kpmc_site *site,
				     enum kpmc_level level, u64 mark, struct kpmc_caller caller,
				     unsigned int nr)
{
	struct kpmc_context *context = kpmc_context(cpu);
	struct kpmc_admission admission = { .row = site->row };
	struct kpmc_frame *frame = NULL;

	if (context->top)
		kpmc_pause(cpu, context->top, nr);
	/* An interrupt that has not reached its tracepoint yet, or has none. */
	if (unlikely(level > context->level))
		context = kpmc_context_push(cpu, level);
	if (unlikely(site->selective))
		admission = admit(cpu, context, site, level, mark, caller);
	if (likely(admission.flags != KPMC_NO_FRAME))
		frame = push_frame(cpu, context, site, admission, mark, nr);
	if (unlikely(!frame)) {
		turn_away(cpu, context, site, admission);
		return 0;
	}
	if (unlikely(admission.flags & KPMC_FRAME_STREAMED))
		frame->began_ns = ktime_get_mono_fast_ns();
	kpmc_resume(cpu, frame, frame->parent ?: cpu->nobody, KPMC_TO_PROBES, nr);
	return frame->mark;
}

static __always_inline bool is_live(const struct kpmc_site *site)
{
	/* Pairs with the release in kpmc_profile_start(), which publishes the overheads. */
	return smp_load_acquire(&site->profile->phase) == site->phase;
}

static noinline void count_miss(struct kpmc_cpu *cpu, const struct kpmc_site *site,
				enum kpmc_level level)
{
	if (kpmc_is_wanted(site, level))
		local_inc(&kpmc_row(cpu, site->row)->missed);
}

static __always_inline u64 enter(struct kpmc_site *site, enum kpmc_level level, u64 mark,
				 struct kpmc_caller caller, unsigned int nr)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->cpus);
	if (likely(kpmc_claim(cpu))) {
		mark = open_call(cpu, site, level, mark, caller, nr);
		kpmc_release(cpu);
	} else {
		count_miss(cpu, site, level);
		mark = 0;
	}
	raw_local_irq_restore(flags);
	return mark;
}

static noinline __flatten u64 enter_one(struct kpmc_site *site, enum kpmc_level level, u64 mark,
					struct kpmc_caller caller)
{
	return enter(site, level, mark, caller, 1);
}

static noinline __flatten u64 enter_any(struct kpmc_site *site, enum kpmc_level level, u64 mark,
					struct kpmc_caller caller)
{
	return enter(site, level, mark, caller, site->profile->nr_events);
}

u64 kpmc_call_enter(struct kpmc_site *site, enum kpmc_level level, u64 mark,
		    struct kpmc_caller caller)
{
	if (unlikely(!is_live(site)))
		return 0;
	if (site->profile->nr_events == 1)
		return enter_one(site, level, mark, caller);
	return enter_any(site, level, mark, caller);
}

void kpmc_call_miss(struct kpmc_site *site)
{
	unsigned long flags;

	if (!is_live(site))
		return;
	raw_local_irq_save(flags);
	count_miss(raw_cpu_ptr(site->cpus), site, kpmc_level(preempt_count()));
	raw_local_irq_restore(flags);
}

static __always_inline void finish(struct kpmc_cpu *cpu, struct kpmc_context *context,
				   unsigned int nr)
{
	struct kpmc_frame *frame = context->top;

	if (likely(!frame->flags)) {
		kpmc_record_plain(cpu, frame, nr);
	} else if (frame->flags & (KPMC_FRAME_UNREADABLE | KPMC_FRAME_GHOST)) {
		kpmc_discard(cpu, context, KPMC_LOSS_UNREADABLE);
		return;
	} else if (frame->flags & KPMC_FRAME_SPECIMEN) {
		kpmc_note_trial(cpu->profile, frame);
	} else {
		kpmc_record(cpu, frame);
	}
	if (frame->parent)
		kpmc_charge_caller(cpu, frame);
	context->top = frame->parent;
	kpmc_frame_give(cpu, frame);
}

static __always_inline bool matches(const struct kpmc_frame *frame, const struct kpmc_site *site,
				    u64 mark)
{
	return frame->mark == mark && frame->site == site;
}

/*
 * Only this context's own frames are looked at, so a mark whose frame was
 * discarded, or lies in another context, does no harm.
 */
static noinline bool uncover(struct kpmc_cpu *cpu, struct kpmc_context *context,
			     const struct kpmc_site *site, u64 mark)
{
	for (struct kpmc_frame *frame = context->top; frame; frame = frame->parent) {
		if (matches(frame, site, mark)) {
			kpmc_discard_above(cpu, context, frame, KPMC_LOSS_UNPAIRED);
			return true;
		}
	}
	if (site->pairing == KPMC_PAIR_LATEST && kpmc_is_wanted(site, KPMC_LEVEL_TASK))
		kpmc_row(cpu, site->row)->stray_ends++;
	return false;
}

static __always_inline void close_call(struct kpmc_cpu *cpu, const struct kpmc_site *site, u64 mark,
				       unsigned int nr)
{
	struct kpmc_context *context = kpmc_context(cpu);

	if (unlikely(!context->top)) {
		uncover(cpu, context, site, mark);
		return;
	}
	kpmc_pause(cpu, context->top, nr);
	if (likely(matches(context->top, site, mark)) || uncover(cpu, context, site, mark))
		finish(cpu, context, nr);
	carry_on(cpu, context, nr);
}

static __always_inline int leave(struct kpmc_site *site, u64 mark, unsigned int nr)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->cpus);
	if (likely(kpmc_claim(cpu))) {
		close_call(cpu, site, mark, nr);
		kpmc_release(cpu);
	}
	raw_local_irq_restore(flags);
	return 0;
}

static noinline __flatten int leave_one(struct kpmc_site *site, u64 mark)
{
	return leave(site, mark, 1);
}

static noinline __flatten int leave_any(struct kpmc_site *site, u64 mark)
{
	return leave(site, mark, site->profile->nr_events);
}

int kpmc_call_leave(struct kpmc_site *site, u64 mark)
{
	if (unlikely(!is_live(site)))
		return 0;
	if (site->profile->nr_events == 1)
		return leave_one(site, mark);
	return leave_any(site, mark);
}
