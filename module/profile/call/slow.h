/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The general way to open and close a call. These need interrupts off, the CPU
 * claimed, and the running frame, if there is one, paused.
 */
#ifndef KPMC_PROFILE_CALL_SLOW_H
#define KPMC_PROFILE_CALL_SLOW_H

#include <linux/sched/task_stack.h>

#include "admit.h"

/* Tickets must not be what overflows a stack. Those of interrupts have no known bounds. */
#define KPMC_LEAST_STACK_LEFT		(THREAD_SIZE / 8 * 3)
#define KPMC_MAX_INTERRUPT_DEPTH	32

/*
 * Returns a new frame, to be started. For a call that is not measured it
 * resumes the old one, and returns NULL.
 */
struct kpmc_frame *kpmc_call_open(struct kpmc_cpu *cpu, struct kpmc_site *site,
				  enum kpmc_level level, u64 mark, struct kpmc_caller caller);
/* Discards the frame that was just started, for a hook that will be given no mark. */
void kpmc_call_take_back(struct kpmc_cpu *cpu);
/* Returns the frame that is to be resumed, or NULL. */
struct kpmc_frame *kpmc_call_close(struct kpmc_cpu *cpu, struct kpmc_site *site, u64 mark);
/* The steps of those two that add a frame, if there is room, and that record the top one. */
struct kpmc_frame *kpmc_call_push(struct kpmc_cpu *cpu, struct kpmc_context *context,
				  struct kpmc_site *site, struct kpmc_admission admission,
				  u64 mark);
void kpmc_call_finish(struct kpmc_cpu *cpu, struct kpmc_context *context);
/* This one is for when the claim has failed. */
void kpmc_count_miss(struct kpmc_site *site, enum kpmc_level level);

static __always_inline bool kpmc_is_live(const struct kpmc_site *site)
{
	/* Pairs with the release in kpmc_profile_start(), which publishes the overheads. */
	return smp_load_acquire(&site->profile->phase) == site->phase;
}

static __always_inline u64 kpmc_mark_or_handle(struct kpmc_cpu *cpu, u64 mark)
{
	return mark ?: (cpu->last_handle += 2);
}

static __always_inline bool kpmc_has_room(const struct kpmc_site *site,
					  const struct kpmc_frame *parent, u64 mark)
{
	unsigned long left = mark - (unsigned long)task_stack_page(current);

	if (parent->depth == KPMC_MAX_DEPTH)
		return false;
	if (site->pairing != KPMC_PAIR_BY_TICKET)
		return true;
	return left < THREAD_SIZE ? left >= KPMC_LEAST_STACK_LEFT :
				    parent->depth < KPMC_MAX_INTERRUPT_DEPTH;
}

/* Makes @frame the top of @context, as a call with no key that is no recursion. */
static __always_inline void kpmc_frame_link(struct kpmc_cpu *cpu, struct kpmc_context *context,
					    struct kpmc_frame *frame, struct kpmc_site *site,
					    u64 mark, size_t nr_events)
{
	struct kpmc_frame *parent = context->top;
	size_t i = 0;

	frame->parent = parent;
	frame->site = site;
	frame->mark = kpmc_mark_or_handle(cpu, mark);
	frame->outer = NULL;
	frame->sites_beneath = parent ? parent->sites_beneath | parent->site->bit : 0;
	frame->row_shift = 0;
	frame->flags = parent ? KPMC_FRAME_NESTED : 0;
	frame->depth = parent ? parent->depth + 1 : 1;
	kpmc_note_interrupts(frame);
	do {
		kpmc_ledger_clear(&frame->ledger[i]);
		/* The frame's start, which ends this pause, is added when it closes. */
		if (parent)
			parent->ledger[i].account[KPMC_TO_PROBES] -= parent->ledger[i].paused_at;
	} while (++i < nr_events);
	context->top = frame;
}

#endif
