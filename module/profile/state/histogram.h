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

#define KPMC_EXACT_BITS		6
#define KPMC_BOUNDED_BITS	40
#define KPMC_STEPS		18
#define KPMC_NR_EXACT		((unsigned int)BIT(KPMC_EXACT_BITS))
#define KPMC_NR_BUCKETS	(KPMC_NR_EXACT + (KPMC_BOUNDED_BITS - KPMC_EXACT_BITS) * KPMC_STEPS + 1)

static __always_inline size_t kpmc_bucket_of(u64 cost)
{
	size_t zeroes, steps = KPMC_STEPS;

	if (cost < KPMC_NR_EXACT)
		return cost;
	if (unlikely(cost >> KPMC_BOUNDED_BITS))
		return KPMC_NR_BUCKETS - 1;
	/* With its top bit at the top, the cost is from a half to one. */
	zeroes = __builtin_clzll(cost);
	/* Else GCC multiplies by shifting and adding, in more instructions. */
	OPTIMIZER_HIDE_VAR(steps);
	return mul_u64_u64_shr(cost << zeroes, 2 * KPMC_STEPS, 64) - zeroes * steps +
	       KPMC_NR_EXACT + (62 - KPMC_EXACT_BITS) * KPMC_STEPS;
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
