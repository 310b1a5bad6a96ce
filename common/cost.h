/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The module adds up its CPUs' costs with this, and pmcctl those of a function's keys. */
#ifndef KPMC_COMMON_COST_H
#define KPMC_COMMON_COST_H

#ifdef __KERNEL__
#include <uapi/linux/kpmc_profile.h>
#else
#include <linux/kpmc_profile.h>
#endif

/* A cost of no calls must have the largest value as its min. */
static inline void kpmc_cost_add(struct kpmc_cost *sum, const struct kpmc_cost *part)
{
	sum->total += part->total;
	sum->self += part->self;
	sum->irq += part->irq;
	sum->raw += part->raw;
	sum->sum += part->sum;
	sum->disturbed_sum += part->disturbed_sum;
	if (part->min <= sum->min) {
		sum->at_min = part->at_min + (part->min == sum->min ? sum->at_min : 0);
		sum->min = part->min;
	}
	if (part->max > sum->max)
		sum->max = part->max;
}

#endif
