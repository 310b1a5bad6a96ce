/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Results. Each CPU has its own copy of every row and alone writes to it, so a
 * call may be opened in one copy and closed in another.
 *
 * The targets' rows come first, then the keys', then one that is never read,
 * for specimens and ghosts.
 */
#ifndef KPMC_PROFILE_ROW_H
#define KPMC_PROFILE_ROW_H

#include <linux/seqlock.h>
#include <asm/local.h>

#include "cpu.h"
#include "histogram.h"

/* Why a call is discarded. Those that the stop cuts off are found by subtraction. */
enum kpmc_loss {
	KPMC_LOSS_EXITED,
	KPMC_LOSS_UNPAIRED,
	KPMC_LOSS_UNREADABLE,
	KPMC_NR_LOSSES,
};

struct kpmc_stats {
	struct kpmc_cost cost;		/* with min inverted, so that zeroes are a start */
	u32 buckets[KPMC_NR_BUCKETS];
};

struct kpmc_row {
	seqcount_t sequence;		/* around the recording of one call */
	u32 countdown;			/* calls to pass over before the next is measured */
	u64 opened;
	u64 calls;
	u64 disturbed;
	u64 passed_over;
	u64 lost[KPMC_NR_LOSSES];
	u64 stray_ends;
	local_t missed;			/* also written without a claim */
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
