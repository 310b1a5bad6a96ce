/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_ARM_PMU_H
#define KPMC_COMPAT_ARM_PMU_H

#include <linux/perf/arm_pmu.h>

#include "compat/features.h"

/* From hw.idx to the counter's bit in PMCNTENSET_EL0. Negative stays so. */
static __always_inline int kpmc_arm_pmu_register(int idx)
{
#ifdef KPMC_HAVE_ARM_PMU_CNTR_MASK
	return idx;
#else
	/* The cycle counter was index 0, and the event counters followed. */
	return idx ? idx - 1 : 31;
#endif
}

static inline int kpmc_arm_pmu_version(const struct perf_event *event)
{
#ifdef CONFIG_ARM_PMU
	return to_arm_pmu(event->pmu)->pmuver;
#else
	return 0;
#endif
}

#endif
