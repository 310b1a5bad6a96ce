/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A count from the register and the driver's own fields, without writing
 * either.
 *
 * The arm64 and x86 drivers both load a register with minus the number of
 * events left until its overflow. They then update in three steps:
 *
 *	prev_count = register;  count += delta;  period_left -= delta;
 *
 * and after an overflow they reload in three more:
 *
 *	period_left += period;  prev_count = -period_left;  register = prev_count;
 *
 * A probe or an NMI can land between any two. At rest, prev_count and
 * period_left sum to zero within the register's width, and in all but the last
 * gap they do not. In that one the register still shows the overflow.
 */
#ifndef KPMC_COUNTER_DIRECT_H
#define KPMC_COUNTER_DIRECT_H

#include <linux/compiler.h>
#include <linux/types.h>

/* Loaded in this order, which catches an overflow NMI between two loads. */
struct kpmc_direct_sample {
	u64 count;
	u64 prev_count;
	u64 reg;
	s64 period_left;
	u64 count_again;
};

enum kpmc_direct_verdict {
	KPMC_DIRECT_EXACT,
	/* Exact, unless the caller has interrupted the overflow handler. */
	KPMC_DIRECT_OVERFLOWED,
	/* An update interrupted the caller, or the other way round. */
	KPMC_DIRECT_TORN,
};

static __always_inline enum kpmc_direct_verdict
kpmc_direct_count(const struct kpmc_direct_sample *sample, u64 mask, u64 *count)
{
	u64 delta = (sample->reg - sample->prev_count) & mask;

	if (unlikely(sample->count != sample->count_again ||
		     ((sample->prev_count + sample->period_left) & mask)))
		return KPMC_DIRECT_TORN;
	*count = sample->count + delta;
	if (unlikely(sample->period_left <= 0 || delta >= (u64)sample->period_left))
		return KPMC_DIRECT_OVERFLOWED;
	return KPMC_DIRECT_EXACT;
}

/*
 * Whether two direct reads, taken just before and just after the driver's own,
 * prove the direct path. A wrong register or width is out by a good part of
 * 2^31, far more than any event can count in that time.
 */
static inline bool kpmc_direct_agrees(u64 before, u64 driver, u64 after)
{
	return before <= driver && driver <= after && after - before < (1U << 28);
}

#endif
