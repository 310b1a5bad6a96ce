// SPDX-License-Identifier: GPL-2.0-only
/* This field came with the change that made hw.idx the hardware's own number. */
#include <linux/perf/arm_pmu.h>

static_assert(sizeof_field(struct arm_pmu, cntr_mask));
