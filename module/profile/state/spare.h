/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a CPU's frames come from, and where they go.
 *
 *	context->root --callee--> ... context->top --callee--> spare --callee--> spare
 *
 * A frame that closes stays where it is, cleared, as a spare for the next call at its depth.
 * The fast path opens only spares, and frees nothing. So to keep a kind of call off that path
 * it is enough to keep no spare for it, and cpu->spare_depth says how deep they may lie.
 *
 * Other frames come from the CPU's free list, and when that is empty from the shared pool.
 */
#ifndef KPMC_PROFILE_STATE_SPARE_H
#define KPMC_PROFILE_STATE_SPARE_H

#include "cpu.h"

#define KPMC_MAX_SPARE_DEPTH	32
#define KPMC_MAX_FREE_FRAMES	32
/* What the pool allows for one CPU's: its free list, and spares at three levels. */
#define KPMC_IDLE_FRAMES	(KPMC_MAX_FREE_FRAMES + 3 * KPMC_MAX_SPARE_DEPTH)

/* Returns what points to the callee of @parent, which is NULL for a root. */
static __always_inline struct kpmc_frame **kpmc_callee_of(struct kpmc_context *context,
							  struct kpmc_frame *parent)
{
	return parent ? &parent->callee : &context->root;
}

/* Returns the spare above the top frame, which may be a new one; or NULL if none is left. */
static __always_inline struct kpmc_frame *kpmc_get_spare(struct kpmc_cpu *cpu,
							 struct kpmc_context *context)
{
	struct kpmc_frame *parent = context->top, **link = kpmc_callee_of(context, parent);
	struct kpmc_frame *frame = cpu->free_frames;

	if (*link)
		return *link;
	if (likely(frame))
		cpu->free_frames = frame->parent;
	else
		frame = kpmc_pool_pop(cpu->pool);
	if (unlikely(!frame))
		return NULL;
	frame->parent = parent;
	frame->callee = NULL;
	frame->depth = parent ? parent->depth + 1 : 1;
	kpmc_frame_clear(frame, cpu->nr_events);
	*link = frame;
	return frame;
}

/* Frees the frame at @link, if there is one, and its callees. */
static __always_inline void kpmc_free_spares(struct kpmc_cpu *cpu, struct kpmc_frame **link)
{
	struct kpmc_frame *frame = *link, *next;

	for (*link = NULL; frame; frame = next) {
		next = frame->callee;
		frame->parent = cpu->free_frames;
		frame->depth = frame->parent ? frame->parent->depth + 1 : 1;
		if (likely(frame->depth <= KPMC_MAX_FREE_FRAMES))
			cpu->free_frames = frame;
		else
			kpmc_pool_push(cpu->pool, frame);
	}
}

/* Takes the top frame off @context, and frees it unless it may be @kept as a spare. */
static __always_inline void kpmc_pop_frame(struct kpmc_cpu *cpu, struct kpmc_context *context,
					   size_t nr_events, bool kept)
{
	struct kpmc_frame *frame = context->top, **link = kpmc_callee_of(context, frame->parent);

	context->top = frame->parent;
	/* An NMI writes to the top frame, which must not be another CPU's by then. */
	barrier();
	/* A root that was put back has no link yet. */
	*link = frame;
	if (kept && frame->depth <= READ_ONCE(cpu->spare_depth))
		kpmc_frame_clear(frame, nr_events);
	else
		kpmc_free_spares(cpu, link);
}

/* Empties a context that has calls open, and returns the top one. It keeps none of its spares. */
static __always_inline struct kpmc_frame *kpmc_set_aside(struct kpmc_cpu *cpu,
							 struct kpmc_context *context)
{
	struct kpmc_frame *top = context->top;

	top->flags |= KPMC_FRAME_DISTURBED;
	kpmc_free_spares(cpu, &top->callee);
	context->top = NULL;
	context->root = NULL;
	return top;
}

/* Undoes that, in a context that has no call open, on any CPU. */
static __always_inline void kpmc_put_back(struct kpmc_cpu *cpu, struct kpmc_context *context,
					  struct kpmc_frame *top)
{
	kpmc_free_spares(cpu, &context->root);
	context->top = top;
	cpu->unwanted = NULL;
}

#endif
