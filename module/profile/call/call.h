/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a call opens and closes. Every path goes through the two functions here.
 *
 *	entry	pause the caller -> admit -> kpmc_frame_open() -> start the new frame
 *	exit	pause the frame -> kpmc_frame_close() -> resume the caller
 *
 * Pausing, starting and resuming read the counters: see account.h. Whatever runs between a
 * pause and the next start or resume is measured, and is in no call's cost.
 *
 * Both functions take the kind of call as a constant, and the compiler drops the steps that
 * this kind cannot need. fast.h and fast.c use the first two kinds, and slow.c the third.
 * The kind is chosen again at the exit, from the frame's flags.
 */
#ifndef KPMC_PROFILE_CALL_CALL_H
#define KPMC_PROFILE_CALL_CALL_H

#include <linux/ktime.h>

#include "account.h"
#include "admit.h"

enum kpmc_call_kind {
	/* It has no measured caller or callee, and is not disturbed. It uses cpu->cached. */
	KPMC_CALL_ALONE,
	/* It may have both, but is not disturbed, has no key, and is in no recursion. */
	KPMC_CALL_PLAIN,
	KPMC_CALL_ANY,
};

/* In place of a constant number of events: look it up. */
#define KPMC_ANY_NR 0

static __always_inline size_t kpmc_nr_or_any(const struct kpmc_cpu *cpu, size_t nr)
{
	return nr == KPMC_ANY_NR ? cpu->nr_events : nr;
}

/*
 * The fast path's loops over the events run to KPMC_MAX_EVENTS, are unrolled whole, and end
 * by this test. That makes every offset a constant. There is always at least one event.
 */
static __always_inline bool kpmc_is_past_last(size_t event, size_t nr_events)
{
	return event && event == nr_events;
}

/*
 * Makes @frame the innermost call of @context, and returns its cookie. The caller's frame, if
 * there is one, has been paused. The new frame is not started yet.
 */
static __always_inline u64 kpmc_frame_open(struct kpmc_cpu *cpu, struct kpmc_context *context,
					   struct kpmc_frame *frame, struct kpmc_site *site,
					   u64 cookie, struct kpmc_admission admission, size_t nr,
					   enum kpmc_call_kind kind)
{
	struct kpmc_frame *parent;
	size_t i = 0;

	if (unlikely(admission.flags & KPMC_FRAME_STREAMED))
		frame->began_ns = ktime_get_mono_fast_ns();
	parent = kind == KPMC_CALL_ALONE ? NULL : context->top;
	cookie = cookie ?: (cpu->last_handle += 2);
	context->top = frame;
	frame->site = site;
	frame->cookie = cookie;
	frame->flags = admission.flags | (parent ? KPMC_FRAME_NESTED : 0);
	kpmc_note_interrupts(frame);

	/* cpu->cached already has no parent, a depth of 1 and cleared counts. */
	if (kind != KPMC_CALL_ALONE) {
		frame->parent = parent;
		frame->outer = NULL;
		frame->caller_bits = parent ? parent->caller_bits | parent->site->bit : 0;
		frame->row_shift = kind == KPMC_CALL_ANY ? admission.row - site->row : 0;
		frame->depth = parent ? parent->depth + 1 : 1;
		nr = kpmc_nr_or_any(cpu, nr);
		do {
			kpmc_counts_clear(&frame->counts[i]);
			/* The reading at the end of this pause is added at the close. */
			if (parent)
				parent->counts[i].account[KPMC_TO_PROBES] -=
					parent->counts[i].paused_at;
		} while (++i < nr);
	}
	(kind == KPMC_CALL_ANY ? kpmc_row(cpu, admission.row) : kpmc_site_row(cpu, site))->opened++;
	return cookie;
}

/* Where a closing call goes. Without --by, all three rows are the same. */
struct kpmc_closing {
	struct kpmc_frame *frame;
	struct kpmc_frame *parent;
	struct kpmc_row *row;
	struct kpmc_row *site_row;	/* has the overhead */
	struct kpmc_row *total_row;	/* in a recursion, that of the outermost call */
};

static __always_inline void kpmc_add_to_distribution(struct kpmc_stats *stats, u64 cost)
{
	u64 min = stats->cost.min, max = stats->cost.max;

	if (unlikely(cost < min)) {
		stats->cost.min = cost;
		stats->cost.at_min = 1;
	} else {
		stats->cost.at_min += cost == min;
	}
	if (unlikely(cost > max))
		stats->cost.max = cost;
	stats->buckets[kpmc_bucket_of(cost)]++;
}

/* Adds what the call has counted of event @i to its row, and to its caller. */
static __always_inline void kpmc_close_event(struct kpmc_closing call, size_t i,
					     const struct kpmc_counts *counts,
					     enum kpmc_call_kind kind)
{
	const struct kpmc_overhead *overhead = &call.site_row->stats[i].overhead;
	struct kpmc_call_cost cost = kpmc_call_cost(counts, overhead);
	struct kpmc_stats *stats = &call.row->stats[i];
	u64 irq = counts->account[KPMC_TO_IRQ];

	if (kind == KPMC_CALL_ANY) {
		struct kpmc_cost *totals = &call.total_row->stats[i].cost;

		/*
		 * A recursion counts once in the totals. Each call adds what its inner ones
		 * have not, so that those are kept even if the outermost never returns.
		 */
		totals->total += cost.total - counts->inner_cost;
		totals->raw += cost.raw - counts->inner_raw;
		totals->irq += irq - counts->inner_irq;
		stats->cost.self += cost.self;
		stats->cost.sum += cost.total;
		if (unlikely(call.frame->flags & KPMC_FRAME_DISTURBED))
			stats->cost.disturbed_sum += cost.total;
	} else {
		stats->fast_cost += cost.total;
		stats->fast_raw += cost.raw;
	}
	kpmc_add_to_distribution(stats, cost.total);
	if (kind == KPMC_CALL_PLAIN)
		stats->cost.self -= cost.total - cost.self;

	if (!call.parent) {
		/* The frame is about to become cpu->cached. */
		if (kind == KPMC_CALL_PLAIN)
			kpmc_counts_clear(&call.frame->counts[i]);
		return;
	}
	kpmc_charge_caller(&call.parent->counts[i], counts, cost, overhead);
	if (kind != KPMC_CALL_ANY)
		return;
	call.parent->counts[i].account[KPMC_TO_IRQ] += irq;
	if (unlikely(call.frame->outer)) {
		call.frame->outer->counts[i].inner_cost += cost.total;
		call.frame->outer->counts[i].inner_raw += cost.raw;
		call.frame->outer->counts[i].inner_irq += irq;
	}
}

/* Readers on other CPUs must never see half of a call. Returns what the end needs. */
static __always_inline u64 kpmc_row_write_begin(struct kpmc_closing call, enum kpmc_call_kind kind)
{
	if (kind != KPMC_CALL_ANY)
		return kpmc_fast_write_begin(call.row);
	raw_write_seqcount_begin(&call.row->sequence);
	if (unlikely(call.total_row != call.row))
		raw_write_seqcount_begin(&call.total_row->sequence);
	call.row->calls++;
	if (unlikely(call.frame->flags & KPMC_FRAME_DISTURBED))
		call.row->disturbed++;
	if (unlikely(call.frame->flags & KPMC_FRAME_PASSED_OVER))
		call.row->passed_over++;
	return 0;
}

static __always_inline void kpmc_row_write_end(struct kpmc_closing call, u64 sequence,
					       enum kpmc_call_kind kind)
{
	if (kind != KPMC_CALL_ANY)
		return kpmc_fast_write_end(call.row, sequence);
	if (unlikely(call.total_row != call.row))
		raw_write_seqcount_end(&call.total_row->sequence);
	raw_write_seqcount_end(&call.row->sequence);
}

/*
 * Records @frame, which is the paused top of @context, and frees it. Returns its caller's
 * frame, which is still paused, or NULL. A plain call with a caller needs room on the free list.
 */
static __always_inline struct kpmc_frame *
kpmc_frame_close(struct kpmc_cpu *cpu, struct kpmc_context *context, struct kpmc_frame *frame,
		 size_t nr, enum kpmc_call_kind kind)
{
	struct kpmc_row *row = kpmc_site_row(cpu, frame->site);
	struct kpmc_closing call = {
		frame, kind == KPMC_CALL_ALONE ? NULL : frame->parent, row, row, row
	};
	/* Loaded here, it is still in a register. After the barrier it would be loaded again. */
	u64 first = frame->counts[0].own, sequence;
	size_t i = 0;

	if (kind == KPMC_CALL_ANY) {
		call.row = kpmc_row(cpu, kpmc_frame_row(frame));
		call.total_row = frame->outer ? kpmc_row(cpu, frame->total_row) : call.row;
	}
	sequence = kpmc_row_write_begin(call, kind);
	if (kind == KPMC_CALL_ALONE) {
		nr = kpmc_nr_or_any(cpu, nr);
#pragma GCC unroll 16
		for (; i < KPMC_MAX_EVENTS; i++) {
			/* All its other counts are known to be 0, and need no loads. */
			struct kpmc_counts counts = {};

			if (kpmc_is_past_last(i, nr))
				break;
			counts.own = i ? frame->counts[i].own : first;
			kpmc_close_event(call, i, &counts, kind);
		}
	} else {
		do {
			kpmc_close_event(call, i, &frame->counts[i], kind);
		} while (++i < kpmc_nr_or_any(cpu, nr));
	}
	kpmc_row_write_end(call, sequence, kind);

	context->top = call.parent;
	if (call.parent)
		call.parent->flags |= KPMC_FRAME_HAS_CALLEE |
			(kind == KPMC_CALL_ANY ? frame->flags & KPMC_FRAME_INHERITED : 0);
	if (kind == KPMC_CALL_ANY)
		kpmc_frame_free(cpu, frame);
	else if (call.parent)
		kpmc_free_list_add(cpu, frame);
	else
		cpu->cached = frame;
	return call.parent;
}

#endif
