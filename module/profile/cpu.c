// SPDX-License-Identifier: GPL-2.0-only
#include <linux/percpu.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "row.h"
#include "sizing.h"

u64 kpmc_meter_read_slowly(struct kpmc_slot *slot, struct kpmc_frame *frame)
{
	u64 now = 0;

	if (kpmc_read_slot(slot, kpmc_slot_event(slot), &now))
		frame->flags |= KPMC_FRAME_UNREADABLE;
	return now;
}

static int init_cpu(struct kpmc_profile *profile, unsigned int nr_rows, int id)
{
	struct kpmc_cpu *cpu = per_cpu_ptr(profile->cpus, id);

	cpu->profile = profile;
	cpu->nr_events = profile->nr_events;
	cpu->row_size = kpmc_row_size(profile->nr_events);
	cpu->slots = per_cpu_ptr(profile->set->slots, id);
	cpu->context = cpu->stack;
	cpu->stack[0].holds = 1;
	cpu->switching = (struct kpmc_context){ .level = KPMC_LEVEL_NMI, .holds = 1 };
	/* Odd, so never 0, and far from those of other CPUs and earlier profiles. */
	cpu->last_handle = get_random_u64() | 1;

	cpu->nobody = kzalloc_node(profile->pool.frame_size, GFP_KERNEL_ACCOUNT, cpu_to_node(id));
	cpu->rows = kpmc_alloc_large(nr_rows * cpu->row_size, cpu_to_node(id));
	return cpu->nobody && cpu->rows ? 0 : -ENOMEM;
}

int kpmc_cpus_init(struct kpmc_profile *profile, unsigned int nr_rows)
{
	int id;

	profile->cpus = alloc_percpu_gfp(struct kpmc_cpu, GFP_KERNEL_ACCOUNT);
	if (!profile->cpus)
		return -ENOMEM;
	for_each_possible_cpu(id) {
		int err = init_cpu(profile, nr_rows, id);

		if (err)
			return err;
	}
	return 0;
}

void kpmc_cpus_destroy(struct kpmc_profile *profile)
{
	int id;

	if (!profile->cpus)
		return;
	for_each_possible_cpu(id) {
		kfree(per_cpu_ptr(profile->cpus, id)->nobody);
		kvfree(per_cpu_ptr(profile->cpus, id)->rows);
	}
	free_percpu(profile->cpus);
}
