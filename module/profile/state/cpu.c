// SPDX-License-Identifier: GPL-2.0-only
#include <linux/percpu.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "profile/plan.h"
#include "row.h"

u64 kpmc_meter_read_slowly(struct kpmc_slot *slot, struct kpmc_frame *frame)
{
	u64 now = 0;

	if (kpmc_read_slot(slot, kpmc_slot_event(slot), &now))
		frame->flags |= KPMC_FRAME_UNREADABLE;
	/* Nobody resets a profile's set, so this stays for as long as the event does. */
	return now - READ_ONCE(slot->offset);
}

static int init_cpu(struct kpmc_profile *profile, unsigned int nr_rows, int id)
{
	struct kpmc_cpu *cpu = per_cpu_ptr(profile->cpus, id);

	cpu->profile = profile;
	cpu->nr_events = profile->nr_events;
	cpu->row_size = kpmc_row_size(profile->nr_events);
	cpu->slots = per_cpu_ptr(profile->set->slots, id);
	cpu->context = cpu->stack;
	cpu->gear = min_t(unsigned int, profile->nr_events - 1, KPMC_GEAR_ANY);
	cpu->sifted = profile->every > 1 || profile->stream || kpmc_filter_is_set(&profile->filter);
	cpu->stack[0] = KPMC_CONTEXT(KPMC_LEVEL_TASK, 1);
	cpu->switching = KPMC_CONTEXT(KPMC_LEVEL_NMI, 1);
	/* Odd, so never 0, and far from those of other CPUs and earlier profiles. */
	cpu->last_handle = get_random_u64() | 1;

	cpu->nobody = kzalloc_node(profile->pool.frame_size, GFP_KERNEL_ACCOUNT, cpu_to_node(id));
	cpu->rows = kpmc_alloc_large(nr_rows * cpu->row_size, cpu_to_node(id));
	if (!cpu->nobody || !cpu->rows)
		return -ENOMEM;
	for (u32 row = 0; row < nr_rows; row++) {
		for (unsigned int i = 0; i < cpu->nr_events; i++)
			kpmc_row(cpu, row)->stats[i].cost.min = U64_MAX;
		cond_resched();
	}
	return 0;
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

/* The general paths go by the phase itself, so the CPUs need not learn of it at once. */
void kpmc_cpus_stop(struct kpmc_profile *profile)
{
	int id;

	/* A task that comes from a stopped CPU must find the phase changed. */
	smp_wmb();
	for_each_possible_cpu(id)
		WRITE_ONCE(per_cpu_ptr(profile->cpus, id)->gear, KPMC_GEAR_STOPPED);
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
