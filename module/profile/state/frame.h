/* SPDX-License-Identifier: GPL-2.0-only */
/* Open calls, and the pool that they come from. */
#ifndef KPMC_PROFILE_STATE_FRAME_H
#define KPMC_PROFILE_STATE_FRAME_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/types.h>

#ifdef CONFIG_X86
#include "compat/irq_stat.h"
#endif

struct kpmc_site;

/* Where the counts go while a frame is paused. */
enum kpmc_account {
	KPMC_TO_PROBES,
	KPMC_TO_IRQ,
	KPMC_NR_ACCOUNTS,
};

/* One event of an open call. All sums are modulo 2^64. */
struct kpmc_ledger {
	u64 own;			/* less the reading at which it last resumed */
	u64 paused_at;			/* while a callee is open: when that began */
	u64 account[KPMC_NR_ACCOUNTS];	/* its callees' included */
	u64 callees;			/* their cost */
	/* What inner calls of the same site have added to the totals already. */
	u64 inner_cost;
	u64 inner_raw;
	u64 inner_irq;
};

#define KPMC_FRAME_SPECIMEN	BIT(0)
#define KPMC_FRAME_GHOST	BIT(1)	/* it only holds a place, so that ends pair rightly */
#define KPMC_FRAME_RECURSIVE	BIT(2)
#define KPMC_FRAME_HAS_CALLEE	BIT(3)	/* one that was measured */
#define KPMC_FRAME_PASSED_OVER	BIT(4)	/* and one that was not */
#define KPMC_FRAME_DISTURBED	BIT(5)
#define KPMC_FRAME_UNREADABLE	BIT(6)
#define KPMC_FRAME_STREAMED	BIT(7)
#define KPMC_FRAME_NESTED	BIT(8)	/* it has a parent */
/* It has a key, or holds a recursion, or pairs or ends as only kpmc_call_close() knows. */
#define KPMC_FRAME_GENERAL	BIT(9)
/* A user call has jumped to a function's entry, whose breakpoint comes next. */
#define KPMC_FRAME_LOOPING	BIT(10)
#define KPMC_FRAME_TAIL_CALLING	BIT(11)
/* A hard interrupt has landed in this very frame, and softirqs may follow at its exit. */
#define KPMC_FRAME_INTERRUPTED	BIT(12)
/* The scheduler has taken a checkpoint of it. */
#define KPMC_FRAME_SCHEDULING	BIT(13)
#define KPMC_FRAME_ENDED_AT_JUMP BIT(14)
/* These pass to the caller when a frame closes. */
#define KPMC_FRAME_INHERITED	(KPMC_FRAME_DISTURBED | KPMC_FRAME_UNREADABLE)

/* Belongs to one CPU at a time, or to a task that is switched out. */
struct kpmc_frame {
	struct kpmc_frame *parent;	/* or the next in a CPU's spares */
	struct kpmc_site *site;
	u64 mark;
	struct kpmc_frame *outer;	/* the nearest open call of the same site */
	u64 sites_beneath;		/* the bits of its callers' sites */
	u32 row_shift;			/* from its site's row to its own, modulo 2^32 */
	u32 total_row;			/* with @outer: the outermost such call's row */
	u32 flags;			/* KPMC_FRAME_* */
	u32 depth;			/* the length of the chain of parents, with this one */
	union {
		u32 next_free;		/* in the pool: an index plus one */
		u64 began_ns;		/* with KPMC_FRAME_STREAMED */
	};
#ifdef CONFIG_X86
	u32 untraced_irqs;		/* its CPU's count of them, when it was opened */
#endif
	struct kpmc_ledger ledger[] __aligned(16);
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

/* All but what a start writes. */
static __always_inline void kpmc_ledger_clear(struct kpmc_ledger *ledger)
{
	ledger->account[KPMC_TO_PROBES] = 0;
	ledger->account[KPMC_TO_IRQ] = 0;
	ledger->callees = 0;
	ledger->inner_cost = 0;
	ledger->inner_raw = 0;
	ledger->inner_irq = 0;
}

/* A lock-free stack, for the frames that no CPU has in its spares. */
struct kpmc_pool {
	void *frames;
	size_t frame_size;
	/* The top's index plus one, under a count that keeps a stale swap from succeeding. */
	atomic64_t top ____cacheline_aligned;
};

/* The most that a CPU keeps to itself. */
#define KPMC_MAX_SPARES 64

size_t kpmc_frame_size(unsigned int nr_events);
int kpmc_pool_init(struct kpmc_pool *pool, unsigned int nr_frames, unsigned int nr_events);
void kpmc_pool_destroy(struct kpmc_pool *pool);

/* Any context. Taking returns NULL when none is left. */
struct kpmc_frame *kpmc_pool_take(struct kpmc_pool *pool);
void kpmc_pool_give(struct kpmc_pool *pool, struct kpmc_frame *frame);

#endif
