/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_HOTPLUG_H
#define KPMC_COUNTER_HOTPLUG_H

#include <linux/types.h>

int kpmc_hotplug_init(void);
void kpmc_hotplug_exit(void);

/* Changes whenever @cpu comes or goes, before any set hears of it. */
unsigned int kpmc_cpu_generation(unsigned int cpu);
/* Whether @cpu was online at @generation, and has been ever since. */
bool kpmc_online_since(unsigned int cpu, unsigned int generation);

#endif
