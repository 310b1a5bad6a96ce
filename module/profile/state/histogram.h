/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Buckets for costs. Those below 64 have one each. Up to 2^18 each power of two is cut in 32,
 * which takes the fast path fewest instructions. From there it is cut in 18, the fewest for
 * which a bucket's middle is within 3% of all that it holds. From 2^40, some minutes' worth
 * of cycles, they share the last.
 */
#ifndef KPMC_PROFILE_STATE_HISTOGRAM_H
#define KPMC_PROFILE_STATE_HISTOGRAM_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/log2.h>

/* A CPU's own histogram ends at this power of two. Dearer calls can afford a shared one. */
#define KPMC_LOCAL_BITS		18
#define KPMC_FINE_BITS		5
#define KPMC_FINE_STEPS		((unsigned int)BIT(KPMC_FINE_BITS))
#define KPMC_NR_LOCAL_BUCKETS	((KPMC_LOCAL_BITS - KPMC_FINE_BITS + 1) * KPMC_FINE_STEPS)

#define KPMC_BOUNDED_BITS	40
#define KPMC_COARSE_STEPS	18
#define KPMC_NR_BUCKETS \
	(KPMC_NR_LOCAL_BUCKETS + (KPMC_BOUNDED_BITS - KPMC_LOCAL_BITS) * KPMC_COARSE_STEPS + 1)

/* For a cost below 2^18. It takes the same instructions for each. */
static __always_inline size_t kpmc_local_bucket_of(u64 cost)
{
	size_t shift = 63 - KPMC_FINE_BITS - (size_t)__builtin_clzll(cost | KPMC_FINE_STEPS);

	return (cost >> shift) + shift * KPMC_FINE_STEPS;
}

static __always_inline size_t kpmc_bucket_of(u64 cost)
{
	if (cost < BIT_ULL(KPMC_LOCAL_BITS))
		return kpmc_local_bucket_of(cost);
	if (cost >= BIT_ULL(KPMC_BOUNDED_BITS))
		return KPMC_NR_BUCKETS - 1;
	return KPMC_NR_LOCAL_BUCKETS + (cost * KPMC_COARSE_STEPS >> ilog2(cost)) +
	       (ilog2(cost) - KPMC_LOCAL_BITS - 1) * KPMC_COARSE_STEPS;
}

static inline u64 kpmc_bucket_low(unsigned int bucket)
{
	unsigned int shift = max(bucket / KPMC_FINE_STEPS, 1U) - 1;
	unsigned int step = bucket - KPMC_NR_LOCAL_BUCKETS;

	if (bucket < KPMC_NR_LOCAL_BUCKETS)
		return (u64)(bucket - shift * KPMC_FINE_STEPS) << shift;
	return DIV_ROUND_UP((u64)(KPMC_COARSE_STEPS + step % KPMC_COARSE_STEPS) <<
			    (KPMC_LOCAL_BITS + step / KPMC_COARSE_STEPS), KPMC_COARSE_STEPS);
}

static inline u64 kpmc_bucket_high(unsigned int bucket)
{
	return bucket == KPMC_NR_BUCKETS - 1 ? U64_MAX : kpmc_bucket_low(bucket + 1) - 1;
}

#endif
