/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_READ_SLEEPING_H
#define KPMC_COUNTER_READ_SLEEPING_H

#include "set.h"

/*
 * Reads event @index on @cpu, or in total for KPMC_CPU_TOTAL. It succeeds
 * whether or not there is a count. Fails with -ENXIO for a CPU that the set
 * does not cover, and -ENOENT once the set is closed.
 */
int kpmc_set_read(struct kpmc_set *set, unsigned int index, int cpu, struct kpmc_reading *reading);
/* Returns the type of the core PMU that counts on @cpu, 0 for none, or -ENODEV if offline. */
int kpmc_set_core_pmu(struct kpmc_set *set, unsigned int cpu);

#endif
