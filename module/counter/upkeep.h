/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_UPKEEP_H
#define KPMC_COUNTER_UPKEEP_H

#include "set.h"

int kpmc_upkeep_init(void);
void kpmc_upkeep_exit(void);

void kpmc_upkeep_prepare(struct kpmc_set *set);
/* Once the set is closed. Whatever is still retired is the caller's to release. */
void kpmc_upkeep_cancel(struct kpmc_set *set);

/* These need set->lock. One replaces the events that hotplug took; one releases them. */
void kpmc_queue_mend(struct kpmc_set *set);
void kpmc_queue_reap(struct kpmc_set *set);

/*
 * Waits until the set has caught up with a CPU that just came online. Not for
 * uprobe handlers: creating a tracepoint's event can wait for them.
 */
void kpmc_set_settle(struct kpmc_set *set);

#endif
