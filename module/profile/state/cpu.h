/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One CPU's part of a profile: its stacks of open calls, its free frames and its rows.
 *
 * Only that CPU writes it, with interrupts off and inside the guard. The guard is a flag
 * and not a lock. It tells an NMI, or a probe that our own code has hit, that the data is
 * in the middle of a change, and such a call is counted as missed.
 */
#ifndef KPMC_PROFILE_STATE_CPU_H
#define KPMC_PROFILE_STATE_CPU_H

#include <linux/kpmc.h>
#include <linux/sched.h>
#include <uapi/linux/kpmc_stream.h>

#include "frame.h"
#include "keys.h"
#include "profile/hook.h"

struct kpmc_slot;

/* The open calls of a task, or of an interrupt on top of one. */
struct kpmc_context {
	struct kpmc_frame *top;		/* the innermost call, or NULL */
	unsigned int above;		/* kpmc_above(@level) */
	unsigned int level;		/* enum kpmc_level */
	/*
	 * Entry tracepoints whose exit has not come yet. It is 0 if a call opened the
	 * context before any tracepoint did, and then the context ends with its last call.
	 */
	unsigned int nesting;
};

/* Each level needs one, and more where a softirq runs inside a profiled irq_exit(). */
#define KPMC_MAX_CONTEXTS 8

#define KPMC_CONTEXT(at, depth) \
	((struct kpmc_context){ .above = kpmc_above(at), .level = (at), .nesting = (depth) })

/* Which copy of the fast path a CPU runs: that for one event, two or any number, or none. */
enum kpmc_fast_mode {
	KPMC_FAST_ONE,
	KPMC_FAST_TWO,
	KPMC_FAST_ANY,
	KPMC_FAST_STOPPED,
};

/* The value of entry_flags and exit_flags outside the guard, and the bit of a filter. */
#define KPMC_IDLE_IN(mode)	((mode) << BITS_PER_BYTE)
#define KPMC_FILTERED		BIT(2 * BITS_PER_BYTE)

/* What can take the CPU from a call that has not asked to sleep. */
enum kpmc_disturbance {
	KPMC_HARDIRQ,
	KPMC_RESCHEDULE_IPI,	/* x86's, which has a shorter way in than other interrupts */
	KPMC_LOCAL_TIMER,	/* what x86's timer has beyond KPMC_HARDIRQ */
	KPMC_SOFTIRQ,
	KPMC_PREEMPTION,
	KPMC_NR_DISTURBANCES,
};

/* A copy of a frame's counts, so that what it counts afterwards can be taken off again. */
struct kpmc_checkpoint {
	struct kpmc_frame *frame;		/* or NULL */
	bool is_leaving;			/* for the scheduler: taken before the switch */
	unsigned long events;			/* for an NMI: those that it could read */
	u64 own[KPMC_MAX_EVENTS];
	u64 callees[KPMC_MAX_EVENTS];
};

struct kpmc_cpu {
	/* These are all zero in the commonest case, so the fast path tests them with one load. */
	union {
		struct {
			bool busy;	/* the guard */
			u8 mode;	/* enum kpmc_fast_mode; a stop writes it from any CPU */
			bool filtered;	/* the profile has a filter, --every or a stream */
		};
		__le16 exit_flags;
		__le32 entry_flags;
	};
	unsigned int nr_events;
	struct kpmc_slot *slots;
	const struct task_struct *task;		/* as sched_switch last said; at first NULL */
	struct kpmc_context *context;		/* the innermost of @stack */
	/*
	 * The frame of the last call that closed on the fast path with no caller, or NULL.
	 * Most of its fields are still right for the next such call, which reuses it.
	 */
	struct kpmc_frame *cached;
	struct kpmc_frame *free_frames;		/* the first one's depth is the list's length */
	u64 last_handle;
	void *rows;
	size_t row_size;
	struct kpmc_profile *profile;
	struct kpmc_pool *pool;
	unsigned int core_type;			/* an index, for calibration */
	struct kpmc_frame *sink;		/* is charged for what belongs to no call */
	struct kpmc_context stack[KPMC_MAX_CONTEXTS];
	/* For calls between the sched_switch tracepoint and the switch itself. */
	struct kpmc_context switching;
	/* Scratch space, to keep these off the stack. The costs are the record's values. */
	struct kpmc_key key;
	struct kpmc_record record;
	u64 costs[KPMC_MAX_EVENTS];
	/* What one hit of a uprobe adds on this core type, as calibrated. */
	s64 uprobe_overhead[KPMC_NR_UPROBE_VARIANTS][KPMC_MAX_EVENTS];
	u64 uprobe_spread[KPMC_MAX_EVENTS];
	/* What the kernel spends before and after our hooks on a disturbance, as calibrated. */
	u64 entry_exit[KPMC_NR_DISTURBANCES][KPMC_MAX_EVENTS];
	u64 irq_left_at[KPMC_MAX_EVENTS];	/* the readings when an interrupt last ended */
	/* The softirqs that will run at that interrupt's exit, and whether one is running. */
	u32 exit_softirqs;
	bool in_exit_softirq;
	unsigned int nr_disturbances[KPMC_NR_DISTURBANCES];	/* for that calibration */
	struct kpmc_checkpoint in_schedule;
	struct kpmc_checkpoint in_nmi;
} ____cacheline_aligned;

/* The caller has seen that the CPU is not busy. Any NMI since has left the guard again. */
static __always_inline void kpmc_guard_enter(struct kpmc_cpu *cpu)
{
	WRITE_ONCE(cpu->busy, true);
	barrier();
}

static __always_inline bool kpmc_guard_try_enter(struct kpmc_cpu *cpu)
{
	if (unlikely(READ_ONCE(cpu->busy)))
		return false;
	kpmc_guard_enter(cpu);
	return true;
}

static __always_inline void kpmc_guard_exit(struct kpmc_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->busy, false);
}

/* Returns the current context. It has no branch, so that a call costs the same in either. */
static __always_inline struct kpmc_context *kpmc_context(struct kpmc_cpu *cpu)
{
	struct kpmc_context *context = cpu->context;

	OPTIMIZER_HIDE_VAR(context);
	return cpu->task == current ? context : &cpu->switching;
}

/*
 * Marks the running call as disturbed. An NMI may do this outside the guard: the frame may
 * just have closed, but it is still the pool's memory, and opening it sets its flags anew.
 */
static __always_inline void kpmc_disturb(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *top = READ_ONCE(cpu->context)->top;

	if (top)
		top->flags |= KPMC_FRAME_DISTURBED;
}

/* Returns NULL if the pool is empty too. */
static __always_inline struct kpmc_frame *kpmc_frame_alloc(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *frame = cpu->cached;

	/* This must go first, because the fast path overwrites it when the new frame closes. */
	if (frame) {
		cpu->cached = NULL;
		return frame;
	}
	frame = cpu->free_frames;
	if (unlikely(!frame))
		return kpmc_pool_pop(cpu->pool);
	cpu->free_frames = frame->parent;
	return frame;
}

static __always_inline bool kpmc_free_list_has_room(const struct kpmc_cpu *cpu)
{
	return !cpu->free_frames || cpu->free_frames->depth < KPMC_MAX_FREE_FRAMES;
}

static __always_inline void kpmc_free_list_add(struct kpmc_cpu *cpu, struct kpmc_frame *frame)
{
	frame->parent = cpu->free_frames;
	frame->depth = frame->parent ? frame->parent->depth + 1 : 1;
	cpu->free_frames = frame;
}

static __always_inline void kpmc_frame_free(struct kpmc_cpu *cpu, struct kpmc_frame *frame)
{
	if (likely(kpmc_free_list_has_room(cpu)))
		kpmc_free_list_add(cpu, frame);
	else
		kpmc_pool_push(cpu->pool, frame);
}

#endif
