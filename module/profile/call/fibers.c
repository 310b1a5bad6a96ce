// SPDX-License-Identifier: GPL-2.0-only
/* A hash table with linear probing and no lock. A fiber may go on in any thread. */
#include <linux/hash.h>
#include <linux/jiffies.h>

#include "fibers.h"

#define FREE		0UL
#define BUSY		1UL
#define NR_PROBES	32
/* Half of the smallest pool, so that abandoned fibers cannot starve other calls. */
#define MAX_FRAMES	8192

static unsigned long key_of(unsigned long address)
{
	return (address ^ (current->tgid * GOLDEN_RATIO_64)) | BIT(63);
}

static struct kpmc_fiber *slot_of(struct kpmc_fibers *fibers, unsigned long key, unsigned int probe)
{
	return &fibers->slots[(hash_long(key, KPMC_FIBER_BITS) + probe) % BIT(KPMC_FIBER_BITS)];
}

static struct kpmc_frame *take(struct kpmc_fibers *fibers, struct kpmc_fiber *slot,
			       unsigned long key)
{
	struct kpmc_frame *top;

	if (key <= BUSY || READ_ONCE(slot->key) != key || cmpxchg(&slot->key, key, BUSY) != key)
		return NULL;
	top = slot->top;
	/* Pairs with the cmpxchg() of the slot's next owner. */
	smp_store_release(&slot->key, FREE);
	atomic_sub(top->depth, &fibers->nr_frames);
	return top;
}

static bool put(struct kpmc_fibers *fibers, unsigned long key, struct kpmc_frame *top)
{
	if (atomic_read(&fibers->nr_frames) >= MAX_FRAMES)
		return false;
	for (unsigned int i = 0; i < NR_PROBES; i++) {
		struct kpmc_fiber *slot = slot_of(fibers, key, i);

		if (READ_ONCE(slot->key) != FREE || cmpxchg(&slot->key, FREE, BUSY) != FREE)
			continue;
		atomic_add(top->depth, &fibers->nr_frames);
		WRITE_ONCE(slot->since, jiffies);
		slot->top = top;
		/* Pairs with the cmpxchg() in take(). */
		smp_store_release(&slot->key, key);
		return true;
	}
	return false;
}

static struct kpmc_frame *take_oldest(struct kpmc_fibers *fibers, unsigned long key)
{
	struct kpmc_fiber *oldest = NULL;

	for (unsigned int i = 0; i < NR_PROBES; i++) {
		struct kpmc_fiber *slot = slot_of(fibers, key, i);

		if (READ_ONCE(slot->key) > BUSY &&
		    (!oldest || time_before(READ_ONCE(slot->since), READ_ONCE(oldest->since))))
			oldest = slot;
	}
	return oldest ? take(fibers, oldest, READ_ONCE(oldest->key)) : NULL;
}

static void discard(struct kpmc_cpu *cpu, struct kpmc_frame *top)
{
	kpmc_discard_above(cpu, &(struct kpmc_context){ .top = top }, NULL, KPMC_LOSS_SWITCHED);
}

struct kpmc_frame *kpmc_fiber_restore(struct kpmc_fibers *fibers, unsigned long address)
{
	unsigned long key = key_of(address);
	struct kpmc_frame *top = NULL;

	for (unsigned int i = 0; !top && i < NR_PROBES; i++)
		top = take(fibers, slot_of(fibers, key, i), key);
	return top;
}

void kpmc_fiber_save(struct kpmc_cpu *cpu, struct kpmc_fibers *fibers, unsigned long address,
		     struct kpmc_frame *top)
{
	unsigned long key = key_of(address);

	/* If the fiber is in the table already, it was resumed by a switch that we did not see. */
	discard(cpu, kpmc_fiber_restore(fibers, address));
	if (!top || put(fibers, key, top))
		return;
	discard(cpu, take_oldest(fibers, key));
	if (!put(fibers, key, top))
		discard(cpu, top);
}
