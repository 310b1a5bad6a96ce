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
#include <linux/kpmc.h>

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
	bool mid_update = (sample->prev_count + sample->period_left) & mask;
	bool torn = (sample->count != sample->count_again) | mid_update;
	/* With a negative period_left, the driver has seen the overflow and not begun to reload. */
	bool overflowed = delta >= (u64)sample->period_left;

	*count = sample->count + delta;
	if (unlikely(torn | overflowed))
		return torn ? KPMC_DIRECT_TORN : KPMC_DIRECT_OVERFLOWED;
	return KPMC_DIRECT_EXACT;
}

/*
 * Judges two direct reads, taken just before and just after the driver's own,
 * and returns the path to take from now on. A wrong register or width is out by
 * a good part of 2^31, so a gap of that order proves nothing. It may also be a
 * hypervisor's doing, and is worth another try.
 */
static inline enum kpmc_path kpmc_direct_judge(u64 before, u64 driver, u64 after)
{
	if (before > driver || driver > after)
		return KPMC_PATH_DRIVER;
	return after - before < (1U << 28) ? KPMC_PATH_DIRECT : KPMC_PATH_UNPROVEN;
}

#endif
