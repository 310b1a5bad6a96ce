/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One CPU's part of a profile, and the meter.
 *
 * At most one frame runs on a CPU: the innermost call of the innermost context.
 * It is paused for a callee, for our own handlers, for an interrupt and while
 * its task is switched out. So what a frame gathers is its own cost, plus a
 * constant for the way between our handlers and the function.
 *
 * Everything here needs interrupts off and the CPU claimed.
 */
#ifndef KPMC_PROFILE_CPU_H
#define KPMC_PROFILE_CPU_H

#include <linux/sched.h>

#include "counter/read.h"
#include "profile.h"
#include "stream/stream.h"

/* A task, or an interrupt on top of one. */
struct kpmc_context {
	struct kpmc_frame *top;
	unsigned int level;		/* enum kpmc_level */
	/* Entry tracepoints that await their exit. With none, it ends with its last call. */
	unsigned int holds;
};

/* Each level once, and again where a softirq runs inside a profiled irq_exit(). */
#define KPMC_MAX_CONTEXTS 8

struct kpmc_cpu {
	bool busy;
	unsigned int nr_events;
	struct kpmc_slot *slots;
	const struct task_struct *task;		/* as sched_switch last said */
	struct kpmc_context *context;		/* the innermost of @stack */
	struct kpmc_frame *spares;
	u64 last_handle;
	void *rows;
	size_t row_size;
	struct kpmc_profile *profile;
	struct kpmc_frame *nobody;		/* is charged what no call is */
	struct kpmc_context stack[KPMC_MAX_CONTEXTS];
	/* For calls between the sched_switch tracepoint and the switch itself. */
	struct kpmc_context switching;
	struct kpmc_key key;			/* being looked up */
	struct kpmc_record record;		/* being written, and its values */
	u64 costs[KPMC_MAX_EVENTS];
} ____cacheline_aligned;

/* Fails in an NMI that has landed in our own code, or a probe that it has hit. */
static __always_inline bool kpmc_claim(struct kpmc_cpu *cpu)
{
	if (unlikely(READ_ONCE(cpu->busy)))
		return false;
	WRITE_ONCE(cpu->busy, true);
	barrier();
	return true;
}

static __always_inline void kpmc_release(struct kpmc_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->busy, false);
}

static __always_inline struct kpmc_context *kpmc_context(struct kpmc_cpu *cpu)
{
	if (likely(cpu->task == current))
		return cpu->context;
	if (cpu->task)
		return &cpu->switching;
	/* This CPU has not switched since the profile began. */
	cpu->task = current;
	return cpu->context;
}

u64 kpmc_meter_read_slowly(struct kpmc_slot *slot, struct kpmc_frame *frame);

static __always_inline u64 kpmc_meter_read(struct kpmc_slot *slot, struct kpmc_frame *frame)
{
	u64 now;

	if (likely(kpmc_read_quickly(slot, kpmc_slot_event(slot), &now)))
		return now;
	return kpmc_meter_read_slowly(slot, frame);
}

/* @nr is cpu->nr_events, which a caller may have as a constant. */
static __always_inline void kpmc_pause(struct kpmc_cpu *cpu, struct kpmc_frame *frame,
				       unsigned int nr)
{
	struct kpmc_slot *slot = cpu->slots;
	struct kpmc_ledger *ledger = frame->ledger;

	do {
		u64 now = kpmc_meter_read(slot++, frame);

		ledger->own += now;
		ledger->paused_at = now;
		ledger++;
	} while (--nr);
}

/* What was counted since @payer paused goes to its @account. */
static __always_inline void kpmc_resume(struct kpmc_cpu *cpu, struct kpmc_frame *frame,
					struct kpmc_frame *payer, enum kpmc_account account,
					unsigned int nr)
{
	struct kpmc_slot *slot = cpu->slots;
	struct kpmc_ledger *ledger = frame->ledger, *bill = payer->ledger;

	do {
		u64 now = kpmc_meter_read(slot++, frame);

		ledger->own -= now;
		bill->account[account] += now - bill->paused_at;
		ledger++;
		bill++;
	} while (--nr);
}

static __always_inline struct kpmc_frame *kpmc_frame_take(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *frame = cpu->spares;

	if (unlikely(!frame))
		return kpmc_pool_take(&cpu->profile->pool);
	cpu->spares = frame->parent;
	return frame;
}

static __always_inline void kpmc_frame_give(struct kpmc_cpu *cpu, struct kpmc_frame *frame)
{
	frame->parent = cpu->spares;
	frame->depth = frame->parent ? frame->parent->depth + 1 : 1;
	if (likely(frame->depth <= KPMC_MAX_SPARES))
		cpu->spares = frame;
	else
		kpmc_pool_give(&cpu->profile->pool, frame);
}

/* These may sleep. */
int kpmc_cpus_init(struct kpmc_profile *profile, unsigned int nr_rows);
void kpmc_cpus_destroy(struct kpmc_profile *profile);

#endif
