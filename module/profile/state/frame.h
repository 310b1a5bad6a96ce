/* SPDX-License-Identifier: GPL-2.0-only */
/* A frame is an open call. This has its data, and the pool that frames come from. */
#ifndef KPMC_PROFILE_STATE_FRAME_H
#define KPMC_PROFILE_STATE_FRAME_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/types.h>

#ifdef CONFIG_X86
#include "compat/irq_stat.h"
#endif

struct kpmc_site;

/* Who is charged for what is counted while a frame is paused. */
enum kpmc_account {
	KPMC_TO_PROBES,
	KPMC_TO_IRQ,
	KPMC_NR_ACCOUNTS,
};

/* What an open call has counted of one event. All sums are modulo 2^64. */
struct kpmc_counts {
	/* Its own code's count. While the frame runs, add the counter's reading to get that. */
	u64 own;
	/* The reading at its last pause. While a callee is open, the one at the callee's start. */
	u64 paused_at;
	u64 account[KPMC_NR_ACCOUNTS];	/* counted during its pauses, and its callees' */
	u64 callees;			/* the cost of its measured callees */
	/* In a recursion: what inner calls of the same site have added to the totals already. */
	u64 inner_cost;
	u64 inner_raw;
	u64 inner_irq;
};

/* Any flag at all keeps a frame from closing as KPMC_CALL_ALONE: see call/call.h. */
#define KPMC_FRAME_STUB		BIT(0)	/* a call that calibration made */
#define KPMC_FRAME_DISTURBED	BIT(1)	/* it slept, was preempted or was interrupted */
#define KPMC_FRAME_PLACEHOLDER	BIT(2)	/* not measured, but its exit must find a frame */
#define KPMC_FRAME_HAS_CALLEE	BIT(3)	/* it had a profiled callee that was measured */
#define KPMC_FRAME_PASSED_OVER	BIT(4)	/* it had one that was not */
#define KPMC_FRAME_ENDED_AT_JUMP BIT(5)
#define KPMC_FRAME_UNREADABLE	BIT(6)	/* a counter could not be read, so it is discarded */
#define KPMC_FRAME_STREAMED	BIT(7)	/* it gets a record of its own */
#define KPMC_FRAME_NESTED	BIT(8)	/* it has a parent */
/* It must close on the slow path: it has a key, holds a recursion, or ends a context. */
#define KPMC_FRAME_SLOW		BIT(9)
/* A user call has jumped to its own entry or another's, whose breakpoint comes next. */
#define KPMC_FRAME_LOOPING	BIT(10)
#define KPMC_FRAME_TAIL_CALLING	BIT(11)
/* The scheduler's hook has taken a checkpoint of it. */
#define KPMC_FRAME_SCHEDULING	BIT(12)
/* A caller gets these from a callee that closes. */
#define KPMC_FRAME_INHERITED	(KPMC_FRAME_DISTURBED | KPMC_FRAME_UNREADABLE)

/* A frame belongs to one CPU at a time, or to a task that is switched out. */
struct kpmc_frame {
	struct kpmc_frame *parent;	/* its caller; or if it is free, the next free frame */
	struct kpmc_site *site;
	u64 cookie;
	struct kpmc_frame *outer;	/* in a recursion: the nearest open call of its site */
	u64 caller_bits;		/* a Bloom filter of its callers' sites, to find those */
	u32 row_shift;			/* with --by: its key's row minus its site's; or 0 */
	u32 total_row;			/* with @outer: the row of the outermost such call */
	u32 flags;			/* KPMC_FRAME_* */
	u32 depth;			/* the length of the chain of parents, with this frame */
	union {
		u32 next_free;		/* in the pool: an index plus one */
		u64 began_ns;		/* with KPMC_FRAME_STREAMED */
	};
#ifdef CONFIG_X86
	u32 untraced_irqs;		/* its CPU's count of them when it was opened */
#endif
	struct kpmc_counts counts[] __aligned(16);
};

/*
 * Some of x86's interrupts pass no tracepoint, and show only in the kernel's counts
 * of them. A call that ends on another CPU than it began on is disturbed anyway.
 */
#ifdef CONFIG_X86
static __always_inline void kpmc_note_interrupts(struct kpmc_frame *frame)
{
	frame->untraced_irqs = kpmc_x86_untraced_irqs();
}

static __always_inline bool kpmc_was_interrupted(const struct kpmc_frame *frame)
{
	return frame->untraced_irqs != kpmc_x86_untraced_irqs();
}
#else
static __always_inline void kpmc_note_interrupts(struct kpmc_frame *frame)
{
}

static __always_inline bool kpmc_was_interrupted(const struct kpmc_frame *frame)
{
	return false;
}
#endif

/* This leaves out @own and @paused_at, which the first reading of a call sets. */
static __always_inline void kpmc_counts_clear(struct kpmc_counts *counts)
{
	counts->account[KPMC_TO_PROBES] = 0;
	counts->account[KPMC_TO_IRQ] = 0;
	counts->callees = 0;
	counts->inner_cost = 0;
	counts->inner_raw = 0;
	counts->inner_irq = 0;
}

/* A lock-free stack, for the frames that are on no CPU's own free list. */
struct kpmc_pool {
	void *frames;
	size_t frame_size;
	/* The low half is the top's index plus one. The high half counts changes, against ABA. */
	atomic64_t top ____cacheline_aligned;
};

/* The longest that a CPU's own free list may be. */
#define KPMC_MAX_FREE_FRAMES 64

size_t kpmc_frame_size(unsigned int nr_events);
int kpmc_pool_init(struct kpmc_pool *pool, unsigned int nr_frames, unsigned int nr_events);
void kpmc_pool_destroy(struct kpmc_pool *pool);

/* These work in any context. The first returns NULL when no frame is left. */
struct kpmc_frame *kpmc_pool_pop(struct kpmc_pool *pool);
void kpmc_pool_push(struct kpmc_pool *pool, struct kpmc_frame *frame);

#endif
