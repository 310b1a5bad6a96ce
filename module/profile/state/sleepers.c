// SPDX-License-Identifier: GPL-2.0-only
#include <linux/atomic.h>
#include <linux/log2.h>
#include <linux/slab.h>

#include "sleepers.h"

static unsigned int table_bits(unsigned int nr_frames)
{
	return order_base_2(nr_frames + nr_frames / 2);
}

size_t kpmc_parked_size(unsigned int nr_frames)
{
	return sizeof(struct kpmc_berth) << table_bits(nr_frames);
}

int kpmc_parked_init(struct kpmc_parked *parked, unsigned int nr_frames)
{
	parked->bits = table_bits(nr_frames);
	parked->berths = kvzalloc(kpmc_parked_size(nr_frames), GFP_KERNEL_ACCOUNT);
	return parked->berths ? 0 : -ENOMEM;
}

void kpmc_parked_destroy(struct kpmc_parked *parked)
{
	kvfree(parked->berths);
}

void kpmc_park(struct kpmc_parked *parked, const struct task_struct *task, struct kpmc_frame *top)
{
	u32 home = hash_ptr(task, parked->bits);
	unsigned int *reach = &parked->berths[home].reach;
	unsigned int tried = 0, known = READ_ONCE(*reach);
	struct kpmc_berth *berth;

	do {
		berth = kpmc_berth(parked, home + tried++);
	} while (READ_ONCE(berth->task) || cmpxchg(&berth->task, NULL, task));
	berth->top = top;

	while (known < tried && !try_cmpxchg(reach, &known, tried))
		;
}
