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
#ifndef KPMC_PROFILE_STATE_CPU_H
#define KPMC_PROFILE_STATE_CPU_H

#include <linux/sched.h>

#include "counter/read_atomic.h"
#include "profile/profile.h"
#include "stream/stream.h"

/* A task, or an interrupt on top of one. */
struct kpmc_context {
	struct kpmc_frame *top;
	unsigned int above;		/* kpmc_above(@level) */
	unsigned int level;		/* enum kpmc_level */
	/* Entry tracepoints that await their exit. With none, it ends with its last call. */
	unsigned int holds;
};

/* Each level once, and again where a softirq runs inside a profiled irq_exit(). */
#define KPMC_MAX_CONTEXTS 8

#define KPMC_CONTEXT(at, nr_holds) \
	((struct kpmc_context){ .above = kpmc_above(at), .level = (at), .holds = (nr_holds) })

/* Which of the meter's handlers serve a CPU. */
enum kpmc_gear {
	KPMC_GEAR_ONE,			/* event */
	KPMC_GEAR_TWO,
	KPMC_GEAR_ANY,
	KPMC_GEAR_STOPPED,
};

/* Values of the detours. The first is that of a CPU that is not busy. */
#define KPMC_IDLE_IN(gear)	((gear) << BITS_PER_BYTE)
#define KPMC_SIFTED		BIT(2 * BITS_PER_BYTE)

/* What takes the CPU from a call without being asked to. */
enum kpmc_disturbance {
	KPMC_HARDIRQ,
	KPMC_SOFTIRQ,
	KPMC_PREEMPTION,
	KPMC_NR_DISTURBANCES,
};

/* What a frame had gathered at some point, so that later counts can be taken back. */
struct kpmc_checkpoint {
	struct kpmc_frame *frame;		/* or NULL */
	bool is_leaving;			/* the scheduler's: taken before the switch */
	unsigned long events;			/* an NMI's: those that it could read */
	u64 own[KPMC_MAX_EVENTS];
	u64 callees[KPMC_MAX_EVENTS];
};

struct kpmc_cpu {
	/* All are zero in the commonest case, which one load tells. */
	union {
		struct {
			bool busy;
			u8 gear;	/* enum kpmc_gear; the stop writes it from any CPU */
			bool sifted;	/* it has a filter, an every or a stream */
		};
		__le16 exit_detour;
		__le32 entry_detour;
	};
	unsigned int nr_events;
	struct kpmc_slot *slots;
	const struct task_struct *task;		/* as sched_switch last said */
	struct kpmc_context *context;		/* the innermost of @stack */
	/*
	 * A spare as the quick exit has left it. The quick entry needs one, and
	 * so is shut until the start, and wherever frames need more than it does.
	 */
	struct kpmc_frame *ready;
	struct kpmc_frame *spares;
	u64 last_handle;
	void *rows;
	size_t row_size;
	struct kpmc_profile *profile;
	unsigned int core_type;			/* an index, for calibration */
	struct kpmc_frame *nobody;		/* is charged what no call is */
	struct kpmc_context stack[KPMC_MAX_CONTEXTS];
	/* For calls between the sched_switch tracepoint and the switch itself. */
	struct kpmc_context switching;
	struct kpmc_key key;			/* being looked up */
	struct kpmc_record record;		/* being written, and its values */
	u64 costs[KPMC_MAX_EVENTS];
	/* What one hit of a uprobe adds on this core type. Constant from the start. */
	s64 uprobe_overhead[KPMC_NR_UPROBE_VARIANTS][KPMC_MAX_EVENTS];
	u64 uprobe_spread[KPMC_MAX_EVENTS];
	/* What the kernel spends before and after our hooks on a disturbance, as calibrated. */
	u64 entry_exit[KPMC_NR_DISTURBANCES][KPMC_MAX_EVENTS];
	u64 irq_left_at[KPMC_MAX_EVENTS];	/* the readings when a frame last resumed after one */
	unsigned int nr_disturbances[KPMC_NR_DISTURBANCES];	/* for that calibration */
	struct kpmc_checkpoint in_schedule;
	struct kpmc_checkpoint in_nmi;
} ____cacheline_aligned;

/* For one who has seen that it is not busy. An NMI since then has left it so. */
static __always_inline void kpmc_take(struct kpmc_cpu *cpu)
{
	WRITE_ONCE(cpu->busy, true);
	barrier();
}

/* Fails in an NMI that has landed in our own code, or a probe that it has hit. */
static __always_inline bool kpmc_claim(struct kpmc_cpu *cpu)
{
	if (unlikely(READ_ONCE(cpu->busy)))
		return false;
	kpmc_take(cpu);
	return true;
}

static __always_inline void kpmc_release(struct kpmc_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->busy, false);
}

/* No branch, so that a call costs the same in either. */
static __always_inline struct kpmc_context *kpmc_context(struct kpmc_cpu *cpu)
{
	struct kpmc_context *context = cpu->context;

	OPTIMIZER_HIDE_VAR(context);
	return cpu->task == current ? context : &cpu->switching;
}

/* For an NMI, which needs no claim for this. A frame is pool memory, whatever became of it. */
static __always_inline void kpmc_disturb(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *top = READ_ONCE(cpu->context)->top;

	if (top)
		top->flags |= KPMC_FRAME_DISTURBED;
}

u64 kpmc_meter_read_slowly(struct kpmc_slot *slot, struct kpmc_frame *frame);

/* Only differences are of use, and only while the CPU keeps its event. */
static __always_inline u64 kpmc_meter_read(struct kpmc_slot *slot, struct kpmc_frame *frame)
{
	u64 now;

	if (likely(kpmc_count_quickly(slot, &now)))
		return now;
	return kpmc_meter_read_slowly(slot, frame);
}

static __always_inline void kpmc_pause_event(struct kpmc_ledger *ledger, u64 now)
{
	ledger->own += now;
	ledger->paused_at = now;
}

static __always_inline void kpmc_pause(struct kpmc_cpu *cpu, struct kpmc_frame *frame)
{
	size_t event = 0;

	do {
		kpmc_pause_event(&frame->ledger[event], kpmc_meter_read(&cpu->slots[event], frame));
	} while (++event < cpu->nr_events);
}

static __always_inline void kpmc_resume_event(struct kpmc_ledger *ledger, struct kpmc_ledger *bill,
					      enum kpmc_account account, u64 now)
{
	ledger->own -= now;
	bill->account[account] += now - bill->paused_at;
}

/* What was counted since @payer paused goes to its @account. */
static __always_inline void kpmc_resume(struct kpmc_cpu *cpu, struct kpmc_frame *frame,
					struct kpmc_frame *payer, enum kpmc_account account)
{
	size_t event = 0;

	do {
		kpmc_resume_event(&frame->ledger[event], &payer->ledger[event], account,
				  kpmc_meter_read(&cpu->slots[event], frame));
	} while (++event < cpu->nr_events);
}

static __always_inline struct kpmc_frame *kpmc_frame_take(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *frame = cpu->ready;

	/* That one first, because a plain call's end puts its frame there. */
	if (frame) {
		cpu->ready = NULL;
		return frame;
	}
	frame = cpu->spares;
	if (unlikely(!frame))
		return kpmc_pool_take(&cpu->profile->pool);
	cpu->spares = frame->parent;
	return frame;
}

static __always_inline bool kpmc_has_room_for_spare(const struct kpmc_cpu *cpu)
{
	return !cpu->spares || cpu->spares->depth < KPMC_MAX_SPARES;
}

static __always_inline void kpmc_frame_spare(struct kpmc_cpu *cpu, struct kpmc_frame *frame)
{
	frame->parent = cpu->spares;
	frame->depth = frame->parent ? frame->parent->depth + 1 : 1;
	cpu->spares = frame;
}

static __always_inline void kpmc_frame_give(struct kpmc_cpu *cpu, struct kpmc_frame *frame)
{
	if (likely(kpmc_has_room_for_spare(cpu)))
		kpmc_frame_spare(cpu, frame);
	else
		kpmc_pool_give(&cpu->profile->pool, frame);
}

/* These may sleep. */
int kpmc_cpus_init(struct kpmc_profile *profile, unsigned int nr_rows);
/* Once the profile's phase says that it has stopped. */
void kpmc_cpus_stop(struct kpmc_profile *profile);
void kpmc_cpus_destroy(struct kpmc_profile *profile);

#endif
