/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The open calls of fibers and goroutines that are switched out. Nothing tells us when
 * one is abandoned or its process ends, so the oldest give way when room is short.
 */
#ifndef KPMC_PROFILE_CALL_FIBERS_H
#define KPMC_PROFILE_CALL_FIBERS_H

#include "account.h"

#define KPMC_FIBER_BITS 12

struct kpmc_fiber {
	unsigned long key;		/* whoever swaps it for another owns the slot */
	unsigned long since;		/* in jiffies */
	struct kpmc_frame *top;
};

/* It is empty when zeroed. The frames are the pool's, so it needs no more than freeing. */
struct kpmc_fibers {
	atomic_t nr_frames;
	struct kpmc_fiber slots[BIT(KPMC_FIBER_BITS)];
};

/*
 * @address names a fiber of the current process. These need interrupts off and the
 * guard. The first takes over the paused frames from @top down, which may be NULL.
 */
void kpmc_fiber_save(struct kpmc_cpu *cpu, struct kpmc_fibers *fibers, unsigned long address,
		     struct kpmc_frame *top);
struct kpmc_frame *kpmc_fiber_restore(struct kpmc_fibers *fibers, unsigned long address);

#endif
