/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Buckets for costs. Those below 64 have one each. Above, each power of two is
 * cut in 18, the fewest for which a bucket's middle is within 3% of all that it
 * holds. From 2^40, some minutes' worth of cycles, they share the last.
 */
#ifndef KPMC_PROFILE_STATE_HISTOGRAM_H
#define KPMC_PROFILE_STATE_HISTOGRAM_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/math64.h>

#include "arch/arch.h"

#define KPMC_EXACT_BITS		6
#define KPMC_BOUNDED_BITS	40
#define KPMC_STEPS		18
#define KPMC_NR_EXACT		((unsigned int)BIT(KPMC_EXACT_BITS))
#define KPMC_NR_BUCKETS	(KPMC_NR_EXACT + (KPMC_BOUNDED_BITS - KPMC_EXACT_BITS) * KPMC_STEPS + 1)

/* A CPU's own histogram ends at this power of two. Dearer calls can afford a shared one. */
#define KPMC_LOCAL_BITS		18
#define KPMC_NR_LOCAL_BUCKETS	(KPMC_NR_EXACT + (KPMC_LOCAL_BITS - KPMC_EXACT_BITS) * KPMC_STEPS)

/* For a cost below 2^40. It takes the same instructions for each. */
static __always_inline size_t kpmc_bounded_bucket_of(u64 cost)
{
	/* With its top bit at the top, the cost is from a half to one. */
	size_t zeroes = kpmc_arch_leading_zeroes(cost), steps = KPMC_STEPS;

	/* Else GCC multiplies by shifting and adding, in more instructions. */
	OPTIMIZER_HIDE_VAR(steps);
	return kpmc_arch_select(cost, KPMC_NR_EXACT,
				mul_u64_u64_shr(cost << zeroes % 64, 2 * KPMC_STEPS, 64) -
				zeroes * steps + KPMC_NR_EXACT + (62 - KPMC_EXACT_BITS) * KPMC_STEPS);
}

static __always_inline size_t kpmc_bucket_of(u64 cost)
{
	return cost >> KPMC_BOUNDED_BITS ? KPMC_NR_BUCKETS - 1 : kpmc_bounded_bucket_of(cost);
}

static inline u64 kpmc_bucket_low(unsigned int bucket)
{
	unsigned int step = bucket - KPMC_NR_EXACT;

	if (bucket < KPMC_NR_EXACT)
		return bucket;
	return DIV_ROUND_UP((u64)(KPMC_STEPS + step % KPMC_STEPS) <<
			    (KPMC_EXACT_BITS + step / KPMC_STEPS), KPMC_STEPS);
}

static inline u64 kpmc_bucket_high(unsigned int bucket)
{
	return bucket == KPMC_NR_BUCKETS - 1 ? U64_MAX : kpmc_bucket_low(bucket + 1) - 1;
}

#endif
