/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Results. Each CPU has its own copy of every row and alone writes to it, so a
 * call may be opened in one copy and closed in another.
 *
 * The targets' rows come first, then the keys', then one that is never read,
 * for specimens and ghosts.
 */
#ifndef KPMC_PROFILE_STATE_ROW_H
#define KPMC_PROFILE_STATE_ROW_H

#include <linux/seqlock.h>
#include <asm/local.h>

#include "cpu.h"
#include "histogram.h"

/* Why a call is discarded. Those that the stop cuts off are found by subtraction. */
enum kpmc_loss {
	KPMC_LOSS_EXITED,
	KPMC_LOSS_UNPAIRED,
	KPMC_LOSS_UNREADABLE,
	KPMC_LOSS_UNWOUND,
	KPMC_LOSS_SWITCHED,
	KPMC_NR_LOSSES,
};

struct kpmc_stats {
	struct kpmc_cost cost;
	/* Of the plain calls. @cost leaves them out, but has their callees' cost taken off self. */
	u64 plain_cost;
	u64 plain_raw;
	/* In a target's own row: that of this CPU's core type. Constant from the start. */
	struct kpmc_overhead overhead;
	u32 buckets[KPMC_NR_BUCKETS];
};

struct kpmc_row {
	u64 opened;
	/* Twice the plain calls, and odd while one is being recorded. */
	u64 quick_steps;
	seqcount_t sequence;		/* around the recording of any other */
	u32 countdown;			/* calls to pass over before the next is measured */
	u64 calls;			/* those others */
	u64 disturbed;
	u64 passed_over;
	u64 lost[KPMC_NR_LOSSES];
	u64 stray_ends;
	u64 ended_at_jump;
	/* These are also written without a claim. */
	local_t missed;
	local_t exits;			/* all but the plain calls', in the target's own row */
	struct kpmc_stats stats[];
};

static inline size_t kpmc_row_size(unsigned int nr_events)
{
	return sizeof(struct kpmc_row) + nr_events * sizeof(struct kpmc_stats);
}

static __always_inline struct kpmc_row *kpmc_row(const struct kpmc_cpu *cpu, u32 index)
{
	return cpu->rows + index * cpu->row_size;
}

static __always_inline struct kpmc_row *kpmc_site_row(const struct kpmc_cpu *cpu,
						      const struct kpmc_site *site)
{
	return cpu->rows + site->row_offset;
}

static __always_inline struct kpmc_overhead *
kpmc_overhead(const struct kpmc_cpu *cpu, const struct kpmc_site *site, size_t event)
{
	return &kpmc_site_row(cpu, site)->stats[event].overhead;
}

static __always_inline u32 kpmc_frame_row(const struct kpmc_frame *frame)
{
	return frame->site->row + frame->row_shift;
}

/* Around the recording of a plain call. These pair with add_closed(). */
static __always_inline u64 kpmc_steps_begin(struct kpmc_row *row)
{
	u64 steps = row->quick_steps;

	WRITE_ONCE(row->quick_steps, steps + 1);
	smp_wmb();	/* odd before any figure changes */
	return steps;
}

static __always_inline void kpmc_steps_end(struct kpmc_row *row, u64 steps)
{
	smp_wmb();	/* even after the last has */
	WRITE_ONCE(row->quick_steps, steps + 2);
}

/* A row summed over the CPUs. It is too large for the stack. */
struct kpmc_result {
	struct kpmc_calls calls;
	struct kpmc_cost costs[KPMC_MAX_EVENTS];
	struct kpmc_cost scratch[KPMC_MAX_EVENTS];
	u64 buckets[KPMC_NR_BUCKETS];		/* of one event */
	char key[KPMC_LABEL_SIZE];
};

/* These may sleep. @index is below kpmc_nr_rows(). */
unsigned int kpmc_nr_rows(const struct kpmc_profile *profile);
struct kpmc_site *kpmc_row_site(const struct kpmc_profile *profile, u32 index);
/* Fills all but the buckets, and the next does those. */
void kpmc_row_read(struct kpmc_profile *profile, u32 index, struct kpmc_result *result);
void kpmc_row_histogram(const struct kpmc_profile *profile, u32 index, unsigned int event,
			struct kpmc_result *result);

#endif
