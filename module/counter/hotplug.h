/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_HOTPLUG_H
#define KPMC_COUNTER_HOTPLUG_H

int kpmc_hotplug_init(void);
void kpmc_hotplug_exit(void);

#endif
