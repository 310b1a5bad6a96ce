// SPDX-License-Identifier: GPL-2.0-only
#include "account.h"
#include "context_rt.h"

/* Where @task's calls wait among the parked ones. No task has this address. */
static const struct task_struct *aside(const struct task_struct *task)
{
	return (const void *)task + 1;
}

void kpmc_task_softirq_begins(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *top = cpu->stack->top;

	if (!top)
		return;
	kpmc_pause(cpu, top);
	top->flags |= KPMC_FRAME_DISTURBED;
	kpmc_park(&cpu->profile->parked, aside(current), top);
	cpu->stack->top = NULL;
}

void kpmc_task_softirq_ends(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *top = kpmc_unpark(&cpu->profile->parked, aside(current));

	kpmc_discard_above(cpu, cpu->stack, NULL, KPMC_LOSS_UNPAIRED);
	cpu->stack->top = top;
	if (top)
		kpmc_resume(cpu, top, top, KPMC_TO_IRQ);
}

/* Moves the start of the pause to now. */
static void catch_up(struct kpmc_cpu *cpu, const struct task_struct *task, bool was_running)
{
	struct kpmc_frame *top = kpmc_unpark(&cpu->profile->parked, aside(task));

	if (!top)
		return;
	for (unsigned int i = 0; i < cpu->nr_events; i++) {
		struct kpmc_ledger *ledger = &top->ledger[i];
		u64 now = kpmc_meter_read(&cpu->slots[i], top);

		if (was_running)
			ledger->account[KPMC_TO_IRQ] += now - ledger->paused_at;
		ledger->paused_at = now;
	}
	kpmc_park(&cpu->profile->parked, aside(task), top);
}

void kpmc_task_softirq_switch(struct kpmc_cpu *cpu, const struct task_struct *prev,
			      const struct task_struct *next)
{
	catch_up(cpu, prev, true);
	catch_up(cpu, next, false);
}
