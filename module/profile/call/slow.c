// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening and closing calls, in every case. Nothing here sleeps, allocates or
 * locks. meter.c calls these between its readings, so they may branch as they
 * like: their work is measured.
 */
#include <linux/ktime.h>
#include <linux/percpu.h>

#include "account.h"
#include "admit.h"
#include "compat/compiler.h"
#include "context.h"
#include "profile/calibrate.h"
#include "slow.h"

static noinline void find_outer(struct kpmc_frame *frame)
{
	for (struct kpmc_frame *outer = frame->parent; outer; outer = outer->parent) {
		if (outer->site == frame->site && !(outer->flags & KPMC_FRAME_GHOST)) {
			frame->outer = outer;
			frame->total_row = outer->outer ? outer->total_row : kpmc_frame_row(outer);
			frame->flags |= KPMC_FRAME_RECURSIVE;
			outer->flags |= KPMC_FRAME_GENERAL;
			return;
		}
	}
}

struct kpmc_frame *kpmc_call_push(struct kpmc_cpu *cpu, struct kpmc_context *context,
				  struct kpmc_site *site, struct kpmc_admission admission, u64 mark)
{
	struct kpmc_frame *parent = context->top, *frame;

	if (parent && unlikely(!kpmc_has_room(site, parent, mark)))
		return NULL;
	frame = kpmc_frame_take(cpu);
	if (unlikely(!frame))
		return NULL;

	kpmc_frame_link(cpu, context, frame, site, mark, cpu->nr_events);
	frame->row_shift = admission.row - site->row;
	frame->flags |= admission.flags;
	if (site->profile->keys.max || !context->holds || !kpmc_has_unique_marks(site->pairing))
		frame->flags |= KPMC_FRAME_GENERAL;
	if (frame->sites_beneath & site->bit)
		find_outer(frame);
	kpmc_row(cpu, admission.row)->opened++;
	if (unlikely(admission.flags & KPMC_FRAME_STREAMED))
		frame->began_ns = ktime_get_mono_fast_ns();
	return frame;
}

/* Restarts the meter for whatever runs after this handler. */
static void carry_on(struct kpmc_cpu *cpu, struct kpmc_context *context)
{
	if (context->top)
		kpmc_resume(cpu, context->top, context->top, KPMC_TO_PROBES);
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
	carry_on(cpu, context);
}

__flatten struct kpmc_frame *kpmc_call_open(struct kpmc_cpu *cpu, struct kpmc_site *site,
					    enum kpmc_level level, u64 mark,
					    struct kpmc_caller caller)
{
	struct kpmc_admission admission = { .row = site->row };
	struct kpmc_context *context = kpmc_context(cpu);
	struct kpmc_frame *frame = NULL;

	if (unlikely(!kpmc_is_live(site))) {
		/* Its caller may be about to end on a CPU that has not heard of the stop. */
		if (context->top && !context->top->site->specimen)
			context->top->flags |= KPMC_FRAME_PASSED_OVER;
		carry_on(cpu, context);
		return NULL;
	}
	/* An interrupt that has not reached its tracepoint yet, or has none. */
	if (unlikely(level > context->level))
		context = kpmc_context_push(cpu, level);
	if (unlikely(site->selective || cpu->sifted))
		admission = kpmc_admit(cpu, context, site, level, caller);
	if (likely(admission.flags != KPMC_NO_FRAME))
		frame = kpmc_call_push(cpu, context, site, admission, mark);
	if (unlikely(!frame))
		turn_away(cpu, context, site, admission);
	return frame;
}

void kpmc_call_take_back(struct kpmc_cpu *cpu)
{
	struct kpmc_context *context = kpmc_context(cpu);

	kpmc_count_exit(context->top->site);
	kpmc_discard(cpu, context, KPMC_LOSS_UNREADABLE);
	carry_on(cpu, context);
}

void kpmc_count_miss(struct kpmc_site *site, enum kpmc_level level)
{
	if (kpmc_is_live(site) && kpmc_is_wanted(site, level))
		local_inc(&kpmc_site_row(raw_cpu_ptr(site->cpus), site)->missed);
}

void kpmc_note_shared(struct kpmc_site *site)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	if (!kpmc_is_live(site))
		return;
	WRITE_ONCE(site->shared, true);
	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->cpus);
	if (kpmc_claim(cpu)) {
		for (struct kpmc_frame *open = kpmc_context(cpu)->top; open; open = open->parent)
			WRITE_ONCE(open->site->shared, true);
		kpmc_release(cpu);
	}
	raw_local_irq_restore(flags);
}

void kpmc_count_exit(struct kpmc_site *site)
{
	local_inc(&kpmc_site_row(raw_cpu_ptr(site->cpus), site)->exits);
}

void kpmc_call_finish(struct kpmc_cpu *cpu, struct kpmc_context *context)
{
	struct kpmc_frame *frame = context->top;

	if (frame->flags & (KPMC_FRAME_UNREADABLE | KPMC_FRAME_GHOST)) {
		kpmc_discard(cpu, context, KPMC_LOSS_UNREADABLE);
		return;
	}
	if (kpmc_was_interrupted(frame))
		frame->flags |= KPMC_FRAME_DISTURBED;
	if (frame->flags & KPMC_FRAME_SPECIMEN)
		kpmc_note_trial(cpu, frame);
	else
		kpmc_record(cpu, frame);
	if (frame->parent)
		kpmc_charge_caller(cpu, frame);
	context->top = frame->parent;
	kpmc_frame_give(cpu, frame);
}

static bool matches(const struct kpmc_frame *frame, const struct kpmc_site *site, u64 mark)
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

__flatten struct kpmc_frame *kpmc_call_close(struct kpmc_cpu *cpu, struct kpmc_site *site, u64 mark)
{
	struct kpmc_context *context = kpmc_context(cpu);

	kpmc_count_exit(site);
	if (likely(kpmc_is_live(site)) &&
	    ((context->top && matches(context->top, site, mark)) ||
	     uncover(cpu, context, site, mark)))
		kpmc_call_finish(cpu, context);
	if (!context->top && !context->holds)
		kpmc_context_pop(cpu);
	return context->top;
}
