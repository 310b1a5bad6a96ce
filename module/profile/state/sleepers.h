/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The open calls of tasks that are switched out, in a hash table with linear
 * probing and no lock. Only the CPU that switches a task touches its entry, and
 * the scheduler orders one switch after the last. Tasks with no open call are
 * not in it, so looking for one only reads.
 */
#ifndef KPMC_PROFILE_STATE_SLEEPERS_H
#define KPMC_PROFILE_STATE_SLEEPERS_H

#include <linux/hash.h>

struct kpmc_frame;
struct task_struct;

struct kpmc_berth {
	const struct task_struct *task;		/* NULL if free */
	struct kpmc_frame *top;
	/* How far a task that hashed here has ever had to go. It spares us tombstones. */
	unsigned int reach;
};

struct kpmc_parked {
	struct kpmc_berth *berths;
	unsigned int bits;
};

size_t kpmc_parked_size(unsigned int nr_frames);
int kpmc_parked_init(struct kpmc_parked *parked, unsigned int nr_frames);
void kpmc_parked_destroy(struct kpmc_parked *parked);

/* There are more berths than frames, so this cannot fail. */
void kpmc_park(struct kpmc_parked *parked, const struct task_struct *task, struct kpmc_frame *top);

static __always_inline struct kpmc_berth *kpmc_berth(const struct kpmc_parked *parked, u32 index)
{
	return &parked->berths[index & (BIT(parked->bits) - 1)];
}

static __always_inline bool kpmc_may_be_parked(const struct kpmc_parked *parked,
					       const struct task_struct *task)
{
	return READ_ONCE(parked->berths[hash_ptr(task, parked->bits)].reach);
}

static __always_inline struct kpmc_frame *kpmc_unpark(struct kpmc_parked *parked,
						      const struct task_struct *task)
{
	u32 home = hash_ptr(task, parked->bits);
	unsigned int reach = READ_ONCE(parked->berths[home].reach);

	for (unsigned int i = 0; i < reach; i++) {
		struct kpmc_berth *berth = kpmc_berth(parked, home + i);
		struct kpmc_frame *top;

		if (READ_ONCE(berth->task) != task)
			continue;
		top = berth->top;
		/* Pairs with the cmpxchg() of the next to take this berth. */
		smp_store_release(&berth->task, NULL);
		return top;
	}
	return NULL;
}

#endif
